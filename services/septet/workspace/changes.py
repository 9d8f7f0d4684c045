"""Compares a new platform with the folder and with what was last generated there, and decides each file."""

from dataclasses import dataclass, field
from pathlib import Path

from septet.workspace.lock_files import LOCK_FILE, read_generated, read_lock
from septet.workspace.transaction import Write, obstacle
from septet_core.errors import InputError
from septet_core.spec import read_spec
from septet_core.spec.normalise import normalise
from septet_core.spec.source import load_file
from septet_schemas.chain import AGENTS
from septet_schemas.conventions import SPEC_FILE
from septet_schemas.envelope import Envelope
from septet_schemas.outputs import File
from septet_schemas.spec import Spec


@dataclass
class Changes:
    generated: dict[str, File]  # What the lock will hold.
    writes: dict[str, Write | None] = field(default_factory=dict)
    kept: dict[str, str] = field(default_factory=dict)  # By path: why it is not as generated.
    restored: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    conflicts: dict[str, str] = field(default_factory=dict)

    @property
    def written(self) -> list[str]:
        return [path for path, write in self.writes.items() if write]

    @property
    def removed(self) -> list[str]:
        return [path for path, write in self.writes.items() if not write]


def spec_in(folder: Path) -> Spec | None:
    """What the folder's spec asks for, if it has one that can be read."""
    try:
        return normalise(read_spec(load_file(folder / SPEC_FILE)))
    except InputError:
        return None


class Comparison:
    def __init__(self, folder: Path, envelope: Envelope) -> None:
        self.folder = folder
        self.envelope = envelope
        self.base = read_generated(folder)
        self.changes = Changes(dict(self.base))
        self.on_disk: dict[str, str | None] = {}

    def decide(self) -> Changes:
        files = {file.path: file for file in self.envelope.files}
        for path in [*files, *self.base.keys() - files.keys()]:
            self._look_at(path, is_wanted=path in files)
        self._compare_locks()
        if self.changes.conflicts:
            return self.changes
        homes = {service.path for service in self.envelope.architecture.services.values()}
        has_source = {_home(path, homes) for path in self.on_disk if path in self.base and self.base[path].starter}
        for file in files.values():
            if file.path == SPEC_FILE:
                self._decide_spec(file)
            # Source that was edited or deleted is the user's business, until the starter itself has to change.
            elif not (file.starter and self._is_unchanged(file) and _home(file.path, homes) in has_source):
                self._decide_file(file)
        if self.envelope.agents == AGENTS:
            self._decide_leftovers(
                [self.changes.generated.pop(path) for path in sorted(self.base.keys() - files.keys())], homes
            )
        return self.changes

    def _look_at(self, path: str, *, is_wanted: bool) -> None:
        if problem := obstacle(self.folder, path):
            if is_wanted:
                self.changes.conflicts[path] = problem
        elif (self.folder / path).exists():
            # A checkout with CRLF line ends is not an edit.
            text = (self.folder / path).read_bytes().decode(errors="surrogateescape")
            self.on_disk[path] = text.replace("\r\n", "\n")

    def _compare_locks(self) -> None:
        """Septet deletes no data, but some changes put it out of the stack's reach."""
        lock = read_lock(self.folder)
        new = {decision.field: decision for decision in self.envelope.architecture.lock.decisions}
        for old in lock.decisions if lock else []:
            now, name = new.get(old.field), old.field.removeprefix("resources.").partition(".")[0]
            if now and now.value == old.value:
                continue
            if old.field == "name":
                self.changes.warnings.append(
                    f"the platform was named {old.value}, and its containers and data stay under that name; "
                    f"stop them with `docker compose --project-name {old.value} down`"
                )
            elif old.field.endswith(".type") and now is None:
                self.changes.warnings.append(f"{name} is gone from the platform; its data stays in its Docker volume")
            elif old.field.endswith(".version") and now:
                if now.source == "rule" and lock != self.envelope.task.lock:  # Published without this folder's lock.
                    self.changes.conflicts[LOCK_FILE] = f"holds {old.field} at {old.value}; publish again with -o"
                self.changes.warnings.append(
                    f"{name} changes from version {old.value} to {now.value} and cannot read its old data; "
                    "dump that first if you need it, then run `./idp down --volumes`, which empties every datastore"
                )

    def _is_unedited(self, path: str) -> bool:
        return path in self.base and self.on_disk.get(path) == self.base[path].content

    def _is_unchanged(self, file: File) -> bool:
        return file.path in self.base and file.content == self.base[file.path].content

    def _take(self, file: File) -> None:
        self.changes.generated[file.path] = file
        if self.on_disk.get(file.path) != file.content:
            self.changes.writes[file.path] = Write(file.content, file.executable)

    def _decide_file(self, file: File) -> None:
        current = self.on_disk.get(file.path)
        if current is None and file.path in self.base:
            self.changes.restored.append(file.path)
        if current in (None, file.content) or self._is_unedited(file.path):
            self._take(file)
        elif self._is_unchanged(file):
            self.changes.kept[file.path] = "has your edits"
        elif file.path in self.base:
            self.changes.conflicts[file.path] = "has your edits, and this run would change it"
        else:
            self.changes.conflicts[file.path] = "is already there, and Septet did not write it"

    def _decide_spec(self, file: File) -> None:
        # The lock takes this file's text only when Septet writes it. An edit must never come to look generated.
        if SPEC_FILE not in self.on_disk:
            self._take(file)
        elif spec_in(self.folder) == self.envelope.architecture.requested:
            return
        elif self._is_unedited(SPEC_FILE) and self.envelope.task.spec and self.envelope.task.spec.services:
            self._take(file)  # A whole spec may replace its own copy. A few words, like "add a cache", may not.
        else:
            self.changes.conflicts[SPEC_FILE] = "describes another platform; edit it, and run with no task or --spec"

    def _decide_leftovers(self, files: list[File], homes: set[str]) -> None:
        folders = {str(Path(file.path).parent) for file in files if file.starter}
        for file in files:
            if self._is_unedited(file.path) and not file.starter:
                self.changes.writes[file.path] = None
            elif file.path in self.on_disk:
                # A service that is gone gets one line, not one for each file.
                whole = None if _home(file.path, homes) else _home(file.path, folders)
                self.changes.kept[whole or file.path] = "is no longer generated; delete it when you are done with it"


def _home(path: str, folders: set[str]) -> str | None:
    """The outermost of the folders that holds the path."""
    return next((str(parent) for parent in reversed(Path(path).parents) if str(parent) in folders), None)
