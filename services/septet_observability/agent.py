"""The observability agent."""

from septet_core.agent import Agent, Decisions, Rendered
from septet_core.catalog import load_catalog
from septet_core.names import GRAFANA
from septet_core.rendering import Templates
from septet_observability.dashboard import dashboard_uid, render_dashboard
from septet_observability.queries import Queries
from septet_observability.rules import alert_rules, render_rules
from septet_observability.stack import FOLDER, GRAFANA_USER, stack_files
from septet_schemas.base import Contract
from septet_schemas.conventions import PROMETHEUS_CONFIG
from septet_schemas.envelope import Envelope
from septet_schemas.facts import InfrastructureFacts, Monitoring, ObservabilityFacts
from septet_schemas.outputs import Decision, File

TEMPLATES = Templates("septet_observability")
LATENCY_PERCENT = 99.0
_MINUTES_IN_30_DAYS = 30 * 24 * 60


class Objective(Contract):
    availability: float
    latency_ms: int


class Settings(Contract):
    objectives: dict[str, Objective]


def decide(envelope: Envelope, decisions: Decisions) -> Settings:
    defaults = load_catalog().defaults
    minutes = round(_MINUTES_IN_30_DAYS * (1 - defaults.availability / 100))
    why_availability = f"No objective was stated. This allows {minutes} minutes of failure in 30 days."
    why_latency = f"No objective was stated. {LATENCY_PERCENT:g}% of requests must be this fast."
    objectives = {}
    for name, service in envelope.architecture.services.items():
        at, slo = f"services.{name}.slo", service.slo
        objectives[name] = Objective(
            availability=decisions.settle(
                f"{at}.availability", slo.availability, defaults.availability, why_availability
            ),
            latency_ms=decisions.settle(f"{at}.latency_ms", slo.latency_ms, defaults.latency_ms, why_latency),
        )
    return Settings(objectives=objectives)


def render(envelope: Envelope, settings: Settings, decisions: list[Decision]) -> Rendered:
    platform, containers = envelope.architecture, envelope.facts(InfrastructureFacts).containers
    files = stack_files(platform)
    monitored = {}
    for name, objective in settings.objectives.items():
        service, queries = platform.services[name], Queries(name, objective.latency_ms)
        alerts = alert_rules(queries, objective.availability, LATENCY_PERCENT)
        monitored[name] = monitoring = Monitoring(
            availability=objective.availability,
            latency_ms=objective.latency_ms,
            latency_percent=LATENCY_PERCENT,
            alerts=[rule.alert for rule in alerts],
            dashboard_url=f"{platform.tools[GRAFANA].url}/d/{dashboard_uid(name)}",
            runbook=f"{FOLDER}/runbooks/{name}.md",
        )
        runbook = TEMPLATES.render("runbook.md.j2", service=service, monitoring=monitoring, container=containers[name])
        files += [
            File(
                path=f"{FOLDER}/rules/{name}.yml",
                content=render_rules(queries, monitoring, alerts, service.owner),
            ),
            File(path=f"{FOLDER}/dashboards/{name}.json", content=render_dashboard(queries, monitoring)),
            File(path=monitoring.runbook, content=runbook),
        ]
    facts = ObservabilityFacts(
        services=monitored,
        prometheus_image=load_catalog().images["prometheus"],
        prometheus_config=PROMETHEUS_CONFIG,
        grafana_user=GRAFANA_USER,
    )
    return Rendered(facts, files)


AGENT = Agent(
    name="observability",
    description="Wires in Prometheus and Grafana, with a dashboard and burn-rate alerts for each service.",
    decide=decide,
    render=render,
)
