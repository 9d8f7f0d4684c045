"""What the models cannot check alone: values against the catalog, and fields against one another."""

from collections.abc import Iterable, Iterator, Mapping

from septet_core import names
from septet_core.catalog import Group, load_catalog
from septet_core.policy.rules import RULES
from septet_core.redaction import MARK
from septet_core.spec.problems import Problem, not_one_of
from septet_core.spec.source import FieldPath
from septet_schemas.spec import ResourceSpec, ServiceSpec, Spec

MAX_SERVICES = 1000
PORT_VARIABLE = "PORT"
_ROOT_FILES = {"idp", "readme.md", "compose.yaml", "platform-config.yaml", "catalog-info.yaml", ".gitignore"}
_NOUNS: dict[Group, str] = {
    "runtimes": "a known runtime",
    "frameworks": "a known framework",
    "kinds": "a kind of service",
    "resources": "a known type of resource",
    "targets": "a known target",
    "ci_systems": "a known CI system",
    "sizes": "a size",
}


def check_spec(spec: Spec, *, needs_services: bool) -> Iterator[Problem]:
    services, resources = spec.services or {}, spec.resources or {}
    if needs_services and not services:
        yield Problem(("services",), "is required, with at least one service, like: services: {api: {}}")
    if len(services) > MAX_SERVICES or len(resources) > 2 * MAX_SERVICES:
        yield Problem(("services",), f"the limit is {MAX_SERVICES} services and twice as many resources")
        return
    if spec.name is not None:
        yield from _check_name(("name",), spec.name)
    for index, target in enumerate(spec.targets or []):
        yield from _check_choice(("targets", str(index)), "targets", target)
    yield from _check_choice(("ci",), "ci_systems", spec.ci)
    for index, waiver in enumerate(spec.waivers or []):
        if waiver.rule not in RULES:
            yield Problem(("waivers", str(index), "rule"), not_one_of(waiver.rule, "a rule", RULES))

    yield from _check_names_and_ports(spec)
    yield from _check_paths(services)
    for name, resource in resources.items():
        yield from _check_resource(("resources", name), resource)
    service_names = {names.valid_name(name): name for name in services}
    resource_types = {names.valid_name(name): resource.type for name, resource in resources.items()}
    for name, service in services.items():
        field = ("services", name)
        yield from _check_stack(field, service)
        yield from _check_links(field, service, service_names, resource_types)
        yield from _check_variables(field, service, resource_types)


def _check_choice(field: FieldPath, group: Group, value: str | None) -> Iterator[Problem]:
    catalog = load_catalog()
    if value is not None and not catalog.find(group, value):
        choices = dict.fromkeys(technology.name for technology in catalog.spellings[group].values())
        yield Problem(field, not_one_of(value, _NOUNS[group], choices, listed=catalog.supported(group)))


def _check_name(field: FieldPath, text: str) -> Iterator[Problem]:
    name = names.valid_name(text)
    if MARK in text:
        yield Problem(field, "this name looks like a secret; choose another")
    elif not name:
        yield Problem(field, "a name needs a Latin letter or a digit")
    elif len(name) > names.MAX_NAME_LENGTH:
        yield Problem(field, f"a name may have {names.MAX_NAME_LENGTH} characters at most")


def _check_names_and_ports(spec: Spec) -> Iterator[Problem]:
    """Services and resources share Compose's one set of names, and the host's one set of ports."""
    named: dict[str, FieldPath] = {}
    published: dict[int, FieldPath] = {}
    groups: dict[str, Mapping[str, ServiceSpec | ResourceSpec]] = {
        "services": spec.services or {},
        "resources": spec.resources or {},
    }
    for group, members in groups.items():
        for text, member in members.items():
            field, name = (group, text), names.valid_name(text)
            yield from _check_name(field, text)
            if name in names.RESERVED_NAMES:
                yield Problem(field, f"the platform uses the name {name!r} itself; try '{name}-app'")
            elif name and (first := named.setdefault(name, field)) != field:
                yield Problem(field, f"this and {'.'.join(first)} would both be named {name!r}; rename one")
            if member.host_port and (first := published.setdefault(member.host_port, field)) != field:
                yield Problem((*field, "host_port"), f"{'.'.join(first)} has port {member.host_port} too")


def _check_paths(services: Mapping[str, ServiceSpec]) -> Iterator[Problem]:
    paths = {
        name: tuple((service.path or names.default_path(names.valid_name(name))).lower().split("/"))
        for name, service in services.items()
    }
    owners = {path: name for name, path in reversed(paths.items())}
    for name, path in paths.items():
        field = ("services", name, "path")
        if path[0] in names.RESERVED_FOLDERS | _ROOT_FILES:
            yield Problem(field, f"the platform uses {path[0]} itself; try services/{names.valid_name(name)}")
        for other in filter(None, (owners.get(path[:length]) for length in range(1, len(path) + 1))):
            # Two equal names give equal default paths, and are reported once, as names.
            if other != name and (services[name].path or services[other].path):
                yield Problem(field, f"is in the folder of the service {other}; each needs its own")


