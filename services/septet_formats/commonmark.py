"""The Markdown parser, for one thread at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# markdown-it and mdurl fill their tables on first use, and a second thread would read one that is half full.
_LOCK = Lock()


@contextmanager
def markdown_parser(*without: str) -> Iterator["MarkdownIt"]:
    """Yields a parser of CommonMark with tables, and without the named rules."""
    with _LOCK:
        yield _parser(without)


@cache
def _parser(without: tuple[str, ...]) -> "MarkdownIt":
    from markdown_it import MarkdownIt  # Most agents and commands do not need it.

    return MarkdownIt("commonmark").enable("table").disable(without)
