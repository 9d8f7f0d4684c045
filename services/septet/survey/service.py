"""Puts together what is known of one service."""

import re
import shlex
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from septet.survey.compose import Container
from septet.survey.dockerfiles import FOR_DEVELOPMENT, Dockerfile
from septet.survey.listening import PORT_VARIABLES, Listening, Manifests, own_port_variable
from septet.survey.needs import Needs
from septet.survey.packaging import Packaged
from septet.survey.tree import Clue, Tree, folder_of, join, upwards
from septet.survey.variables import read_examples, read_variables
from septet_core.catalog import CONTAINER, load_catalog
from septet_core.catalog.adoption import WORKDIR
from septet_core.redaction import MARK, is_secret_value, redact
from septet_schemas.spec import ServiceSpec
from septet_schemas.survey import Evidence, FoundService

_DEVELOPMENT_SERVER = re.compile(r"runserver|--reload|nodemon|\b(run|yarn|pnpm|next|fastapi) dev\b|start:dev|--debug")
_NOT_SETTINGS = {"PORT", "HOME", "PATH", "NODE_ENV", "HOSTNAME", "DJANGO_SETTINGS_MODULE"}
_SIGNING_KEY = re.compile(r"(DJANGO_)?SECRET_KEY(_BASE)?|(JWT|SESSION|APP|AUTH|NEXTAUTH)_SECRET(_KEY)?")
_IN_THE_COMMAND = "START_SECRET"
_SECRET_FLAG = re.compile(r"""(?i)((?<!\S)--[\w-]*(?:password|secret|token|api-?key)[= ]["']?)[^\s"'$-][^\s"']*""")
_SENSITIVE_NAME = re.compile("KEY|SECRET|PASS|TOKEN|SALT|CREDENTIAL|AUTH|DSN|HOOK|(^|_)PAT($|_)", re.IGNORECASE)
_SCRATCH = {"nginx": ["/var/cache/nginx", "/run"], "apache": ["/run/apache2"]}


