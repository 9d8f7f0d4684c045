"""Reads an existing repository, and says what runs there. It runs nothing and reads nothing outside the folder."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from pydantic import ValidationError

from septet.survey import compose, dockerfiles
from septet.survey.app import App
from septet.survey.languages import LANGUAGES
from septet.survey.listening import Manifests
from septet.survey.naming import repository_name, service_names
from septet.survey.packaging import Packaged, pair
from septet.survey.service import Profile
from septet.survey.tree import Clue, Tree, folder_of, join, name_of, upwards
from septet.survey.variables import read_examples
from septet_core.catalog import CONTAINER, load_catalog
from septet_core.errors import InputError, summarise
from septet_core.names import image_name, valid_name
from septet_core.policy.scan import scan_files
from septet_schemas.outputs import File, Finding, Unsupported
from septet_schemas.survey import Evidence, FoundService, Survey

MAX_FINDINGS = 200
_CI_FILES = {".github/workflows": "github-actions", ".gitlab-ci.yml": "gitlab-ci", "Jenkinsfile": "jenkins"}
_READY_MADE = re.compile(
    r"grafana|prometheus|fluent|traefik|elastic|logstash|kibana|otel|jaeger|keycloak|envoy|haproxy|aws-cli"
)
_WEB_SERVER = re.compile(r"nginx|httpd|caddy")


def survey(folder: Path, ours: Collection[str] = ()) -> Survey:
    """`ours` are the paths of an earlier platform there, which are no part of what is surveyed."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder; --from-repo takes a checkout on this machine")
    tree = Tree(folder.resolve(), ours)
    files = list(dockerfiles.read_dockerfiles(tree))
    containers = compose.read_containers(
        tree, {name: value for name, (value, _) in read_examples(tree, ".").items() if value.isdecimal()}
    )
    bases = {file.path: file.stages[-1].image for file in files}
    datastores = [
        (kind, c) for c in containers if (kind := compose.datastore_of(bases.get(c.dockerfile or "", c.image)))
    ]
    containers = [c for c in containers if all(c is not store for _, store in datastores)]
    projects = pair(tree, _apps(tree), files, containers)
    projects += _bare_images(tree, projects, files, containers)
    projects = sorted((project for project in projects if _runs(tree, project)), key=lambda project: project.app.path)

    name, manifests = repository_name(tree), Manifests(tree)
    names = service_names(projects, name, {valid_name(store.name) for _, store in datastores})
    found: dict[str, tuple[Packaged, FoundService]] = {}
    unsupported = []
    for project, own_name in zip(projects, names, strict=True):
        try:
            service = Profile(tree, project, own_name, datastores, manifests).describe()
            reason = _shortfall(project, service, projects)
        except ValidationError as error:
            service, reason = None, f"It is left out, since a spec cannot hold what was found: {summarise(error)}."
        if service:
            found[own_name] = project, service
        if reason:
            path = str(service.settings.path) if service else project.app.path
            unsupported.append(Unsupported(name=own_name, path=path, reason=reason))
    unsupported += _not_run(projects, containers)
    unsupported += [
        Unsupported(name=name_of(p), path=p, reason=f"It was not read: {why}.") for p, why in tree.unread.items()
    ]
    taken = [
        p
        for p in sorted(tree.paths)
        if p != "." and ("/" not in p or p.startswith((".github/", ".gitlab/", ".jenkins/")))
    ]
    return Survey(
        name=name,
        services=[_with_calls(project, service, found) for project, service in found.values()],
        unsupported=unsupported,
        ci=next((system for path, system in _CI_FILES.items() if path in tree.files or tree.under(path)), None),
        taken=[path for path in taken if _is_taken(tree, path, ours)],
        findings=_findings(tree),
    )


def _is_taken(tree: Tree, path: str, ours: Collection[str]) -> bool:
    """A folder that holds only our own files is not."""
    is_nameable = re.fullmatch(r"[\w.][\w./-]{0,150}", path, re.ASCII) and name_of(path).lower().rstrip(".") not in (
        ".git",
        ".septet",
        "",
    )
    return bool(is_nameable) and (bool(tree.under(path)) or not any(own.startswith(f"{path}/") for own in ours))


def _apps(tree: Tree) -> list[App]:
    """One for each folder. A package.json beside a Python server is that server's tooling."""
    apps: dict[str, App] = {}
    for app in (app for language in LANGUAGES for app in language.find(tree)):
        if app.path not in apps or (app.serves and not apps[app.path].serves):
            apps[app.path] = app
    return list(apps.values())


