"""Each check, with a platform that only it can tell is broken."""

import pytest

from septet.verify.agreement import CHECKS
from septet.verify.validators import VALIDATORS
from tests.support import tools
from tests.support.cli import septet
from tests.support.platforms import EXAMPLES, SHOP, build, tree, write
from tests.support.secrets import GITHUB_TOKEN, PASSWORD

RULES = "observability/rules/orders.yml"
PROMETHEUS = "observability/prometheus.yml"
WORKFLOW = ".github/workflows/service-orders.yml"


@pytest.fixture(scope="module")
def shop_envelope():
    return build(spec=SHOP)


@pytest.fixture
def shop(shop_envelope, tmp_path):
    return write(shop_envelope, tmp_path / "shop")


@pytest.fixture
def no_tools(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "empty"))


def damage(folder, path, old, new):
    if old is None:
        return (folder / path).unlink()
    assert old in (folder / path).read_text()
    return (folder / path).write_text((folder / path).read_text().replace(old, new, 1))


def failures(folder):
    checks = septet("verify", "-C", folder, "--json", code=1).json["checks"]
    return {check["name"]: "\n".join(check["problems"]) for check in checks if check["status"] == "failed"}


DISAGREEMENTS = [
    ("security policy", "compose.yaml", "read_only: true", "privileged: true", "privileged (services.orders"),
    ("security policy", "compose.yaml", "${LOCAL_CACHE_PASSWORD}@", f"{PASSWORD}@", "literal-secret"),
    (
        "service names",
        "platform-config.yaml",
        "\nresources:\n",
        "\nresources:\n  new: {type: redis}\n",
        "calls for new",
    ),
    ("service names", "compose.yaml", "      billing:\n", "      biling:\n", "waits for biling"),
    ("service names", "portal/compose.yaml", None, None, "portal/compose.yaml is missing"),
    ("service names", WORKFLOW, "test orders", "test order", "for order, which"),
    ("ports", "compose.yaml", ':8000"]', ':8001"]', "publishes port 8001, and orders listens on 8000"),
    ("ports", "compose.yaml", "1:8000/health", "1:80/health", "probes port 80,"),
    ("ports", "services/orders/Dockerfile", "EXPOSE 8000", "EXPOSE 80", "exposes port 80,"),
    ("ports", "portal/compose.yaml", "ports: [", 'ports: ["127.0.0.1:15432:8080", ', "billing-db has the host's port"),
    ("variables", "compose.yaml", "REDIS_URL", "CACHE_URL", "needs REDIS_URL"),
    ("variables", "compose.yaml", "billing:8000", "billing:80", "BILLING_URL points at port 80"),
    ("variables", "compose.yaml", "@orders-db:", "@db:", "points at db, which"),
    ("secrets", "compose.yaml", "${STRIPE_KEY}", "${STRIPE_SECRET}", "nothing puts STRIPE_SECRET"),
    ("mounted paths", "observability/grafana/datasources.yml", None, None, "datasources.yml does not exist"),
    ("mounted paths", "services/billing/Dockerfile", None, None, "Dockerfile does not exist"),
    ("scrape targets", PROMETHEUS, "orders:8000", "orders:9000", "points at port 9000"),
    ("scrape targets", PROMETHEUS, "billing:8000", "orders:8000", "does not scrape billing"),
    ("metric names", "services/orders/app/metrics.py", '_duration_seconds"', '_seconds"', "orders does not define"),
    ("metric names", RULES, "record: job:slo_errors:ratio_rate1h", "record: a:b", "no rule records"),
    ("metric names", PROMETHEUS, "job_name: orders", "job_name: order", "the job orders"),
    ("metric names", "observability/dashboards/orders.json", "process_resident", "resident", "resident_memory"),
    ("runbook links", "observability/runbooks/orders.md", "## ServiceDown", "## Down", "no section for ServiceDown"),
    ("runbook links", "observability/runbooks/orders.md", None, None, "orders.md does not exist"),
]
TOOL_FAULTS = [
    ("docker compose", "compose.yaml", "read_only:", "readonly:", "readonly"),
    ("hadolint", "services/orders/Dockerfile", "WORKDIR /srv", "WORKDIR srv", "DL3000"),
    ("actionlint", WORKFLOW, "needs: source", "needs: sauce", "sauce"),
    ("zizmor", WORKFLOW, "persist-credentials: false", "fetch-depth: 1", "artipacked"),
    ("promtool", RULES, "or vector(0))", "or vector(0)", "parse"),
    ("trivy", "services/orders/Dockerfile", "USER 1", "RUN apt-get update\nUSER 1", "update"),
]


