"""What each file was last made to be in this merge, by git or by `septet resolve`. The rest is the user's work."""

import json
from contextlib import suppress
from pathlib import Path

from septet.branches.git import Git, Operation
from septet.workspace.disk import Disk


class Baseline:
    def __init__(self, git: Git, operation: Operation, as_git_left: Path) -> None:
        self.of_git, self._file = Disk(as_git_left), git.own_file("SEPTET_RESOLVED")
        # Git writes its message anew when the same merge is aborted and begun again.
        message = git.own_file("MERGE_MSG")
        self._merge = [str(git.folder.resolve()), operation.as_left, message.exists() and message.stat().st_mtime_ns]
        self.of_septet: dict[str, str | None] = {}
        with suppress(FileNotFoundError, ValueError):
            merge, texts = json.loads(self._file.read_bytes())
            self.of_septet = texts if merge == self._merge else {}

    def text(self, path: str) -> str | None:
        return self.of_septet[path] if path in self.of_septet else self.of_git.text(path)

    def save(self, texts: dict[str, str | None]) -> None:
        differing = {path: text for path, text in texts.items() if text != self.of_git.text(path)}
        self._file.write_text(json.dumps([self._merge, differing]))
