"""Every example, the README's task and an awkward spec, judged by the tools that will read them."""

import json

import promql_parser
import pytest

from tests.support import tools
from tests.support.compose import resolved
from tests.support.platforms import AWKWARD, EXAMPLES, TASK, build, write

pytestmark = pytest.mark.slow

LONG = "a-service-whose-name-is-at-the-limit-x40"
AWKWARD_SPEC = {
    "name": "no",
    "services": {
        "on": {"owner": AWKWARD, "description": AWKWARD, "env": {"Y": AWKWARD, "B": "1e3"}, "calls": [LONG]},
        LONG: {"calls": ["on"], "uses": ["class", LONG[::-1][2:]], "path": "apps/x.y", "slo": {"latency_ms": 1000}},
    },
    "resources": {"class": {"type": "postgres"}, LONG[::-1][2:]: {"type": "postgres"}, "null": {"type": "redis"}},
    "security": {"profile": "strict"},
}
INPUTS = {"task": {"text": TASK}, "awkward": {"spec": AWKWARD_SPEC}}
INPUTS |= {path.stem: {"spec": path.read_text()} for path in EXAMPLES}


@pytest.fixture(scope="module", params=INPUTS)
def generated(request, tmp_path_factory):
    return write(build(**INPUTS[request.param]), tmp_path_factory.mktemp(request.param))


def test_compose_accepts_the_stack_before_there_is_an_env_file(generated):
    names = tools.run("docker-compose", "config", "--services", cwd=generated).stdout.split()
    assert {"prometheus", "grafana", "idp-portal"} < set(names)


def test_hadolint(generated):
    assert tools.run("hadolint", "--failure-threshold=style", *generated.rglob("Dockerfile")).stdout == ""


def test_actionlint(generated):
    tools.need("shellcheck")
    assert tools.run("actionlint", *generated.glob(".github/workflows/*")).stdout == ""


def test_zizmor(generated):
    result = tools.run("zizmor", "--offline", "--persona=pedantic", "--strict-collection", "--format=json", generated)
    assert json.loads(result.stdout) == []


def test_dependabots_schema(generated):
    result = tools.run("check-jsonschema", "--builtin-schema=vendor.dependabot", generated / ".github/dependabot.yml")
    assert "ok" in result.stdout


def test_promtool(generated):
    result = tools.run("promtool", "check", "config", "--lint-fatal", generated / "observability/prometheus.yml")
    assert result.stdout.count("19 rules found") == len(list(generated.glob("observability/rules/*")))


def test_every_dashboard_query_parses(generated):
    dashboards = [json.loads(path.read_text()) for path in generated.glob("observability/dashboards/*.json")]
    queries = [target["expr"] for board in dashboards for panel in board["panels"] for target in panel["targets"]]
    assert len([promql_parser.parse(query.replace("$__rate_interval", "1m")) for query in queries]) >= 12
    assert all(len(board["uid"]) <= 40 for board in dashboards)


def test_trivy_finds_nothing_at_any_severity(generated, tmp_path):
    arguments = ["fs", "--scanners=misconfig,secret", "--format=json", f"--cache-dir={tmp_path}", generated]
    results = json.loads(tools.run("trivy", *arguments).stdout)["Results"]
    dockerfiles = {str(path.relative_to(generated)) for path in generated.rglob("Dockerfile")}
    assert dockerfiles <= {result["Target"] for result in results}
    assert [result for result in results if result.get("Misconfigurations") or result.get("Secrets")] == []


def test_each_starter_passes_its_own_linter(generated):
    for manifest in generated.rglob("pyproject.toml"):
        assert "All checks passed" in tools.run("ruff", "check", "--no-cache", cwd=manifest.parent).stdout
        tools.run("ruff", "format", "--diff", "--no-cache", cwd=manifest.parent)


def test_a_container_gets_the_exact_text_and_its_passwords(tmp_path):
    stack = resolved(write(build(spec=AWKWARD_SPEC), tmp_path))
    assert (stack["on"]["environment"]["Y"], stack["on"]["environment"]["B"]) == (AWKWARD, "1e3")
    password = stack["class"]["environment"]["POSTGRES_PASSWORD"]
    assert stack[LONG]["environment"]["DATABASE_URL"] == f"postgresql://app:{password}@class:5432/class"
    assert len(password) == len(stack["grafana"]["environment"]["GF_SECURITY_ADMIN_PASSWORD"]) == 32
    mounted = [v["source"] for c in stack.values() for v in c.get("volumes", []) if v["type"] == "bind"]
    built = [f"{c['build']['context']}/Dockerfile" for c in stack.values() if "build" in c]
    assert len(mounted + built) == 7
    assert all(tmp_path.joinpath(path).exists() for path in mounted + built)
