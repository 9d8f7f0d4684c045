"""The shape of the catalog's entries."""

from datetime import date

from pydantic import Field

from septet_schemas.base import Contract

Argv = list[str]
Pins = dict[str, str]


class Entry(Contract):
    title: str
    aliases: list[str] = Field(default_factory=list)


class Known(Entry):
    runtime: str | None = None
    role: str | None = None
    within: list[str] = Field([])


class SetupAction(Contract):
    name: str
    version_input: str
    inputs: dict[str, str | bool] = Field({})


class Tasks(Contract):
    """What `./idp` runs in a service's folder. It installs again when a manifest changes."""

    manifests: list[str]
    install_dir: str
    install: list[Argv]
    lint: list[Argv]
    test: list[Argv]
    dev: list[Argv]


class Starter(Contract):
    """What one framework, or one kind of service, adds to its runtime."""

    command: Argv
    packages: Pins = Field({})
    dev_packages: Pins = Field({})
    ignore: list[str] = Field([])
    writable: list[str] = Field([], description="Scratch folders that it needs beside /tmp.")
    build_only: list[str] = Field([], description="Paths that its build leaves behind and its image can do without.")


class Runtime(Entry):
    version: str
    image: str
    pins: Pins = Field({}, description="Other images and versions that its templates name.")
    default_framework: str
    ecosystem: str
    setup_action: SetupAction
    ci_image: str | None = Field(None, description="A Debian image that can run its tasks, if `image` cannot.")
    probe: Argv
    start_seconds: int = 30
    reads_variable: str = Field(description="Matches a read that fails when the variable, group 1, is unset.")
    starters: dict[str, Starter] = Field(description="By kind, for those that have no framework.")
    packages: Pins
    dev_packages: Pins
    ignore: list[str]
    tasks: Tasks


class Framework(Entry, Starter):
    runtime: str
    role: str | None = Field(None, description="`frontend` for one that serves pages.")
    port: int


class Target(Entry):
    needs: list[str] = Field([], description="Fields of an environment without which nothing can be deployed.")
    to_stop: str | None = Field(None, description="Advice on a removed service that is still deployed.")
    on_google: bool = False
    has_gateway: bool = False
    scales_to_zero: bool = False
    reserved_variables: str | None = Field(None, description="Matches the names that it refuses in a container.")
    managed: dict[str, str] | None = Field(None, description="Products by type of resource. None: it runs them all.")
    pins: Pins = Field({})


class CiSystem(Entry):
    updater: str = Field(description="What proposes newer dependencies.")
    registry: str | None = Field(None, description="The host of the registry that takes its jobs' own token.")
    has_workload_identity: bool = Field(True, description="Whether it gives a job a token that Google can trust.")
    starts_from: str = Field(description="What it reads first, from the root of the repository.")
    knows_default_branch: bool = Field(True, description="Whether its pipelines start without being told that name.")
    code_owners: str = Field(description="Where its git host looks for CODEOWNERS.")
    has_subgroups: bool = Field(True, description="Whether its git host may take a handle like @group/sub/team.")


class Size(Entry):
    cpus: float
    memory_mb: int


class ActionPin(Contract):
    tag: str
    commit: str


class EndOfLife(Contract):
    """Of a runtime, framework or type of resource."""

    product: str
    title: str | None = Field(None, description="Where what runs goes by another name.")
    pin: str | None = Field(None, description="For a framework: the package or pin that holds its version.")
    cycles: dict[str, date | None]

    def cycle_of(self, version: str) -> str | None:
        return next((cycle for cycle in self.cycles if f"{version}.".startswith(f"{cycle}.")), None)


class Defaults(Contract):
    framework: str
    kind: str
    target: str
    ci: str
    size: str
    profile: str
    availability: float
    latency_ms: int
    port: int
    schedule: str
    environments: list[str]
    storage_gb: int
