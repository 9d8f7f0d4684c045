"""What format version 1 stored must open in every later release. The samples are never made again."""

import gzip
import json
from pathlib import Path

import yaml

from septet.workspace.lock_files import read_generated
from septet_core import codec
from septet_core.bus import Message
from septet_core.ledger.runs import RunLedger
from tests.support.chain import Chain
from tests.support.cli import septet


def sample(name):
    return json.loads(gzip.decompress((Path(__file__).parent / "v1" / f"{name}.json.gz").read_bytes()))


def test_an_envelope_in_flight_completes_with_its_sections_whole():
    chain, event = Chain(), sample("step-event")
    chain.deliver("cicd", Message(event["data"].encode(), event["attributes"]))
    chain.run()
    final = codec.decode_envelope(chain.outcomes[0], chain.ledger)
    for stored, section in zip(json.loads(event["data"])["sections"], final.sections[:3], strict=True):
        assert {file["path"]: file["content"] for file in stored["files"]} == {f.path: f.content for f in section.files}


def test_a_run_that_failed_once_and_was_then_dead_lettered_is_read_and_resumed():
    chain = Chain()
    for key, text in sample("ledger").items():
        chain.ledger.create(key, text.encode())
    (run_id,) = chain.ledger.names("runs")
    status, run = chain.status(run_id), RunLedger(chain.ledger, run_id)
    assert (status.status, status.agent, status.attempt) == ("dead-lettered", "observability", 2)
    assert "orders API" in run.task().text
    chain.client.retry(run)
    chain.run()
    assert chain.outcome_types() == ["completed"]


def test_a_platform_keeps_its_spec_its_ports_its_version_and_an_edit(tmp_path):
    stored = sample("platform")
    (tmp_path / ".septet").mkdir()
    for name, text in stored.items():
        (tmp_path / name).write_text(text)
    for path, file in read_generated(tmp_path).items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(file.content)
    before = yaml.safe_load((tmp_path / "compose.yaml").read_text())["services"]
    routes = tmp_path / "services/orders/app/routes.py"
    routes.write_text(routes.read_text() + "# mine\n")

    document = septet("run", "-o", tmp_path, "--json").json
    after = yaml.safe_load((tmp_path / "compose.yaml").read_text())["services"]
    assert after["orders"]["ports"] == before["orders"]["ports"]
    assert after["db"]["image"].startswith("postgres:17.")
    assert routes.read_text().endswith("# mine\n")
    assert (tmp_path / "platform-config.yaml").read_text() == stored["platform-config.yaml"]
    assert [item["name"] for item in document["unsupported"]] == ["datadog"]
