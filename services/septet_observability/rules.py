"""Recording rules and alerts for one service."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from septet_core.rendering import figure
from septet_core.yaml_text import Block, without_empty
from septet_observability.queries import Queries
from septet_schemas.facts import Alert, Monitoring, Service

Severity = Literal["page", "ticket"]

# For a budget of 30 days: how many times too fast it burns, over a long window and, still, a short one.
BURN_RATES: dict[Severity, list[tuple[float, str, str]]] = {
    "page": [(14.4, "1h", "5m"), (6, "6h", "30m")],
    "ticket": [(3, "1d", "2h"), (1, "3d", "6h")],
}
WINDOWS = ("5m", "30m", "1h", "2h", "6h", "1d", "3d")
LATENCY_PERCENT = 99.0
PACE: dict[Severity, str] = {"page": "Fast", "ticket": "Slow"}


@dataclass(frozen=True)
class AlertRule:
    alert: Alert
    expression: str
    wait: str


@dataclass(frozen=True)
class _Objective:
    title: str
    record: str
    ratio: Callable[[str], str]
    target: float
    symptom: str


def has_latency_objective(service: Service) -> bool:
    """A task may take as long as it needs, unless the spec says otherwise."""
    return bool(service.paths.metrics) and (service.is_web or service.slo.latency_ms is not None)


def standing_alert(service: Service) -> Alert:
    """The one that needs no metrics of the service's own."""
    if service.is_job:
        return Alert(name="JobFailed", severity="ticket", summary=f"The last run of {service.name} failed")
    return Alert(name="ServiceDown", severity="page", summary=f"{service.name} does not answer")


def burn_rules(queries: Queries, availability: float) -> Iterator[AlertRule]:
    for objective in _objectives(queries, availability):
        budget = figure(1 - objective.target / 100)
        for severity, burn_rates in BURN_RATES.items():
            conditions = [
                " and ".join(
                    f"{queries.series(f'{objective.record}:ratio_rate{window}')} > ({figure(rate)} * {budget})"
                    for window in windows
                )
                for rate, *windows in burn_rates
            ]
            allowed = f"than its objective of {figure(objective.target)}% allows"
            summary = f"{queries.service.name} {objective.symptom} {allowed}"
            alert = Alert(name=f"{objective.title}Budget{PACE[severity]}Burn", severity=severity, summary=summary)
            expression = Block("\nor\n".join(f"({condition})" for condition in conditions) + "\n")
            yield AlertRule(alert, expression, "2m" if severity == "page" else "15m")


def rule_group(queries: Queries, monitoring: Monitoring, standing: str) -> dict[str, Any]:
    """`standing` is the standing alert's expression, which differs with the target."""
    service = queries.service
    recorded = [
        {"record": f"{objective.record}:ratio_rate{window}", "expr": objective.ratio(window), "labels": queries.scope}
        for objective in _objectives(queries, monitoring.availability)
        for window in WINDOWS
    ]
    rules = [AlertRule(standing_alert(service), standing, "2m"), *burn_rules(queries, monitoring.availability)]
    alerting = [
        {
            "alert": rule.alert.name,
            "expr": rule.expression,
            "for": rule.wait,
            "labels": without_empty({"severity": rule.alert.severity, "owner": _as_text(service.owner or "")}),
            "annotations": without_empty(
                {
                    "summary": rule.alert.summary,
                    "dashboard": None if queries.namespace else monitoring.dashboard_url,
                    "runbook": f"{monitoring.runbook}#{rule.alert.name.lower()}",
                }
            ),
        }
        for rule in rules
    ]
    return {"name": service.name, "rules": [*recorded, *alerting]}


def _objectives(queries: Queries, availability: float) -> Iterator[_Objective]:
    if queries.service.paths.metrics:
        yield _Objective(
            "Error", "job:slo_errors", queries.error_ratio, availability, f"fails more {queries.work.noun}"
        )
    if has_latency_objective(queries.service):
        symptom = f"takes over {queries.latency_ms} ms more often"
        yield _Objective("Latency", "job:slo_slow_requests", queries.slow_ratio, LATENCY_PERCENT, symptom)


def _as_text(value: str) -> str:
    """Prometheus runs an alert's labels as Go templates."""
    return value.replace("{{", '{{ "{{" }}')