@dataclass
class Profile:
    tree: Tree
    packaged: Packaged
    name: str
    datastores: list[tuple[str, Container]]
    manifests: Manifests
    settings: dict[str, Any] = field(default_factory=dict)
    evidence: dict[str, Evidence] = field(default_factory=dict)
    doubts: dict[str, Evidence] = field(default_factory=dict)

    def describe(self) -> FoundService | None:
        """None if there is no way to build it."""
        app, container = self.packaged.app, self.packaged.container
        is_known = app.runtime.value in load_catalog().runtimes
        self._set("runtime", Clue(app.runtime.value if is_known else CONTAINER, app.runtime.evidence))
        self._set("framework", app.framework)
        self._set("path", Clue(app.path, app.runtime.evidence))
        if not (self._use_their_dockerfile() or self._use_our_dockerfile()):
            return None
        if not is_known and self._own and folder_of(self._own.path) in upwards(app.path):
            self.settings["path"] = folder_of(self._own.path)
        examples = read_examples(self.tree, folder_of(container.file)) if container else {}
        examples |= read_examples(self.tree, app.path)
        variables = read_variables(self.tree, app.sources)
        port_variable = own_port_variable(self.name, variables) if app.serves else None
        self._listen(examples, port_variable)
        samples = {name: value for name, (value, _) in examples.items()} | (container.environment if container else {})
        needs = Needs(self.tree, app, container, self.datastores, variables, samples)
        found = needs.find()
        given = {name for need in found for name in need.variables}
        if not self._own and any(need.type in ("postgres", "mysql") for need in found):
            self._set("migrate", app.migrate)
        env = self.settings.setdefault("env", {})
        for name, variable in variables.items():
            value = container.environment.get(name, "") if container else ""
            if name in given | _NOT_SETTINGS | env.keys() or (
                self._own and name in self.packaged.stage_of(self._own).env
            ):
                continue
            if name in (*PORT_VARIABLES, port_variable) and "port" in self.settings:
                env[name] = str(self.settings["port"])
            elif variable.is_required and _is_plain(name, value):
                env[name] = value
            elif variable.is_required or _SIGNING_KEY.fullmatch(name):
                self.settings.setdefault("secrets", []).append(name)
                self.evidence.setdefault("secrets", variable.evidence)
        self._note_other_processes()
        self._take_out_secrets()
        return FoundService(
            name=self.name,
            settings=self._checked(),
            needs=found,
            evidence=self.evidence,
            doubts=self.doubts | needs.doubts,
        )

    def _set(self, key: str, clue: Clue[Any] | None) -> None:
        if clue:
            self.settings[key], self.evidence[key] = clue.value, clue.evidence

    def _doubt(self, topic: str, file: str, says: str, line: int | None = None) -> None:
        self.doubts[topic] = Evidence(file=file, line=line, says=says, sure=False)

    def _checked(self) -> ServiceSpec:
        settings = {key: value for key, value in self.settings.items() if value}
        try:
            return ServiceSpec.model_validate(settings)
        except ValidationError as error:
            if any(problem["loc"][0] != "health_path" for problem in error.errors()):
                raise
        del settings["health_path"], self.evidence["health_path"]
        return ServiceSpec.model_validate(settings)

    @cached_property
    def _start(self) -> Clue[str] | None:
        """How it starts where no Dockerfile says so."""
        app = self.packaged.app
        web = self.tree.find([join(app.path, "Procfile")], r"^web: *(.*\S)")
        # A Procfile's gunicorn finds the port by itself. Other commands there lean on a buildpack.
        if web and app.runtime.value == "python" and re.search(r"gunicorn|\$\{?PORT|^python ", web[1]):
            if re.search(r"gunicorn|uvicorn", web[1]) and app.build.get("server") not in (None, *web[1].split()):
                app.build["server"] = "gunicorn" if "gunicorn" in web[1] else "uvicorn"
            return Clue(web[1], web.says("its web process"))
        if not app.start and (
            process := web or self.tree.find([join(app.path, "Procfile")], r"^(?!release)[\w-]+: *(.*\S)")
        ):
            app.usual_port = load_catalog().defaults.port if web else None
            return Clue(process[1], process.says("its process"))
        return app.start

    @cached_property
    def _own(self) -> Dockerfile | None:
        """The Dockerfile of theirs that can be used."""
        packaged, can_write_one = self.packaged, bool(self.packaged.app.build)
        for dockerfile in packaged.dockerfiles:
            stage = packaged.stage_of(dockerfile)
            is_elsewhere = folder_of(dockerfile.path) != packaged.app.path
            if (can_write_one or not packaged.app.serves) and FOR_DEVELOPMENT.search(
                dockerfile.path.removeprefix(packaged.app.path)
            ):
                continue
            if not packaged.context_of(dockerfile):
                lacking = dockerfile.lacks(packaged.app.path, {})
                self._doubt(
                    "dockerfile", dockerfile.path, f"is not used, since it copies {lacking}, which a checkout lacks"
                )
            elif stage.ports or stage.command_line or not is_elsewhere or packaged.containers or not can_write_one:
                self.doubts.pop("dockerfile", None)
                return dockerfile
        return None

    def _use_their_dockerfile(self) -> bool:
        dockerfile, packaged, container = self._own, self.packaged, self.packaged.container
        if not dockerfile:
            return False
        stage, context = packaged.stage_of(dockerfile), packaged.context_of(dockerfile)
        args = {name: value for name, value in (container.args if container else {}).items() if _is_plain(name, value)}
        build = {
            "context": context if context != packaged.app.path else None,
            "dockerfile": dockerfile.path,
            "target": stage.name if stage is not dockerfile.stages[-1] else None,
            "args": args or None,
        }
        self._set("build", Clue(build, Evidence(file=dockerfile.path, says="its own Dockerfile")))
        if not stage.command and packaged.app.build:
            stated = Clue(container.command, container.says("its command")) if container and container.command else None
            is_usable = stated and not (self._start and _DEVELOPMENT_SERVER.search(stated.value))
            # An entry point with no command is whole, unless Compose gives it one.
            if (start := stated if is_usable else self._start) and (stated or not stage.entrypoint):
                command = _as_command(self._without_secrets(start.value), packaged.app.runtime.value)
                self._set("command", Clue(_words(stage.entrypoint) + command, start.evidence))
        if _DEVELOPMENT_SERVER.search(stage.command):
            self._doubt(
                "command",
                dockerfile.path,
                "starts a server for development; set `command` before you deploy",
                stage.command_line,
            )
        if user := dockerfile.user_id(stage):
            self._set("user", Clue(user, self.tree.cite(dockerfile.path, "USER", "the user of its image")))
        elif "distroless" not in stage.image and stage.image != "scratch":
            self.settings["env"] = {"HOME": "/tmp"}
            self._doubt(
                "user",
                dockerfile.path,
                "names no user id, and is run as one that is not root; if it must write, set `user` and `writable`",
            )
        scratch = [folder for server, folders in _SCRATCH.items() if server in stage.image for folder in folders]
        self.settings["writable"] = scratch or [
            join(stage.workdir, p) for p in packaged.app.writable if "$" not in stage.workdir
        ]
        return True

    def _use_our_dockerfile(self) -> bool:
        app = self.packaged.app
        if not app.build or (app.runtime.value in ("python", "node") and not self._start):
            return False
        start = self._start
        build = {**app.build, "start": start.value if start else None}
        context = build.get("context") or app.path
        build["context"] = context if context != app.path else None
        self._set("build", Clue(build, start.evidence if start else app.runtime.evidence))
        self.settings["env"] = dict(app.env)
        inner = app.path.removeprefix(context).lstrip("/") if context != "." else app.path
        self.settings["writable"] = [join(WORKDIR, inner, folder) for folder in (*app.writable, *app.written_at_start)]
        return True

    def _listen(self, examples: dict[str, tuple[str, Evidence]], port_variable: str | None) -> None:
        packaged, app = self.packaged, self.packaged.app
        dockerfile = self._own or next(iter(packaged.dockerfiles), None)
        image = (dockerfile.path, packaged.stage_of(dockerfile)) if dockerfile else None
        command = self._start
        if "command" in self.settings:
            command = Clue(" ".join(self.settings["command"]), self.evidence["command"])
        elif self._own and image:
            text = f"{image[1].entrypoint} {image[1].command}"
            text += f" {command.value}" if command and re.search(r"(npm|yarn|pnpm)( run)? start", text) else ""
            command = Clue(text, Evidence(file=image[0], line=image[1].command_line, says="its command"))
        listening = Listening(
            self.tree, app, packaged.container, image, command, examples, self.manifests.of(self.name), port_variable
        )
        if port := listening.port():
            self._set("port", port)
            self._set("health_path", listening.health_path())
            if (
                app.framework
                and app.framework.value == "spring-boot"
                and port.value != (app.port.value if app.port else app.usual_port)
            ):
                self.settings.setdefault("env", {})["SERVER_PORT"] = str(port.value)
        else:
            self._set(
                "kind",
                Clue(
                    "worker",
                    app.runtime.evidence.model_copy(update={"says": "nothing shows that it listens", "sure": False}),
                ),
            )
        loopback = self.tree.find(app.sources, r"""(?:[lL]isten\w*|Run)\((?:\w+, *)?["'](?:localhost|127\.0\.0\.1)""")
        if port and loopback:
            self.doubts["address"] = loopback.says(
                "listens on loopback, which nothing outside its container reaches", sure=False
            )

    def _take_out_secrets(self) -> None:
        build = self.settings["build"]
        if build.get("start"):
            build["start"] = self._without_secrets(build["start"])
        if not build.get("dockerfile"):  # The ignore file beside our Dockerfile takes the place of theirs.
            theirs = self.tree.text(join(build.get("context") or self.packaged.app.path, ".dockerignore"))
            patterns = [line.strip() for line in theirs.split("\n") if line.strip() and not line.startswith("#")]
            build |= {"ignore": list(filter(str.isprintable, patterns))} if patterns else {}

    def _without_secrets(self, command: str) -> str:
        """One that is written into a command becomes a variable."""
        if MARK not in (marked := redact(_SECRET_FLAG.sub(rf"\g<1>{MARK}", command))):
            return command
        assignment = rf"(?<!\S)(\w+)=\S*{re.escape(MARK)}\S* +"
        first, *rest = re.sub(assignment, "", marked).split(MARK)
        numbered = [_IN_THE_COMMAND + (f"_{number}" if number > 1 else "") for number in range(1, len(rest) + 1)]
        names = [*self.settings.get("secrets", []), *re.findall(assignment, marked), *numbered]
        self.settings["secrets"] = list(dict.fromkeys(names))
        self.evidence.setdefault("secrets", self.evidence["build"])
        return first + "".join(f"${{{name}}}{text}" for name, text in zip(numbered, rest, strict=True))

    def _note_other_processes(self) -> None:
        advice = "runs from the same source and is not added; copy the service, with `kind: worker` and its `command`"
        for container in self.packaged.containers[1:]:
            if container.command and container.file == self.packaged.containers[0].file:
                self._doubt(f"process.{container.name}", container.file, f"{container.name} {advice}", container.line)
        for hit in self.tree.search([join(self.packaged.app.path, "Procfile")], r"^(?!web:)([\w-]+):"):
            says = "runs before each release; set `migrate` if it is not set" if hit[1] == "release" else advice
            if self.evidence["build"] != hit.says("its process"):
                self.doubts[f"process.{hit[1]}"] = hit.says(f"{hit[1]} {says}", sure=False)


def _is_plain(name: str, value: str) -> bool:
    """A value in a Compose file that is safe to copy."""
    is_sensitive = _SENSITIVE_NAME.search(name) or re.search("://[^/]*@", value) or is_secret_value(name, value)
    return bool(value) and value.isprintable() and "$" not in value and not is_sensitive and redact(value) == value


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return ["sh", "-c", command]


def _as_command(command: str, runtime: str) -> list[str]:
    if runtime == "node" and not re.match(r"(node|npm|yarn|pnpm|sh|bash) ", command):
        return ["sh", "-c", f"PATH=node_modules/.bin:$PATH; {command}"]
    is_for_a_shell = re.search(r"[$&|;<>]|^\w+=", command) and not re.match(r"(/bin/)?(ba)?sh -c", command)
    return ["sh", "-c", command] if is_for_a_shell else _words(command)
