"""Reads as much of Terraform's language as the rules need: what is in each pair of braces, and on which line."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

_TOKEN = re.compile(
    r"(?P<skip>[ \t\r]+|(?:#|//)[^\n]*|/\*.*?\*/)"
    r"|<<-?(?P<end>[\w-]+)\r?\n(?P<heredoc>.*?)^[ \t]*(?P=end)(?=\r?$)"
    r"|[\w.-]+|[=!<>]=|=>|.",
    re.S | re.M,
)
_IN_A_STRING = re.compile(r'\\.|\$\$\{|%%\{|[$%]\{|["\n]')
_CLOSERS = {"{": "}", "[": "]", "(": ")"}


class Unreadable(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


class _Token(NamedTuple):
    text: str
    line: int
    kind: str = "code"  # Or `string`, or `template` where it interpolates.


class Setting(NamedTuple):
    """`text` is a literal string's value, and `word` a value of one word, like `false`."""

    line: int
    text: str | None = None
    word: str | None = None


@dataclass
class Body:
    """A block, or a map under the name that it is assigned to."""

    header: list[str]
    line: int
    settings: dict[str, Setting] = field(default_factory=dict)
    inner: list["Body"] = field(default_factory=list)

    def walk(self, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], "Body"]]:
        here = (*path, *self.header)
        yield here, self
        for body in self.inner:
            yield from body.walk(here)


def parse(text: str) -> Body:
    """Raises Unreadable where a bracket or a quote is not closed."""
    root = Body([], 1)
    _fill(root, iter(_tokens(text)), closer=None)
    return root


def _fill(body: Body, tokens: Iterator[_Token], closer: str | None) -> None:
    statement: list[_Token] = []
    for token in tokens:
        symbol = token.text if token.kind == "code" else ""
        if symbol in _CLOSERS:
            is_assigned = len(statement) > 1 and statement[1].text in ("=", ":")
            inner = Body([word.text for word in statement[: 1 if is_assigned else 3]], token.line)
            body.inner.append(inner)
            _fill(inner, tokens, _CLOSERS[symbol])
        if symbol in ("\n", ",", closer):
            _record(body, statement)
            statement = []
            if symbol == closer:
                return
        elif symbol in _CLOSERS.values():
            raise Unreadable(token.line)
        else:
            statement.append(token)
    if closer:
        raise Unreadable(body.line)


def _record(body: Body, statement: list[_Token]) -> None:
    if len(statement) > 2 and statement[1].text in ("=", ":"):
        name, _, value, *rest = statement
        alone = {} if rest else {value.kind: value.text}
        body.settings[name.text] = Setting(name.line, alone.get("string"), alone.get("code"))


def _tokens(text: str) -> Iterator[_Token]:
    position, line = 0, 1
    while match := _TOKEN.match(text, position):
        end = match.end()
        if match[0] == '"':
            end, is_template = _string_end(text, end, line)
            yield _Token(_decoded(text[position:end]), line, "template" if is_template else "string")
        elif match["end"]:
            yield _Token(match["heredoc"], line, "template" if re.search(r"[$%]\{", match["heredoc"]) else "string")
        elif not match["skip"]:
            yield _Token(match[0], line)
        position, line = end, line + text.count("\n", position, end)
    yield _Token("\n", line)


def _string_end(text: str, position: int, line: int) -> tuple[int, bool]:
    is_template = False
    while (match := _IN_A_STRING.search(text, position)) and match[0] != "\n":
        position = match.end()
        if match[0] == '"':
            return position, is_template
        depth = int(match[0] in ("${", "%{"))
        while depth and (code := _TOKEN.match(text, position)):
            position = _string_end(text, code.end(), line)[0] if code[0] == '"' else code.end()
            depth, is_template = depth + (code[0] == "{") - (code[0] == "}"), True
    raise Unreadable(line)


def _decoded(quoted: str) -> str:
    try:
        return str(json.loads(re.sub(r"([$%])\1\{", r"\1{", quoted), strict=False))
    except ValueError:
        return quoted[1:-1]
