"""The commands that run the local stack."""

from __future__ import annotations

import json
import sys
import webbrowser
from argparse import Namespace
from typing import Any

from . import env_file
from .project import Failure, Project, choose

COMPOSE = ("docker", "compose")
WAIT_SECONDS = 300


def require_docker(project: Project) -> None:
    if project.dry_run:
        return
    if project.ask(*COMPOSE, "version") is None:
        raise Failure("Docker's compose plugin is missing; version 2.20 or later is needed")
    if project.ask("docker", "info") is None:
        raise Failure("Docker does not answer; start it, and check that `docker info` works for your user")


def _containers(project: Project) -> list[str]:
    """Those that keep running."""
    services = [name for name, service in project.services.items() if service["kind"] != "job"]
    return [*services, *project.resources, *project.data["tools"], *project.data["collectors"]]


def init(project: Project, arguments: Namespace) -> None:
    env_file.complete(project)


def up(project: Project, arguments: Namespace) -> None:
    if job := next((name for name in arguments.names if name in jobs(project)), None):
        raise Failure(f"{job} is a job; run it once with `./idp run {job}`", 2)
    started = choose(arguments.names, _containers(project))
    prepare(project)
    if not project.dry_run:
        _open_mounted_files(project)
    start(project, arguments.names)
    for name in (name for name in ("alertmanager", "prometheus") if name in started):
        # Compose does not notice that a mounted file has changed.
        project.run(*COMPOSE, "exec", "-T", name, "kill", "-HUP", "1")
    if not project.dry_run:
        _print_addresses(project, started)


def start(project: Project, names: list[str], compose: tuple[str, ...] = COMPOSE) -> None:
    """Waits until they are healthy, or shows the last lines of those that are not."""
    options = ["--detach", "--build", "--remove-orphans", "--wait", f"--wait-timeout={WAIT_SECONDS}"]
    try:
        project.run(*compose, "up", *options, *names)
    except Failure as failure:
        failed = [row["Service"] for row in states(project) if _has_failed(row)]
        if not failed:
            raise Failure(f"{failure}; `./idp doctor` may say why", failure.exit_code) from None
        project.run(*COMPOSE, "logs", "--tail=20", *failed)
        raise Failure(f"{', '.join(failed)} did not become healthy", failure.exit_code) from None


def addresses(project: Project) -> dict[str, Any]:
    return {name: entry for name, entry in {**project.services, **project.data["tools"]}.items() if entry["url"]}


def open_page(project: Project, arguments: Namespace) -> None:
    entry = addresses(project)[arguments.name]
    print(f"{entry['url']}  {entry.get('login', '')}".rstrip())
    if not project.dry_run and not webbrowser.open(entry["url"]):
        print("No browser was found; open that address yourself.", file=sys.stderr)


def jobs(project: Project) -> list[str]:
    return [name for name, service in project.services.items() if service["kind"] == "job"]


def run(project: Project, arguments: Namespace) -> None:
    prepare(project)
    project.run(*COMPOSE, "run", "--rm", "--build", arguments.job)


def migrate(project: Project, arguments: Namespace) -> None:
    containers = {name: service["migration"] for name, service in project.services.items() if service["migration"]}
    names = choose(arguments.names, list(containers))
    prepare(project)
    for name in names:
        project.run(*COMPOSE, "run", "--rm", "--build", containers[name])


def prepare(project: Project) -> None:
    require_docker(project)
    _refuse_locked_data(project)
    env_file.complete(project)


def _refuse_locked_data(project: Project) -> None:
    """A volume from an earlier checkout would refuse a new password, with a far less helpful error."""
    missing = env_file.missing_passwords(project)
    if project.dry_run or not missing:
        return
    volumes = (project.ask("docker", "volume", "ls", "--quiet") or "").split()
    locked = [name for name in missing if project.data["passwords"][name] in volumes]
    if locked:
        raise Failure(
            f"Docker holds data of a platform named {project.name}, and {env_file.shown(project)} lacks "
            f"{', '.join(locked)}.\nRestore that file; or delete the data with `./idp down --volumes`; or, if it "
            "belongs to another platform, give this one a `name` of its own in platform-config.yaml."
        )


def _open_mounted_files(project: Project) -> None:
    """The containers run as other users, whom a strict umask would keep from their settings."""
    folder = (project.root / project.data["prometheus_config"]).parent
    for path in [folder, *folder.rglob("*")]:
        needed = 0o055 if path.is_dir() else 0o044
        if path.exists() and not path.is_symlink() and path.stat().st_mode & needed != needed:
            path.chmod(path.stat().st_mode | needed)


def states(project: Project) -> list[dict[str, Any]]:
    output = (project.ask(*COMPOSE, "ps", "--all", "--format=json") or "").strip()
    # Compose printed one array before version 2.21, and a line for each container since.
    return list(json.loads(output)) if output.startswith("[") else [json.loads(line) for line in output.splitlines()]


def _has_failed(row: dict[str, Any]) -> bool:
    if row["State"] == "exited" and row.get("ExitCode") == 0:  # A migration that is done.
        return False
    return row["State"] in ("exited", "restarting", "dead") or row.get("Health") in ("unhealthy", "starting")


def _print_addresses(project: Project, names: list[str]) -> None:
    shown = {name: entry for name, entry in addresses(project).items() if name in names}
    for name, entry in shown.items():
        print(f"{name:<{max(map(len, shown))}}  {entry['url']}  {entry.get('login', '')}".rstrip())


def down(project: Project, arguments: Namespace) -> None:
    if arguments.volumes:
        project.confirm(f"delete all local data of {project.name}", yes=arguments.yes)
    profiles = ["--profile=*"] if jobs(project) else []
    _compose(project, *profiles, "down", "--remove-orphans", *(["--volumes"] if arguments.volumes else []))


def status(project: Project, arguments: Namespace) -> None:
    _compose(project, "ps", "--all", "--format=table {{.Service}}\t{{.Status}}\t{{.Ports}}")


def logs(project: Project, arguments: Namespace) -> None:
    migrations = [service["migration"] for service in project.services.values() if service["migration"]]
    choose(arguments.names, [*_containers(project), *migrations])
    _compose(project, "logs", "--tail=200", *(["--follow"] if arguments.follow else []), *arguments.names)


def shell(project: Project, arguments: Namespace) -> None:
    _compose(project, "exec", arguments.resource, *project.resources[arguments.resource]["shell"])


def _compose(project: Project, *words: str) -> None:
    require_docker(project)
    env_file.stand_in(project)
    project.run(*COMPOSE, *words)


COMMANDS = {
    "init": init,
    "up": up,
    "down": down,
    "status": status,
    "logs": logs,
    "open": open_page,
    "shell": shell,
    "run": run,
    "migrate": migrate,
}
