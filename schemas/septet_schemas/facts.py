"""The typed facts that each agent leaves for the later ones."""

from typing import Literal

from pydantic import Field

from septet_schemas.base import Contract, Port, RelativePath, Severity
from septet_schemas.lock import Lock
from septet_schemas.outputs import Unsupported
from septet_schemas.spec import Slo, Spec, Waiver


class Connection(Contract):
    """A service's link to a resource or to another service."""

    name: str
    variable: str = Field(description="The variable that holds its URL.")


class Service(Contract):
    name: str
    runtime: str
    framework: str
    kind: str
    path: RelativePath
    port: Port
    host_port: Port
    public: bool
    description: str | None = None
    owner: str | None = None
    uses: list[Connection]
    calls: list[Connection]
    env: dict[str, str]
    secrets: list[str]
    size: str | None = Field(None, description="As asked for; infrastructure settles it.")
    slo: Slo = Field(description="As asked for; observability settles it.")

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.host_port}"


class Resource(Contract):
    name: str
    type: str
    version: str
    image: str
    port: Port
    host_port: Port | None = None
    password_variable: str
    description: str | None = None
    owner: str | None = None
    size: str | None = Field(None, description="As asked for; infrastructure settles it.")
    used_by: list[str]


class Tool(Contract):
    """A container of the platform itself, defined by a later agent in a Compose fragment."""

    name: str
    title: str
    port: Port
    host_port: Port
    compose_file: RelativePath
    password_variable: str | None = None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.host_port}"


class ArchitectFacts(Contract):
    name: str
    requested: Spec = Field(description="What was asked for: the values in platform-config.yaml.")
    spec: Spec = Field(description="What is built, with the architect's defaults filled in.")
    targets: list[str]
    ci: str
    services: dict[str, Service]
    resources: dict[str, Resource]
    tools: dict[str, Tool]
    unsupported: list[Unsupported]
    unread: list[str] = Field(description="Words of the request that changed nothing.")
    renamed: dict[str, str] = Field(description="Names that had to change, and what they became.")
    lock: Lock = Field(description="What the client keeps for the next run.")


class Container(Contract):
    image: str
    size: str
    cpus: float
    memory_mb: int
    volume: str | None = None


class InfrastructureFacts(Contract):
    compose_file: RelativePath
    containers: dict[str, Container] = Field(description="By the name of the service or resource.")
    passwords: list[str] = Field(description="Variables that get a random value on the user's machine.")
    secrets: list[str] = Field(description="Variables whose values the user supplies.")


class Policy(Contract):
    """What every later agent's files are held to."""

    profile: str
    blocks_at: Severity
    rules: dict[str, Severity]
    waivers: list[Waiver]


class SecurityFacts(Contract):
    policy: Policy
    scanner_image: str
    scanner_config: RelativePath
    threat_model: RelativePath


class Pipeline(Contract):
    file: RelativePath
    stages: list[str]
    watches: list[str] = Field(description="It runs when a path that matches one of these changes.")


class CicdFacts(Contract):
    pipelines: dict[str, Pipeline] = Field(description="By the name of the service.")
    platform_pipeline: Pipeline


class Alert(Contract):
    name: str
    severity: Literal["page", "ticket"]
    summary: str


class Monitoring(Contract):
    availability: float
    latency_ms: int
    latency_percent: float
    alerts: list[Alert]
    dashboard_url: str
    runbook: RelativePath


class ObservabilityFacts(Contract):
    services: dict[str, Monitoring]
    prometheus_image: str
    prometheus_config: RelativePath
    grafana_user: str


class Command(Contract):
    usage: str
    summary: str


class DevexFacts(Contract):
    commands: list[Command]


class PortalFacts(Contract):
    url: str
    index: RelativePath
