"""`deploy/terraform/`: a root for each environment on Cloud Run, and the modules that they call."""

from septet_core import hcl
from septet_core.google_cloud import CLOUD_RUN, Names, requirements, root_dir
from septet_schemas.facts import ArchitectFacts, InfrastructureFacts
from septet_schemas.outputs import File


def files(platform: ArchitectFacts, facts: InfrastructureFacts) -> list[File]:
    roots = []
    for environment in platform.environments_on(CLOUD_RUN):
        backend = hcl.Block('backend "gcs"', {"bucket": Names(platform.name, environment).state_bucket})
        roots.append(File(path=f"{root_dir(environment)}/versions.tf", content=hcl.document(requirements(backend))))
    return roots
