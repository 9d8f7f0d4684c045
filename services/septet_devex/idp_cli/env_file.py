"""`.env`: this machine's passwords, and the secrets that its user supplies."""

from __future__ import annotations

import os
import re
import secrets
import sys

from .project import Project

ENV_FILE = ".env"


def shown(project: Project) -> str:
    """From the root of the repository, which may have a `.env` of its own."""
    root = project.root.resolve()
    return str((root / ENV_FILE).relative_to((root / project.data["repository"]).resolve()))


def _text(project: Project) -> str:
    path = project.root / ENV_FILE
    return path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else ""


def read(project: Project) -> dict[str, str]:
    assignments = re.findall(r"^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=(.*)$", _text(project), re.MULTILINE)
    return {name: value.strip() for name, value in assignments}


def missing_passwords(project: Project) -> list[str]:
    present = read(project)
    return [name for name in project.data["passwords"] if not present.get(name)]


def complete(project: Project) -> None:
    """Add what is missing. Lines are only ever appended, so nothing in the file is lost."""
    present = read(project)
    # Hexadecimal, since a password also goes into URLs.
    lines = [f"{name}={secrets.token_hex(16)}\n" for name in missing_passwords(project)]
    lines += [f"{name}=\n" for name in project.data["secrets"] if name not in present]
    if lines:
        added = ", ".join(line.partition("=")[0] for line in lines)
        print(f"{'Would add' if project.dry_run else 'Added'} to {shown(project)}: {added}", file=sys.stderr)
    if lines and not project.dry_run:
        text = _text(project)
        opening = (
            "" if text.endswith("\n") else "\n" if text else "# Put a value that holds $ or # in 'single quotes'.\n"
        )
        descriptor = os.open(project.root / ENV_FILE, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(opening + "".join(lines))
    if empty := [name for name in project.data["secrets"] if not present.get(name) and not os.environ.get(name)]:
        print(f"These secrets have no value yet; set them in {shown(project)}: {', '.join(empty)}", file=sys.stderr)


def stand_in(project: Project) -> None:
    """Spare a command that starts nothing from Compose's warnings about unset variables."""
    present = read(project)
    for name in [*project.data["passwords"], *project.data["secrets"]]:
        if name not in present:
            project.environment.setdefault(name, "")