def _runs(tree: Tree, project: Packaged) -> bool:
    """A manifest is not a service: a library has one too."""
    if project.app.serves or project.app.is_static or any(container.context for container in project.containers):
        return True
    if tree.text(join(project.app.path, "Procfile")) and project.app.sources:
        return True
    stages = [
        project.stage_of(file) for file in project.dockerfiles if file.path == join(project.app.path, "Dockerfile")
    ]
    return any(stage.ports or (stage.command_line and project.app.drivers) for stage in stages)


def _bare_images(
    tree: Tree, projects: list[Packaged], files: list[dockerfiles.Dockerfile], containers: list[compose.Container]
) -> Iterator[Packaged]:
    """Dockerfiles with no manifest beside them, where they hold an application and not the settings of a server."""
    taken = {project.app.path for project in projects if _runs(tree, project)}
    owned = {file.path for project in projects if _runs(tree, project) for file in project.dockerfiles}
    for file in files:
        folder, stage = folder_of(file.path), file.for_production()
        built = [c for c in containers if c.dockerfile == file.path and not c.is_optional]
        if file.path in owned or folder in taken or name_of(file.path) != "Dockerfile":
            continue
        is_proxy = _WEB_SERVER.search(stage.image) and not any(path.endswith(".html") for path in tree.under(folder))
        is_ready_made = is_proxy or compose.datastore_of(stage.image) or _READY_MADE.search(stage.image)
        if not is_ready_made and file.copied and (built or (not taken and (stage.ports or stage.command_line))):
            yield Packaged(
                App(
                    folder,
                    Clue(
                        _runtime_of(stage.image),
                        Evidence(file=file.path, says="a Dockerfile with no manifest that Septet reads"),
                    ),
                ),
                [file],
                built,
            )


def _runtime_of(image: str) -> str:
    known = load_catalog().find("runtimes", image_name(image))
    return known.name if known else CONTAINER


def _shortfall(project: Packaged, service: FoundService | None, projects: list[Packaged]) -> str | None:
    app = project.app
    known = load_catalog().find("runtimes", app.runtime.value)
    language = known.title if known and known.name != CONTAINER else "Its language"
    if service:
        is_foreign = service.settings.runtime == CONTAINER
        return (
            f"{language} is not supported, so it is adopted as a container, built by its own Dockerfile."
            if is_foreign
            else None
        )
    if not app.is_static:
        return "It is left out, since no Dockerfile builds it from a checkout, and Septet can write none for it."
    copied = (
        join(other.context_of(f) or ".", s)
        for other in projects
        if other is not project
        for f in other.dockerfiles
        for s in f.copied
    )
    if any(app.path in upwards(path) for path in copied):
        return None  # It is built into another service's image.
    return "It is left out, since it builds into static files and has no Dockerfile that serves them."


def _not_run(projects: list[Packaged], containers: list[compose.Container]) -> Iterator[Unsupported]:
    """The datastores of their Compose files that a service waits for, and that the catalog only knows by name."""
    for other in containers:
        known = load_catalog().find("resources", image_name(other.image))
        if known and any(project.container and project.container.reaches(other) for project in projects):
            reason = f"{known.title} is not supported, so the platform does not run the container {other.name}."
            yield Unsupported(name=known.name, path=other.file, reason=reason)


def _with_calls(
    project: Packaged, service: FoundService, found: dict[str, tuple[Packaged, FoundService]]
) -> FoundService:
    caller = project.container
    called = {
        name: other.container.name
        for name, (other, target) in found.items()
        if caller
        and other is not project
        and other.container
        and target.settings.port
        and caller.reaches(other.container)
    }
    if not caller or not called:
        return service
    # Their own variables for those addresses, which hold no secret if they hold no more than a host, a port and a path.
    address = re.compile(
        rf"(https?://)?({'|'.join(name for name, host in called.items() if name == host) or '$^'})(:\d+)?(/[\w/-]*)?"
    )
    env = {name: value for name, value in caller.environment.items() if value and address.fullmatch(value)}
    secrets = [name for name in service.settings.secrets or [] if name not in env]
    update = {"calls": list(called), "env": (service.settings.env or {}) | env or None, "secrets": secrets or None}
    evidence = service.evidence | {"calls": caller.says("depends on them")}
    return service.model_copy(update={"settings": service.settings.model_copy(update=update), "evidence": evidence})


def _findings(tree: Tree) -> list[Finding]:
    paths = [*tree.named(dockerfiles.FILE_NAME), *filter(tree.documents, tree.named(compose.FILE_NAME))]
    found = scan_files(File.model_construct(path=path, content=tree.text(path)) for path in paths)
    return [finding.model_copy(update={"inherited": True}) for finding in found[:MAX_FINDINGS]]
