"""Reads a spec, or says where it is wrong and what would be right."""

from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from septet_core.errors import InputError
from septet_core.redaction import redact, redact_data
from septet_core.spec.checks import check_spec
from septet_core.spec.older_layout import convert, is_older_layout
from septet_core.spec.problems import Problem, explain
from septet_core.spec.source import MAX_DEPTH, SpecSource
from septet_schemas.spec import SPEC_VERSION, Spec

MAX_PROBLEMS_SHOWN = 10


def read_spec(source: SpecSource, *, needs_services: bool = True) -> Spec:
    """The spec with its secrets redacted. Services may be left out when a task supplies them."""
    _check_depth(source)
    data = redact_data(source.data)
    if is_older_layout(data):
        data = convert(data)
    problems = list(_format_problems(data))
    if not problems:
        try:
            spec = Spec.model_validate(data)
        except ValidationError as error:
            problems = explain(error)
        else:
            problems = list(check_spec(spec, needs_services=needs_services))
            if not problems:
                return spec
    problems.sort(key=lambda problem: source.line_of(problem.field) or 0)
    lines = [f"{source.place_of(problem.field)}: {problem}" for problem in problems[:MAX_PROBLEMS_SHOWN]]
    if len(problems) > MAX_PROBLEMS_SHOWN:
        lines.append(f"and {len(problems) - MAX_PROBLEMS_SHOWN} more")
    raise InputError("\n".join(lines))


def _check_depth(source: SpecSource) -> None:
    """A spec that came as data has not been through the parser's limit."""
    level = [source.data]
    for _ in range(MAX_DEPTH + 1):
        nested = [item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)]
        level = [child for children in nested for child in children]
    if level:
        raise InputError(f"{source.name}: nested more than {MAX_DEPTH} levels deep")


def _format_problems(data: Any) -> Iterator[Problem]:
    if not isinstance(data, dict):
        yield Problem((), "a spec is a mapping with at least `services`, like: services: {api: {}}")
    elif (version := redact(str(data.get("version", "")))).isdecimal() and float(version) > SPEC_VERSION:
        yield Problem(("version",), f"this Septet reads version {SPEC_VERSION}, not {version}; upgrade it")
