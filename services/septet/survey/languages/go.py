"""Go: a module, or each of its main packages that starts a server."""

import re
from collections.abc import Iterator

from septet.survey.app import App, first, matching, port_in, sources_of, version_in
from septet.survey.tree import Clue, Tree, folder_of, join, name_of
from septet_schemas.survey import Evidence

_FRAMEWORKS = {
    "gin": r"github\.com/gin-gonic/gin",
    "echo": r"github\.com/labstack/echo(/v\d+)?",
    "fiber": r"github\.com/gofiber/fiber(/v\d+)?",
    "chi": r"github\.com/go-chi/chi(/v\d+)?",
}
_DRIVERS = {
    "postgres": r".*/(lib/pq|jackc/pgx|go-pg/pg|driver/postgres|dialects/postgres|pgdriver)(/.*)?",
    "mysql": r".*/(go-sql-driver|driver|dialects)/mysql",
    "mongodb": r"go\.mongodb\.org/mongo-driver/(v\d+/)?mongo|.*/mgo(\.v2)?",
    "redis": r".*/(go-redis|redigo|rueidis|valkey-go|hibiken/asynq)(/.*)?",
    "rabbitmq": r".*/(amqp091-go|streadway/amqp)",
    "kafka": r".*/(sarama|kafka-go|franz-go|confluent-kafka-go)(/.*)?",
}
_LISTENS = (
    r"\bListenAndServe(TLS)?\(|\bhttp\.Serve\(|\bhttp\.Server\{|\bgrpc\.NewServer\("
    r"|\b(gin\.(Default|New)|echo\.New|fiber\.New)\("
)
_PORTS = (
    r"""(?:Serve|Run|Start|Listen)\((?:"tcp", *)?"[\w.]*:(\d{2,5})\"""",
    r"""(?i)(?:listen|http|server|\b)_?addr\w*\b[^\n]{0,60}?"[\d.]*:(\d{2,5})\"""",
    r"""(?i)\b(?:default|http|server|app|listen)?_?port\b[^\n\d]{0,50}?[=,:] *":?(\d{2,5})\"""",
    r"""(?i)\b(?:default|http|server|app|listen)?_?port"?(?: :?=|,) (\d{2,5})\b""",
)
_SETTINGS = (
    r"(?i)^(?:server|http|app)\w*:\s*\n(?:[ \t]+.*\n){0,6}?"
    r"[ \t]+\w*(?:port|addr\w*): *[\"']?[\d.]*?:?(\d{2,5})\b(?!\.)",
    r"(?i)^(?:http|server|app)?_?port *[:=] *[\"']?:?(\d{2,5})\b",
)
_TOOL = re.compile(r"migrat|seed|gen|tool|cli$|ctl$")


def find(tree: Tree) -> Iterator[App]:
    modules = [folder_of(path) for path in tree.named(r"go\.mod")]
    # From before modules. Only its own Dockerfile can build it.
    loose = [folder_of(path) for path in tree.named(r"main\.go") if not tree.nearest(folder_of(path), "go.mod")]
    for module in [*modules, *loose]:
        sources = sources_of(tree, module, modules, (".go",))
        mains = [
            hit.file
            for hit in tree.search(sources, r"^func main\(\)")
            if "//go:build ignore" not in tree.text(hit.file)
        ]
        packages = _Packages(tree, module, sources)
        apps = [_app(tree, module, main, packages.reached_from(main)) for main in dict.fromkeys(map(folder_of, mains))]
        servers = [app for app in apps if app.serves and not _TOOL.search(name_of(app.path))] or [
            a for a in apps if a.serves
        ]
        if len(servers) > 1 and all(app.path != module for app in servers):
            yield from servers
        elif apps:
            app = (servers or apps)[0]
            app.path = module
            yield app


class _Packages:
    def __init__(self, tree: Tree, module: str, sources: list[str]) -> None:
        self.tree, self.module = tree, module
        declared = tree.find([join(module, "go.mod")], r"^module\s+(\S+)")
        self.prefix = f"{declared[1]}/" if declared else None
        self.files: dict[str, list[str]] = {}
        for path in sources:
            self.files.setdefault(folder_of(path), []).append(path)

    def reached_from(self, main: str) -> list[str]:
        """The files that are compiled into it, the nearest first."""
        folders = [main] if self.prefix else list(self.files)
        for folder in folders if self.prefix else ():
            for name in _imports(self.tree, self.files[folder]):
                inner = join(self.module, f"{name}/".removeprefix(self.prefix or ""))
                if inner in self.files and inner not in folders and f"{name}/".startswith(self.prefix or ""):
                    folders.append(inner)
        return [path for folder in folders for path in self.files[folder]]


def _imports(tree: Tree, sources: list[str]) -> dict[str, Evidence]:
    hits = tree.search(sources, r'^(?:import|\t| +) *(?:[\w.]+ )?"([\w./-]+)"\s*(?://.*)?$')
    return {hit[1]: hit.says(f"imports {hit[1]}") for hit in reversed(list(hits))}


def _app(tree: Tree, module: str, main: str, sources: list[str]) -> App:
    imports, manifest = _imports(tree, sources), join(module, "go.mod")
    listens = tree.find(sources, _LISTENS)
    plain = Clue("net-http", listens.says("starts a server")) if listens and "net/http" in imports else None
    embedded = matching(imports, {"sqlite": r".*sqlite.*"}).get("sqlite")
    needs_c = matching(
        imports, {"c": r"C|.*(mattn/go-sqlite3|gorm\.io/driver/sqlite|dialects/sqlite|confluent-kafka-go.*)"}
    )
    version = version_in(tree, module, {"go.mod": r"^go (\d+\.\d+)"})
    build = {"manager": "go", "context": module, "main": main, "version": version, "compiler": bool(needs_c) or None}
    settings = [
        p for p in sources_of(tree, module, (), (".yaml", ".yml", ".toml", ".ini")) if re.search("conf|setting", p)
    ]
    has_module = manifest in tree.files
    return App(
        main,
        Clue("go", Evidence(file=manifest if has_module else sources[0], says="a Go program")),
        sources,
        framework=first(matching(imports, _FRAMEWORKS)) or plain,
        serves=bool(listens),
        build=build if has_module else {},
        port=(
            port_in(tree, sources, _PORTS[0])
            or port_in(tree, settings, *_SETTINGS)
            or port_in(tree, sources, *_PORTS[1:])
        )
        if listens
        else None,
        usual_port=8080 if listens else None,
        drivers=matching(imports, _DRIVERS),
        embedded=embedded,
    )
