"""Debian's packages, for `apt-get install` and for the stand-in of `apk add`."""

from collections.abc import Iterator
from functools import partial

from testbed import layers
from testbed.packages import store
from testbed.packages.project import Project, operands
from testbed.toolchains.systems import ALPINE_PACKAGES

_OPTIONS = r"(?:\s+-o\s+\S+|\s+-\S+)*\s+"


def named(project: Project) -> list[str]:
    apt = [name for words in project.commands(f"apt(?:-get)?{_OPTIONS}install") for name in operands(words, "-o", "-t")]
    valued = ("-t", "--virtual", "-X", "--repository")
    apk = [name for words in project.commands(f"apk{_OPTIONS}add") for name in operands(words, *valued)]
    bare = [name.replace("~", "=").replace(">", "=").partition("=")[0] for name in apk]
    return sorted(
        {*(name.partition("=")[0] for name in apt), *(ALPINE_PACKAGES.get(name, name) for name in bare)} - {""}
    )


def fetch(project: Project) -> Iterator[store.Job]:
    if names := named(project):
        yield store.Job(("debian", layers.SUITE, names), partial(_download, names))


def _download(names: list[str]) -> list[str]:
    """Fetches what the base lacks, so that the packages can be installed in every stand-in."""
    base, packages, state = layers.base().unpacked(), store.folder("debian"), store.folder("apt")
    for folder in (packages / "partial", state / "lists/partial"):
        folder.mkdir(parents=True, exist_ok=True)
    settings = {
        "Dir::Etc::SourceList": base / "etc/apt/sources.list",
        "Dir::Etc::SourceParts": "/nonexistent",
        "Dir::Etc::TrustedParts": base / "etc/apt/trusted.gpg.d",
        "Dir::State": state,
        "Dir::State::status": base / "var/lib/dpkg/status",
        "Dir::Cache": state,
        "Dir::Cache::archives": packages,
        "Debug::NoLocking": "true",
        "APT::Sandbox::User": "root",
    }
    apt = ["apt-get", "-qq", *(f"--option={name}={value}" for name, value in settings.items())]
    store.client(*apt, "update")
    install = [*apt, "install", "--download-only", "--no-install-recommends"]
    failed = store.as_many_as_possible(names, lambda some: store.client(*install, *some))
    index = packages / "Packages.partial"
    index.write_text(store.client("dpkg-scanpackages", "--multiversion", ".", cwd=packages))
    index.rename(packages / "Packages")
    return [f"{name}: {error}" for name, error in failed.items()]
