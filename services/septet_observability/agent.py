"""The observability agent."""

from septet_core import google_cloud, kubernetes, names
from septet_core.agent import Agent, Decisions, Rendered, implementation
from septet_core.catalog import load_catalog
from septet_core.containers import metrics_address
from septet_core.model.questions import Setting, asking, one_of
from septet_core.names import GRAFANA, PROBER
from septet_observability.dashboard import OVERVIEW_UID, dashboard_uid
from septet_observability.queries import Queries
from septet_observability.routes import explain_routes, owner_of
from septet_observability.rules import (
    LATENCY_PERCENT,
    burn_rules,
    has_latency_objective,
    missing_alert,
    process_alert,
    resource_alerts,
    standing_alert,
)
from septet_observability.stack import GRAFANA_USER, TEMPLATES, collectors
from septet_schemas.base import Contract
from septet_schemas.conventions import LATENCY_BUCKETS_MS, PROMETHEUS_CONFIG, RUNBOOKS_DIR
from septet_schemas.envelope import Envelope
from septet_schemas.facts import (
    ArchitectFacts,
    Container,
    InfrastructureFacts,
    Monitoring,
    ObservabilityFacts,
    ResourceMonitoring,
)
from septet_schemas.outputs import Decision, File
from septet_schemas.plan import Resource
from septet_schemas.values import Availability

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
    explain_routes(envelope.architecture, decisions)
    return Settings(objectives=objectives)


def render(envelope: Envelope, settings: Settings, decisions: list[Decision]) -> Rendered:
    platform, containers = envelope.architecture, envelope.facts(InfrastructureFacts).containers
    files, monitored, local = [], {}, platform.local_resources
    for name, objective in settings.objectives.items():
        service = platform.services[name]
        burns = burn_rules(Queries(service, objective.latency_ms), objective.availability)
        is_watched = service.port or platform.environments
        missing = [missing_alert(name)] if service.port or platform.environments_on(kubernetes.TARGET) else []
        processes = [process_alert(service)] if service.processes and platform.environments else []
        alerts = [standing_alert(service), *missing, *processes, *(rule.alert for rule in burns)]
        monitored[name] = monitoring = Monitoring(
            availability=objective.availability,
            latency_ms=objective.latency_ms,
            latency_percent=LATENCY_PERCENT,
            alerts=alerts if is_watched else [],
            dashboard_url=f"{platform.tools[GRAFANA].url}/d/{dashboard_uid(name)}" if service.port else None,
            runbook=f"{RUNBOOKS_DIR}/{name}.md",
        )
        values = {"platform": platform, "service": service, "monitoring": monitoring, "container": containers[name]}
        helpers = {"google_cloud": google_cloud, "names": names, "prober": PROBER}
        runbook = TEMPLATES.render("runbook.md.j2", resources=local, **helpers, **values)
        files.append(File(path=monitoring.runbook, content=runbook))
    resources = {}
    for name, resource in local.items():
        resources[name] = ResourceMonitoring(alerts=resource_alerts(resource), runbook=f"{RUNBOOKS_DIR}/{name}.md")
        files.append(
            File(path=resources[name].runbook, content=_resource_runbook(resource, platform, containers[name]))
        )
    facts = ObservabilityFacts(
        services=monitored,
        prometheus_image=load_catalog().images["prometheus"],
        prometheus_config=PROMETHEUS_CONFIG,
        grafana_user=GRAFANA_USER,
        resources=resources,
        collectors=list(collectors(platform)),
    )
    for target in platform.targets_in_use:
        files += implementation("septet_observability.targets", target).files(platform, facts)
    return Rendered(facts, files)


def _resource_runbook(resource: Resource, platform: ArchitectFacts, container: Container) -> str:
    clusters = platform.environments_on(kubernetes.TARGET)
    on_cloud_run = platform.environments_on(google_cloud.CLOUD_RUN)
    return TEMPLATES.render(
        "resource-runbook.md.j2",
        platform=platform,
        resource=resource,
        container=container,
        entry=load_catalog().resources[resource.type],
        owner=owner_of(resource, platform),
        google_cloud=google_cloud,
        scraped=metrics_address(resource)[0],
        clusters=[e for e in clusters if e.resources[kubernetes.TARGET][resource.name].how == "run"],
        managed=[e for e in on_cloud_run if e.resources[google_cloud.CLOUD_RUN][resource.name].how == "managed"],
        overview_url=f"{platform.tools[GRAFANA].url}/d/{OVERVIEW_UID}",
    )


AGENT = Agent(
    name="observability",
    description="Wires in Prometheus, Alertmanager and Grafana, with each service's dashboard and burn-rate alerts.",
    decide=decide,
    render=render,
    ask=asking(open_to_a_model),
)
