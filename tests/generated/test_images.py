import pytest

from septet.emulator import free_port
from tests.support.platforms import build, write
from tests.support.processes import await_ok, http

pytestmark = pytest.mark.slow


def test_a_services_image_builds_and_serves_without_root(buildah, tmp_path):
    port = free_port()
    resources = {"db": {"type": "postgres"}, "cache": {"type": "redis"}}
    write(build(spec={"services": {"api": {"port": port, "uses": list(resources)}}, "resources": resources}), tmp_path)
    (tmp_path / "services/api/app/main.py").chmod(0o600)
    config = buildah.build(tmp_path / "services/api", "api")
    environment = {
        "BIND_ADDRESS": "127.0.0.1",
        "DATABASE_URL": "postgresql://127.0.0.1:9",
        "REDIS_URL": "redis://127.0.0.1:9",
    }
    with buildah.running("api", config["Cmd"], environment) as container:
        await_ok(f"http://127.0.0.1:{port}/health/live")
        assert http(f"http://127.0.0.1:{port}/") == (200, '{"service":"api"}')
        container.run(*config["Healthcheck"]["Test"][1:])
        assert container.run("id", "-u") == "10001"


def test_the_portals_image_builds_and_serves_its_pages(buildah, platform):
    port = free_port()
    config = buildah.build(platform / "portal", "portal")
    with buildah.running("portal", config["Cmd"], {"BIND_ADDRESS": "127.0.0.1", "PORT": port}):
        await_ok(f"http://127.0.0.1:{port}/")
        assert "<h1>api</h1>" in http(f"http://127.0.0.1:{port}/services/api.html")[1]
        assert http(f"http://127.0.0.1:{port}/../server.py")[0] == 404
