"""The settings of the bots that propose newer dependencies."""

import posixpath
from collections import defaultdict

from septet_core.catalog import load_catalog
from septet_core.rendering import to_json
from septet_core.yaml_text import document
from septet_schemas.base import Contract
from septet_schemas.envelope import Envelope
from septet_schemas.outputs import File
from septet_schemas.values import Interval

COOLDOWN_DAYS = 7
_WHY_WAIT = "The cooldown gives a hijacked release time to be found and withdrawn."


class Updates(Contract):
    interval: Interval | None  # None leaves it to the bot's usual pace.
    cooldown_days: int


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


def dependabot(envelope: Envelope, settings: Updates) -> File:
    updates = [
        {
            "package-ecosystem": ecosystem,
            "directories": [f"/{folder}" for folder in folders],
            "schedule": {"interval": settings.interval or "weekly"},
            "cooldown": {"default-days": settings.cooldown_days},
        }
        for ecosystem, folders in {"github-actions": [""], **_folders(envelope)}.items()
    ]
    return File(path=".github/dependabot.yml", content=document({"version": 2, "updates": updates}, header=_WHY_WAIT))


def renovate(envelope: Envelope, settings: Updates, *own_managers: str) -> File:
    managers = [load_catalog().renovate_managers.get(ecosystem, ecosystem) for ecosystem in _folders(envelope)]
    config = {
        "$schema": "https://docs.renovatebot.com/renovate-schema.json",
        "description": _WHY_WAIT,
        "extends": ["config:recommended", *([f"schedule:{settings.interval}"] if settings.interval else [])],
        # To Renovate, an empty list means every manager.
        "enabledManagers": [*managers, *own_managers] or ["dockerfile"],
        "minimumReleaseAge": f"{settings.cooldown_days} days",
        # Only Docker Hub dates its images, and the rest would wait for ever.
        "minimumReleaseAgeBehaviour": "timestamp-optional",
        **({"postUpdateOptions": ["gomodTidy"]} if "gomod" in managers else {}),
    }
    return File(path="renovate.json", content=to_json(config))
