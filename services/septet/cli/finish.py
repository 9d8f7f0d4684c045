"""How a command that ran the chain ends, on any transport."""

import shlex
from pathlib import Path
from typing import Any, NoReturn

import typer

from septet.cli import explain
from septet.cli.terminal import complain, heading, say, say_json, table
from septet.workspace.changes import Changes
from septet.workspace.lock_files import read_lock
from septet.workspace.write import write_platform
from septet_core.agent import by_origin
from septet_core.intake import make_task
from septet_core.ledger import Ledger
from septet_core.ledger.runs import RunLedger
from septet_core.policy.verdict import all_findings
from septet_core.rendering import count
from septet_core.spec.source import SpecSource, load_file
from septet_core.status import RunStatus, final_envelope
from septet_schemas.base import Contract
from septet_schemas.conventions import DECISIONS_FILE, SPEC_FILE, Verb, idp
from septet_schemas.envelope import Envelope, Task
from septet_schemas.facts import PortalFacts

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def gather_input(text: str | None, spec: Path | None, folder: Path | None) -> tuple[Task, SpecSource | None]:
    """With neither a task nor a spec, the folder's own spec is meant."""
    lock = read_lock(folder) if folder else None
    if text is None and spec is None and folder and (folder / SPEC_FILE).exists():
        spec = folder / SPEC_FILE
    source = load_file(spec) if spec else None
    return make_task(text, source, lock), source


def as_data(items: list[Any] | Contract) -> Any:
    if isinstance(items, list):
        return [as_data(item) for item in items]
    return items.model_dump(mode="json", exclude_none=True)


def require_completed(status: RunStatus, source: SpecSource | None, as_json: bool, ledger: Ledger) -> Envelope:
    if status.status != "completed":
        if status.findings:
            explain.show_blocked(status.findings, source)
        elif status.cause == "bad-input":
            complain(str(status.message))
        else:
            complain(f"the run {status.run_id} is {status.status} at {status.agent}: {status.message}")
        stop(as_data(status), as_json, BAD_INPUT if status.cause == "bad-input" else FAILED)
    return final_envelope(RunLedger(ledger, status.run_id), status, ledger)


def stop(document: Any, as_json: bool, code: int = FAILED) -> NoReturn:
    if as_json:
        say_json(document)
    raise typer.Exit(code)


def require_no_conflict(changes: Changes, as_json: bool) -> None:
    if changes.conflicts:
        explain.show_conflicts(changes)
        stop({"status": "conflict", "conflicts": changes.conflicts}, as_json)


def write_and_report(status: RunStatus, envelope: Envelope, folder: Path, as_json: bool) -> None:
    changes = write_platform(folder, envelope)
    require_no_conflict(changes, as_json)
    if not as_json:
        explain.show_platform(envelope)
        explain.show_decisions("Assumed", by_origin(envelope.decisions)["Assumed"])
        say()
    explain.show_warnings(envelope)
    explain.show_changes(changes)
    start = idp(Verb.UP) if folder == Path() else f"cd {shlex.quote(str(folder))} && {idp(Verb.UP)}"
    if as_json:
        return say_json(
            {
                **as_data(status),
                "output": str(folder),
                "files": [file.path for file in envelope.files],
                "written": changes.written,
                "removed": changes.removed,
                "restored": changes.restored,
                "kept": changes.kept,
                "warnings": changes.warnings,
                "decisions": as_data(envelope.decisions),
                "unsupported": as_data(envelope.architecture.unsupported),
                "findings": as_data(all_findings(envelope)),
                "next": start,
            }
        )
    removed = f" and removed {len(changes.removed)}" if changes.removed else ""
    wrote = f"Wrote {count(len(changes.written), 'file')}{removed} in {folder}."
    summary = wrote if changes.writes else f"Nothing to change in {folder}."
    say(f"{summary} The reasons are in {folder / DECISIONS_FILE}.")
    heading("Next")
    return table(
        [
            (start, "start it (needs Docker)"),
            (str(folder / envelope.facts(PortalFacts).index), "open the portal in a browser"),
            (f"septet run -o {shlex.quote(str(folder))}", f"apply your edits to {SPEC_FILE}"),
        ]
    )
