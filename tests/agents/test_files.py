"""What the generated files say, read back with a parser."""

import json
import re
from fnmatch import fnmatch
from html.parser import HTMLParser
from pathlib import PurePosixPath
from posixpath import normpath

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from septet_formats.yaml_text import dump
from tests.support.platforms import AWKWARD, SHOP, build, catalog_entities, contents


@pytest.fixture(scope="module")
def shop():
    return contents(build(spec=SHOP))


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.links, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.links += [value for name, value in attrs if name == "href"]

    def handle_data(self, data):
        self.texts.append(data)


def test_every_container_is_checked_confined_and_on_loopback(shop):
    files = [yaml.safe_load(text) for path, text in shop.items() if path.endswith("compose.yaml")]
    containers = {name: container for file in files for name, container in file["services"].items()}
    assert len(containers) == 12
    for name, container in containers.items():
        # Some exporters' images hold no program that could probe. Prometheus checks them instead.
        assert name.endswith("_exporter") or container["healthcheck"]["test"]
        assert container["cap_drop"] == ["ALL"]
        assert all(port.startswith("127.0.0.1:") for port in container.get("ports", []))
    assert containers["orders"]["depends_on"]["orders-db"] == {"condition": "service_healthy"}
    assert containers["orders-db"]["volumes"] == ["orders-db-data:/var/lib/postgresql"]
    assert containers["billing-db"]["volumes"] == ["billing-db-data:/var/lib/postgresql/data"]
    assert "ports" not in containers["orders-db"]
    assert containers["billing"]["mem_limit"] == "1024m"


def test_a_change_to_one_service_starts_only_its_pipeline(shop):
    workflows = {path: yaml.safe_load(text) for path, text in shop.items() if path.startswith(".github/workflows/")}

    def started_by(changed):
        return {
            PurePosixPath(path).stem
            for path, workflow in workflows.items()
            if any(fnmatch(changed, pattern) for pattern in workflow["on"]["push"]["paths"])
        }

    assert started_by("services/orders/app/main.py") == {"service-orders"}
    assert started_by("observability/rules/orders.yml") == {"platform"}
    assert started_by("README.md") == set()
    jobs = workflows[".github/workflows/service-orders.yml"]["jobs"]
    commands = [step["run"] for job in ("source", "image") for step in jobs[job]["steps"] if "run" in step]
    assert commands == [f"./idp {verb} orders" for verb in ("lint", "test", "build", "sbom", "scan")]
    assert jobs["image"]["needs"] == "source"


def test_the_portal_shows_something_of_each_earlier_section(shop):
    text = " ".join(Page(shop["portal/site/services/orders.html"]).texts)
    for fact in ("team-orders", "512 MB", "service-orders.yml", "99.95%", "ErrorBudgetFastBurn"):
        assert fact in text
    assert "floating-tag" in shop["portal/site/security.html"]
    assert "./idp shell RESOURCE" in shop["portal/site/index.html"]


def test_every_link_between_files_leads_somewhere(shop):
    links = [(path, link) for path, text in shop.items() if path.endswith(".html") for link in Page(text).links]
    links += [
        (path, link) for path, text in shop.items() if path.endswith(".md") for link in re.findall(r"\]\((.+?)\)", text)
    ]
    targets = {
        normpath(f"{path}/../{re.split('[#?]', link)[0]}") for path, link in links if not re.match(r"\w+:|#", link)
    }
    folders = {str(parent) for path in shop for parent in PurePosixPath(path).parents}
    assert len(targets) > 10
    assert targets - shop.keys() - folders == set()


def test_every_alert_has_its_section_in_the_runbook(shop):
    rules = yaml.safe_load(shop["observability/rules/orders.yml"])["groups"][0]["rules"]
    places = [rule["annotations"]["runbook"].split("#") for rule in rules if "alert" in rule]
    assert len(places) == 6
    assert all(f"\n## {anchor}\n" in shop[path].lower() for path, anchor in places)


def test_the_catalog_relates_components_resources_and_owners(shop):
    entities = {(e["kind"], e["metadata"]["name"]): e["spec"] for e in catalog_entities(shop)}
    assert entities["Component", "orders"]["dependsOn"] == ["resource:orders-db", "resource:cache", "component:billing"]
    assert all(
        ("Group", spec["owner"]) in entities
        for (kind, _), spec in entities.items()
        if kind not in ("Group", "Location")
    )


def test_a_platform_with_no_resource_has_no_trace_of_one():
    files = contents(build(spec={"services": {"hello": {}}}))
    assert "volumes" not in yaml.safe_load(files["compose.yaml"])
    assert "shell" not in json.loads(files["tools/idp_cli/platform.json"])["commands"]
    assert not re.search("psycopg|redis", files["services/hello/requirements.txt"])


TEXT = st.lists(
    st.sampled_from([*AWKWARD.split(" "), " ", "\n", "\t", "3.10", "1e3", "~", "- ", "&a", "*a"]), min_size=1
)


@settings(max_examples=25)
@given(TEXT.map("".join).filter(lambda text: text.strip() and len(text) <= 200))
def test_a_users_text_stays_text(text):
    files = contents(build(spec={"services": {"api": {"description": text, "owner": text, "env": {"VALUE": text}}}}))
    service = yaml.safe_load(files["platform-config.yaml"])["services"]["api"]
    assert (service["description"], service["owner"], service["env"]["VALUE"]) == (text, text, text)
    assert list(yaml.safe_load_all(files["catalog-info.yaml"]))[1]["metadata"]["description"] == text
    page = Page(files["portal/site/services/api.html"])
    assert page.texts.count(text) >= 3
    assert "<script>" not in files["portal/site/services/api.html"] + files["portal/site/runbooks/api.html"]
    assert not re.search(r"(?<!\\)<script", files["observability/runbooks/api.md"])


@given(st.text())
def test_any_text_survives_the_yaml_writer(text):
    assert yaml.safe_load(dump({text or "key": text})) == {text or "key": text}


def test_the_readme_first_calls_a_web_service_and_not_a_worker():
    envelope = build(spec={"services": {"billing": {"kind": "worker"}, "orders": {}}})
    services = envelope.architecture.services
    assert services["billing"].url
    assert re.findall(r"^curl (http://[^/]+)", contents(envelope)["README.md"], re.M) == [services["orders"].url]


@pytest.mark.parametrize(("target", "shown"), [("ecs", "20"), ("cloud-run", "10"), ("kubernetes", "5")])
def test_the_portal_shows_the_disk_that_the_target_makes(target, shown):
    resources = {"db": {"type": "postgres", "storage_gb": 5}}
    files = contents(build(spec={"targets": [target], "services": {"api": {"uses": ["db"]}}, "resources": resources}))
    assert set(re.findall(r"MB, (\d+) GB", files["portal/site/resources/db.html"])) == {shown}
