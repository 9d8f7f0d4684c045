"""Spring Boot's settings, as they are with no profile. Any of them can be replaced by a variable."""

import re

from septet.survey.app import App, Dependencies
from septet.survey.tree import Clue, Tree, join
from septet_schemas.survey import Evidence

_SIGN_IN = {"SPRING_DATASOURCE_USERNAME": "{user}", "SPRING_DATASOURCE_PASSWORD": "{password}"}
_JAAS = 'org.apache.kafka.common.security.plain.PlainLoginModule required username="{user}" password="{password}";'
_CONNECT = {
    "postgres": {"SPRING_DATASOURCE_URL": "jdbc:postgresql://{host}:{port}/{database}", **_SIGN_IN},
    "mysql": {"SPRING_DATASOURCE_URL": "jdbc:mysql://{host}:{port}/{database}", **_SIGN_IN},
    # Spring Boot 4 renamed the first, and Spring Boot 3 the second.
    "mongodb": {"SPRING_DATA_MONGODB_URI": "{url}", "SPRING_MONGODB_URI": "{url}"},
    "redis": {"SPRING_DATA_REDIS_URL": "{url}", "SPRING_REDIS_URL": "{url}"},
    "rabbitmq": {"SPRING_RABBITMQ_ADDRESSES": "{url}"},
    "kafka": {
        "SPRING_KAFKA_BOOTSTRAP_SERVERS": "{host}:{port}",
        "SPRING_KAFKA_SECURITY_PROTOCOL": "SASL_PLAINTEXT",
        "SPRING_KAFKA_PROPERTIES_SASL_MECHANISM": "PLAIN",
        "SPRING_KAFKA_PROPERTIES_SASL_JAAS_CONFIG": _JAAS,
    },
}


def apply_settings(tree: Tree, app: App, dependencies: Dependencies) -> None:
    folders = [join(app.path, "src/main/resources", inner) for inner in (".", "config")]
    names = [f"{stem}.{end}" for stem in ("bootstrap", "application") for end in ("yml", "yaml", "properties")]
    files = [path for folder in folders for name in names if (path := join(folder, name)) in tree.files]
    settings = {key: clue for path in files for key, clue in _settings(tree, path).items()}

    def value(key: str, otherwise: str = "") -> str:
        return re.sub(r"\$\{[\w.]+:([^}]*)\}", r"\1", settings[key].value) if key in settings else otherwise

    app.sources += files
    if (port := value("server.port")).isdecimal() and 0 < int(port) < 65536:
        app.port = Clue(int(port), settings["server.port"].evidence)
    actuator = next((seen for name, seen in dependencies.items() if name.endswith("actuator")), None)
    if actuator and "management.server.port" not in settings:
        parts = [value("server.servlet.context-path"), value("management.endpoints.web.base-path", "/actuator")]
        app.health = Clue("".join(part.rstrip("/") for part in parts) + "/health", actuator)
    for key in settings.keys() & {"spring.datasource.url", "spring.r2dbc.url"}:
        for kind, scheme in (("postgres", ":postgres"), ("mysql", ":mysql|:mariadb")):
            if re.search(scheme, value(key)):
                app.chosen[kind] = settings[key].evidence
    app.connect = _CONNECT
    if any("r2dbc" in name for name in dependencies):
        app.connect = {**_CONNECT, **{kind: {"SPRING_R2DBC_URL": "r2dbc:{url}"} for kind in ("postgres", "mysql")}}


def _settings(tree: Tree, path: str) -> dict[str, Clue[str]]:
    if path.endswith(".properties"):
        hits = tree.search([path], r"^([\w.-]+) *[=:] *(.*?) *$")
        return {hit[1]: Clue(hit[2], hit.says(f"sets {hit[1]}")) for hit in hits}
    found: dict[str, Clue[str]] = {}
    for document in tree.documents(path):
        values = [node for node in document.walk() if node.text]
        if not any(node.subject.endswith(("on-profile", "spring.profiles")) for node in values):
            found |= {
                n.subject: Clue(n.text, Evidence(file=path, line=n.line, says=f"sets {n.subject}")) for n in values
            }
    return found
