"""Builds and runs Dockerfiles with buildah, on the stand-in base that `make tools` makes."""

import json
import os
import time
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from subprocess import Popen

import pytest

from tests.support import tools
from tests.support.processes import running

BASE = "localhost/stand-in:1"


class Buildah:
    def __init__(self, folder):
        rootfs = tools.TOOLS / "base-image"
        if os.geteuid() != 0 or not (tools.TOOLS / "base-image.installed").exists():
            pytest.skip("building an image needs root and the stand-in base; run `make tools` as root")
        self.folder = folder
        self._command = [
            tools.need("buildah"),
            f"--root={folder}/root",
            f"--runroot={folder}/run",
            "--storage-driver=vfs",
        ]
        container = self("from", "scratch")
        self("copy", container, rootfs, "/")
        self("config", "--env", "PATH=/usr/local/bin:/usr/bin:/bin", container)
        self("commit", "--rm", container, BASE)

    def __call__(self, *arguments):
        return tools.run(*self._command, *arguments, timeout=1800).stdout.strip()

    def build(self, context, tag, volumes=None, environment=None, dockerfile=None):
        """Returns the image's settings. The volumes and variables stand in for a base image's toolchain."""
        base = self._base_with(environment, f"localhost/{tag}-base:1") if environment else BASE
        options = ["--pull-never", "--isolation=chroot", "--format=docker", *_mounts(volumes)]
        options += [f"--build-arg={name}={base}" for name in ("BASE_IMAGE", "BUILD_IMAGE")]
        options += [f"--file={dockerfile}", f"--ignorefile={dockerfile}.dockerignore"] if dockerfile else []
        self("bud", *options, f"--tag={tag}", context)
        return json.loads(self("inspect", "--type=image", tag))["Docker"]["config"]

    def _base_with(self, environment, tag):
        container = self("from", "--pull-never", BASE)
        self("config", *_variables(environment), container)
        self("commit", "--rm", container, tag)
        return tag

    def remove(self, tag):
        self("rmi", "--force", tag)

    @contextmanager
    def running(self, tag, command, environment, volumes=None):
        name = self("from", "--pull-never", tag)
        # Through env, because in a chroot buildah would look for the program on our PATH, not the image's.
        run = ["run", "--isolation=chroot", *_variables(environment), *_mounts(volumes), name, "--", "/usr/bin/env"]
        log = self.folder / f"{tag}.log"
        root, since = Path(self("mount", name)), time.time()
        with running(*self._command, *run, *command, log=log) as process:
            try:
                yield Container(process, log, root, since, lambda *words: self(*run, *words))
            finally:
                print(log.read_text()[-5000:])  # Pytest shows this when the test fails.


@dataclass(frozen=True)
class Container:
    process: Popen
    log: Path
    root: Path
    since: float
    run: Callable[..., str]

    def written(self):
        """What it has changed in its image, which a read-only file system would have refused."""
        changed = ["-type", "f", "-not", "-uid", "0", "-newermt", f"@{self.since}", "-printf", r"/%P\n"]
        return list(map(Path, tools.run("find", self.root, "-xdev", *changed).stdout.splitlines()))


def _mounts(volumes):
    return [f"--volume={source.resolve()}:{target}" for source, target in (volumes or {}).items()]


def _variables(environment):
    return [f"--env={name}={value}" for name, value in environment.items()]
