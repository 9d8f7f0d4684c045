"""A file as nested blocks of lines, each with the name that tells it from its neighbours."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from septet_formats import hcl_reader
from septet_formats.commonmark import markdown_parser

Lines = list[str]

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_WORD = re.compile(r""""(?:\\.|[^"\\\n])*"|(?<!\w)'[^'\n]*'|\w+|-{3,}|\S""")
_COMMENT = re.compile(r"\s+(#|//)\s.*")
_CLOSING = re.compile(r"\s*([\])},;]+|</[\w.:-]+>)\s*((#|//).*)?\n?")
_KEY = re.compile(r"""\s*(- +)?("[^"]*"|'[^']*'|(?:\w+ )*[\w./@\[\]-]+)\s*(?::(?=\s|$)|[:=<>~!]?=|(?<= )v(?=\d))""")
_TAG = re.compile(r"\s*<([\w.:-]+)>")
_DECLARATION = re.compile(r"\s*((?:[\w<>\[\]]+ )+\w+)\(")
_CONTROL = re.compile(r"\s*(if|elif|else|for|while|switch|case|catch|except|with|return|await|assert)\b.*[:{(]\s*$")
_CONTINUATION = re.compile(r"\s*(\} *(else|catch|finally)\b|(else|finally):\s*$|(elif|except)\b.*:\s*$)")
# These keys name an item of a list, best first.
_NAMING_KEYS: tuple[str, ...] = (
    "job_name",
    "alert",
    "record",
    "name",
    "title",
    "artifactId",
    "uses",
    "refId",
    "receiver",
)
_NAMING_KEYS += ("package-ecosystem",)
_COMMENT_PATTERNS = {
    **dict.fromkeys(("js", "mjs", "ts", "tsx", "go", "mod", "java", "groovy", "css"), r"//|/\*|\*[ /\n]|@[A-Z]"),
    **dict.fromkeys(("xml", "html"), "<!--"),
    "py": "#|@",
}
_SECTIONS = {"dockerfile": r"(?i)FROM\s.*?(?:\sAS\s+(\S+))?\s*$", "toml": r"(\[.*\])", "yaml": r"---()\s*$"}
_TEXT = 7  # Text nests below Markdown's six levels of heading.


class _Row(NamedTuple):
    text: str
    level: int
    is_comment: bool = False  # A blank line counts as a comment.
    name: str | None = None  # Only some formats give a name.


@dataclass(frozen=True)
class Block:
    name: str
    level: int
    head: Lines
    children: list["Block"] = field(default_factory=list)
    lead: Lines = field(default_factory=list)  # These are the comments and blank lines above the block.
    tail: Lines = field(default_factory=list)  # These are the comments at its end, and its closing line.
    is_anonymous: bool = False  # It is true if the name gives only the block's kind.

    @cached_property
    def body(self) -> Lines:
        return [*self.head, *(line for child in self.children for line in child.lines), *self.tail]

    @property
    def lines(self) -> Lines:
        return [*self.lead, *self.body]

    @cached_property
    def meaning(self) -> tuple[str, ...]:
        return words(self.body)


def split(text: str) -> Lines:
    return _LINE.findall(text)


def format_of(path: str) -> str:
    name = path.rpartition("/")[2].lower()
    suffix = name.rpartition(".")[2]
    return {"yml": "yaml", "jenkinsfile": "groovy", "sarif": "json"}.get(suffix, suffix)


def words(lines: Iterable[str]) -> tuple[str, ...]:
    """Returns the tokens, ignoring formatting: spaces, line breaks, the style of quotes and trailing commas."""
    found = [_plain(word) for line in lines for word in _WORD.findall(line)]
    following = [*found[1:], "end"]  # A comma at the very end may be needed by what comes next.
    return tuple(
        word for word, after in zip(found, following, strict=False) if word != "," or after not in (")", "]", "}")
    )


def _plain(word: str) -> str:
    # In a shell or Groovy, the quotes decide what these characters mean.
    if len(word) > 1 and word[0] in "'\"" and not re.search(r"[$\\`]", word):
        return f'"{word[1:-1]}"'
    return "---" if word.startswith("---") else word


def outline(path: str, text: str) -> Block:
    """Parses a text into a root block that holds all its lines. The comments that open the file are its head."""
    kind = format_of(path)
    rows = _rows(kind, text)
    first = next((index for index, row in enumerate(rows) if not row.is_comment), len(rows))
    if kind != "yaml":
        first = max((index + 1 for index in range(first) if not rows[index].text.strip()), default=0)
    children, tail = _nest(rows[first:])
    return Block("", -1, [row.text for row in rows[:first]], children, tail=tail)


