"""Recording rules and burn-rate alerts for one service."""

from dataclasses import dataclass
from typing import Any, Literal

from septet_core.rendering import figure
from septet_core.yaml_text import Block, document
from septet_observability.queries import Queries
from septet_schemas.facts import Alert, Monitoring

Severity = Literal["page", "ticket"]

# For a budget of 30 days: how many times too fast it burns, over a long window and, still, a short one.
BURN_RATES: dict[Severity, list[tuple[float, str, str]]] = {
    "page": [(14.4, "1h", "5m"), (6, "6h", "30m")],
    "ticket": [(3, "1d", "2h"), (1, "3d", "6h")],
}
WINDOWS = ("5m", "30m", "1h", "2h", "6h", "1d", "3d")
_PACE: dict[Severity, str] = {"page": "Fast", "ticket": "Slow"}


@dataclass(frozen=True)
class AlertRule:
    alert: Alert
    expression: str
    wait: str


def alert_rules(queries: Queries, availability: float, latency_percent: float) -> list[AlertRule]:
    name, up = queries.service, queries.series("up")
    down = Alert(name="ServiceDown", severity="page", summary=f"Prometheus cannot reach {name}")
    rules = [AlertRule(down, f"{up} == 0", "2m")]
    objectives = [
        ("Error", "job:slo_errors", availability, "fails more requests"),
        (
            "Latency",
            "job:slo_slow_requests",
            latency_percent,
            f"takes over {queries.latency_ms} ms more often",
        ),
    ]
    for title, record, target, symptom in objectives:
        budget = figure(1 - target / 100)
        for severity, burn_rates in BURN_RATES.items():
            conditions = [
                " and ".join(
                    f"{queries.series(f'{record}:ratio_rate{window}')} > ({figure(rate)} * {budget})"
                    for window in windows
                )
                for rate, *windows in burn_rates
            ]
            summary = f"{name} {symptom} than its objective of {figure(target)}% allows"
            alert = Alert(name=f"{title}Budget{_PACE[severity]}Burn", severity=severity, summary=summary)
            expression = Block("\nor\n".join(f"({condition})" for condition in conditions) + "\n")
            rules.append(AlertRule(alert, expression, "2m" if severity == "page" else "15m"))
    return rules


def render_rules(queries: Queries, monitoring: Monitoring, alerts: list[AlertRule], owner: str | None) -> str:
    name = queries.service
    ratios = {"job:slo_errors": queries.error_ratio, "job:slo_slow_requests": queries.slow_ratio}
    recorded = [
        {"record": f"{record}:ratio_rate{window}", "expr": ratio(window), "labels": {"job": name}}
        for record, ratio in ratios.items()
        for window in WINDOWS
    ]
    alerting: list[dict[str, Any]] = [
        {
            "alert": rule.alert.name,
            "expr": rule.expression,
            "for": rule.wait,
            "labels": {"severity": rule.alert.severity, **({"owner": _as_text(owner)} if owner else {})},
            "annotations": {
                "summary": rule.alert.summary,
                "dashboard": monitoring.dashboard_url,
                "runbook": f"{monitoring.runbook}#{rule.alert.name.lower()}",
            },
        }
        for rule in alerts
    ]
    return document({"groups": [{"name": name, "rules": [*recorded, *alerting]}]})


def _as_text(value: str) -> str:
    """Prometheus runs an alert's labels as Go templates."""
    return value.replace("{{", '{{ "{{" }}')
