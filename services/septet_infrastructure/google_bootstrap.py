"""`deploy/terraform/bootstrap/`: what a Google Cloud project needs once, before anything is deployed to it."""

import re
from typing import NamedTuple

from septet_core import hcl
from septet_core.google_cloud import Names, bootstrap_dir, module_files, root_files
from septet_infrastructure.images import TEMPLATES
from septet_schemas.facts import ArchitectFacts, Environment
from septet_schemas.outputs import File

_FOLDER = "terraform/bootstrap-root"
_LONGEST_POOL = 32


class _Needs(NamedTuple):
    apis: list[str]
    roles: list[str]
    fields: list[str]


_ALWAYS = ["artifactregistry", "cloudresourcemanager", "iam", "iamcredentials", "serviceusage", "storage", "sts"]
# Every API that a target can need, so that a new database or job calls for no second bootstrap.
_TARGETS = {
    "cloud-run": _Needs(
        apis=[
            "certificatemanager",
            "cloudscheduler",
            "compute",
            "logging",
            "monitoring",
            "redis",
            "run",
            "secretmanager",
            "servicenetworking",
            "sqladmin",
        ],
        roles=["roles/run.viewer"],
        fields=[],
    ),
    "kubernetes": _Needs(apis=["container"], roles=["roles/container.developer"], fields=["cluster"]),
}


class Repository(NamedTuple):
    """Of Artifact Registry."""

    location: str
    project: str
    name: str


def files(platform: ArchitectFacts) -> list[File]:
    written: list[File] = []
    made: set[Repository | None] = set()
    earlier = None
    for environment in platform.environments.values():
        repository = _repository(environment.registry)
        if environment.on_google:
            is_own = repository == (environment.region, environment.project, platform.name)
            makes = not environment.registry or (is_own and repository not in made)
            written += _root(platform, environment, makes, repository, earlier if earlier != repository else None)
            made.add(repository if makes else None)
        earlier = repository
    modules = ["project", *(["workload-identity"] if _sign_in(platform) else [])]
    return [*written, *module_files(TEMPLATES, modules)] if written else []


def _repository(registry: str | None) -> Repository | None:
    match = re.match(r"([^/]+)-docker\.pkg\.dev/([^/]+)/([^/]+)", registry or "")
    return Repository(*match.groups()) if match else None


def _sign_in(platform: ArchitectFacts) -> str | None:
    """A CI system that issues tokens of its own has a template."""
    template = f"{_FOLDER}/ci/{platform.ci}.tf.j2"
    return template if template in TEMPLATES.under(_FOLDER) else None


def _root(
    platform: ArchitectFacts,
    environment: Environment,
    makes_repository: bool,
    repository: Repository | None,
    earlier: Repository | None,
) -> list[File]:
    named, folder = Names(platform.name, environment), bootstrap_dir(environment)
    needs = [_TARGETS[target] for target in environment.targets]
    values = {
        "literal": hcl.literal,
        "environment": environment,
        "names": named,
        "pool": named.shared("ci", _LONGEST_POOL),
        "apis": sorted([*_ALWAYS, *(api for need in needs for api in need.apis)]),
        "roles": [role for need in needs for role in need.roles],
        "makes_repository": makes_repository,
        "repository": repository,
        "earlier": earlier,
        "signs_in": bool(_sign_in(platform)),
    }
    templates = {f"{name}.tf": f"{_FOLDER}/{name}.tf.j2" for name in ("main", "registry", "outputs")}
    templates |= {"ci.tf": template} if (template := _sign_in(platform)) else {}
    texts = {name: TEMPLATES.render(template, **values).strip() for name, template in templates.items()}
    # Only the grant to its nodes reads the cluster.
    fields = [field for need in needs for field in need.fields if makes_repository or repository]
    return [
        *root_files(folder, named, state="bootstrap", fields=fields),
        *(File(path=f"{folder}/{name}", content=f"{text}\n") for name, text in texts.items() if text),
    ]
