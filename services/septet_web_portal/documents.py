"""Earlier agents' Markdown as HTML, since neither a browser nor the portal's container can open the originals."""

import re
from html import escape
from zlib import crc32

from septet_formats.caching import cached_for_short_text
from septet_formats.commonmark import markdown_parser

_LEFT_AS_TEXT = ("image", "html_block")


def digest(markdown: str) -> str:
    """The server gives the same for a file with no edits. It goes by lines, so that git merges it like the file.

    A line keeps the mark of a heading or a fence, from which the browser finds the sections.
    """
    return "\n".join(map(_line_digest, markdown.split("\n")))


@cached_for_short_text
def _line_digest(line: str) -> str:
    mark = found[0] if (found := re.match(r"#{1,6} |```|~~~", line)) else ""
    return line and f"{mark}{crc32(line.encode()):x}"


def as_html(markdown: str, pages: dict[str, str], known: dict[str, str] | None = None) -> str:
    """Converts Markdown. `pages` maps file names to their pages, and a link to any other file becomes text.

    Runbooks share most of their paragraphs, so `known` keeps the HTML of each from one call to the next.
    """
    from markdown_it.token import Token

    definitions: dict[str, object] = {}
    with markdown_parser(*_LEFT_AS_TEXT, "inline") as parser:
        tokens = parser.parse(markdown, definitions)
    # With definitions of links, the same text can mean something else.
    known = {} if known is None or definitions else known
    for index, token in enumerate(tokens):
        token.attrs.pop("style", None)  # The pages' policy forbids it.
        if token.type == "heading_open":
            token.attrs["id"] = re.sub(r"[^\w -]", "", tokens[index + 1].content.lower()).replace(" ", "-")
        elif token.type == "inline":
            if token.content not in known:
                known[token.content] = _inline_html(token.content, pages, definitions)
            token.children = [Token("html_inline", "", 0, content=known[token.content])]
    html: str = parser.renderer.render(tokens, parser.options, {})
    return html.replace("<table>", '<div class="table" tabindex="0"><table>').replace("</table>", "</table></div>")


def _inline_html(text: str, pages: dict[str, str], definitions: dict[str, object]) -> str:
    with markdown_parser(*_LEFT_AS_TEXT) as parser:
        tokens = parser.parseInline(text, definitions)
    for child in tokens[0].children or []:
        if child.type == "html_inline" and child.content != "<br>":
            child.content = escape(child.content)
        elif child.type == "link_open":
            target = _target(str(child.attrs.pop("href")), pages)
            child.attrs.update({"href": target} if target else {})
    return str(parser.renderer.render(tokens, parser.options, {}))


def _target(link: str, pages: dict[str, str]) -> str | None:
    if link.startswith(("http://", "https://", "#")):
        return link
    path, mark, anchor = link.partition("#")
    page = pages.get(path.rpartition("/")[2])
    return page and f"{page}{mark}{anchor}"
