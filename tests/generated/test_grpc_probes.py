"""The prober and the portal, against a real gRPC server."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import pytest
import yaml

from septet.emulator import free_port
from septet_web_portal import server as portal
from tests.support import tools
from tests.support.platforms import build, write
from tests.support.processes import eventually, http, running
from tests.support.recorder import recording_server

pytestmark = pytest.mark.slow

SPEC = {"services": {"cart": {"image": "acme/cart:1.0.0", "port": 7070, "protocol": "grpc", "grpc_health": True}}}
ANSWERS = {"serving": b"\x08\x01", "not serving": b"\x08\x02", "no health check": None}


@contextmanager
def grpc_server(answer):
    server = grpc.server(ThreadPoolExecutor(1))
    methods = {"Check": grpc.unary_unary_rpc_method_handler(lambda *_: answer)} if answer else {}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("grpc.health.v1.Health", methods)])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        yield f"127.0.0.1:{port}"
    finally:
        server.stop(0)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write(build(spec=SPEC), tmp_path_factory.mktemp("platform"))


def test_the_prober_succeeds_only_while_it_is_serving(folder, tmp_path):
    (job,) = yaml.safe_load((folder / "observability/prometheus.yml").read_text())["scrape_configs"]
    assert job["params"]["target"] == ["cart:7070"]
    prober = f"127.0.0.1:{free_port()}"
    flags = [f"--config.file={folder}/observability/prober.yml", f"--web.listen-address={prober}"]
    with running(tools.need("prometheus-blackbox-exporter"), *flags, log=tmp_path / "log"):
        eventually(lambda: http(f"http://{prober}/-/healthy")[0] == 200)
        for state, answer in ANSWERS.items():
            with grpc_server(answer) as address:
                metrics = http(f"http://{prober}/probe?module={job['params']['module'][0]}&target={address}")[1]
            assert f"probe_success {int(state == 'serving')}" in metrics, state


def test_the_portal_tells_serving_from_not_serving_and_from_down(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(portal, "HERE", tmp_path)
    target = yaml.safe_load((folder / "portal/probes.json").read_text())["cart"]

    def state(address):
        (tmp_path / "probes.json").write_text(json.dumps({"cart": target | {"host": address}}))
        return portal.Health("host").read()["cart"]["state"]

    for name, answer in ANSWERS.items():
        with grpc_server(answer) as address:
            assert state(address) == ("up" if name == "serving" else "unready"), name
    with recording_server(200) as (speaks_http, _):
        assert state(speaks_http) == "down"
