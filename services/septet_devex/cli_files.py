"""`./idp`: source that ships unchanged, and the data that tells it of this platform."""

from pathlib import Path

from septet_core.catalog import fill, load_catalog
from septet_core.names import data_volume, identifier
from septet_core.rendering import to_json
from septet_schemas.conventions import IDP_FILE, IDP_SOURCE_DIR, Verb, idp
from septet_schemas.envelope import Envelope
from septet_schemas.facts import Command, InfrastructureFacts, ObservabilityFacts, SecurityFacts
from septet_schemas.outputs import File

_HERE = Path(__file__).parent
COMMANDS = {
    verb: Command(usage=idp(verb, *arguments.split()), summary=summary)
    for verb, arguments, summary in [
        (Verb.UP, "[SERVICE]", "Build and start the stack, and wait until it is healthy"),
        (Verb.DOWN, "[--volumes]", "Stop the stack; with --volumes, delete its data too"),
        (Verb.STATUS, "", "Show each container's health and port"),
        (Verb.LOGS, "[-f] [SERVICE]", "Show the last lines of the logs"),
        (Verb.SHELL, "RESOURCE", "Open a datastore's own client"),
        (Verb.LINT, "[SERVICE]", "Check the source's style"),
        (Verb.TEST, "[SERVICE]", "Run the tests on this machine, without Docker"),
        (Verb.BUILD, "[SERVICE]", "Build the image"),
        (Verb.SCAN, "[SERVICE]", "Scan the source and the built image"),
        (Verb.CHECK, "", "Validate the Compose files and alert rules, and look for secrets"),
        (Verb.INIT, "", "Write this machine's passwords to .env, as up does"),
    ]
}


def cli_files(envelope: Envelope, verbs: list[Verb]) -> list[File]:
    sources = sorted((_HERE / "idp_cli").glob("*.py"))
    return [
        File(path=IDP_FILE, content=(_HERE / "launcher.py").read_text(encoding="utf-8"), executable=True),
        *(File(path=f"{IDP_SOURCE_DIR}/{path.name}", content=path.read_text(encoding="utf-8")) for path in sources),
        File(path=f"{IDP_SOURCE_DIR}/platform.json", content=to_json(_platform_data(envelope, verbs))),
    ]


def _platform_data(envelope: Envelope, verbs: list[Verb]) -> dict[str, object]:
    platform, catalog = envelope.architecture, load_catalog()
    infrastructure = envelope.facts(InfrastructureFacts)
    security, observability = envelope.facts(SecurityFacts), envelope.facts(ObservabilityFacts)
    # Each password, with the volume whose data it locks. Compose prefixes volumes with the project.
    volumes = {
        r.password_variable: infrastructure.containers[name].volume for name, r in platform.local_resources.items()
    }
    volumes |= {
        tool.password_variable: data_volume(name) for name, tool in platform.tools.items() if tool.password_variable
    }
    tools = {name: {"url": tool.url} for name, tool in platform.tools.items()}
    for name, tool in platform.tools.items():
        if tool.password_variable:
            tools[name]["login"] = f"user {observability.grafana_user}, password {tool.password_variable} in .env"
    return {
        "name": platform.name,
        "commands": {verb: {"summary": COMMANDS[verb].summary} for verb in verbs},
        "services": {
            name: {
                "path": s.path,
                "runtime": s.runtime,
                "image": infrastructure.containers[name].image,
                "url": s.url,
            }
            for name, s in platform.services.items()
        },
        "resources": {
            name: {"shell": [fill(word, database=identifier(name)) for word in catalog.resources[r.type].shell]}
            for name, r in platform.local_resources.items()
        },
        "tools": tools,
        "passwords": {name: f"{platform.name}_{volumes[name]}" for name in infrastructure.passwords},
        "secrets": infrastructure.secrets,
        "runtimes": {name: runtime.tasks.model_dump() for name, runtime in catalog.runtimes_of(platform).items()},
        "images": {"trivy": security.scanner_image, "promtool": observability.prometheus_image},
        "scanner_config": security.scanner_config,
        "prometheus_config": observability.prometheus_config,
    }
