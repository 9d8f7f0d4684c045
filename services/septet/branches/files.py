"""Merges the two branches' files, once the base and both have been updated to the same spec.

All that still differs between the three is then what people did by hand.
"""

from dataclasses import dataclass, field

from septet.branches.sides import Side
from septet.workspace.disk import Disk, Write, encode
from septet.workspace.lock_files import FOLDER, MARKER
from septet.workspace.merge import CONFLICT, merge
from septet_schemas.conventions import SPEC_FILE
from septet_schemas.outputs import File


@dataclass
class Outcome:
    """The mappings of sentences are by path."""

    writes: dict[str, Write | None] = field(default_factory=dict)
    settled: list[str] = field(default_factory=list)
    conflicts: dict[str, str] = field(default_factory=dict)
    kept: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class FileMerger:
    sides: tuple[Side, Side, Side]  # The base, ours and theirs.
    as_left: Disk
    disk: Disk
    labels: tuple[str, str]

    def decide(self) -> Outcome:
        base, ours, theirs = self.sides
        outcome = Outcome()
        for path in sorted((base.paths | ours.paths | theirs.paths) - {SPEC_FILE}):
            if not path.startswith(f"{FOLDER}/") and not self.disk.obstacle(path):
                self._decide(path, outcome)
        for path, why in (ours.changes.kept | theirs.changes.kept).items():
            if path not in base.changes.kept and self.disk.has(path) and outcome.writes.get(path, True):
                outcome.kept.setdefault(path, why)
        return outcome

    def generated(self) -> list[File]:
        """They differ only where a side holds on to an older starter."""
        base, ours, theirs = (side.changes.generated for side in self.sides)
        files = ((theirs if ours.get(path) == base.get(path) else ours).get(path) for path in ours | theirs)
        return list(filter(None, files))

    def _decide(self, path: str, outcome: Outcome) -> None:
        text, problem = self._merged(path)
        if (current := self.disk.text(path)) not in (text, self.as_left.text(path)):
            text, problem = self._with_the_users_work(path, current, text, outcome), None
        if text is not None and (marker := MARKER.search(text)) and not self._is_its_own(path, marker[0]):
            problem = f"has changes that disagree, from line {text.count(chr(10), 0, marker.start()) + 1}"
        if problem:
            outcome.conflicts[path] = problem
        else:
            outcome.settled.append(path)
        old, left, right = (side.is_executable(path) for side in self.sides)
        if text is None and current is not None:
            outcome.writes[path] = None
        elif text is not None and text != current:
            like = next(filter(None, (disk.raw(path) for disk in (self.disk, *(s.after for s in self.sides)))), None)
            outcome.writes[path] = Write(encode(text, like), right if left == old else left)

    def _is_its_own(self, path: str, marker: str) -> bool:
        return marker in (self.sides[1].before.text(path) or "")

    def _merged(self, path: str) -> tuple[str | None, str | None]:
        base, ours, theirs = _without_old_conflicts([side.after.text(path) for side in self.sides])
        if base in (ours, theirs) or ours == theirs:
            return theirs if ours == base else ours, None
        if ours is None or theirs is None:
            return theirs if ours is None else ours, "is edited on one branch, and deleted on the other"
        if "\0" in ours + theirs:
            return ours, "is changed on both branches, and is not text"
        return merge(path, base or "", ours, theirs, labels=self.labels).text, None

    def _with_the_users_work(self, path: str, current: str | None, text: str | None, outcome: Outcome) -> str | None:
        """For a file that has been changed since git left it, by the user or by an earlier run of this."""
        as_left = self.as_left.text(path)
        is_disputed = text is not None and bool(MARKER.search(text))
        if as_left is not None and MARKER.search(as_left):
            # To take one branch's version is to choose its edits, and not to do without the other's services.
            chosen = (side.after.text(path) for side in self.sides[1:] if current == side.before.text(path))
            if (updated := next(chosen, None)) is not None and not MARKER.search(updated):
                return updated
        elif as_left is not None and current is not None and text is not None and not is_disputed:
            return merge(path, as_left, current, text).text
        if not is_disputed and current is not None and not MARKER.search(current):
            outcome.kept[path] = "stays as you have resolved it; check that it has what both branches added"
        return current


def _without_old_conflicts(texts: list[str | None]) -> list[str | None]:
    """An edit that is older than both branches may conflict with one's change, and that branch has settled it."""
    for conflict in CONFLICT.finditer(texts[0] or ""):
        if not all(conflict[0] in (text or "") for text in texts):
            texts = [text and text.replace(conflict[0], conflict[1]) for text in texts]
    return texts
