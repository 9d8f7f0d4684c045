"""Writes a platform into a folder without overwriting anything that Septet did not write."""

from collections.abc import Mapping
from pathlib import Path

from septet.workspace.changes import Changes, Comparison
from septet.workspace.lock_files import render_lock_files
from septet.workspace.transaction import Write, commit, exclusive
from septet_schemas.envelope import Envelope


def write_platform(folder: Path, envelope: Envelope, also: Mapping[str, Write | None] | None = None) -> Changes:
    """Nothing is written when there is a conflict. `also` joins the same transaction."""
    with exclusive(folder):
        changes = Comparison(folder, envelope).decide()
        if not changes.conflicts:
            texts = render_lock_files(envelope.architecture.lock, changes.generated.values())
            lock = {path: Write(text) for path, text in texts.items() if not _holds(folder / path, text)}
            # The lock goes last: after a kill, every file still matches either it or the same run made again.
            commit(folder, {**changes.writes, **(also or {}), **lock})
    return changes


def _holds(path: Path, text: str) -> bool:
    return path.is_file() and path.read_bytes().replace(b"\r\n", b"\n") == text.encode()
