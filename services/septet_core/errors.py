"""The faults that Septet tells apart."""

from pydantic import ValidationError


class InputError(Exception):
    """The user can mend this. The message names the cause and never holds a secret."""


class BadEvent(Exception):
    """A message that no number of deliveries would make usable."""


class Unavailable(Exception):
    """The bus or the ledger cannot be reached. Trying again may work."""


def summarise(error: ValidationError) -> str:
    """The first of pydantic's complaints, without the input that it is about."""
    problems = error.errors(include_url=False, include_input=False)
    # A section is tried as a reference first; that failure is rarely the one that matters.
    first = next((item for item in problems if "Reference" not in item["loc"]), problems[0])
    place = ".".join(str(part) for part in first["loc"] if "[" not in str(part))
    message = first["msg"].removeprefix("Value error, ")
    return f"{place}: {message}" if place else message
