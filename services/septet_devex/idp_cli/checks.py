"""The commands that judge the source and the images. The pipelines call these too."""

from __future__ import annotations

import hashlib
import os
import shutil
from argparse import Namespace

from . import env_file
from .project import Failure, Project, choose
from .stack import COMPOSE, require_docker

CACHE = ".cache"


def lint(project: Project, arguments: Namespace) -> None:
    _run_task(project, arguments.names, "lint")


def test(project: Project, arguments: Namespace) -> None:
    _run_task(project, arguments.names, "test")


def _run_task(project: Project, names: list[str], task: str) -> None:
    for name in choose(names, list(project.services)):
        service = project.services[name]
        tasks = project.data["runtimes"][service["runtime"]]
        _install(project, service["path"], tasks["manifests"], tasks["install_dir"], tasks["install"])
        for command in tasks[task]:
            project.run(*command, folder=service["path"])


def _install(project: Project, folder: str, manifests: list[str], into: str, commands: list[list[str]]) -> None:
    paths = [project.root / folder / name for name in manifests]
    digest = hashlib.sha256(b"\0".join(path.read_bytes() for path in paths if path.exists())).hexdigest()
    stamp = project.root / folder / into / ".installed"
    if not stamp.exists() or stamp.read_text() != digest:
        for command in commands:
            project.run(*command, folder=folder)
        if not project.dry_run:
            stamp.write_text(digest)


def build(project: Project, arguments: Namespace) -> None:
    names = choose(arguments.names, list(project.services))
    require_docker(project)
    env_file.stand_in(project)
    project.run(*COMPOSE, "build", *names)


def scan(project: Project, arguments: Namespace) -> None:
    names = choose(arguments.names, list(project.services))
    require_docker(project)
    for name in names:
        service = project.services[name]
        if not project.dry_run and project.ask("docker", "image", "inspect", service["image"]) is None:
            raise Failure(f"there is no image to scan; run `./idp build {name}` first")
        _trivy(project, "fs", "--scanners=secret,misconfig", service["path"])
        # Through a file, so that the scanner's container needs no access to the Docker socket.
        archive = f"{CACHE}/{name}.tar"
        project.run("docker", "save", f"--output={archive}", f"{service['image']}:latest")
        try:
            _trivy(project, "image", f"--input={archive}")
        finally:
            (project.root / archive).unlink(missing_ok=True)


def check(project: Project, arguments: Namespace) -> None:
    env_file.stand_in(project)
    project.run(*COMPOSE, "config", "--quiet")
    _tool(project, "promtool", "check", "config", project.data["prometheus_config"])
    _trivy(project, "fs", "--scanners=secret,misconfig", ".")


def _trivy(project: Project, mode: str, *words: str) -> None:
    if not project.dry_run:
        (project.root / CACHE).mkdir(exist_ok=True)
    _tool(
        project,
        "trivy",
        mode,
        f"--config={project.data['scanner_config']}",
        f"--cache-dir={CACHE}/trivy",
        *words,
    )


def _tool(project: Project, program: str, *words: str) -> None:
    """The installed program, or else the same from its pinned image."""
    if shutil.which(program):
        return project.run(program, *words)
    require_docker(project)
    options = [
        "--rm",
        f"--user={os.getuid()}:{os.getgid()}",
        f"--volume={project.root}:/src",
        "--workdir=/src",
    ]
    return project.run("docker", "run", *options, f"--entrypoint={program}", project.data["images"][program], *words)


COMMANDS = {"lint": lint, "test": test, "build": build, "scan": scan, "check": check}
