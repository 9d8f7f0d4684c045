"""The settings of the bots that propose newer dependencies."""

import posixpath
from collections import defaultdict

from septet_core.catalog import load_catalog
from septet_core.rendering import to_json
from septet_core.yaml_text import document
from septet_schemas.envelope import Envelope
from septet_schemas.outputs import File

COOLDOWN_DAYS = 7
_WHY_WAIT = "The cooldown gives a hijacked release time to be found and withdrawn."


def _folders(envelope: Envelope) -> dict[str, list[str]]:
    """By Dependabot's name for the ecosystem. Compose is left out: a datastore's next major cannot read its data."""
    folders = defaultdict(list)
    built = [service for service in envelope.architecture.services.values() if not service.image]
    for service in built:
        if runtime := load_catalog().runtimes.get(service.runtime):
            folders[runtime.ecosystem].append(service.path)
    dockerfiles = map(envelope.architecture.dockerfile_of, built)
    folders["docker"] = list(dict.fromkeys(map(posixpath.dirname, dockerfiles)))
    folders["terraform"] = sorted({posixpath.dirname(f.path) for f in envelope.files if f.path.endswith(".tf")})
    return {ecosystem: paths for ecosystem, paths in folders.items() if paths}


def dependabot(envelope: Envelope) -> File:
    updates = [
        {
            "package-ecosystem": ecosystem,
            "directories": [f"/{folder}" for folder in folders],
            "schedule": {"interval": "weekly"},
            "cooldown": {"default-days": COOLDOWN_DAYS},
        }
        for ecosystem, folders in {"github-actions": [""], **_folders(envelope)}.items()
    ]
    return File(path=".github/dependabot.yml", content=document({"version": 2, "updates": updates}, header=_WHY_WAIT))


def renovate(envelope: Envelope, *own_managers: str) -> File:
    managers = [load_catalog().renovate_managers.get(ecosystem, ecosystem) for ecosystem in _folders(envelope)]
    config = {
        "$schema": "https://docs.renovatebot.com/renovate-schema.json",
        "description": _WHY_WAIT,
        "extends": ["config:recommended"],
        # To Renovate, an empty list means every manager.
        "enabledManagers": [*managers, *own_managers] or ["dockerfile"],
        "minimumReleaseAge": f"{COOLDOWN_DAYS} days",
        # Only Docker Hub dates its images, and the rest would wait for ever.
        "minimumReleaseAgeBehaviour": "timestamp-optional",
        **({"postUpdateOptions": ["gomodTidy"]} if "gomod" in managers else {}),
    }
    return File(path="renovate.json", content=to_json(config))
