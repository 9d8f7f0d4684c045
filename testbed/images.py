"""Gives an engine the stand-ins that a platform needs."""

import shutil
from pathlib import Path

from testbed import layers, references, servers
from testbed.engine import Engine
from testbed.standin import Reference, StandIn


class NoStandIn(LookupError):
    pass


def stand_in(image: str) -> StandIn:
    """Makes those of its layers that are not cached yet, which needs the package registries."""
    reference = Reference.parse(image)
    if found := servers.stand_in(reference) or _python(reference):
        return found
    raise NoStandIn(f"there is no stand-in for the image {image}")


def provide(engine: Engine, image: str) -> None:
    engine.load(image, stand_in(image))


def provide_for(engine: Engine, platform: Path) -> None:
    for image in references.of_platform(platform):
        provide(engine, image)


def _python(reference: Reference) -> StandIn | None:
    """Python 3.14, in which pip finds the FastAPI starter's packages."""
    if reference.repository != "python":
        return None
    folder = layers.TOOLS / "wheels"

    def copy(root: Path) -> None:
        shutil.copytree(folder, root / "wheels")

    wheels = layers.layer("wheels", sorted(file.name for file in folder.iterdir()), copy, downloads=False)
    parts = [layers.base(), layers.conda("/usr/local", "python=3.14", "pip"), wheels]
    return StandIn(parts, env={"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "/wheels"}, command=["python3"])
