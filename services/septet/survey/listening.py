"""Where a service listens, and the path at which it says that it is well."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from septet.survey.app import App, port_in
from septet.survey.compose import Container
from septet.survey.dockerfiles import Stage
from septet.survey.tree import Clue, Tree, name_of
from septet_core.names import valid_name
from septet_core.policy.kubernetes import containers_of, pod_of
from septet_core.policy.nodes import Node
from septet_schemas.survey import Evidence

PORT_VARIABLES = ("PORT", "APP_PORT", "SERVER_PORT", "HTTP_PORT", "API_PORT")
_PORT_OF_ANOTHER = re.compile(
    r"(DB|DATABASE|POSTGRES|MYSQL|MONGO(DB)?|REDIS|CACHE|RABBITMQ|KAFKA|E?MAIL(ER)?|SMTP)(_SERVER)?_PORT"
)
_IN_COMMAND = (
    r"(?:(?:--port|--server\.port|(?:next start|flask run|serve)[^\n&;]* -[pl])[ =]"
    r"|(?:--bind|-b|--http|--listen|runserver)[ =]['\"]?[\w.\[\]:]*:|\bPORT=)(?:\$\{\w+:-)?(\d{2,5})\b"
)
_IN_SETTINGS = r"^(?:http|http-socket) *= *[\d.]*:(\d{2,5})"
_IN_GUNICORN_SETTINGS = r"""^bind *=.*?(?::|PORT["'], *["']?)(\d{2,5})\b"""
_PROBED = re.compile(r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0|://[\w-]+)(?::(\d+|\$\{?\w+\}?))?(/[\w./~-]*)")
_ROUTE = (
    r"""(?i:get|route|path|handle|handlefunc|getmapping|use|all)\("""
    r"""\s*r?["'`](?:GET )?\^?(/?(?:[\w-]+/)*(?:{})/?)\$?["'`]"""
)
_HEALTH_WORDS = ("readyz?|readiness", "_?healthz?|health[_-]?check", "livez|liveness|ping")
_MOUNTED = r"(?i)router|blueprint|controller|\.Group\(|RequestMapping|Route\(\"/\w+\", func"


def own_port_variable(service: str, variables: Iterable[str]) -> str | None:
    """One that is named after the service, like BILLING_SERVICE_PORT. It may read its neighbours' as well."""

    def telling(name: str) -> set[str]:
        return set(re.split("[_-]", name.upper())) - {"API", "APP", "HTTP", "PORT", "SERVER", "SERVICE", "SVC"}

    words = telling(service)
    ports = (name for name in variables if name.endswith("_PORT") and not _PORT_OF_ANOTHER.fullmatch(name))
    return next((name for name in ports if words and telling(name) == words), None)


class Manifests:
    """The workloads of their Kubernetes files, by name."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    @cached_property
    def _containers(self) -> dict[str, tuple[str, Node]]:
        found: dict[str, tuple[str, Node]] = {}
        for hit in self.tree.search(self.tree.named(r".*\.ya?ml"), r"\A(?s:.*?)^kind: Deployment"):
            for document in self.tree.documents(hit.file):
                for container in containers_of(pod_of(document))[:1]:
                    found.setdefault(valid_name(document["metadata"]["name"].text), (hit.file, container))
        return found

    def of(self, name: str) -> tuple[str, Node]:
        return self._containers.get(name, ("", Node(None)))


@dataclass
class Listening:
    tree: Tree
    app: App
    container: Container | None
    image: tuple[str, Stage] | None  # A Dockerfile that is meant for it, whether or not it can be used.
    command: Clue[str] | None
    examples: dict[str, tuple[str, Evidence]]
    workload: tuple[str, Node]
    own_variable: str | None

    def port(self) -> Clue[int] | None:
        return next((clue for clue in self._ports() if clue and 0 < clue.value < 65536), None)

    def _ports(self) -> Iterator[Clue[int] | None]:
        """The surest first: what its command says outweighs what a Dockerfile merely declares."""
        app, container, command = self.app, self.container, self.command
        path, stage = self.image or ("", Stage("", ""))
        published = container.ports if container else []
        if command:
            if stated := re.search(_IN_COMMAND, command.value):
                yield Clue(int(stated[1]), command.evidence)
            named = {name_of(word) for word in re.findall(r"[\w./-]+\.(?:sh|ini)\b", command.value)}
            yield port_in(
                self.tree, [p for p in self.tree.under(app.path) if name_of(p) in named], _IN_COMMAND, _IN_SETTINGS
            )
            if "gunicorn" in command.value and not re.search(r" (-b|--bind)\b", command.value):
                yield port_in(self.tree, self._gunicorn_settings(command.value), _IN_GUNICORN_SETTINGS)
        names = [*filter(None, [self.own_variable]), *PORT_VARIABLES]
        for name in names:
            if stage.env.get(name, "").isdecimal():
                yield Clue(int(stage.env[name]), self.tree.cite(path, name, f"sets {name}"))
        yield from (clue for clue in stage.ports if clue.value in published)
        if container and app.runtime.value == "java":
            yield from (Clue(port, container.says(f"publishes {port}")) for port in published)
        if app.port and (
            app.runtime.value == "java" or app.port.value in {*published, *(c.value for c in stage.ports)}
        ):
            yield app.port
        yield from stage.ports
        if container:
            yield from (Clue(port, container.says(f"publishes {port}")) for port in published)
            for name in (name for name in names if app.serves and container.environment.get(name, "").isdecimal()):
                yield Clue(int(container.environment[name]), container.says(f"sets {name}"))
        file, workload = self.workload
        variables = [item["value"] for item in workload["env"].items if item["name"].text in names]
        for port in [*variables, *(item["containerPort"] for item in workload["ports"].items)]:
            if port.text.isdecimal():
                yield Clue(
                    int(port.text), Evidence(file=file, line=port.line, says=f"its container's port is {port.text}")
                )
        for value, evidence in (self.examples[name] for name in names if name in self.examples and app.serves):
            if value.isdecimal():
                yield Clue(int(value), evidence)
        is_gunicorn = bool(stage.command_line and command and re.search(r"gunicorn(?!.*PORT)", command.value))
        yield None if is_gunicorn else app.port
        usual = 80 if re.search("nginx|httpd|apache|caddy", stage.image) else 8000 if is_gunicorn else app.usual_port
        if usual:
            yield Clue(
                usual,
                app.runtime.evidence.model_copy(
                    update={"says": "no port is stated, so the usual one is taken", "sure": False}
                ),
            )

    def _gunicorn_settings(self, command: str) -> list[str]:
        """The file or the module that the command names, or the file that gunicorn reads unasked."""
        stated = re.search(r""" (?:-c|--config)[ =]['"]?(python:)?([\w./-]+)""", command)
        name = "gunicorn.conf.py"
        if stated:
            name = stated[2].replace(".", "/") + ".py" if stated[1] else name_of(stated[2])
        return [path for path in self.tree.under(self.app.path) if f"/{path}".endswith(f"/{name}")]

    def health_path(self) -> Clue[str] | None:
        if self.container and (probed := _PROBED.search(self.container.healthcheck)):
            return Clue(probed[2], self.container.says("its health check asks this"))
        if self.image and (probed := _PROBED.search(self.image[1].healthcheck)):
            return Clue(probed[2], self.tree.cite(self.image[0], "HEALTHCHECK", "its health check asks this"))
        file, workload = self.workload
        if (path := workload["readinessProbe"]["httpGet"]["path"]).text:
            return Clue(path.text, Evidence(file=file, line=path.line, says="its readiness probe asks this"))
        return self.app.health or self._route()

    def _route(self) -> Clue[str] | None:
        """Only one whose whole path is in sight. A probe of the wrong path would keep it from ever being ready."""
        sources = [path for path in self.app.sources if re.search("health|read[yi]|live|ping", self.tree.code(path))]
        for hit in (hit for words in _HEALTH_WORDS for hit in self.tree.search(sources, _ROUTE.format(words))):
            text = hit.match.string
            is_on_the_app = re.search(
                r"\b(app|application|server|fastify|mux|http|r|e|engine)\.$",
                text[max(0, hit.match.start() - 20) : hit.match.start()],
            )
            is_root_urls = name_of(hit.file) == "urls.py" and "admin" in text
            is_grouped = re.search(r"\.Route\(|\.Mount\(", text)
            if (
                (is_on_the_app and not is_grouped)
                or is_root_urls
                or (hit.file.endswith((".go", ".java")) and not re.search(_MOUNTED, text))
            ):
                return Clue("/" + hit[1].lstrip("/"), hit.says("a route for its health", sure=False))
        for path in self.app.sources:
            if found := re.search(
                r"(?:^|/)(?:app|pages)(/api/(?:healthz?|healthcheck|heartbeat))(?:/route|/index)?\.[jt]s$", path
            ):
                return Clue(found[1], Evidence(file=path, says="a route for its health"))
        return None
