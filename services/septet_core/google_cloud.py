"""What things are called in a Google Cloud project, and where their Terraform is. Three agents must agree on both."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from septet_core import hcl, names
from septet_core.catalog import load_catalog
from septet_core.rendering import Templates
from septet_schemas.conventions import SPEC_FILE, TERRAFORM_DIR
from septet_schemas.facts import ArchitectFacts, Environment, Service
from septet_schemas.outputs import File

CLOUD_RUN = "cloud-run"

# With a hyphen and the project's number, a service's name must fit in one DNS label.
_LONGEST_WORKLOAD = 49
_LONGEST_ACCOUNT = 30
_LONGEST_SECRET = 255
# Memorystore's, which is the tightest of the rest.
_LONGEST_NAME = 40
_READ_BY_CLOUD_RUN = re.compile(r"(.+-docker\.pkg\.dev|(.+\.)?gcr\.io|(index\.)?docker\.io)")

Form = Literal["service", "worker-pool", "job"]


def form_of(service: Service) -> Form:
    """A Cloud Run service has to listen on a port."""
    return "job" if service.is_job else "service" if service.port else "worker-pool"


def pins() -> dict[str, str]:
    return load_catalog().targets[CLOUD_RUN].pins


def root_dir(environment: Environment) -> str:
    return f"{TERRAFORM_DIR}/environments/{environment.name}"


def bootstrap_dir(environment: Environment) -> str:
    return f"{TERRAFORM_DIR}/bootstrap/{environment.name}"


def label(role: str, name: str) -> str:
    """Of a block in a root. The role comes first, so that no choice of names makes two alike."""
    return f"{role}_{names.identifier(name)}"


def mirrored_hosts(platform: ArchitectFacts, environment: Environment) -> list[str]:
    """The registries of its images that Cloud Run can read only through Artifact Registry."""
    images = (service.image or f"{environment.registry}/" for service in platform.services.values())
    hosts = {image.partition("/")[0] for image in images if "/" in image}
    return sorted(host for host in hosts if "." in host and not _READ_BY_CLOUD_RUN.fullmatch(host))


@dataclass(frozen=True)
class Names:
    """Unique in a project that other environments and platforms share."""

    platform: str
    environment: Environment

    @property
    def deployer(self) -> str:
        return self.shared("deployer", _LONGEST_ACCOUNT)

    @property
    def scheduler(self) -> str:
        return self.shared("scheduler", _LONGEST_ACCOUNT)

    @property
    def bucket_suffix(self) -> str:
        # Without the platform's name, since a bucket's may not hold "google" or anything like it.
        return f"tfstate-{self._hash('state')[:8]}"

    @property
    def state_bucket(self) -> str | None:
        return self.environment.project and f"{self.environment.project}-{self.bucket_suffix}"

    def shared(self, purpose: str, limit: int = _LONGEST_NAME) -> str:
        return self._name("shared", purpose, limit)

    def workload(self, service: str) -> str:
        return self._name("workload", service, _LONGEST_WORKLOAD)

    def migration(self, service: str) -> str:
        return self._name("migration", names.migration(service), _LONGEST_WORKLOAD)

    def account(self, service: str) -> str:
        return self._name("workload", service, _LONGEST_ACCOUNT)

    def datastore(self, resource: str) -> str:
        return self._name("datastore", resource, _LONGEST_NAME)

    def mirror(self, host: str) -> str:
        return self._name(f"mirror of {host}", names.valid_name(host), _LONGEST_NAME)

    def secret(self, variable: str) -> str:
        # No platform or environment has an underscore in its name.
        return names.fitted(f"{self.platform}_{self.environment.name}_{variable}", _LONGEST_SECRET)

    def _name(self, kind: str, name: str, limit: int) -> str:
        # Hyphens alone would not tell `api` in `eu-test` from `api-eu` in `test`.
        return names.fitted(f"{name}-{self.environment.name}-{self.platform}-{self._hash(kind, name)[:4]}", limit)

    def _hash(self, *parts: str) -> str:
        return hashlib.sha256("/".join([self.platform, self.environment.name, *parts]).encode()).hexdigest()


def call(name: str, module: str, arguments: Mapping[str, object], comment: str | None = None) -> hcl.Block:
    """From a root."""
    return hcl.Block(f'module "{name}"', {"source": f"../../modules/{module}", **arguments}, comment=comment)


def called_by(blocks: Iterable[hcl.Block]) -> set[str]:
    return {str(block.arguments["source"]).split("/")[-1] for block in blocks if "source" in block.arguments}


def module_files(templates: Templates, modules: Iterable[str], **values: object) -> list[File]:
    files, values = [], {**values, "pins": pins()}
    for module in sorted(set(modules)):
        sources = templates.under(f"terraform/{module}")
        texts = {name.split("/")[-1].removesuffix(".j2"): templates.render(name, **values) for name in sources}
        texts["versions.tf"] = hcl.document(_requirements())
        files += [File(path=f"{TERRAFORM_DIR}/modules/{module}/{name}", content=text) for name, text in texts.items()]
    return files


def root_files(folder: str, named: Names, state: str, fields: Iterable[str] = ()) -> list[File]:
    """What every root has: its state, its provider, and a variable for the project, the region and each field."""
    environment = named.environment
    backend = hcl.Block('backend "gcs"', {"bucket": named.state_bucket, "prefix": state})
    place = {"project": hcl.Code("var.project"), "region": hcl.Code("var.region")}
    labels = {"platform": named.platform, "environment": environment.name}
    provider = hcl.Block('provider "google"', {**place, "default_labels": labels})
    variables = [_variable(environment, field) for field in ("project", "region", *fields)]
    return [
        File(path=f"{folder}/versions.tf", content=hcl.document(_requirements(backend), provider)),
        File(path=f"{folder}/variables.tf", content=hcl.document(*variables)),
    ]


def _requirements(*blocks: hcl.Block) -> hcl.Block:
    google = {"source": "hashicorp/google", "version": pins()["google_provider"]}
    providers = hcl.Block("required_providers", {"google": google})
    return hcl.Block("terraform", {"required_version": pins()["terraform"]}, [providers, *blocks])


def _variable(environment: Environment, field: str) -> hcl.Block:
    where, value = f"environments.{environment.name}.{field}", getattr(environment, field)
    # Empty and not null, which tflint could not put in a string.
    arguments = {"description": f"From {where} in {SPEC_FILE}.", "type": hcl.Code("string"), "default": value or ""}
    refusal = {
        "condition": hcl.Code(f'var.{field} != ""'),
        "error_message": f"Add {where} to {SPEC_FILE}, then run `septet update`.",
    }
    return hcl.Block(f'variable "{field}"', arguments, [] if value else [hcl.Block("validation", refusal)])
