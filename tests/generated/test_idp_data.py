"""`./idp dev`, `backup` and `restore` against real servers. Compose reads its files; only the engine is a stand-in."""

import json
import os
import shlex
import stat

import pytest

from septet.emulator import free_port
from tests.support import datastores, tools
from tests.support.compose import resolved
from tests.support.platforms import AWKWARD, build, write
from tests.support.processes import await_ok, http, running
from tests.support.recorder import stand_in

pytestmark = pytest.mark.slow


def test_dev_runs_a_service_on_the_host_with_its_variables_and_reaches_its_database(starter_python, tmp_path):
    port = free_port()
    services = {"api": {"host_port": port, "uses": ["db"], "calls": ["peer"], "env": {"TEXT": AWKWARD}}, "peer": {}}
    envelope = build(spec={"services": services, "resources": {"db": {"type": "postgres"}}})
    folder = write(envelope, tmp_path / "platform")
    routes = folder / "services/api/app/routes.py"
    routes.write_text(f'{routes.read_text()}\n\nimport os\nrouter.get("/env")(lambda: dict(os.environ))\n')
    real_config = f'case "$*" in *" config "*) shift; exec {tools.need("docker-compose")} "$@";; esac'
    calls = stand_in(tmp_path / "bin", "docker", real_config)
    env = {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{starter_python['PATH']}"}

    with datastores.servers(resolved(folder)) as servers, datastores.all_running(servers):
        override = folder / "tools/compose.dev.yaml"
        planned = envelope.architecture.resources["db"].dev_port
        override.write_text(override.read_text().replace(str(planned), str(servers["db"].port)))
        with running(folder / "idp", "dev", "api", env=env, log=tmp_path / "log"):
            await_ok(f"http://127.0.0.1:{port}/health/ready")
            seen = json.loads(http(f"http://127.0.0.1:{port}/env")[1])
    assert (seen["TEXT"], seen["PEER_URL"]) == (AWKWARD, envelope.architecture.services["peer"].url)
    started = next(line for line in calls.read_text().splitlines() if " up " in line)
    assert ("--file=tools/compose.dev.yaml" in started, started.endswith(" db peer")) == (True, True)


@pytest.mark.parametrize("kind", ["postgres", pytest.param("mysql", marks=pytest.mark.catalog)])
def test_a_backup_brings_back_what_was_lost_and_a_failed_one_leaves_no_file(kind, tmp_path):
    folder = write(build(spec={"services": {"api": {}}, "resources": {"db": {"type": kind}}}), tmp_path / "platform")
    tasks = json.loads((folder / "tools/idp_cli/platform.json").read_text())["resources"]["db"]

    with datastores.servers(resolved(folder)) as servers:
        server = servers["db"]
        variables = shlex.join(f"{name}={value}" for name, value in server.environment.items())
        stand_in(tmp_path / "bin", "docker", f'[ "$2" != exec ] || {{ shift 4; exec env {variables} "$@"; }}')

        def idp(*arguments, **options):
            path = f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"
            return tools.run(folder / "idp", *arguments, env={"PATH": path}, **options)

        def sql(statement):
            return server.execute(*tasks["shell"], input=statement).stdout

        with server.running():
            sql("CREATE TABLE notes (body TEXT); INSERT INTO notes VALUES ('kept');")
            dump = folder / idp("backup", "db").stdout.strip()
            assert (dump.parent.name, stat.S_IMODE(dump.stat().st_mode)) == (".backups", 0o600)
            assert "exists already" in idp("backup", "db", dump, check=False).stderr
            sql("UPDATE notes SET body = 'spoilt';")
            assert "add --yes" in idp("restore", "db", dump, check=False).stderr
            assert "spoilt" in sql("SELECT body FROM notes;")
            idp("restore", "db", dump, "--yes")
            assert idp("restore", "db", folder / "README.md", "--yes", check=False).returncode
            assert "kept" in sql("SELECT body FROM notes;")
        assert idp("backup", "db", tmp_path / "failed.dump", check=False).returncode
    assert list(tmp_path.glob("failed*")) == []
