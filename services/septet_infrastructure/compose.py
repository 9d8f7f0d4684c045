"""`compose.yaml`."""

from collections.abc import Mapping
from typing import Any

from septet_core.catalog import fill, load_catalog
from septet_core.containers import confinement, from_env_file, healthcheck, literal, loopback_port, probe
from septet_core.names import identifier
from septet_core.yaml_text import Inline, document
from septet_schemas.conventions import READINESS_PATH, SHUTDOWN_SECONDS, Verb, idp
from septet_schemas.facts import ArchitectFacts, Container, Resource, Service

COMPOSE_FILE = "compose.yaml"


def render_compose(platform: ArchitectFacts, containers: Mapping[str, Container]) -> str:
    started_first = _start_order(platform.services)
    services = {
        name: _service(service, platform, started_first[name]) | _limits(containers[name])
        for name, service in platform.services.items()
    }
    services |= {
        name: _resource(resource, containers[name]) | _limits(containers[name])
        for name, resource in platform.resources.items()
    }
    compose = {
        "name": platform.name,
        "include": sorted({tool.compose_file for tool in platform.tools.values()}),
        "services": services,
        "volumes": {container.volume: {} for container in containers.values() if container.volume},
    }
    header = f"Start it with `{idp(Verb.UP)}`, which first writes this machine's passwords to .env."
    return document(_without_empty(compose), header=header, spaced=("services",))


def _service(service: Service, platform: ArchitectFacts, started_first: list[str]) -> dict[str, Any]:
    environment = {"PORT": str(service.port)}
    for link in service.uses:
        resource = platform.resources[link.name]
        environment[link.variable] = _fill(load_catalog().resources[resource.type].url, resource)
    for link in service.calls:
        environment[link.variable] = f"http://{link.name}:{platform.services[link.name].port}"
    environment |= {name: literal(value) for name, value in service.env.items()}
    environment |= {name: from_env_file(name) for name in service.secrets}
    depends_on = {link.name: {"condition": "service_healthy"} for link in service.uses}
    depends_on |= {name: {"condition": "service_started"} for name in started_first}
    return _without_empty(
        {
            "build": f"./{service.path}",
            "ports": Inline([loopback_port(service.host_port, service.port)]),
            "environment": environment,
            "depends_on": depends_on,
            "healthcheck": healthcheck(["CMD", *probe(service.runtime, service.port, READINESS_PATH)]),
            "stop_grace_period": f"{SHUTDOWN_SECONDS + 10}s",
            "read_only": True,
            "tmpfs": Inline(["/tmp"]),
            **confinement(),
        }
    )


def _resource(resource: Resource, container: Container) -> dict[str, Any]:
    entry = load_catalog().resources[resource.type]
    published = [loopback_port(resource.host_port, resource.port)] if resource.host_port else []
    return _without_empty(
        {
            "image": resource.image,
            "user": entry.user,
            "command": [_fill(word, resource) for word in entry.command or []],
            "ports": Inline(published),
            "environment": {name: _fill(value, resource) for name, value in entry.environment.items()},
            "volumes": [f"{container.volume}:{entry.versions[resource.version].data_dir}"],
            "healthcheck": healthcheck([_fill(word, resource) for word in entry.healthcheck]),
            **confinement(),
        }
    )


def _fill(template: str, resource: Resource) -> str:
    password = from_env_file(resource.password_variable)
    return fill(
        template,
        host=resource.name,
        port=resource.port,
        database=identifier(resource.name),
        password=password,
    )


def _limits(container: Container) -> dict[str, Any]:
    return {"cpus": container.cpus, "mem_limit": f"{container.memory_mb}m"}


def _without_empty(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}


def _start_order(services: Mapping[str, Service]) -> dict[str, list[str]]:
    """What each service calls, less the calls that close a cycle, which Compose would refuse."""
    # Depth first, a callee finishes before its caller unless the call leads back up the path.
    finished: dict[str, int] = {}
    entered: set[str] = set()
    pending = [(name, False) for name in reversed(list(services))]
    while pending:
        name, is_return = pending.pop()
        if is_return:
            finished[name] = len(finished)
        elif name not in entered:
            entered.add(name)
            pending += [(name, True), *((link.name, False) for link in services[name].calls)]
    return {
        name: [link.name for link in service.calls if finished[link.name] < finished[name]]
        for name, service in services.items()
    }
