"""`./idp`: source that ships unchanged, and the data that tells it of this platform."""

from pathlib import Path
from types import ModuleType

from septet_core.agent import implementation
from septet_core.catalog import fill, load_catalog
from septet_core.google_cloud import Names
from septet_core.names import data_volume, local_migration
from septet_core.rendering import to_json
from septet_schemas.conventions import IDP_FILE, IDP_SOURCE_DIR, SBOM_DIR, Verb, idp
from septet_schemas.envelope import Envelope
from septet_schemas.facts import ArchitectFacts, Command, InfrastructureFacts, ObservabilityFacts, SecurityFacts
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
        (Verb.RUN, "JOB", "Run a scheduled job once, now"),
        (Verb.MIGRATE, "[SERVICE]", "Run the migrations against the local stack, as up does"),
        (Verb.LINT, "[SERVICE]", "Check the source's style"),
        (Verb.TEST, "[SERVICE]", "Run the tests on this machine, without Docker"),
        (Verb.BUILD, "[SERVICE]", "Build the image"),
        (Verb.SCAN, "[SERVICE]", "Scan the source and the built image"),
        (Verb.SBOM, "[SERVICE]", f"List what the built image holds, in {SBOM_DIR}"),
        (Verb.CHECK, "", "Validate the Compose files and alert rules, and look for secrets"),
        (Verb.INIT, "", "Write this machine's passwords to .env, as up does"),
        (Verb.BOOTSTRAP, "ENV", "Prepare an environment's Google Cloud project, once"),
        (Verb.PROVISION, "ENV", "Create or change what the services of an environment run on"),
        (Verb.SECRET, "set ENV NAME", "Store a secret's value in an environment"),
        (Verb.PUSH, "ENV SERVICE", "Push the built image, and print it with its digest"),
        (Verb.DEPLOY, "ENV [SERVICE]", "Build and push, or take --digest; then migrate, roll out and wait"),
        (Verb.SMOKE, "ENV [SERVICE]", "Check that a deployed service answers"),
        (Verb.ROLLBACK, "ENV SERVICE", "Go back to the version that ran before"),
    ]
}


def applicable_verbs(platform: ArchitectFacts) -> list[Verb]:
    services, environments = platform.services.values(), platform.environments.values()
    has_starters = bool(load_catalog().runtimes_of(platform))
    applies = dict.fromkeys([Verb.PROVISION, Verb.DEPLOY, Verb.SMOKE, Verb.ROLLBACK], bool(environments)) | {
        Verb.SHELL: bool(platform.local_resources),
        Verb.RUN: any(service.is_job for service in services),
        Verb.MIGRATE: any(service.migrate for service in services),
        Verb.LINT: has_starters,
        Verb.TEST: has_starters,
        Verb.BOOTSTRAP: any(environment.on_google for environment in environments),
        Verb.SECRET: any(platform.secrets_to_supply(e, target) for e in environments for target in e.targets),
        Verb.PUSH: bool(environments) and any(not service.image for service in services),
    }
    return [verb for verb in COMMANDS if applies.get(verb, True)]


def cli_files(envelope: Envelope, verbs: list[Verb]) -> list[File]:
    sources = [_HERE / "idp_cli" / f"{name}.py" for name in sorted(_modules(envelope.architecture))]
    return [
        File(path=IDP_FILE, content=(_HERE / "launcher.py").read_text(encoding="utf-8"), executable=True),
        *(File(path=f"{IDP_SOURCE_DIR}/{path.name}", content=path.read_text(encoding="utf-8")) for path in sources),
        File(path=f"{IDP_SOURCE_DIR}/platform.json", content=to_json(_platform_data(envelope, verbs))),
    ]


def _target(name: str) -> ModuleType:
    return implementation("septet_devex.targets", name)


def _modules(platform: ArchitectFacts) -> set[str]:
    modules = {"__init__", "__main__", "checks", "env_file", "project", "stack"}
    for environment in platform.environments.values():
        modules |= {"deploy", "environment", "registry", *(["google"] if environment.on_google else [])}
        modules |= {module for target in environment.targets for module in _target(target).MODULES}
    return modules


def _environments(platform: ArchitectFacts) -> dict[str, object]:
    registries = [None, *(environment.registry for environment in platform.environments.values())]
    return {
        environment.name: {
            **environment.model_dump(include={"approval", "on_google", "project", "region", "registry"}),
            "earlier_registry": earlier,
            "state_bucket": Names(platform.name, environment).state_bucket,
            "missing": {item.field: item.reason for item in environment.missing},
            "targets": {target: _target(target).idp_data(platform, environment) for target in environment.targets},
        }
        for environment, earlier in zip(platform.environments.values(), registries, strict=False)
    }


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
                "path": None if s.image else s.path,
                "kind": s.kind,
                "migration": local_migration(name) if s.migrate else None,
                "runtime": s.runtime,
                "image": infrastructure.containers[name].image,
                "url": s.url,
            }
            for name, s in platform.services.items()
        },
        "resources": {
            name: {"shell": [fill(word, database=entry.database(name)) for word in entry.shell]}
            for name, r in platform.local_resources.items()
            for entry in [catalog.resources[r.type]]
        },
        "tools": tools,
        "environments": _environments(platform),
        "passwords": {name: f"{platform.name}_{volumes[name]}" for name in infrastructure.passwords},
        "secrets": infrastructure.secrets,
        "runtimes": {name: runtime.tasks.model_dump() for name, runtime in catalog.runtimes_of(platform).items()},
        "images": {"trivy": security.scanner_image, "promtool": observability.prometheus_image},
        "sbom_dir": SBOM_DIR,
        "scanner_config": security.scanner_config,
        "prometheus_config": observability.prometheus_config,
    }
