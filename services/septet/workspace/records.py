"""The writes that bring `.septet/` up to date."""

from collections.abc import Iterable

from septet.workspace.disk import Disk, Write
from septet.workspace.generated import record_paths, render_generated
from septet.workspace.lock_files import render_lock_files
from septet_schemas.envelope import Envelope
from septet_schemas.lock import Applied
from septet_schemas.outputs import File


def record_writes(disk: Disk, envelope: Envelope, applied: Applied, files: Iterable[File]) -> dict[str, Write | None]:
    records = render_generated(files, envelope.architecture) | render_lock_files(envelope.lock, applied)
    writes: dict[str, Write | None] = {path: None for path in record_paths(disk.folder) if path not in records}
    for path, content in records.items():
        if disk.raw(path) is None:
            writes[path] = Write(content)
        elif disk.raw(path) != content and disk.text(path) != content.decode():
            writes[path] = disk.write_of(path, content.decode())
    return writes
