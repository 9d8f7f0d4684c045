"""The variables that a service's source reads, and which of them it cannot do without."""

import re
from dataclasses import dataclass

from septet.survey.tree import ENV_EXAMPLE, Hit, Tree, folder_of, name_of, upwards
from septet_schemas.survey import Evidence

_NAME = r"(?P<name>[A-Z][A-Z0-9_]{1,79})"
_REQUIRED = (
    rf"""environ\[["']{_NAME}["']\](?! *=[^=])""",
    rf"""\b(?:config|env(?:\.\w+)?|ENV\.fetch|getOrThrow(?:<\w+>)?)\(\s*["']{_NAME}["'](?:, *cast=\w+)?\s*\)""",
    rf"^ +{_NAME}: *(?:Joi\.[^\n]*\.required\(\)|z\.(?![^\n]*(?:optional|default)))",
    rf"""env(?:config)?:"{_NAME}(?:,(?:required|notEmpty)"|"[^`]*required:"true")""",
)
_REQUIRED_BY_SPRING = rf"\$\{{{_NAME}\}}"
_READ = (
    rf"""["']{_NAME}["'] in (?:os\.)?environ""",
    rf"""(?i:env|environ\.get|config(?=\()|EnvironmentVariable|env::var|env\.\w+|env[a-z]+)[(\[]\s*["']{_NAME}["']""",
    rf"""\b(?:process|Bun)\.env(?:\.|\[["']){_NAME}""",
    rf"""(?:env|envconfig|mapstructure):"{_NAME}""",
    rf"""(?:[cC]onfig(?:Service)?\.get(?:<\w+>)?|viper\.Get\w*)\(["']{_NAME}["']""",
    rf"\$\{{{_NAME}:",
    rf"^ +{_NAME}: *(?:Joi|z)\.",
    r'^\t+"(?P<name>[A-Z]+_[A-Z0-9_]+)": +\{',  # A key in a table of options.
)
_SETTINGS_CLASS = r"^class \w+\([\w, .]*Settings\):\n(?:(?:[ \t]+.*)?\n)+"


@dataclass(frozen=True)
class Variable:
    evidence: Evidence
    line: str  # Where a default would be. It stays on this machine.
    is_required: bool
    is_guarded: bool  # Something asks whether it is set.


def read_variables(tree: Tree, sources: list[str]) -> dict[str, Variable]:
    sources = [path for path in sources if re.search(r"(?i)env|config|settings|\$\{", tree.code(path))]
    reads: dict[str, list[tuple[Hit, bool]]] = {}
    for patterns, is_required in ((_REQUIRED, True), (_READ, False)):
        for hit in (hit for pattern in patterns for hit in tree.search(sources, pattern)):
            reads.setdefault(hit["name"], []).append((hit, is_required))
    for hit in tree.search([p for p in sources if p.endswith((".properties", ".yml", ".yaml"))], _REQUIRED_BY_SPRING):
        reads.setdefault(hit["name"], []).insert(0, (hit, True))
    for hit, name, has_default in _settings_fields(tree, sources):
        reads.setdefault(name, []).insert(0, (hit, not has_default))
    variables = {}
    for name, found in sorted(reads.items()):
        hit, is_required = found[0]
        files = dict.fromkeys(read.file for read, _ in found)
        is_guarded = bool(tree.find(files, rf"\bif\b[^\n]*\b{name}\b|!![\w.]*\b{name}\b|\b{name}\b *(\?[^?.]|&&)"))
        is_nested = hit.file.endswith(".py") and _is_in_a_branch(hit)
        variables[name] = Variable(
            hit.says(f"reads {name}"), _line_of(hit), is_required and not is_guarded and not is_nested, is_guarded
        )
    return variables


def _is_in_a_branch(hit: Hit) -> bool:
    """Or in a function, and so may never be reached."""
    text = hit.match.string[: hit.match.start() + 1]
    statements = re.findall(r"(?m)^[^\s)\]}].*", text)
    return bool(statements and re.match(r"(if|elif|else|try|except|def|async def)\b", statements[-1]))


def _line_of(hit: Hit) -> str:
    text, start = hit.match.string, hit.match.start()
    return text[text.rfind("\n", 0, start) + 1 :].partition("\n")[0]


def _settings_fields(tree: Tree, sources: list[str]) -> list[tuple[Hit, str, bool]]:
    """Pydantic fills the fields of a settings class from the variables of their names."""
    fields = []
    field = re.compile(r"^    ([A-Za-z]\w*): ([^\n]*)", re.MULTILINE)
    for body in tree.search([path for path in sources if path.endswith(".py")], _SETTINGS_CLASS):
        prefix = re.search(r"""env_prefix *= *["'](\w+)""", body[0])
        for match in field.finditer(body.match.string, *body.match.span()):
            has_default = (
                "=" in match[2] or match[2].endswith(("[", "(")) or "None" in match[2] or "Optional" in match[2]
            )
            if match[1].isascii():
                fields.append((Hit(body.file, match), f"{prefix[1] if prefix else ''}{match[1]}".upper(), has_default))
    return fields


def read_examples(tree: Tree, folder: str) -> dict[str, tuple[str, Evidence]]:
    """From `.env.example` and its kin, the nearest last. Their values are looked at, and only a port is passed on."""
    examples: dict[str, tuple[str, Evidence]] = {}
    for above in reversed(upwards(folder)):
        files = [path for path in tree.under(above) if folder_of(path) == above and ENV_EXAMPLE.match(name_of(path))]
        for hit in tree.search(files, rf"""^(?:export )?{_NAME} *= *["']?([^\s"']*)"""):
            examples[hit["name"]] = hit[2], hit.says(f"lists {hit['name']}")
    return examples
