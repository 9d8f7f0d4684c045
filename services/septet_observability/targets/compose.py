"""Monitoring on a laptop: Prometheus and Grafana, with the rules and the dashboard of each service."""

from collections.abc import Mapping

from septet_core.catalog import load_catalog
from septet_core.containers import confinement, from_env_file, healthcheck, loopback_port
from septet_core.names import GRAFANA, PROBER, PROMETHEUS, data_volume
from septet_core.yaml_text import Inline, document
from septet_observability.dashboard import DATASOURCE, render_dashboard
from septet_observability.queries import Queries
from septet_observability.rules import rule_group
from septet_schemas.conventions import PROMETHEUS_CONFIG, Verb, idp
from septet_schemas.facts import ArchitectFacts, Monitoring, Service, Tool
from septet_schemas.outputs import File

FOLDER = "observability"
GRAFANA_USER = "admin"
_INTERVAL = "15s"
_PROBER_PORT = 9115
_DASHBOARDS = "/etc/grafana/dashboards"


def files(platform: ArchitectFacts, monitored: Mapping[str, Monitoring]) -> list[File]:
    contents = _stack(platform)
    for name, service in platform.services.items():
        if service.port:
            queries = Queries(service, monitored[name].latency_ms)
            answers = queries.series("up" if service.paths.metrics else "probe_success")
            group = rule_group(queries, monitored[name], f"{answers} == 0")
            contents[f"{FOLDER}/rules/{name}.yml"] = document({"groups": [group]})
            contents[f"{FOLDER}/dashboards/{name}.json"] = render_dashboard(queries, monitored[name])
    return [File(path=path, content=content) for path, content in contents.items()]


def _stack(platform: ArchitectFacts) -> dict[str, str]:
    prometheus, grafana = platform.tools[PROMETHEUS], platform.tools[GRAFANA]
    listening = [service for service in platform.services.values() if service.port]
    containers = {prometheus.name: _prometheus(prometheus), grafana.name: _grafana(grafana, bool(listening))}
    contents = {}
    if not all(service.paths.metrics for service in listening):
        containers[PROBER] = _prober()
        # Compose's network has no IPv6, which it would try first.
        modules = {name: {"prober": name, name: {"preferred_ip_protocol": "ip4"}} for name in ("http", "tcp")}
        contents[f"{FOLDER}/prober.yml"] = document({"modules": modules})
    compose = {"services": containers, "volumes": {data_volume(tool.name): {} for tool in (prometheus, grafana)}}
    scrapes = list(map(_scrape, listening))
    config = {
        "global": {"scrape_interval": _INTERVAL, "evaluation_interval": _INTERVAL},
        "rule_files": ["rules/*.yml"],
        "scrape_configs": scrapes,
    }
    datasource = {
        "name": prometheus.title,
        **DATASOURCE,
        "access": "proxy",
        "url": f"http://{prometheus.name}:{prometheus.port}",
        "isDefault": True,
        "jsonData": {"timeInterval": _INTERVAL},
    }
    provider = {"name": "services", "folder": "Services", "type": "file", "options": {"path": _DASHBOARDS}}
    return contents | {
        prometheus.compose_file: document(compose, spaced=("services",)),
        PROMETHEUS_CONFIG: document(config),
        f"{FOLDER}/grafana/datasources.yml": document({"apiVersion": 1, "datasources": [datasource]}),
        f"{FOLDER}/grafana/dashboards.yml": document({"apiVersion": 1, "providers": [provider]}),
    }


def _scrape(service: Service) -> dict[str, object]:
    """A service with no metrics is probed from outside."""
    address = f"{service.name}:{service.port}"
    if service.paths.metrics:
        where: dict[str, object] = {"metrics_path": service.paths.metrics}
    else:
        module, target = ("http", f"http://{address}{service.paths.ready}") if service.paths.ready else ("tcp", address)
        where = {"metrics_path": "/probe", "params": {"module": Inline([module]), "target": Inline([target])}}
        address = f"{PROBER}:{_PROBER_PORT}"
    return {"job_name": service.name, **where, "static_configs": [{"targets": Inline([address])}]}


def _prober() -> dict[str, object]:
    return {
        "image": load_catalog().images["prober"],
        "user": "nobody",
        "volumes": ["./prober.yml:/etc/blackbox_exporter/config.yml:ro"],
        "read_only": True,
        **confinement(),
    }


def _answers(tool: Tool, path: str) -> list[str]:
    return ["CMD", "wget", "-q", "-O", "/dev/null", f"http://127.0.0.1:{tool.port}{path}"]


def _prometheus(tool: Tool) -> dict[str, object]:
    return {
        "image": load_catalog().images["prometheus"],
        "command": [
            "--config.file=/etc/prometheus/prometheus.yml",
            "--storage.tsdb.path=/prometheus",
            "--storage.tsdb.retention.time=32d",
        ],
        "ports": Inline([loopback_port(tool.host_port, tool.port)]),
        "volumes": [".:/etc/prometheus:ro", f"{data_volume(tool.name)}:/prometheus"],
        "healthcheck": healthcheck(_answers(tool, "/-/ready")),
        **confinement(),
    }


def _grafana(tool: Tool, has_dashboards: bool) -> dict[str, object]:
    # Given an empty password, Grafana would fall back to its well-known one.
    start = f': "$${{GF_SECURITY_ADMIN_PASSWORD:?run {idp(Verb.INIT)}}}" && exec /run.sh'
    return {
        "image": load_catalog().images["grafana"],
        "entrypoint": ["sh", "-c", start],
        "ports": Inline([loopback_port(tool.host_port, tool.port)]),
        "environment": {
            "GF_SECURITY_ADMIN_USER": GRAFANA_USER,
            "GF_SECURITY_ADMIN_PASSWORD": from_env_file(tool.password_variable or ""),
            "GF_ANALYTICS_REPORTING_ENABLED": "false",
            "GF_ANALYTICS_CHECK_FOR_UPDATES": "false",
        },
        "volumes": [
            "./grafana/datasources.yml:/etc/grafana/provisioning/datasources/datasources.yml:ro",
            "./grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/dashboards.yml:ro",
            *([f"./dashboards:{_DASHBOARDS}:ro"] if has_dashboards else []),
            f"{data_volume(tool.name)}:/var/lib/grafana",
        ],
        "depends_on": {PROMETHEUS: {"condition": "service_healthy"}},
        "healthcheck": healthcheck(_answers(tool, "/api/health"), start_seconds=90),
        **confinement(),
    }
