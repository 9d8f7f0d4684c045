"""The starter, installed from its own requirements and run against real servers."""

import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import quote

import pytest

from septet.emulator import free_port
from tests.support import tools
from tests.support.compose import resolved
from tests.support.datastores import Postgres, Valkey, shared_folder
from tests.support.platforms import write
from tests.support.processes import await_ok, eventually, http, running

pytestmark = pytest.mark.slow

EXTRA_ROUTES = """

@router.get("/slow")
async def slow() -> str:
    import asyncio

    await asyncio.sleep(2)
    return "finished"


@router.get("/crash")
async def crash() -> None:
    raise RuntimeError("on purpose")
"""


@pytest.fixture(scope="module")
def checkout(envelope, tmp_path_factory):
    folder = write(envelope, tmp_path_factory.mktemp("starter"))
    routes = folder / "services/api/app/routes.py"
    routes.write_text(routes.read_text() + EXTRA_ROUTES)
    return folder


@pytest.fixture
def installed(checkout, starter_python):
    tools.run(checkout / "idp", "lint", "api")
    return checkout


@contextmanager
def service(checkout, log, environment):
    port, source = free_port(), checkout / "services/api"
    env = {**environment, "PORT": str(port), "BIND_ADDRESS": "127.0.0.1"}
    with running(source / ".venv/bin/python", "-m", "app", cwd=source, log=log, env=env) as process:
        await_ok(f"http://127.0.0.1:{port}/health/live")
        yield f"http://127.0.0.1:{port}", process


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
    with shared_folder() as folder:
        postgres, valkey = Postgres(stack["db"], folder), Valkey(stack["cache"], tmp_path)
        environment = {
            name: value.replace("@db:5432", f"@127.0.0.1:{postgres.port}").replace(
                "@cache:6379", f"@127.0.0.1:{valkey.port}"
            )
            for name, value in stack["api"]["environment"].items()
        }
        with service(installed, tmp_path / "service.log", environment) as (url, _):

            def expect(status, **resources):
                wanted = {"status": "ready" if status == 200 else "unready", "resources": resources}
                eventually(lambda: json.loads(http(f"{url}/health/ready", timeout=4)[1]) == wanted, 20, str(wanted))
                assert http(f"{url}/health/ready")[0] == status
                assert http(f"{url}/health/live")[0] == 200
                *check, script = stack["api"]["healthcheck"]["test"][1:]
                probed = tools.run(*check, script.replace("http://127.0.0.1:8000", url), check=False)
                assert (probed.returncode == 0) == (status == 200)

            expect(503, db="down", cache="down")
            with valkey.running() as server:
                assert not valkey.is_healthy(REDISCLI_AUTH="wrong")
                with postgres.running():
                    expect(200, db="up", cache="up")
                expect(503, db="down", cache="up")
                with postgres.running():
                    expect(200, db="up", cache="up")
                    server.send_signal(signal.SIGSTOP)
                    expect(503, db="up", cache="down")
                    server.send_signal(signal.SIGCONT)
                    expect(200, db="up", cache="up")
                    server.terminate()
                    expect(503, db="up", cache="down")
    log = (tmp_path / "service.log").read_text()
    assert all(json.loads(line)["service"] == "api" for line in log.splitlines())
    assert stack["db"]["environment"]["POSTGRES_PASSWORD"] not in log


def test_sigterm_lets_an_open_request_finish(installed, tmp_path):
    with service(installed, tmp_path / "log", NOTHING_THERE) as (url, process), ThreadPoolExecutor() as pool:
        answer = pool.submit(http, f"{url}/slow")
        time.sleep(1)
        process.terminate()
        assert answer.result() == (200, '"finished"')
        assert process.wait(30) == 0


def test_prometheus_scrapes_it_and_every_dashboard_query_has_data(installed, tmp_path):
    port, folder = free_port(), installed / "observability"
    with service(installed, tmp_path / "service.log", NOTHING_THERE) as (url, _):
        config = (folder / "prometheus.yml").read_text().replace("api:8000", url.removeprefix("http://"))
        (folder / "live.yml").write_text(config.replace("15s", "1s"))
        flags = [f"--config.file={folder}/live.yml", f"--storage.tsdb.path={tmp_path}/data"]
        with running(tools.need("prometheus"), *flags, f"--web.listen-address=127.0.0.1:{port}", log=tmp_path / "log"):
            await_ok(f"http://127.0.0.1:{port}/-/ready")

            def values(query, traffic="/"):
                http(url + traffic)
                text = http(f"http://127.0.0.1:{port}/api/v1/query?query={quote(query)}")[1]
                return [
                    sample["value"][1] for sample in json.loads(text)["data"]["result"] if sample["value"][1] != "NaN"
                ]

            for panel in json.loads((folder / "dashboards/api.json").read_text())["panels"]:
                for query in (target["expr"].replace("$__rate_interval", "1m") for target in panel["targets"]):
                    eventually(lambda query=query: values(query), what=f"data for {query}")
            assert eventually(lambda: values("job:slo_errors:ratio_rate5m")) == ["0"]
            assert values("ALERTS") == []
            eventually(lambda: values('ALERTS{alertname="ErrorBudgetFastBurn"}', "/crash"), what="the alert")


@pytest.mark.parametrize(("name", "key"), [("cache", "command"), ("grafana", "entrypoint")])
def test_a_container_refuses_an_empty_password(name, key, checkout):
    container = resolved(checkout)[name]
    result = tools.run(*container[key], env=dict.fromkeys(container["environment"], ""), check=False, timeout=10)
    assert result.returncode != 0
    assert "run ./idp init" in result.stderr
