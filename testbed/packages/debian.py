"""Debian's packages, for `apt-get install` and for the stand-in of `apk add`."""

from collections.abc import Iterator
from functools import partial

from testbed import layers
from testbed.packages import store
from testbed.packages.project import Project, operands
from testbed.toolchains.systems import ALPINE_PACKAGES

_OPTIONS = r"(?:\s+-o\s+\S+|\s+-\S+)*\s+"
_WITH_RECOMMENDS, _WITHOUT_RECOMMENDS = "--install-recommends", "--no-install-recommends"


def named(project: Project) -> dict[str, list[str]]:
    """Groups the packages by apt's option for what they recommend. GCC only recommends the C library's headers."""
    found: dict[str, set[str]] = {_WITH_RECOMMENDS: set(), _WITHOUT_RECOMMENDS: set()}
    for words in project.commands(f"apt(?:-get)?{_OPTIONS}install"):
        option = _WITHOUT_RECOMMENDS if _WITHOUT_RECOMMENDS in words else _WITH_RECOMMENDS
        found[option].update(name.partition("=")[0] for name in operands(words, "-o", "-t"))
    valued = ("-t", "--virtual", "-X", "--repository")
    apk = [name for words in project.commands(f"apk{_OPTIONS}add") for name in operands(words, *valued)]
    bare = [name.replace("~", "=").replace(">", "=").partition("=")[0] for name in apk]
    found[_WITHOUT_RECOMMENDS].update(ALPINE_PACKAGES.get(name, name) for name in bare)
    return {option: sorted(names - {""}) for option, names in found.items()}


def fetch(project: Project) -> Iterator[store.Job]:
    for option, names in named(project).items():
        if names:
            yield store.Job(("debian", layers.SUITE, option, names), partial(_download, option, names))


def _download(recommends: str, names: list[str]) -> list[str]:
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
    install = [*apt, "install", "--download-only", recommends]
    failed = store.as_many_as_possible(names, lambda some: store.client(*install, *some))
    index = packages / "Packages.partial"
    index.write_text(store.client("dpkg-scanpackages", "--multiversion", ".", cwd=packages))
    index.rename(packages / "Packages")
    return [f"{name}: {error}" for name, error in failed.items()]
