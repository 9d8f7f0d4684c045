"""Judges a platform's files as they are now, edits included."""

from collections.abc import Iterator
from pathlib import Path

from septet.verify.agreement import CHECKS
from septet.verify.checkout import Checkout
from septet.verify.results import Result, verdict
from septet.verify.tools import run_validator
from septet.verify.validators import VALIDATORS
from septet_core import kubernetes
from septet_core.deliver import utc_now
from septet_core.policy.scan import scan_files
from septet_core.policy.verdict import blocks, with_waivers
from septet_schemas.facts import SecurityFacts


def verify(folder: Path) -> Iterator[Result]:
    checkout = Checkout(folder)
    yield _check_policy(checkout)
    for name, checks in CHECKS.items():
        if name != "network policies" or checkout.planned.architecture.environments_on(kubernetes.TARGET):
            yield verdict(name, list(dict.fromkeys(problem for check in checks for problem in check(checkout))))
    for validator in VALIDATORS:
        if result := run_validator(validator, checkout):
            yield result


def _check_policy(checkout: Checkout) -> Result:
    policy, today = checkout.planned.facts(SecurityFacts).policy, utc_now().date()
    problems = [
        f"{found.path}:{found.line or 1}: {found.rule} ({found.subject}): {found.message}. {found.fix}"
        + (f" Its waiver expired on {found.waiver.expires}." if found.waiver else "")
        for found in with_waivers(scan_files(checkout.files()), policy)
        if blocks(found, policy, today)
    ]
    return verdict("security policy", problems)
