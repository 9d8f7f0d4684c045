"""The `python` images, and uv's."""

import re
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from testbed import layers
from testbed.layers import Layer
from testbed.standin import Reference, StandIn
from testbed.toolchains import conda, systems

_NEWEST = (3, 14)


def version_of(reference: Reference) -> tuple[int, ...]:
    if reference.repository != "python":
        reference = Reference("python", reference.tag.partition("python")[2])
    return reference.version[:2] if len(reference.version) > 1 else _NEWEST


def interpreter(version: tuple[int, ...]) -> Layer:
    # The real images have had no setuptools since 3.12.
    gone = [f"lib/python*/site-packages/{name}*" for name in ("setuptools", "wheel", "pkg_resources", "*distutils")]
    packages = (f"python={conda.dotted(version)}", "pip")
    return conda.toolchain("/usr/local", *packages, keep="python|pip|pydoc", without=gone if version >= (3, 12) else ())


def image(reference: Reference) -> StandIn:
    version = version_of(reference)
    variables = {"PYTHON_VERSION": conda.dotted(version), **({"LANG": "C.UTF-8"} if version < (3, 13) else {})}
    variables |= systems.compiler_flags(reference)
    return StandIn([*systems.under(reference), interpreter(version)], env=variables, command=["python3"])


def uv_image(reference: Reference) -> StandIn:
    requirement = f"uv=={conda.dotted(reference.version)}.*" if reference.version else "uv"
    has_system = bool(re.search("python|alpine|debian|bookworm|trixie", reference.tag))
    folder = "usr/local/bin" if has_system else "."

    def install(root: Path) -> None:
        (root / folder).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            layers.run(sys.executable, "-m", "pip", "install", "--only-binary=:all:", "--target", scratch, requirement)
            layers.run("cp", f"{scratch}/bin/uv", f"{scratch}/bin/uvx", root / folder)

    programs = layers.layer("uv", (requirement, folder), install)
    if not has_system:
        return StandIn([programs], entrypoint=["/uv"])
    lower = image(reference) if "python" in reference.tag else StandIn(systems.under(reference))
    return replace(lower, layers=[*lower.layers, programs], command=["/usr/local/bin/uv"])
