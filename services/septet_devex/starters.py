"""A service's first source: its runtime's files, its framework's, and a client for each resource."""

from pathlib import PurePosixPath

from septet_core.catalog import load_catalog
from septet_core.rendering import Templates
from septet_schemas.facts import ArchitectFacts, Service
from septet_schemas.outputs import File

TEMPLATES = Templates("septet_devex")


def starter_files(service: Service, platform: ArchitectFacts) -> list[File]:
    catalog = load_catalog()
    runtime, framework = catalog.runtimes[service.runtime], catalog.frameworks[service.framework]
    types = sorted({platform.resources[link.name].type for link in service.uses})
    packages = {**runtime.packages, **framework.packages}
    for kind in types:
        packages |= catalog.resources[kind].packages[service.runtime]
    values = {
        "service": service,
        "resources": platform.resources,
        "resource_types": types,
        "packages": packages,
        "dev_packages": {**runtime.dev_packages, **framework.dev_packages},
    }
    folders = [f"runtimes/{service.runtime}", f"frameworks/{service.framework}"]
    folders += [f"resources/{kind}/{service.runtime}" for kind in types]
    return [
        File(
            path=f"{service.path}/{PurePosixPath(template).relative_to(folder).with_suffix('')}",
            content=TEMPLATES.render(template, **values),
            starter=True,
        )
        for folder in folders
        for template in TEMPLATES.under(folder)
    ]
