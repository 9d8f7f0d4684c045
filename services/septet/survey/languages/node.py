"""Node.js: each package.json, with the workspace that it belongs to."""

import re
from collections.abc import Iterator
from typing import Any

from septet.survey.app import App, Dependencies, first, matching, port_in, sources_of, version_in
from septet.survey.tree import Clue, Tree, folder_of, join, name_of, table, upwards
from septet_schemas.survey import Evidence

_FRAMEWORKS = {
    "nestjs": "@nestjs/core",
    "nextjs": "next",
    "express": "express",
    "fastify": "fastify",
    "koa": "koa",
    "hapi": "(@hapi/)?hapi",
    "hono": "hono",
}
_PAGES = {"angular": "@angular/core", "vue": "vue|nuxt", "svelte": "svelte", "react": "react"}
_BUNDLER = r"\b(vite|react-scripts|craco|ng|vue-cli-service|webpack|parcel|gatsby|astro|nuxt)\b"
_DRIVERS = {
    "postgres": "pg|postgres|pg-promise|slonik|@mikro-orm/postgresql|@prisma/adapter-pg",
    "mysql": "mysql2?|mariadb|@mikro-orm/mysql",
    "mongodb": "mongodb|mongoose|@mikro-orm/mongodb",
    "redis": "redis|ioredis|bull|bullmq",
    "rabbitmq": "amqplib|amqp-connection-manager",
    "kafka": "kafkajs|node-rdkafka|kafka-node",
}
_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}
_VERSIONS = {
    ".nvmrc": r"^v?(\d+)",
    ".node-version": r"^v?(\d+)",
    ".tool-versions": r"^nodejs (\d+)",
    "package.json": r'"node": *"[>=^~v ]*(\d+)',
}
_LISTENS = r"\.listen(Async)?\(|\bserve\(|\bcreateServer\(|\b[Hh]api\.[Ss]erver\("
_PORTS = (
    r"\.listen\(\s*(?:\{\s*port: *)?(\d{2,5})\b",
    r"""env(?:\.|\[['"])(?:APP_|SERVER_|HTTP_|API_)?PORT\b[^\n;]{0,80}?(?:\|\||\?\?|:) *['"]?(\d{2,5})\b""",
    r"""\b(?:APP_|SERVER_)?PORT\b['"]?(?:[:,] *[^\n;]{0,60}?default[(:] *|, *| = )['"]?(\d{2,5})\b""",
    r"""\b(?:const|let|var) port(?:: number)? = [^\n;]{0,80}?['"]?(?<!\w)(\d{4,5})\b""",
)
_FOR_DEVELOPMENT = re.compile(r"nodemon|ts-node-dev|--watch|\bwatch\b|\bnext dev\b|\b(nx|ng) serve")


def find(tree: Tree) -> Iterator[App]:
    homes = [folder_of(path) for path in tree.named(r"package\.json")]
    for folder in homes:
        manifest = join(folder, "package.json")
        package = tree.data(manifest)
        scripts = {name: text for name, text in table(package, "scripts").items() if isinstance(text, str)}
        needed, for_building = (
            _dependencies(tree, manifest, package, key) for key in ("dependencies", "devDependencies")
        )
        sources = sources_of(tree, folder, homes, (".js", ".mjs", ".cjs", ".ts", ".mts"))
        # The file that it starts may have no ending, like bin/www.
        started = (join(folder, word) for word in scripts.get("start", "").split() if "." not in name_of(word))
        sources += [path for path in started if path in tree.files]
        framework = first(matching(needed, _FRAMEWORKS))
        is_next = bool(framework and framework.value == "nextjs" and any("next" in text for text in scripts.values()))
        exports = is_next and tree.find([p for p in sources if "next.config" in p], r"""output: *['"]export""")
        listens = tree.find(sources, _LISTENS)
        start = _start(tree, folder, package, scripts, framework, listens.file if listens else None)
        is_run_by_tool = start and re.search(r"\b(fastify|remix-serve|react-router-serve|strapi) ", start.value)
        # A script of their own may call the bundler. The page then tells an application from a library.
        tools = [*scripts.values(), *(for_building if join(folder, "index.html") in tree.files else ())]
        has_pages = matching(needed | for_building, _PAGES) and re.search(_BUNDLER, " ".join(tools))
        serves = (is_next and not exports) or bool(
            is_run_by_tool or (listens and (framework or (start and not has_pages and "start" in scripts)))
        )
        is_static = not serves and bool(exports or has_pages)
        pages = first(matching(needed | for_building, _PAGES)) if is_static else None
        app = App(
            folder,
            Clue("node", Evidence(file=manifest, says="a Node.js package")),
            sources,
            framework=framework or pages,
            serves=serves,
            is_static=is_static,
            build=_build(tree, folder, scripts) if start and not is_static else {},
            start=start,
            port=None
            if is_next or not serves
            else port_in(tree, sorted(sources, key=lambda p: not listens or p != listens.file), *_PORTS),
            usual_port=3000 if serves and not _only_consumes(tree, sources) else None,
            drivers=matching(needed, _DRIVERS),
            embedded=matching(needed, {"sqlite": "(better-)?sqlite3?"}).get("sqlite"),
            writable=[".next/cache"] if is_next else [],
        )
        _apply_prisma(tree, app, homes)
        yield app


