"""The checkout that `./idp` works on, and how it runs other programs."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

_INSTALL_HINTS = {"docker": "; get it from https://docs.docker.com/get-docker/"}


class Failure(Exception):
    def __init__(self, message: str, exit_code: int = 1) -> None:
        super().__init__(message)
        self.exit_code = exit_code


@dataclass
class Project:
    root: Path
    data: dict[str, Any]
    dry_run: bool = False
    environment: dict[str, str] = field(default_factory=lambda: dict(os.environ))

    @property
    def name(self) -> str:
        return str(self.data["name"])

    @property
    def services(self) -> dict[str, Any]:
        return dict(self.data["services"])

    @property
    def resources(self) -> dict[str, Any]:
        return dict(self.data["resources"])

    def run(self, *command: str, folder: str = ".") -> None:
        """Show a command and run it. Its exit code becomes ours."""
        shown = shlex.join(command) if folder == "." else f"(cd {folder} && {shlex.join(command)})"
        print(
            shown if self.dry_run else f"+ {shown}",
            file=sys.stdout if self.dry_run else sys.stderr,
            flush=True,
        )
        if not self.dry_run and (code := self._start(command, folder, capture=False).returncode):
            raise Failure(f"`{shown}` failed", code if code > 0 else 128 - code)

    def ask(self, *command: str) -> str | None:
        """The output of a command that changes nothing, or None if it fails."""
        result = self._start(command, ".", capture=True)
        return None if result.returncode else result.stdout

    def _start(self, command: tuple[str, ...], folder: str, *, capture: bool) -> subprocess.CompletedProcess[str]:
        if not (self.root / folder).is_dir():
            raise Failure(f"the folder {folder} is missing")
        try:
            return subprocess.run(
                command,
                cwd=self.root / folder,
                env=self.environment,
                capture_output=capture,
                text=True,
                check=False,
            )
        except FileNotFoundError:
            raise Failure(f"{command[0]} is not installed{_INSTALL_HINTS.get(command[0], '')}", 127) from None


def choose(names: list[str], known: list[str]) -> list[str]:
    """The names given, or all when none is."""
    for name in names:
        if name not in known:
            raise Failure(f"there is no {name!r} here; choose from {', '.join(known)}", 2)
    return names or known
