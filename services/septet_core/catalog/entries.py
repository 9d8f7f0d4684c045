"""The shape of the catalog's entries."""

import re

from pydantic import Field

from septet_core.names import image_name
from septet_schemas.base import Contract

Argv = list[str]
Pins = dict[str, str]


class Entry(Contract):
    title: str
    aliases: list[str] = Field(default_factory=list)


class Known(Entry):
    runtime: str | None = None
    role: str | None = None


class SetupAction(Contract):
    name: str
    version_input: str


class Tasks(Contract):
    """What `./idp` runs in a service's folder. It installs again when a manifest changes."""

    manifests: list[str]
    install_dir: str
    install: list[Argv]
    lint: list[Argv]
    test: list[Argv]


class Runtime(Entry):
    version: str
    image: str
    default_framework: str
    ecosystem: str
    setup_action: SetupAction
    probe: Argv
    packages: Pins
    dev_packages: Pins
    ignore: list[str]
    tasks: Tasks


class Framework(Entry):
    runtime: str
    port: int
    command: Argv
    packages: Pins
    dev_packages: Pins


class ResourceVersion(Contract):
    image: str
    data_dir: str


class ResourceType(Entry):
    note: str | None = None
    role: str
    assumed: bool = Field(False, description="Added when a request says nothing about data.")
    name_suffix: str
    port: int
    variable: str
    url: str
    default_version: str
    versions: dict[str, ResourceVersion]
    user: str
    environment: dict[str, str]
    command: Argv | None = None
    healthcheck: Argv
    shell: Argv
    packages: dict[str, Pins]

    @property
    def image_name(self) -> str:
        return image_name(self.versions[self.default_version].image)

    def version_of(self, image: str) -> str | None:
        """The major version in an image's tag, if it is a build of this entry's own image."""
        major = re.search(r":(\d+)[^/]*$", image.partition("@")[0])
        return major[1] if major and image_name(image) == self.image_name else None


class Size(Entry):
    cpus: float
    memory_mb: int


class ActionPin(Contract):
    tag: str
    commit: str


class Defaults(Contract):
    framework: str
    kind: str
    target: str
    ci: str
    size: str
    profile: str
    availability: float
    latency_ms: int
