"""Go's modules. The download folder of Go's module cache has the layout of a module proxy."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from testbed.packages import store
from testbed.packages.project import Project, read, scratch
from testbed.toolchains import go


def fetch(project: Project) -> Iterator[store.Job]:
    # Each version of Go reads a different part of the module graph.
    for version in sorted({go.NEWEST, *map(go.version_of, project.images("golang"))}):
        for path in project.files("go.mod"):
            commands = [["mod", "download"], *([["mod", "tidy", "-e"]] if project.commands("go mod tidy") else [])]
            yield store.Job(("go", version, read(path), commands), partial(_run, version, path.parent, commands))
    for words in project.commands("go install"):
        if any("@" in word for word in words):
            # With -n, it downloads and does not compile.
            yield store.Job(("go-install", words), partial(_run, go.NEWEST, None, [["install", "-n", *words]]))


def _run(version: tuple[int, ...], module: Path | None, commands: list[list[str]]) -> list[str]:
    goroot = go.compiler(version).unpacked() / "usr/local/go"
    variables = {
        "GOROOT": str(goroot),
        "GOMODCACHE": str(store.folder("go")),
        "GOFLAGS": "-modcacherw",
        "GOTOOLCHAIN": "local",
        "GOWORK": "off",
        # Only the proxy is asked, never a module's own host.
        "GOVCS": "*:off",
        "GOPROXY": store.client(goroot / "bin/go", "env", "GOPROXY").strip().removesuffix(",direct"),
    }
    # A module may be replaced by one in a folder next to it.
    has_siblings = module and "=> ../" in read(module / "go.mod")
    with scratch(module.parent if module and has_siblings else module) as copy:
        for command in commands:
            store.client(
                goroot / "bin/go", *command, cwd=copy / module.name if module and has_siblings else copy, env=variables
            )
    return []
