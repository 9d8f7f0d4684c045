"""The observability agent."""

from septet_core import google_cloud
from septet_core.agent import Agent, Decisions, Rendered, implementation
from septet_core.catalog import load_catalog
from septet_core.model.questions import Setting, asking, one_of
from septet_core.names import GRAFANA
from septet_core.rendering import Templates
from septet_observability.dashboard import dashboard_uid
from septet_observability.queries import Queries
from septet_observability.rules import LATENCY_PERCENT, burn_rules, has_latency_objective, standing_alert
from septet_observability.targets.compose import FOLDER, GRAFANA_USER
from septet_schemas.base import Contract
from septet_schemas.conventions import LATENCY_BUCKETS_MS, PROMETHEUS_CONFIG
from septet_schemas.envelope import Envelope
from septet_schemas.facts import InfrastructureFacts, Monitoring, ObservabilityFacts
from septet_schemas.outputs import Decision, File
from septet_schemas.spec import Availability

TEMPLATES = Templates("septet_observability")
_MINUTES_IN_30_DAYS = 30 * 24 * 60


class Objective(Contract):
    availability: float
    latency_ms: int


class Settings(Contract):
    objectives: dict[str, Objective]


def open_to_a_model() -> list[Setting]:
    latency = f"{LATENCY_PERCENT:g}% of requests are answered within this."
    return [
        Setting("availability", "services.*.slo.availability", Availability, "The percentage that must succeed."),
        Setting("latency_ms", "services.*.slo.latency_ms", one_of(*LATENCY_BUCKETS_MS), latency),
    ]


def decide(envelope: Envelope, decisions: Decisions) -> Settings:
    defaults = load_catalog().defaults
    minutes = round(_MINUTES_IN_30_DAYS * (1 - defaults.availability / 100))
    why_availability = f"No objective was stated. This allows {minutes} minutes of failure in 30 days."
    why_latency = f"No objective was stated. {LATENCY_PERCENT:g}% of requests must be this fast."
    objectives = {}
    for name, service in envelope.architecture.services.items():
        at, slo = f"services.{name}.slo", service.slo
        availability, latency_ms = slo.availability or defaults.availability, slo.latency_ms or defaults.latency_ms
        if service.is_web or service.paths.metrics:
            availability = decisions.settle(f"{at}.availability", slo.availability, availability, why_availability)
        if has_latency_objective(service):
            latency_ms = decisions.settle(f"{at}.latency_ms", slo.latency_ms, latency_ms, why_latency)
        if not service.is_job and not service.paths.metrics:
            how = "probed from outside" if service.port else "watched only where it is deployed"
            reason = "It has no `metrics_path`, so Prometheus can tell only whether it is up."
            decisions.add(f"services.{name}.monitoring", how, "default", reason)
        objectives[name] = Objective(availability=availability, latency_ms=latency_ms)
    return Settings(objectives=objectives)


def render(envelope: Envelope, settings: Settings, decisions: list[Decision]) -> Rendered:
    platform, containers = envelope.architecture, envelope.facts(InfrastructureFacts).containers
    files, monitored = [], {}
    for name, objective in settings.objectives.items():
        service = platform.services[name]
        burns = burn_rules(Queries(service, objective.latency_ms), objective.availability)
        is_watched = service.port or platform.environments
        monitored[name] = monitoring = Monitoring(
            availability=objective.availability,
            latency_ms=objective.latency_ms,
            latency_percent=LATENCY_PERCENT,
            alerts=[standing_alert(service), *(rule.alert for rule in burns)] if is_watched else [],
            dashboard_url=f"{platform.tools[GRAFANA].url}/d/{dashboard_uid(name)}" if service.port else None,
            runbook=f"{FOLDER}/runbooks/{name}.md",
        )
        values = {"platform": platform, "service": service, "monitoring": monitoring, "container": containers[name]}
        runbook = TEMPLATES.render("runbook.md.j2", google_cloud=google_cloud, **values)
        files.append(File(path=monitoring.runbook, content=runbook))
    for target in platform.targets_in_use:
        files += implementation("septet_observability.targets", target).files(platform, monitored)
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
    ask=asking(open_to_a_model),
)
