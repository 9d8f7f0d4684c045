"""Rules for Terraform."""

import re
from collections.abc import Iterator

from septet_core.hcl_reader import Body, Setting, Unreadable, parse
from septet_core.policy import rules
from septet_core.policy.rules import Hit
from septet_core.redaction import is_secret_value

# The argument that puts a secret in the state. With none, the block itself does.
_KEPT_IN_STATE = {
    ("resource", "google_secret_manager_secret_version"): "secret_data",
    ("resource", "google_sql_database_instance"): "root_password",
    ("resource", "google_sql_user"): "password",
    ("resource", "google_redis_instance"): "auth_enabled",
    ("resource", "google_service_account_key"): None,
    ("resource", "random_password"): None,
    ("resource", "tls_private_key"): None,
    ("data", "google_secret_manager_secret_version"): None,
    ("data", "google_secret_manager_secret_version_access"): None,
}
_HOST_NAME = re.compile(r"([a-z0-9-]+\.)+[a-z]+")


def check_terraform(text: str) -> Iterator[Hit]:
    try:
        root = parse(text)
    except (Unreadable, RecursionError) as error:
        yield Hit(rules.UNREADABLE_FILE, getattr(error, "line", None), "syntax", "this is not valid HCL")
        return
    for path, body in root.walk():
        for name, setting in _named_values(body).items():
            if _is_secret(name, setting.text or ""):
                yield Hit(rules.LITERAL_SECRET, setting.line, ".".join([*path, name]), f"{name} has a literal value")
    for block in (block for block in root.inner if len(block.header) == 3):
        yield from _check_state(block)
        yield from _check_address(block)


def _named_values(body: Body) -> dict[str, Setting]:
    settings = dict(body.settings)
    if "name" in settings and "value" in settings:
        settings[settings["name"].text or ""] = settings["value"]
    if len(body.header) == 2 and body.header[0] == "variable" and "default" in settings:
        settings[body.header[1]] = settings["default"]
    return settings


def _is_secret(name: str, value: str) -> bool:
    # The provider's `secret` names one, and a map may be keyed by a service called `auth`.
    if name == "secret" or _HOST_NAME.fullmatch(value):
        return False
    return is_secret_value(name.removesuffix("_wo").replace("secret_data", "secret"), value)


def _check_state(block: Body) -> Iterator[Hit]:
    kind, subject = (block.header[0], block.header[1]), ".".join(block.header)
    argument = _KEPT_IN_STATE.get(kind, "")
    if argument is None:
        yield Hit(rules.SECRET_IN_STATE, block.line, subject, f"{kind[1]} keeps its secret in the state")
    elif (setting := block.settings.get(argument)) and setting.word not in ("false", "null"):
        yield Hit(rules.SECRET_IN_STATE, setting.line, subject, f"{argument} puts a secret in the state")


def _check_address(block: Body) -> Iterator[Hit]:
    if block.header[:2] == ["resource", "google_sql_database_instance"]:
        # Cloud SQL gives an instance a public address unless it is told not to.
        said = [body.settings["ipv4_enabled"] for _, body in block.walk() if "ipv4_enabled" in body.settings]
        if not said or "true" in (said[0].word, said[0].text):
            line = said[0].line if said else block.line
            yield Hit(rules.PUBLIC_DATABASE, line, ".".join(block.header), "the database has a public address")
