"""Applies the rules to files and to the input. What a file is decides which rules read it."""

import re
from collections.abc import Iterable, Iterator

import yaml

from septet_core.policy import nodes, rules
from septet_core.policy.compose import check_compose
from septet_core.policy.dockerfile import check_dockerfile
from septet_core.policy.gitlab import check_gitlab
from septet_core.policy.jenkins import check_jenkins_data, check_jenkinsfile
from septet_core.policy.kubernetes import check_manifest, containers_of, pod_of
from septet_core.policy.rules import Hit
from septet_core.policy.terraform import check_terraform
from septet_core.policy.workflow import check_workflow
from septet_core.redaction import MARK, find_formats, is_secret_value, marked_fields, redact
from septet_core.spec.normalise import normalise
from septet_core.yaml_bounds import OverLimit
from septet_schemas.conventions import SPEC_FILE, TEMPLATES_DIR
from septet_schemas.envelope import Task
from septet_schemas.outputs import File, Finding

TASK_PATH = "task"
_COMPOSE = re.compile(r"(^|/)(docker-)?compose[\w.-]*\.ya?ml$")
WORKFLOWS = r"(^|/)\.github/workflows/[^/]+\.ya?ml$"
GITLAB_FILES = r"\.gitlab-ci\.ya?ml$|^\.gitlab/ci/.+\.ya?ml$"
JENKINSFILES = r"(^|/|\.)Jenkinsfile(\.[\w-]+)?$"
JENKINS_DATA = r"^\.jenkins/pipelines\.yml$"
_DOCKERFILE = re.compile(r"(^|/|\.)(Docker|Container)file(\.(?!dockerignore)[\w-]+)?$")
_ENV_FILE = re.compile(r"(^|/)\.env\.[\w.-]+$|\.env$")


def scan_files(files: Iterable[File]) -> list[Finding]:
    findings = []
    for file in files:
        # Two rules for secrets can meet on one line; the first has the better subject.
        hits = {(hit.rule, hit.line): hit for hit in reversed(list(_check_file(file)))}
        findings += [_finding(file.path, hit) for hit in sorted(hits.values(), key=lambda hit: hit.line or 0)]
    return findings


def scan_task(task: Task) -> list[Finding]:
    """A finding for each mark that redaction left in the input."""
    findings = []
    if MARK in (task.text or ""):
        hit = Hit(rules.LITERAL_SECRET, None, "text", "the request held a secret, which was removed")
        findings.append(_finding(TASK_PATH, hit))
    for field in marked_fields(normalise(task.spec).to_data() if task.spec else {}):
        hit = Hit(rules.LITERAL_SECRET, None, ".".join(field), "the spec held a secret, which was removed")
        findings.append(_finding(SPEC_FILE, hit))
    for name, text in (task.templates or {}).items():
        if MARK in text:
            line = text.count("\n", 0, text.index(MARK)) + 1
            hit = Hit(rules.LITERAL_SECRET, line, "text", "the template held a secret, which was removed")
            findings.append(_finding(f"{TEMPLATES_DIR}/{name}", hit))
    return findings


def _finding(path: str, hit: Hit) -> Finding:
    return Finding(
        rule=hit.rule.id,
        severity=hit.rule.severity,
        path=path,
        line=hit.line,
        subject=redact(hit.subject),
        message=redact(hit.message),
        fix=hit.rule.fix,
    )


def _check_file(file: File) -> Iterator[Hit]:
    if file.path.endswith((".yaml", ".yml")):
        yield from _check_yaml(file)
    elif file.path.endswith((".tf", ".tfvars")):
        yield from check_terraform(file.content)
    elif _DOCKERFILE.search(file.path):
        yield from check_dockerfile(file.content)
    elif re.search(JENKINSFILES, file.path):
        yield from check_jenkinsfile(file.content)
    elif _ENV_FILE.search(file.path):
        for number, line in enumerate(file.content.split("\n"), start=1):
            yield from _check_assignment(line.removeprefix("export "), number)
    for secret in find_formats(file.content):
        line_number = file.content.count("\n", 0, secret.start) + 1
        yield Hit(rules.LITERAL_SECRET, line_number, secret.kind, f"the file holds {secret.kind}")


def _check_yaml(file: File) -> Iterator[Hit]:
    try:
        for document in nodes.parse(file.content):
            yield from _check_settings(document)
            if _COMPOSE.search(file.path):
                yield from check_compose(document)
            elif re.search(WORKFLOWS, file.path):
                yield from check_workflow(document)
            elif document["apiVersion"] and document["kind"]:
                yield from _check_kubernetes(document)
            elif re.search(GITLAB_FILES, file.path):
                yield from check_gitlab(document)
            elif re.search(JENKINS_DATA, file.path):
                yield from check_jenkins_data(document)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = f"this is over a limit: {error.problem}" if isinstance(error, OverLimit) else "this is not valid YAML"
        yield Hit(rules.UNREADABLE_FILE, mark.line + 1 if mark else None, "syntax", problem)


def _check_kubernetes(document: nodes.Node) -> Iterator[Hit]:
    # A whole workload names its images, and a patch in a file of its own seldom does.
    yield from check_manifest(document, is_patch=not all(c["image"] for c in containers_of(pod_of(document))))
    for text in (entry["patch"] for entry in document["patches"].items):
        for patch in nodes.parse(text.text):
            for hit in [*_check_settings(patch), *check_manifest(patch, is_patch=True)]:
                yield hit._replace(line=text.line + (hit.line or 0))


def _check_settings(document: nodes.Node) -> Iterator[Hit]:
    # A reference to a Secret holds the name of a key, not a key.
    for node in (node for node in document.walk() if "secretKeyRef" not in node.path):
        if node.path[:1] + node.path[2:] == ("resources", "local"):
            continue  # The spec's password for a local server has a finding of its own, and is never deployed.
        settings = {name: value for name, value in node.fields.items() if value.text}
        if node["name"].text and node["value"].text:
            settings[node["name"].text] = node["value"]
        for name, value in settings.items():
            if is_secret_value(name, value.text):
                yield Hit(rules.LITERAL_SECRET, value.line, value.subject, f"{name} has a literal value")
        for item in node.items:
            yield from _check_assignment(item.text, item.line, prefix=f"{item.subject}.")


def _check_assignment(text: str, line: int, prefix: str = "") -> Iterator[Hit]:
    if (match := re.match(r"(\w+)=(.*)", text)) and is_secret_value(match[1], match[2]):
        yield Hit(rules.LITERAL_SECRET, line, prefix + match[1], f"{match[1]} has a literal value")
