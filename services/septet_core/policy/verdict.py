"""Which findings stop a run. Only this depends on the date, so that the clock never changes a file."""

from datetime import date
from typing import get_args

from septet_schemas.base import Severity
from septet_schemas.envelope import Envelope
from septet_schemas.facts import Policy, SecurityFacts
from septet_schemas.outputs import Finding
from septet_schemas.spec import Waiver

_RANK = {severity: rank for rank, severity in enumerate(get_args(Severity))}


def policy_of(envelope: Envelope) -> Policy | None:
    """None until the security agent has run."""
    return envelope.facts(SecurityFacts).policy if "security" in envelope.agents else None


def covers(waiver: Waiver, finding: Finding) -> bool:
    return (waiver.rule, waiver.path) == (finding.rule, finding.path) and waiver.subject in (
        None,
        finding.subject,
    )


def all_findings(envelope: Envelope) -> list[Finding]:
    """The findings of every section, each with the longest waiver that covers it."""
    policy = policy_of(envelope)
    waivers = sorted(policy.waivers if policy else [], key=lambda waiver: waiver.expires, reverse=True)
    return [
        finding.model_copy(update={"waiver": next((w for w in waivers if covers(w, finding)), None)})
        for section in envelope.sections
        for finding in section.findings
    ]


def blocking_findings(envelope: Envelope, today: date) -> list[Finding]:
    policy = policy_of(envelope)
    if policy is None:
        return []
    return [
        finding
        for finding in all_findings(envelope)
        if _RANK[finding.severity] >= _RANK[policy.blocks_at]
        and (finding.waiver is None or finding.waiver.expires < today)
    ]
