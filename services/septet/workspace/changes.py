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
        self._check_versions()
        if self.changes.conflicts:
            return self.changes
        starters: dict[str, list[File]] = {service.path: [] for service in self.envelope.architecture.services.values()}
        for file in files.values():
            home = next((str(parent) for parent in Path(file.path).parents if str(parent) in starters), None)
            if file.path == SPEC_FILE:
                self._decide_spec(file)
            elif file.starter and home:
                starters[home].append(file)
            else:
                self._decide_file(file)
        for home, source in starters.items():
            self._decide_starter(home, source)
        if self.envelope.agents == AGENTS:
            for path in sorted(self.base.keys() - files.keys()):
                self._decide_leftover(self.changes.generated.pop(path))
        return self.changes

    def _look_at(self, path: str, *, is_wanted: bool) -> None:
        if problem := obstacle(self.folder, path):
            if is_wanted:
                self.changes.conflicts[path] = problem
        elif (self.folder / path).exists():
            # A checkout with CRLF line ends is not an edit.
            text = (self.folder / path).read_bytes().decode(errors="surrogateescape")
            self.on_disk[path] = text.replace("\r\n", "\n")

    def _check_versions(self) -> None:
        """A run that was published without this folder's lock must not move its data to another version."""
        lock = read_lock(self.folder)
        if lock is None or lock == self.envelope.task.lock:
            return
        new = {decision.field: decision for decision in self.envelope.architecture.lock.decisions}
        for old in lock.decisions:
            now = new.get(old.field, old)
            if old.field.endswith(".version") and now.value != old.value and now.source == "rule":
                self.changes.conflicts[LOCK_FILE] = f"holds {old.field} at {old.value}; publish again with -o"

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
        elif self._is_unedited(SPEC_FILE):
            self._take(file)
        else:
            self.changes.conflicts[SPEC_FILE] = (
                "is yours and asks for something else; leave out the task and --spec to build from it"
            )

    def _decide_starter(self, home: str, files: list[File]) -> None:
        """A service's source changes as a whole or not at all, since half of a change would not run."""
        present = [file for file in files if file.path in self.on_disk]
        if not present or not any(file.path in self.base for file in files):
            for file in files:
                self._decide_file(file)
            return
        changed = [file for file in files if not self._is_unchanged(file)]
        theirs = [
            file.path
            for file in changed
            if self.on_disk.get(file.path) != file.content
            and not self._is_unedited(file.path)
            and (file.path in self.base or file.path in self.on_disk)
        ]
        if theirs:
            names = ", ".join(file.path.removeprefix(f"{home}/") for file in changed)
            self.changes.kept[home] = f"has your edits, so its source was not changed; a new starter differs in {names}"
        else:
            for file in changed:
                self._take(file)

    def _decide_leftover(self, file: File) -> None:
        if self._is_unedited(file.path) and not file.starter:
            self.changes.writes[file.path] = None
        elif file.path in self.on_disk:
            self.changes.kept[file.path] = "is no longer generated; delete it when you are done with it"
