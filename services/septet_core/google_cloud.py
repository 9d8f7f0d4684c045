"""What things are called in a Google Cloud project, and where their Terraform is. Three agents must agree on both."""

import hashlib
from dataclasses import dataclass

from septet_core import hcl
from septet_core.catalog import load_catalog
from septet_schemas.conventions import TERRAFORM_DIR
from septet_schemas.facts import Environment

CLOUD_RUN = "cloud-run"
MODULES_DIR = f"{TERRAFORM_DIR}/modules"


def root_dir(environment: Environment) -> str:
    return f"{TERRAFORM_DIR}/environments/{environment.name}"


def bootstrap_dir(environment: Environment) -> str:
    return f"{TERRAFORM_DIR}/bootstrap/{environment.name}"


def requirements(*blocks: hcl.Block) -> hcl.Block:
    pins = load_catalog().targets[CLOUD_RUN].pins
    google = {"source": "hashicorp/google", "version": pins["google_provider"]}
    providers = hcl.Block("required_providers", {"google": google})
    return hcl.Block("terraform", {"required_version": pins["terraform"]}, [providers, *blocks])


@dataclass(frozen=True)
class Names:
    """Unique in a project that other environments and platforms share."""

    platform: str
    environment: Environment

    @property
    def state_bucket(self) -> str | None:
        # Without the platform's name, since a bucket's may not hold "google" or anything like it.
        project = self.environment.project
        return project and f"{project}-tfstate-{self._hash('state')[:8]}"

    def _hash(self, *parts: str) -> str:
        return hashlib.sha256("/".join([self.platform, self.environment.name, *parts]).encode()).hexdigest()
