"""Builds and runs Dockerfiles with buildah, on the stand-in base that `make tools` makes."""

import json
import os
from contextlib import contextmanager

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
        return tools.run(*self._command, *arguments, timeout=900).stdout.strip()

    def build(self, context, tag):
        """Returns the image's settings."""
        options = ["--pull-never", "--isolation=chroot", "--format=docker", f"--build-arg=BASE_IMAGE={BASE}"]
        self("bud", *options, f"--tag={tag}", context)
        return json.loads(self("inspect", "--type=image", tag))["Docker"]["config"]

    @contextmanager
    def running(self, tag, command, environment):
        container = self("from", "--pull-never", tag)
        options = ["--isolation=chroot", *(f"--env={name}={value}" for name, value in environment.items())]
        with running(*self._command, "run", *options, container, "--", *command, log=self.folder / f"{tag}.log"):
            yield lambda *words: self("run", *options, container, "--", *words)
