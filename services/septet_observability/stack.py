"""Prometheus and Grafana themselves: their containers and their settings."""

from septet_core.catalog import load_catalog
from septet_core.containers import confinement, from_env_file, healthcheck, loopback_port
from septet_core.names import GRAFANA, PROMETHEUS, data_volume
from septet_core.yaml_text import Inline, document
from septet_observability.dashboard import DATASOURCE
from septet_schemas.conventions import METRICS_PATH, PROMETHEUS_CONFIG, Verb, idp
from septet_schemas.facts import ArchitectFacts, Tool
from septet_schemas.outputs import File

FOLDER = "observability"
GRAFANA_USER = "admin"
_INTERVAL = "15s"
_DASHBOARDS = "/etc/grafana/dashboards"


def stack_files(platform: ArchitectFacts) -> list[File]:
    prometheus, grafana = platform.tools[PROMETHEUS], platform.tools[GRAFANA]
    compose = {
        "services": {prometheus.name: _prometheus(prometheus), grafana.name: _grafana(grafana)},
        "volumes": {data_volume(tool.name): {} for tool in (prometheus, grafana)},
    }
    scrapes = [
        {
            "job_name": service.name,
            "metrics_path": METRICS_PATH,
            "static_configs": [{"targets": Inline([f"{service.name}:{service.port}"])}],
        }
        for service in platform.services.values()
        if service.paths.metrics
    ]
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
    contents = {
        prometheus.compose_file: document(compose, spaced=("services",)),
        PROMETHEUS_CONFIG: document(config),
        f"{FOLDER}/grafana/datasources.yml": document({"apiVersion": 1, "datasources": [datasource]}),
        f"{FOLDER}/grafana/dashboards.yml": document({"apiVersion": 1, "providers": [provider]}),
    }
    return [File(path=path, content=content) for path, content in contents.items()]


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


def _grafana(tool: Tool) -> dict[str, object]:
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
            f"./dashboards:{_DASHBOARDS}:ro",
            f"{data_volume(tool.name)}:/var/lib/grafana",
        ],
        "depends_on": {PROMETHEUS: {"condition": "service_healthy"}},
        "healthcheck": healthcheck(_answers(tool, "/api/health"), start_seconds=90),
        **confinement(),
    }