def _rows(kind: str, text: str) -> list[_Row]:
    lines = split(text)
    if kind == "md":
        return _markdown_rows(lines)
    if kind == "tf":
        with suppress(hcl_reader.Unreadable):
            code = hcl_reader.lines(text)
            return [
                _Row(line, code[number].depth) if number in code else _Row(line, 0, is_comment=True)
                for number, line in enumerate(lines, start=1)
            ]
    comment, section = (
        re.compile(rf"\s*(?:{_COMMENT_PATTERNS.get(kind, '#|//')}|$)"),
        re.compile(_SECTIONS.get(kind, "(?!)")),
    )
    rows = []
    for line in lines:
        if found := section.match(line):
            rows.append(_Row(line, 0, name=None if kind == "yaml" else f"section {found[1]}"))
        else:
            # A list's dash may stand right below its key.
            level = 1 + 2 * _indent(line) + (kind == "yaml" and line.lstrip().startswith("- "))
            rows.append(_Row(line, level, bool(comment.match(line))))
    return rows


def _markdown_rows(lines: Lines) -> list[_Row]:
    rows = [_Row(line, _TEXT + _indent(line), not line.strip(), " ".join(words([line]))) for line in lines]
    with markdown_parser("inline") as parser:
        tokens = parser.parse("".join(lines).replace("\r", " "))
    has_title = False
    for token in tokens:
        start, end = token.map or (0, 0)
        if token.type == "heading_open" and token.level == 0:
            is_title = token.tag == "h1" and not has_title
            rows[start] = _Row(lines[start], int(token.tag[1]), name="title" if is_title else rows[start].name)
            has_title |= is_title
        elif token.type in ("table_open", "fence"):
            for index in range(start + 1, end):
                row = rows[index]
                cell = " ".join(words(row.text.strip().strip("|").split("|")[:1]))
                rows[index] = row._replace(level=row.level + 1, name=row.name if token.type == "fence" else cell)
    return rows


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _nest(rows: list[_Row]) -> tuple[list[Block], Lines]:
    """Returns the blocks, and the comments after the last one."""
    blocks: list[Block] = []
    start = 0
    while (at := next((i for i in range(start, len(rows)) if not rows[i].is_comment), None)) is not None:
        row = rows[at]
        stop = next((i for i in range(at + 1, len(rows)) if _ends(rows[i], row)), len(rows))
        is_closed = stop < len(rows) and rows[stop].level == row.level and _closes(rows[stop].text, row.text)
        end = stop
        while not is_closed and end > at + 1 and rows[end - 1].is_comment and not _is_inside(rows[end - 1], row):
            end -= 1
        children, tail = _nest(rows[at + 1 : end])
        tail += [rows[stop].text] if is_closed else []
        name, is_anonymous = (row.name, row.text.lstrip().startswith("```")) if row.name else _name(row.text, children)
        if blocks and _CONTINUATION.match(row.text):
            name = f"{blocks[-1].name} {name}"
        lead = [above.text for above in rows[start:at]]
        blocks.append(Block(name, row.level, [row.text], children, lead, tail, is_anonymous))
        start = end + is_closed
    return blocks, [row.text for row in rows[start:]]


def _ends(row: _Row, opening: _Row) -> bool:
    return not row.is_comment and row.level <= opening.level


def _closes(line: str, opening: str) -> bool:
    return bool(_CLOSING.fullmatch(line) and re.search(r"[\[({<]", opening))


def _is_inside(comment: _Row, opening: _Row) -> bool:
    return bool(comment.text.strip()) and _indent(comment.text) > _indent(opening.text)


def _name(line: str, children: list[Block]) -> tuple[str, bool]:
    code = _COMMENT.sub("", line)
    key, tag = None if _CONTROL.match(code) else _KEY.match(code), _TAG.match(code)
    is_item = code.strip() in ("{", "[", "-", "---") or bool(key and key[1] and key[0].endswith(":"))
    if is_item or (tag and children):
        kind, title = tag[1] if tag else code.strip()[0], _title([code, *(child.head[0] for child in children)])
        title += "".join(_title(c.head[0] for c in child.children) for child in children if child.name == "metadata")
        folders = [child.children for child in children if child.name == "directories"]
        title += f" {folders[0][0].name}" if folders and len(folders[0]) == 1 else ""
        return f"{kind} {title}", not (title or tag)
    if found := key or tag or (not _CONTROL.match(code) and _DECLARATION.match(code)):
        return found[found.lastindex or 0].strip("\"'"), False
    return " ".join(word.strip('"') for word in words([code.rstrip().removesuffix("{}").removesuffix("{")])), False


def _title(lines: Iterable[str]) -> str:
    values = {}
    for line in lines:
        if found := _KEY.match(line) or _TAG.match(line):
            value = _COMMENT.sub("", line[found.end() :]).partition("</")[0].strip().removesuffix(",").strip("\"'")
            values[found[found.lastindex or 0].strip("\"'")] = value
    if "apiVersion" in values:
        return f"{values.get('kind')} "
    # An action is the same step at any version.
    return next((values[key].partition("@")[0] or values[key] for key in _NAMING_KEYS if values.get(key)), "")
