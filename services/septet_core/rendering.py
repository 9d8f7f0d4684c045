"""Text from templates. Whatever a user wrote passes through the escaper of the output's language."""

import json
import re
from functools import cache

import jinja2

from septet_schemas import conventions

_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|~$&]|(?<!\w)_|_(?!\w)|^[-+#=]|(?:(?<=^\d)|(?<=^\d\d))[.)](?!\S)")


def markdown(text: object) -> str:
    """Safe in a paragraph or a table's cell. A line break there can only be a tag."""
    lines = str(text).strip().split("\n")
    return "<br>".join(_MARKDOWN_SYNTAX.sub(r"\\\g<0>", line.strip()) for line in lines)


def to_json(data: object) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def quoted(value: str) -> str:
    """A string literal of Python, JavaScript, Go, Java or JSON."""
    return json.dumps(value, ensure_ascii=False)


def figure(number: float) -> str:
    """`99` for 99.0, and `0.001` for what floating point makes of 1 - 0.999."""
    return f"{number:.10f}".rstrip("0").rstrip(".")


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def plain(value: object) -> str:
    """A decision's value, as a reader would write it."""
    if isinstance(value, list):
        return ", ".join(map(plain, value)) or "none"
    if isinstance(value, float):
        return figure(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


@cache
def _environment(package: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        undefined=jinja2.StrictUndefined,
        autoescape=jinja2.select_autoescape(["html.j2"], default_for_string=False),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters.update(md=markdown, py=quoted, quoted=quoted, figure=figure, plain=plain, counted=count)
    environment.filters.update(json=to_json)
    environment.globals.update(conventions=conventions, idp=conventions.idp, Verb=conventions.Verb)
    return environment


class Templates:
    """The `templates` folder of one agent."""

    def __init__(self, package: str) -> None:
        self._package = package

    def render(self, template: str, /, **values: object) -> str:
        return _environment(self._package).get_template(template).render(values)

    def under(self, folder: str) -> list[str]:
        return [name for name in _names(self._package) if name.startswith(f"{folder}/")]


@cache
def _names(package: str) -> list[str]:
    return _environment(package).list_templates(extensions=["j2"])
