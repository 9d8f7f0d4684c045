"""The CI/CD agent."""

from importlib import import_module

from septet_cicd.pipelines import Job, Plan
from septet_core.agent import Agent, Decisions, Rendered
from septet_core.names import identifier
from septet_schemas.base import Contract
from septet_schemas.conventions import IDP_FILE, IDP_SOURCE_DIR, SPEC_FILE, Verb
from septet_schemas.envelope import Envelope
from septet_schemas.facts import CicdFacts, InfrastructureFacts, Pipeline, SecurityFacts, Service
from septet_schemas.outputs import Decision


class Settings(Contract):
    source_stages: tuple[Verb, ...]
    image_stages: tuple[Verb, ...]


def decide(envelope: Envelope, decisions: Decisions) -> Settings:
    settings = Settings(source_stages=(Verb.LINT, Verb.TEST), image_stages=(Verb.BUILD, Verb.SCAN))
    blocks_at = envelope.facts(SecurityFacts).policy.blocks_at
    decisions.add(
        "cicd.stages",
        [str(verb) for verb in (*settings.source_stages, *settings.image_stages)],
        "rule",
        f"An image is built only from source that passed, and a {blocks_at} finding in it fails the pipeline.",
    )
    decisions.add("cicd.trigger", "changed paths", "rule", "A service's pipeline runs only when its files change.")
    return settings


def render(envelope: Envelope, settings: Settings, decisions: list[Decision]) -> Rendered:
    platform = envelope.architecture
    # Each CI system of the catalog has a module of its name here.
    system = import_module(f"septet_cicd.{identifier(platform.ci)}")
    plans = [
        *(_service_plan(service, settings) for service in platform.services.values()),
        _platform_plan(envelope),
    ]
    files = [system.pipeline_file(plan) for plan in plans]
    *own, shared = (
        Pipeline(file=file.path, stages=plan.stages, watches=[*plan.watches, file.path])
        for plan, file in zip(plans, files, strict=True)
    )
    facts = CicdFacts(pipelines=dict(zip(platform.services, own, strict=True)), platform_pipeline=shared)
    return Rendered(facts, [*files, system.dependency_updates(platform)])


def _service_plan(service: Service, settings: Settings) -> Plan:
    source = (Job("source", settings.source_stages, service.runtime),) if service.runtime != "container" else ()
    jobs = (*source, Job("image", settings.image_stages))
    return Plan(f"service-{service.name}", service.name, (f"{service.path}/**",), jobs)


def _platform_plan(envelope: Envelope) -> Plan:
    shared_files = [tool.compose_file for tool in envelope.architecture.tools.values()]
    shared_files.append(envelope.facts(SecurityFacts).scanner_config)
    folders = sorted({IDP_SOURCE_DIR, *(path.partition("/")[0] for path in shared_files)})
    files = [SPEC_FILE, envelope.facts(InfrastructureFacts).compose_file, IDP_FILE]
    return Plan("platform", None, (*files, *(f"{folder}/**" for folder in folders)), (Job("check", (Verb.CHECK,)),))


AGENT = Agent(
    name="cicd",
    description="Writes a pipeline for each service that lints, tests, builds and scans it.",
    decide=decide,
    render=render,
)
