"""Reads the command line and runs the command."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path

from . import checks, stack
from .project import Failure, Project


def build_parser(project: Project) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="./idp", description=f"Works on the platform {project.name}.")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, command in project.data["commands"].items():
        sub = commands.add_parser(name, help=command["summary"], description=command["summary"])
        sub.add_argument("--dry-run", action="store_true", help="print the commands instead of running them")
        if name in ("up", "logs", "lint", "test", "build", "scan"):
            sub.add_argument("names", nargs="*", metavar="SERVICE", help="all of them when left out")
        if name == "shell":
            sub.add_argument("resource", choices=list(project.resources))
        if name == "logs":
            sub.add_argument("-f", "--follow", action="store_true", help="keep printing new lines")
        if name == "down":
            sub.add_argument("--volumes", action="store_true", help="also delete the data")
            sub.add_argument("--yes", action="store_true", help="do not ask first")
    return parser


def main() -> int:
    here = Path(__file__).resolve().parent
    project = Project(here.parent.parent, json.loads((here / "platform.json").read_text(encoding="utf-8")))
    arguments = build_parser(project).parse_args()
    project.dry_run = arguments.dry_run
    try:
        {**stack.COMMANDS, **checks.COMMANDS}[arguments.command](project, arguments)
    except Failure as failure:
        print(f"idp: {failure}", file=sys.stderr)
        return failure.exit_code
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
