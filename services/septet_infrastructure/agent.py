"""The infrastructure agent."""

import json

from septet_core.agent import Agent, Decisions, Rendered
from septet_core.catalog import load_catalog
from septet_core.containers import probe
from septet_core.names import data_volume
from septet_core.rendering import Templates
from septet_infrastructure.compose import COMPOSE_FILE, render_compose
from septet_schemas.base import Contract
from septet_schemas.conventions import LIVENESS_PATH
from septet_schemas.envelope import Envelope
from septet_schemas.facts import Container, InfrastructureFacts, Service
from septet_schemas.outputs import Decision, File

TEMPLATES = Templates("septet_infrastructure")


class Settings(Contract):
    sizes: dict[str, str]


def decide(envelope: Envelope, decisions: Decisions) -> Settings:
    platform, catalog = envelope.architecture, load_catalog()
    default = catalog.sizes[catalog.defaults.size]
    why = f"No load was stated. It may use {default.cpus} of a core and {default.memory_mb} MB."
    asked = [("services", s.name, s.size) for s in platform.services.values()]
    asked += [("resources", r.name, r.size) for r in platform.resources.values()]
    return Settings(
        sizes={
            name: decisions.settle(f"{group}.{name}.size", size, catalog.defaults.size, why)
            for group, name, size in asked
        }
    )


def render(envelope: Envelope, settings: Settings, decisions: list[Decision]) -> Rendered:
    platform = envelope.architecture

    def container(name: str, image: str, volume: str | None = None) -> Container:
        size = load_catalog().sizes[settings.sizes[name]]
        return Container(
            image=image, size=settings.sizes[name], cpus=size.cpus, memory_mb=size.memory_mb, volume=volume
        )

    # Compose names a built image after the project and the service.
    containers = {name: container(name, f"{platform.name}-{name}") for name in platform.services}
    containers |= {name: container(name, r.image, data_volume(name)) for name, r in platform.resources.items()}
    passwords = [resource.password_variable for resource in platform.resources.values()]
    passwords += filter(None, (tool.password_variable for tool in platform.tools.values()))
    secrets = {secret for service in platform.services.values() for secret in service.secrets}
    facts = InfrastructureFacts(
        compose_file=COMPOSE_FILE,
        containers=containers,
        passwords=passwords,
        secrets=sorted(secrets.difference(passwords)),
    )
    files = [File(path=COMPOSE_FILE, content=render_compose(platform, containers))]
    files += [file for service in platform.services.values() for file in _image_files(service)]
    return Rendered(facts, files)


def _image_files(service: Service) -> list[File]:
    catalog = load_catalog()
    values = {
        "service": service,
        "runtime": catalog.runtimes[service.runtime],
        "command": json.dumps(catalog.frameworks[service.framework].command),
        "probe": json.dumps(probe(service.runtime, service.port, LIVENESS_PATH)),
    }
    return [
        File(path=f"{service.path}/{name}", content=TEMPLATES.render(f"{service.runtime}/{name}.j2", **values))
        for name in ("Dockerfile", ".dockerignore")
    ]


AGENT = Agent(
    name="infrastructure",
    description="Writes the local stack: a Compose file, and a Dockerfile for each service.",
    decide=decide,
    render=render,
)
