"""The default starter, within its platform. tests/catalog holds every starter to the whole standard."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from tests.catalog.instances import launched
from tests.catalog.runtimes import python
from tests.support import datastores, tools
from tests.support.compose import resolved
from tests.support.monitoring import alertmanager, prometheus, prove_alerting, routes_for
from tests.support.platforms import AWKWARD, build, write

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def checkout(envelope, tmp_path_factory):
    return write(envelope, tmp_path_factory.mktemp("starter"))


@pytest.fixture(scope="module")
def installed(checkout, envelope, starter_python):
    tools.run(checkout / "idp", "lint", "api", env=starter_python)
    python.extend(checkout / "services/api", envelope.architecture.services["api"])
    return checkout


@contextmanager
def service(checkout, folder, variables):
    source = checkout / "services/api"
    with launched("api", [source / ".venv/bin/python", "-m", "app"], source, folder, variables) as api:
        api.await_live()
        yield api


NOTHING_THERE = {"DATABASE_URL": "postgresql://127.0.0.1:9/x", "REDIS_URL": "redis://127.0.0.1:9"}


def test_its_own_tests_pass_and_a_failing_one_fails_the_pipelines_command(installed):
    assert "5 passed" in tools.run(installed / "idp", "test", "api").stdout
    failing = installed / "services/api/tests/test_failing.py"
    failing.write_text("def test_failing():\n    assert 1 == 2\n")
    result = tools.run(installed / "idp", "test", "api", check=False)
    failing.unlink()
    assert (result.returncode, "1 failed" in result.stdout) == (1, True)


def test_it_is_ready_only_while_postgres_and_redis_are_up(installed, tmp_path):
    stack = resolved(installed)
    *probe, script = stack["api"]["healthcheck"]["test"][1:]
    with (
        datastores.servers(stack) as servers,
        service(installed, tmp_path, datastores.localised(stack["api"]["environment"], servers)) as api,
    ):

        def expect_down(*names):
            api.await_down(*names)
            probed = tools.run(*probe, script.replace("127.0.0.1:8000", f"127.0.0.1:{api.port}"), check=False)
            assert (probed.returncode != 0) == bool(names)

        expect_down("db", "cache")
        with servers["cache"].running() as valkey:
            assert not servers["cache"].is_healthy(REDISCLI_AUTH="wrong")
            with servers["db"].running():
                expect_down()
            expect_down("db")
            with servers["db"].running():
                expect_down()
                valkey.send_signal(signal.SIGSTOP)
                expect_down("cache")
                valkey.send_signal(signal.SIGCONT)
                expect_down()
        assert api.lines(message="resource is down")
        assert servers["db"].password not in api.log.read_text()


def test_sigterm_lets_an_open_request_finish(installed, tmp_path):
    with service(installed, tmp_path, NOTHING_THERE) as api, ThreadPoolExecutor() as pool:
        answer = pool.submit(api.get, "/slow")
        api.await_line(message="handling slow")
        assert api.stop() == 0
        assert answer.result() == (200, '"finished"')


def test_it_fills_its_dashboard_and_its_errors_reach_its_owner(installed, tmp_path):
    spec = {"services": {"api": {"owner": AWKWARD}}, "alerts": routes_for(AWKWARD)}
    platform = write(build(spec=spec), tmp_path / "platform")
    with (
        alertmanager(platform, tmp_path) as manager,
        service(installed, tmp_path, NOTHING_THERE) as api,
        prometheus(platform, tmp_path, {"api": f"127.0.0.1:{api.port}", "alertmanager": manager.address}) as watcher,
    ):
        prove_alerting(watcher, manager, "api", lambda: api.get("/"), lambda: api.get("/crash"))
        watcher.await_data("_overview")


@pytest.mark.parametrize(("name", "key"), [("cache", "command"), ("grafana", "entrypoint")])
def test_a_container_refuses_an_empty_password(name, key, checkout):
    container = resolved(checkout)[name]
    result = tools.run(*container[key], env=dict.fromkeys(container["environment"], ""), check=False, timeout=10)
    assert result.returncode != 0
    assert "run ./idp init" in result.stderr
