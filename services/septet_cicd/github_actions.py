"""The pipelines as GitHub Actions workflows."""

from collections import defaultdict
from typing import Any

from septet_cicd.pipelines import Job, Plan
from septet_core.catalog import load_catalog
from septet_core.yaml_text import Inline, document
from septet_schemas.conventions import idp
from septet_schemas.facts import ArchitectFacts
from septet_schemas.outputs import File

JOB_MINUTES = 20


def pipeline_file(plan: Plan) -> File:
    path = f".github/workflows/{plan.name}.yml"
    watched = [*plan.watches, path]
    jobs = {}
    for before, job in zip([None, *plan.jobs], plan.jobs, strict=False):
        jobs[job.name] = {
            "name": job.name.capitalize(),
            **({"needs": before.name} if before else {}),
            "runs-on": load_catalog().github_runner,
            "timeout-minutes": JOB_MINUTES,
            "steps": _steps(job, plan),
        }
    workflow = {
        "name": plan.service or plan.name,
        "on": {
            "push": {"branches": Inline(["main", "master"]), "paths": watched},
            "pull_request": {"paths": watched},
            "workflow_dispatch": {},
        },
        "permissions": {"contents": "read"},
        "concurrency": {"group": f"{plan.name}-${{{{ github.ref }}}}", "cancel-in-progress": True},
        "jobs": jobs,
    }
    return File(path=path, content=_name_the_pins(document(workflow, spaced=("jobs",))))


def _steps(job: Job, plan: Plan) -> list[dict[str, Any]]:
    steps: list[dict[str, Any]] = [{"uses": _pinned("actions/checkout"), "with": {"persist-credentials": False}}]
    if job.runtime:
        runtime = load_catalog().runtimes[job.runtime]
        setup = runtime.setup_action
        steps.append({"uses": _pinned(setup.name), "with": {setup.version_input: runtime.version}})
    arguments = [plan.service] if plan.service else []
    return steps + [{"name": verb.capitalize(), "run": idp(verb, *arguments)} for verb in job.verbs]


def _pinned(action: str) -> str:
    return f"{action}@{load_catalog().actions[action].commit}"


def _name_the_pins(text: str) -> str:
    """Readers and Dependabot both expect the tag in a comment, which data cannot hold."""
    for action, pin in load_catalog().actions.items():
        text = text.replace(f"uses: {_pinned(action)}\n", f"uses: {_pinned(action)} # {pin.tag}\n")
    return text


def dependency_updates(platform: ArchitectFacts) -> File:
    folders = defaultdict(list, {"github-actions": ["/"]})
    for service in platform.services.values():
        if runtime := load_catalog().runtimes.get(service.runtime):
            folders[runtime.ecosystem].append(f"/{service.path}")
    updates = [
        {
            "package-ecosystem": ecosystem,
            "directories": directories,
            "schedule": {"interval": "weekly"},
            "cooldown": {"default-days": 7},
        }
        for ecosystem, directories in folders.items()
    ]
    header = "The cooldown gives a hijacked release time to be found and withdrawn."
    return File(path=".github/dependabot.yml", content=document({"version": 2, "updates": updates}, header=header))
