"""The same scrapes and alerts as resources of the Prometheus Operator."""

from collections.abc import Mapping

from septet_core import kubernetes
from septet_core.kubernetes import NAME_LABEL, PORT_NAME, Manifest, manifest, network_policy
from septet_observability.queries import Queries
from septet_observability.rules import rule_group
from septet_schemas.facts import ArchitectFacts, Monitoring, Service
from septet_schemas.outputs import File

_API = "monitoring.coreos.com/v1"


def files(platform: ArchitectFacts, monitored: Mapping[str, Monitoring]) -> list[File]:
    return [
        File(
            path=f"{kubernetes.overlay_of(environment)}/{name}/{kubernetes.MONITORING_FILE}",
            content=kubernetes.stream(_manifests(service, monitored[name], environment.namespace)),
        )
        for environment in platform.environments_on(kubernetes.TARGET)
        for name, service in platform.services.items()
    ]


def _manifests(service: Service, monitoring: Monitoring, namespace: str) -> list[Manifest]:
    name, queries = service.name, Queries(service, monitoring.latency_ms, namespace)
    # The label keeps them back until the service itself is rolled out.
    labels = {kubernetes.COMPONENT_LABEL: service.kind}
    groups = [rule_group(queries, monitoring, _standing(queries))]
    rules = manifest(_API, "PrometheusRule", name, {"groups": groups}, labels=labels)
    if not service.paths.metrics:
        return [rules]
    scrape = {
        "selector": {"matchLabels": {NAME_LABEL: name}},
        "endpoints": [{"port": PORT_NAME, "path": service.paths.metrics, "interval": "15s"}],
    }
    prometheus = {"namespaceSelector": {}, "podSelector": {"matchLabels": {NAME_LABEL: "prometheus"}}}
    admitted = [{"from": [prometheus], "ports": [{"port": service.port}]}]
    return [
        manifest(_API, "ServiceMonitor", name, scrape, labels=labels),
        network_policy(f"{name}.scrape", {NAME_LABEL: name}, ingress=admitted),
        rules,
    ]


def _standing(queries: Queries) -> str:
    """Those that begin with kube_ are kube-state-metrics'."""
    name, place = queries.service.name, f'namespace="{queries.namespace}"'
    if queries.service.paths.metrics:  # With no pod there is no target, and so no `up` to be 0.
        return f"absent({queries.series('up')} == 1)"
    if not queries.service.is_job:
        return f'kube_deployment_status_replicas_available{{{place},deployment="{name}"}} == 0'

    def of_the_job(metric: str) -> str:
        return f'kube_cronjob_status_{metric}{{{place},cronjob="{name}"}}'

    # Its last start had no success after it, and nothing is running.
    started = of_the_job("last_schedule_time")
    return f"({started} unless {of_the_job('last_successful_time')} >= {started}) and {of_the_job('active')} == 0"
