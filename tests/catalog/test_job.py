import secrets

import pytest

from tests.catalog.instances import is_traced, started, trace_of, unreachable
from tests.catalog.peers import await_message, peer
from tests.catalog.runtimes import BROKERS
from tests.catalog.starters import each

pytestmark = pytest.mark.catalog


@each(kind="job", mix="bare")
@pytest.mark.parametrize(("task", "outcome", "code"), [("this", "ok", 0), ("fail", "error", 1)])
def test_it_runs_once_and_exits_with_its_outcome(starter, task, outcome, code, tmp_path):
    with started(starter, tmp_path, {"TASK": task}) as job:
        assert job.exit_code() == code
        [line], [own] = job.lines(message="job"), job.lines(message=f"handling {task}")
        assert (line["outcome"], line["level"]) == (outcome, "ERROR" if code else "INFO")
        assert line["duration_ms"] >= 0
        assert is_traced(own)
        assert own["trace_id"] == line["trace_id"]


@each(kind="job", mix="bare")
def test_sigterm_lets_it_finish(starter, tmp_path):
    with started(starter, tmp_path, {"TASK": "slow"}) as job:
        job.await_line(message="handling slow", seconds=180)
        assert job.stop() == 0
        assert job.lines(message="job", outcome="ok")


@each(kind="job", mix="full")
def test_it_waits_for_its_resources_and_what_it_publishes_arrives(starter, network, servers, tmp_path):
    text, (*early, late) = secrets.token_hex(4), network.relays.values()
    for relay in early:
        relay.connect()
    with started(starter, tmp_path, network.variables() | {"TASK": text}) as job:
        job.until(lambda: all(relay.received for relay in early), "its first checks", 180)
        assert not job.lines(message=f"handling {text}")
        late.connect()
        assert job.exit_code() == 0
        [line] = job.lines(message="job", outcome="ok")
    for kind in BROKERS:
        with peer(kind, servers[kind].url) as broker:
            assert trace_of(await_message(broker, f"{job.name}.done", text).get("traceparent")) == line["trace_id"]


@each(kind="job", mix="full")
def test_it_fails_without_running_when_a_resource_never_comes(starter, tmp_path):
    with started(starter, tmp_path, unreachable(starter) | {"STARTUP_SECONDS": "1"}) as job:
        assert job.exit_code() == 1
        assert job.lines(level="ERROR")
        assert not job.lines(message="handling this")