@pytest.mark.parametrize(
    ("check", "path", "old", "new", "problem"), DISAGREEMENTS, ids=[row[0] for row in DISAGREEMENTS]
)
def test_an_edit_that_breaks_the_platform_fails_its_check(check, path, old, new, problem, shop, no_tools):
    damage(shop, path, old, new)
    found = failures(shop)
    assert list(found) == [check]
    assert problem in found[check]
    assert PASSWORD not in found[check]


@pytest.mark.slow
@pytest.mark.parametrize(("tool", "path", "old", "new", "problem"), TOOL_FAULTS, ids=[row[0] for row in TOOL_FAULTS])
def test_an_edit_that_a_tool_refuses_fails_that_tool(tool, path, old, new, problem, shop):
    tools.need(tool.replace(" ", "-"))
    damage(shop, path, old, new)
    assert problem in failures(shop)[tool]


def test_every_check_has_a_broken_platform():
    assert {row[0] for row in DISAGREEMENTS} == {"security policy", *CHECKS}
    assert {row[0] for row in TOOL_FAULTS} == {validator.name for validator in VALIDATORS}


@pytest.mark.slow
@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_passes_strictly_with_its_env_file_and_nothing_is_written(example, tmp_path):
    for validator in VALIDATORS:
        tools.need(validator.commands[-1])
    septet("run", "--spec", example, "-o", tmp_path)
    (tmp_path / ".env").write_text(f"TOKEN={GITHUB_TOKEN}\n")
    before = tree(tmp_path)
    assert septet("verify", "-C", tmp_path, "--strict").out.endswith("\n15 passed\n")
    assert tree(tmp_path) == before


def test_a_missing_tool_is_skipped_with_its_cure_and_fails_only_when_strict(shop, no_tools):
    assert "skipped  zizmor (not installed; pip install zizmor)" in septet("verify", "-C", shop).out
    assert septet("verify", "-C", shop, "--strict", "--json", code=1).json["status"] == "failed"


def test_ordinary_edits_pass(shop, no_tools):
    mine = "  mail: {image: 'mailpit:v1.20.0', environment: ['TZ=${TZ:-UTC}'], ports: ['127.0.0.1:8025:8025']}\n"
    damage(shop, "compose.yaml", "services:\n", f"services:\n{mine}")
    damage(shop, "compose.yaml", "LOG_LEVEL: info", "SMTP_URL: smtp://mail:1025\n      API: https://example.com:443")
    (shop / "my notes é.bin").write_bytes(b"\xff\0")
    (shop / "my notes é.txt").write_bytes(b"\xff")
    for name in ("compose.yaml", "observability/runbooks/orders.md"):
        (shop / name).write_bytes((shop / name).read_bytes().replace(b"\n", b"\r\n"))
    assert septet("verify", "-C", shop, "--json").json["status"] == "passed"


@pytest.mark.parametrize(("expires", "code"), [("2999-01-01", 0), ("2020-01-01", 1)])
def test_the_specs_waivers_apply_to_an_edit_until_they_expire(expires, code, shop, no_tools):
    damage(shop, "compose.yaml", "read_only: true", "privileged: true")
    waiver = f"waivers: [{{rule: privileged, path: compose.yaml, reason: A demo, expires: {expires}}}]\n"
    damage(shop, "platform-config.yaml", "\nservices:\n", f"\n{waiver}services:\n")
    assert ("expired on" in septet("verify", "-C", shop, code=code).out) == bool(code)


def test_a_folder_with_no_platform_is_bad_input(tmp_path):
    assert "holds no platform-config.yaml" in septet("verify", "-C", tmp_path, code=2).err


def test_kafka_may_be_published_through_its_listener_for_the_host(tmp_path, no_tools):
    spec = {"services": {"api": {}}, "resources": {"events": {"type": "kafka", "host_port": 29092}}}
    folder = write(build(spec=spec), tmp_path / "events")
    septet("verify", "-C", folder, code=0)
    damage(folder, "compose.yaml", "29092:9095", "29092:9096")
    assert "publishes port 9096" in failures(folder)["ports"]
