"""Lets an application build on an engine that has no network: `fetch` its packages outside, and `serve` them inside."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from testbed.engine import HOST_ADDRESS, Engine
from testbed.packages import debian, go, maven, npm, python
from testbed.packages.project import Project
from testbed.packages.store import STORE, locked
from testbed.toolchains import trust

_FETCHERS = {"debian": debian.fetch, "python": python.fetch, "npm": npm.fetch, "go": go.fetch, "maven": maven.fetch}


def fetch(folder: Path) -> list[str]:
    """Downloads what the folder's manifests and Dockerfiles name. Returns a line for each thing that it could not."""
    project = Project(folder.resolve())
    problems: list[str] = []
    for name, fetcher in _FETCHERS.items():
        for job in fetcher(project):
            if not job.stamp.exists():
                with locked(name):
                    problems += [f"{name}: {problem}" for problem in job.run_once()]
    return problems


@contextmanager
def serve(engine: Engine, store: Path = STORE) -> Iterator[None]:
    """Runs the mirror in the engine's network. What it could not answer is in mirror.log, in the engine's home."""
    command = [sys.executable, "-m", "testbed.packages.mirror", HOST_ADDRESS, store, trust.authority()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    log = engine.home / "mirror.log"
    with (
        log.open("w") as errors,
        engine.popen(*command, env=None, cwd=Path(__file__).parents[2], stderr=errors, **pipes) as process,
    ):
        assert process.stdout
        if process.stdout.readline() != b"ready\n":
            raise RuntimeError(f"The package mirror did not start:\n{log.read_text()}")
        yield
