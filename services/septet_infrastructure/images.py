"""How a starter's image is built."""

import json

from septet_core.catalog import load_catalog
from septet_core.containers import probe
from septet_core.rendering import Templates
from septet_schemas.facts import Service
from septet_schemas.outputs import File

TEMPLATES = Templates("septet_infrastructure")


def image_files(service: Service) -> list[File]:
    catalog = load_catalog()
    if service.runtime not in catalog.runtimes:
        return []
    starter = catalog.starter(service.runtime, service.framework, service.kind)
    live = service.paths.live
    values = {
        "service": service,
        "runtime": catalog.runtimes[service.runtime],
        "starter": starter,
        "command": json.dumps(starter.command),
        "probe": json.dumps(probe(service.runtime, service.port, live)) if service.port and live else None,
    }
    return [
        File(path=f"{service.path}/{name}", content=TEMPLATES.render(f"{service.runtime}/{name}.j2", **values))
        for name in ("Dockerfile", ".dockerignore")
    ]
