"""Image references, wherever they are written."""

import re
from collections.abc import Iterator

from septet_core.names import image_name
from septet_core.policy.rules import FLOATING_TAG, Hit

_SUBSTITUTION = re.compile(r"\$\{(\w+)(?::?-([^}]{0,500}))?\}|\$(\w+)")
# These number their releases with two parts. For the rest, 3.14 moves with every patch.
_TWO_PART_VERSIONS = {"postgres", "debian", "ubuntu"}
_JAVA_8 = r"8u\d+-b\d+"
_POSTGIS = r"postgis/postgis:\d+-\d+\.\d+"  # Its makers publish nothing more exact.


def substitute(text: str, values: dict[str, str]) -> str:
    """Fill in variables whose value or default is known."""
    return _SUBSTITUTION.sub(lambda match: values.get(match[1] or match[3]) or match[2] or match[0], text)


def check_image(reference: str, line: int, subject: str) -> Iterator[Hit]:
    if reference == "scratch" or re.search(r"@sha256:[0-9a-f]{64}$", reference):
        return
    tag = reference.rsplit("/", 1)[-1].partition(":")[2]
    dots = 1 if image_name(reference) in _TWO_PART_VERSIONS else 2
    if not re.match(rf"v?\d+(\.\d+){{{dots},}}|{_JAVA_8}", tag) and not re.match(_POSTGIS, reference):
        yield Hit(FLOATING_TAG, line, subject, f"{reference} can be a different image tomorrow")


def is_root(user: str) -> bool:
    return bool(re.fullmatch(r"root|0+", user.partition(":")[0].strip("\"'")))
