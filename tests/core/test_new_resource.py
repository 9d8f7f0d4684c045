"""A copy of Septet gains Memcached through one catalog entry and its templates, and nothing else."""

import json
import os
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.support.tools import ROOT

pytestmark = pytest.mark.slow

ENTRY = """\
  memcached:
    title: Memcached
    role: cache
    name_suffix: memcached
    port: 11211
    variable: MEMCACHED_URL
    url: memcached://app:{password}@{host}:{port}
    default_version: "1"
    versions:
      "1": {image: "memcached:1.0.0", data_dir: /data}
    user: memcache
    user_id: 11211
    environment: {MEMCACHED_PASSWORD: "{password}"}
    healthcheck: [CMD, nc, -z, 127.0.0.1, "{port}"]
    shell: [nc, 127.0.0.1, "11211"]
    exporter: {image: "example/exporter:1.0.0", port: 9150, up: memcached_up, load: memcached_items, load_title: items}
    clients:
      python: {py-memcached: 1.0.0}
      node: {node-memcached: 1.0.0}
      go: {example.com/memcached: v1.0.0}
      java: {"com.example:java-memcached": 1.0.0}
"""
# By runtime: the client's file, the manifest with its package, and where the starter constructs it.
CLIENTS = {
    "python": ("app/memcached_client.py", "requirements.txt", "app/resources.py"),
    "node": ("src/clients/memcached.ts", "package.json", "src/dependencies.ts"),
    "go": ("internal/clients/memcached.go", "go.mod", "internal/clients/clients.go"),
    "java": ("src/main/java/app/resources/Memcached.java", "pom.xml", "src/main/java/app/resources/Resources.java"),
}
SPEC = {
    "name": "shop",
    "targets": ["kubernetes", "cloud-run"],
    "environments": {"test": {"project": "shop-test", "region": "us-east1", "cluster": "one"}},
    "services": {runtime: {"runtime": runtime, "uses": ["store"]} for runtime in CLIENTS},
    "resources": {"store": {"type": "memcached"}},
}


@pytest.fixture(scope="module")
def septet(tmp_path_factory):
    copy = tmp_path_factory.mktemp("septet")
    for package in ("septet_core", "septet_devex"):
        shutil.copytree(ROOT / "services" / package, copy / package)
    with (copy / "septet_core/catalog/resources.yaml").open("a") as resources:
        resources.write(ENTRY)
    for runtime, (client, _, _) in CLIENTS.items():
        template = copy / f"septet_devex/templates/resources/memcached/{runtime}/{client}.j2"
        template.parent.mkdir(parents=True)
        template.write_text("the client of {{ service.name }}\n")

    path = os.pathsep.join(map(str, [copy, ROOT / "services", ROOT / "schemas"]))

    def run(*arguments):
        command = [sys.executable, "-m", "septet", *map(str, arguments), "--json"]
        result = subprocess.run(command, env={**os.environ, "PYTHONPATH": path}, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        return json.loads(result.stdout)

    return run


def test_a_spec_gets_it_in_every_runtime_and_on_every_target(septet, tmp_path):
    (tmp_path / "spec.json").write_text(json.dumps(SPEC))
    septet("run", "--spec", tmp_path / "spec.json", "-o", out := tmp_path / "out")

    def text(pattern):
        return "".join(path.read_text() for path in out.glob(pattern) if path.is_file())

    stack = yaml.safe_load(text("compose.yaml"))["services"]
    assert stack["store"]["image"] == "memcached:1.0.0"
    for runtime, (client, manifest, wiring) in CLIENTS.items():
        assert text(f"services/{runtime}/{client}") == f"the client of {runtime}\n"
        assert "memcached" in text(f"services/{runtime}/{manifest}")
        assert "MEMCACHED_URL" in text(f"services/{runtime}/{wiring}")
        assert stack[runtime]["environment"]["MEMCACHED_URL"].endswith("@store:11211")
        assert "MEMCACHED_URL" in text(f"deploy/terraform/environments/test/service-{runtime}.tf")
    assert "image: memcached:1.0.0" in text("deploy/kubernetes/**/*")
    assert "memcached_up" in text("observability/rules/*")
    assert "Memcached" in text("portal/site/index.html")


def test_a_request_gets_it_by_its_name(septet):
    plan = septet("plan", "A Go API with Memcached, on Kubernetes and Cloud Run")
    types = {name: resource["type"] for name, resource in plan["spec"]["resources"].items()}
    (service,) = plan["spec"]["services"].values()
    assert "memcached" in [types[name] for name in service["uses"]]
    assert "redis" not in types.values()
    assert not plan["unsupported"]


def test_a_survey_finds_it_in_a_compose_file(septet, tmp_path):
    api = {"build": ".", "depends_on": ["store"], "environment": {"MEMCACHED_URL": "memcached://store"}}
    (tmp_path / "compose.yaml").write_text(json.dumps({"services": {"api": api, "store": {"image": "memcached:1"}}}))
    (tmp_path / "Dockerfile").write_text("FROM alpine:3.24.1\nCOPY serve /\nEXPOSE 8080\nCMD /serve\n")
    (tmp_path / "serve").write_text("#!/bin/sh\n")
    plan = septet("plan", "--from-repo", tmp_path)
    assert [resource["type"] for resource in plan["spec"]["resources"].values()] == ["memcached"]
    assert "memcached" not in [item["name"] for item in plan["unsupported"]]