def _check_resource(field: FieldPath, resource: ResourceSpec) -> Iterator[Problem]:
    catalog = load_catalog()
    yield from _check_choice((*field, "type"), "resources", resource.type)
    yield from _check_choice((*field, "size"), "sizes", resource.size)
    kind = catalog.find("resources", resource.type)
    if not kind or not kind.supported:
        return
    entry = catalog.resources[kind.name]
    what = kind.title + (f" (which {entry.note})" if entry.note else "")
    tagged = entry.version_of(resource.image or "")
    for key, version in (("version", resource.version), ("image", tagged)):
        if version is not None and version not in entry.versions:
            yield Problem((*field, key), f"must be of a major version of {what}: {', '.join(entry.versions)}")
    # The version decides where the data's volume is mounted, so a wrong one would lose the data.
    image = names.image_name(resource.image or entry.image_name)
    if tagged and resource.version not in (None, tagged):
        yield Problem((*field, "image"), f"is of version {tagged}, and `version` says {resource.version}")
    elif image != entry.image_name and catalog.find("resources", image):
        yield Problem((*field, "image"), f"{what} is started in a way that needs a {entry.image_name} image")
    elif image != entry.image_name and resource.version is None:
        yield Problem((*field, "version"), f"is required with this image: {', '.join(entry.versions)}")


def _check_stack(field: FieldPath, service: ServiceSpec) -> Iterator[Problem]:
    catalog = load_catalog()
    yield from _check_choice((*field, "runtime"), "runtimes", service.runtime)
    yield from _check_choice((*field, "framework"), "frameworks", service.framework)
    yield from _check_choice((*field, "kind"), "kinds", service.kind)
    yield from _check_choice((*field, "size"), "sizes", service.size)
    runtime = catalog.find("runtimes", service.runtime or "")
    framework = catalog.find("frameworks", service.framework or "")
    if runtime and framework and framework.runtime != runtime.name:
        yield Problem((*field, "runtime"), f"{framework.title} runs on {framework.runtime!r}")
    if service.schedule and (service.kind or "").lower() != "job":
        yield Problem((*field, "schedule"), "only a service of `kind: job` has a schedule")


def _check_links(
    field: FieldPath, service: ServiceSpec, services: Mapping[str, str], resources: Mapping[str, str]
) -> Iterator[Problem]:
    links = [("uses", service.uses, resources, "resource"), ("calls", service.calls, services, "service")]
    for key, targets, defined, noun in links:
        seen = set()
        for index, text in enumerate(targets or []):
            here, name = (*field, key, str(index)), names.valid_name(text)
            if name not in defined and (name in services or name in resources):
                yield Problem(here, f"{text!r} is not a {noun}: `uses` names resources, `calls` services")
            elif name not in defined:
                yield Problem(here, not_one_of(text, f"a {noun} of this spec", defined))
            elif name == names.valid_name(field[1]):
                yield Problem(here, "a service cannot call itself")
            elif name in seen:
                yield Problem(here, f"{text!r} is listed twice")
            seen.add(name)


def _check_variables(field: FieldPath, service: ServiceSpec, types: Mapping[str, str]) -> Iterator[Problem]:
    """Each variable has one origin, so none is overridden in silence."""
    origins = {PORT_VARIABLE: "set from `port`"}
    for here, variable, origin in _variables(field, service, types):
        if origins.setdefault(variable, origin) != origin:
            yield Problem(here, f"{variable} is already {origins[variable]}; rename one")


def _variables(
    field: FieldPath, service: ServiceSpec, types: Mapping[str, str]
) -> Iterable[tuple[FieldPath, str, str]]:
    catalog = load_catalog()
    kinds = {name: catalog.find("resources", types.get(name, "")) for name in map(names.valid_name, service.uses or [])}
    usual = {name: catalog.resources[kind.name].variable for name, kind in kinds.items() if kind and kind.supported}
    for name, variable in names.url_variables(usual).items():
        yield (*field, "uses"), variable, f"set to the address of {name}"
    for name in map(names.valid_name, service.calls or []):
        yield (*field, "calls"), names.variable(name, "URL"), f"set to the address of {name}"
    for variable in service.env or {}:
        yield (*field, "env", variable), variable, "set in `env`"
    for index, variable in enumerate(service.secrets or []):
        yield (*field, "secrets", str(index)), variable, "listed in `secrets`"
