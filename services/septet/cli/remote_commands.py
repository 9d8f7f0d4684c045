"""The commands for runs on Pub/Sub."""

from pathlib import Path
from typing import Annotated

import typer

from septet.cli import explain, finish
from septet.cli.options import (
    DEFAULT_OUTPUT,
    AsJson,
    LedgerLocation,
    Output,
    Project,
    RunName,
    SpecFile,
    TaskText,
    Wait,
)
from septet.cli.terminal import note, say, say_json, styled, table
from septet.remote import Remote
from septet.wiring import Deployment
from septet_core.spec.source import SpecSource
from septet_core.status import RunStatus
from septet_schemas.chain import AGENTS

WaitAndWrite = Annotated[
    Path | None,
    typer.Option("-o", "--output", "-C", metavar="DIR", help="Wait, and write the platform here."),
]


def publish(
    task: TaskText = None,
    spec: SpecFile = None,
    output: WaitAndWrite = None,
    wait: Wait = False,
    project: Project = None,
    ledger: LedgerLocation = None,
    as_json: AsJson = False,
) -> None:
    """Publish a task to a chain on Pub/Sub, and print the run's id."""
    given, source = finish.gather_input(task, spec, output)
    remote = Remote(Deployment.from_environment(project, ledger))
    _follow(remote, remote.client.start(given).run_id, source, output, wait, as_json)


def status(
    run: RunName,
    wait: Wait = False,
    project: Project = None,
    ledger: LedgerLocation = None,
    as_json: AsJson = False,
) -> None:
    """Show which agent a run is at, how long each took, and why it stopped."""
    remote = Remote(Deployment.from_environment(project, ledger))
    found = remote.wait(run, explain.Progress()) if wait else remote.status(run)
    if as_json:
        say_json(finish.as_data(found))
    else:
        _show_status(found)
    raise typer.Exit(0 if found.status in ("running", "completed") else finish.FAILED)


def fetch(
    run: RunName,
    output: Output = DEFAULT_OUTPUT,
    project: Project = None,
    ledger: LedgerLocation = None,
    as_json: AsJson = False,
) -> None:
    """Write a run's platform to a folder, waiting for the run if it is still going."""
    _wait_for(Remote(Deployment.from_environment(project, ledger)), run, None, output, as_json)


def _follow(
    remote: Remote, run_id: str, source: SpecSource | None, output: Path | None, wait: bool, as_json: bool
) -> None:
    if wait or output:
        note(f"Published the run {run_id}")
        _wait_for(remote, run_id, source, output, as_json)
    elif as_json:
        say_json(finish.as_data(remote.status(run_id)))
    else:
        say(run_id)
        note(f"Next: septet fetch {run_id} -o out")


def _wait_for(remote: Remote, run: str, source: SpecSource | None, output: Path | None, as_json: bool) -> None:
    found = remote.wait(run, explain.Progress())
    envelope = finish.require_completed(found, source, as_json, remote.ledger)
    if output:
        return finish.write_and_report(found, envelope, output, as_json)
    explain.show_warnings(envelope)
    note(f"Next: septet fetch {found.run_id} -o out")
    return say_json(finish.as_data(found)) if as_json else say(found.run_id)


def _show_status(found: RunStatus) -> None:
    colour = {"completed": "green", "running": None}.get(found.status, "red")
    where = f" at {found.agent}" if found.agent else ""
    say(f"{found.run_id}, attempt {found.attempt}: {styled(found.status + where, colour, bold=True)}")
    steps = {step.agent: step for step in found.steps}
    rows: list[tuple[str, ...]] = []
    for agent in AGENTS:
        if step := steps.get(agent):
            rows.append((agent, step.status, f"{step.seconds * 1000:.0f} ms", f"{step.started_at:%F %T} UTC"))
        else:
            rows.append((agent, found.status if agent == found.agent else "-", "", ""))
    table(rows)
    if found.status in ("running", "stalled") and found.deadline:
        say(f"Deadline: {found.deadline:%F %T} UTC")
    if found.message:
        say(f"Why: {found.message}")
    if found.findings:
        explain.show_blocked(found.findings, None)
    elif found.status == "completed":
        say(f"Next: septet fetch {found.run_id} -o out")
