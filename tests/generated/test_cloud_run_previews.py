"""The Terraform root of previews on Cloud Run."""

import json
import re
from copy import deepcopy

import pytest
import yaml

from septet_catalog.toolkit.previews import NUMBER
from septet_packs.clouds.google.naming import Names
from tests.support import tools
from tests.support.cli import septet
from tests.support.cloud_run import names_in
from tests.support.cloud_run_previews import ROOT, SPEC, checkout
from tests.support.platforms import LONG, build, contents, outcome
from tests.support.terraform import init, terraform

slow = pytest.mark.slow


@pytest.fixture(scope="module")
def envelope():
    return build(spec=SPEC)


@pytest.fixture(scope="module")
def named(envelope):
    return names_in(envelope, "staging")


def test_only_the_environment_beside_has_the_network_of_previews(envelope, named):
    (path,) = (path for path in contents(envelope) if path.endswith("/previews.tf"))
    assert path == "deploy/terraform/environments/staging/previews.tf"
    assert f'"{named.preview_network}"' in contents(envelope)[path]
    assert named.preview_network != named.shared("network")


def test_a_service_that_needs_what_previews_lack_has_no_file_until_that_is_shared(envelope):
    def services(built):
        return set(re.findall(rf"{ROOT}/service-(\w+)", " ".join(contents(built))))

    assert set(SPEC["services"]) - services(envelope) == {"mailer", "newsletter"}
    assert services(build(spec=SPEC | {"previews": {"share": ["queue"]}})) == set(SPEC["services"])


def test_a_file_refers_only_to_what_its_service_calls_and_uses(envelope):
    texts = {path[len(ROOT) + 1 :]: text for path, text in contents(envelope).items() if path.startswith(ROOT)}
    for file, text in texts.items():
        service = SPEC["services"].get(file.removeprefix("service-").removesuffix(".tf"), {})
        there = [file, "main.tf", *(f"resource-{name}.tf" for name in service.get("uses", []))]
        there += [f"service-{name}.tf" for name in service.get("calls", [])]
        for kind, name in re.findall(r"\b(module|google_\w+)\.(\w+)\.", text):
            header = f'module "{name}"' if kind == "module" else f'"{kind}" "{name}"'
            assert any(header in texts[other] for other in there), (file, header)


@pytest.mark.parametrize("number", ["1", "9999999"])
def test_names_keep_to_googles_limits_and_apart_from_the_environments(envelope, number):
    beside = envelope.architecture.environments["staging"].model_copy(update={"name": LONG})
    members = ["api", "pr1-api", LONG, LONG[:-1] + "1", "x" * 12 + "-y"]
    kinds = {
        Names.account: r"[a-z][a-z0-9-]{4,28}[a-z0-9]",
        Names.workload: r"[a-z][a-z0-9-]{0,47}[a-z0-9]",
        Names.migration: r"[a-z][a-z0-9-]{0,47}[a-z0-9]",
        lambda named, name: named.process(name, LONG): r"[a-z][a-z0-9-]{0,47}[a-z0-9]",
        Names.datastore: r"[a-z][a-z0-9-]{0,38}[a-z0-9]",
        Names.bucket_after_project: r"[a-z0-9-]{1,31}[a-z0-9]",
        Names.topic: r"[a-z][a-z0-9-]{2,155}",
        lambda named, name: named.own_secret(name * 7): r"[\w-]{1,255}",
    }
    for kind, pattern in kinds.items():
        preview = Names(LONG, beside.model_copy(update={"is_preview": True}))
        own = [kind(preview, name).replace(NUMBER, number) for name in members]
        assert [name for name in own if not (re.fullmatch(pattern, name) and f"pr{number}-" in name)] == []
        assert len({*own, *(kind(Names(LONG, beside), name) for name in members)}) == 2 * len(members)


def test_a_provisioner_that_would_claim_the_environments_resource_is_refused(monkeypatch):
    monkeypatch.setattr(Names, "bucket_after_project", lambda named, resource: resource)
    assert "would give every preview's uploads the same name" in str(outcome(spec=SPEC))


def test_the_security_policy_finds_nothing_in_them(envelope):
    assert [found for section in envelope.sections for found in section.findings if "previews" in found.path] == []


def example(name):
    spec = yaml.safe_load((tools.ROOT / f"examples/{name}.yaml").read_text())
    if name == "saas":  # Its own staging is on Kubernetes.
        spec["environments"]["staging"] = {"target": "cloud-run", "project": "saas-staging", "region": "europe-west1"}
        spec["environments"]["staging"]["domain"] = "staging.example.com"
    return spec | {"previews": {"share": ["mail" if name == "saas" else "queue"]}}


def renamed():
    spec = deepcopy(SPEC)
    spec["services"]["invoices"] = spec["services"].pop("billing") | {"renamed_from": ["billing"]}
    spec["services"]["invoices"]["calls"], spec["services"]["orders"]["calls"] = ["orders"], ["invoices"]
    spec["services"]["proxy"]["sidecars"] = {"agent": {"image": "ghcr.io/acme/agent:1.0.0"}}
    return spec


@slow
@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("-orders-staging-", "-other-staging-", "./idp deploys orders to pr{number}-orders-"),
        (', "shop_staging_STRIPE_KEY"]', "]", "may not read shop_staging_STRIPE_KEY"),
    ],
)
def test_verify_reads_the_root_too(envelope, tmp_path, monkeypatch, old, new, says):
    file = checkout(envelope, tmp_path) / ROOT / "service-orders.tf"
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", "")
    assert says in septet("verify", code=1).out


@pytest.mark.catalog
@pytest.mark.parametrize("spec", [example("saas"), example("clinic"), renamed()], ids=["saas", "clinic", "renamed"])
def test_the_root_passes_every_check(spec, tmp_path, monkeypatch):
    root = checkout(build(spec=spec), tmp_path / "platform")
    folder = root / "deploy/terraform"
    monkeypatch.chdir(root)
    septet("verify")
    assert tools.run("terraform", "fmt", "-check", "-diff", "-recursive", cwd=folder).stdout == ""
    assert tools.run("tflint", "--recursive", cwd=folder).stdout == ""
    report = json.loads(tools.run("trivy", "config", "--format=json", f"--cache-dir={tmp_path}/cache", folder).stdout)
    assert {found["ID"] for result in report["Results"] for found in result.get("Misconfigurations", [])} == set()
    assert "Success!" in terraform(root / ROOT, "validate").stdout


@slow
def test_terraform_test_shows_whose_accounts_a_preview_grants_to(envelope, named, tmp_path):
    root = checkout(envelope, tmp_path) / ROOT
    for name in ("service-orders", "service-report", "resource-db"):  # A mock has no ephemeral resources.
        (root / f"{name}.tf").unlink()
    (root / "preview.tftest.hcl").write_text(f"""
        mock_provider "google" {{}}
        run "names" {{
          command = plan
          variables {{ number = 42 }}
          assert {{
            condition     = local.deployer == "serviceAccount:{named.address(named.previewer)}"
            error_message = "The deployer is not the account of previews."
          }}
          assert {{
            condition = alltrue([
              for name in [module.service_billing.name, module.resource_cache.tag, module.resource_events.name,
                google_storage_bucket.uploads.name, module.file1_billing.secret.id] : strcontains(name, "pr42-")
            ])
            error_message = "A name lacks the number."
          }}
        }}
        run "no_number" {{
          command = plan
          variables {{ number = "12345678" }}
          expect_failures = [var.number]
        }}
    """)
    init(root)
    assert "2 passed, 0 failed" in terraform(root, "test").stdout