def _only_consumes(tree: Tree, sources: list[str]) -> bool:
    """A NestJS microservice "listens" to a broker too, and then opens no port."""
    made = tree.find(sources, r"NestFactory\.createMicroservice")
    return bool(
        made
        and tree.find([made.file], r"Transport\.(RMQ|KAFKA|REDIS|NATS|MQTT)")
        and not tree.find(sources, r"NestFactory\.create\b")
    )


def _dependencies(tree: Tree, manifest: str, package: dict[str, Any], key: str) -> Dependencies:
    return {
        name: tree.cite(manifest, f'"{name}"', f"depends on {name}")
        for name in table(package, key)
        if name.isprintable()
    }


def _start(
    tree: Tree,
    folder: str,
    package: dict[str, Any],
    scripts: dict[str, str],
    framework: Clue[str] | None,
    listener: str | None,
) -> Clue[str] | None:
    manifest = join(folder, "package.json")
    for name in (name for name in ("start:prod", "start:production", "prod", "start", "serve") if name in scripts):
        command = scripts[name]
        for _ in range(3):  # No package manager runs in the container, where it would want to write and to download.
            command = re.sub(r"\b(?:npm|yarn|pnpm|bun)(?: run)? ([\w:-]+)", lambda m: scripts.get(m[1], m[0]), command)
        command = re.sub(r"^nodemon (?=\S+\.[cm]?js$)", "node ", command)
        if not _FOR_DEVELOPMENT.search(command):
            return Clue(command, tree.cite(manifest, f'"{name}"', f"the script {name}"))
    if framework and framework.value == "nextjs":
        return Clue("next start", framework.evidence)
    entries = [join(folder, str(package.get("main"))), join(folder, "server.js"), listener or ""]
    entry = next((path for path in entries if path in tree.files and path.endswith("js")), None)
    if entry and listener:
        evidence = Evidence(file=entry, says="no script starts it, and this looks like its entry", sure=False)
        return Clue(f"node {entry.removeprefix(f'{folder}/')}", evidence)
    evidence = Evidence(file=manifest, says="only a script for development starts it; set `build.start`", sure=False)
    return next((Clue(scripts[name], evidence) for name in ("start", "dev", "start:dev") if name in scripts), None)


def _build(tree: Tree, folder: str, scripts: dict[str, str]) -> dict[str, Any]:
    def is_workspace(above: str) -> bool:
        return join(above, "pnpm-workspace.yaml") in tree.files or "workspaces" in tree.data(
            join(above, "package.json")
        )

    has_lock = any(join(folder, name) in tree.files for name in _LOCKS)
    root = folder if has_lock else next(filter(is_workspace, upwards(folder)), folder)
    stated = re.match(
        r"(npm|pnpm|yarn|bun)@(\d+\.\d+\.\d+)", str(tree.data(join(root, "package.json")).get("packageManager"))
    )
    locks = {**_LOCKS, "pnpm-workspace.yaml": "pnpm"}
    manager = stated[1] if stated else next((m for name, m in locks.items() if join(root, name) in tree.files), "npm")
    version = stated[2] if stated and manager in ("pnpm", "yarn") else None
    if (
        manager == "pnpm"
        and not version
        and (lock := tree.find([join(root, "pnpm-lock.yaml")], r"^lockfileVersion: '?([56])"))
    ):
        version = {"5": "7", "6": "8"}[lock[1]]  # A later pnpm refuses these.
    return {
        "manager": manager,
        "manager_version": version,
        "context": root,
        "version": version_in(tree, folder, _VERSIONS),
        "script": "build" if "build" in scripts else None,
    }


def _apply_prisma(tree: Tree, app: App, homes: list[str]) -> None:
    schemas = sources_of(tree, app.path, homes, (".prisma",))
    if provider := tree.find(schemas, r'provider *= *"(postgres|mysql|mongodb|sqlite)'):
        app.sources += schemas
        if provider[1] == "sqlite":
            app.embedded = provider.says("Prisma uses SQLite")
        else:
            app.chosen[provider[1]] = provider.says(f"Prisma uses {provider[1]}")
