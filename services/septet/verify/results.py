"""The outcome of one check."""

from typing import Literal

from septet_core.redaction import redact
from septet_schemas.base import Contract


class Result(Contract):
    name: str
    status: Literal["passed", "failed", "skipped"]
    problems: list[str]
    install: str | None = None  # For a skipped check: how to get its tool.


def verdict(name: str, problems: list[str]) -> Result:
    # A tool may quote the line that it objects to.
    return Result(name=name, status="failed" if problems else "passed", problems=[redact(text) for text in problems])
