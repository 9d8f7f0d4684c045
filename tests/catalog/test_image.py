"""The Dockerfiles, judged by the scanners, then built and run on a stand-in for their base."""

import shutil

import pytest

from septet.emulator import free_port
from septet_schemas.conventions import SERVICE_USER_ID
from tests.catalog.instances import Instance, unreachable
from tests.catalog.runtimes import adapter
from tests.catalog.starters import each
from tests.support import tools

pytestmark = pytest.mark.catalog


def is_built(case):
    try:
        chosen = adapter(case.runtime).IMAGES
    except ModuleNotFoundError:
        return False  # Its other tests say so. Raising here would keep every test from being collected.
    # A job that has resources would wait for them.
    return case.starter in chosen and case.mix == ("bare" if case.kind == "job" else "full")


@each(mix="full")
def test_the_scanners_find_nothing_in_its_dockerfile(starter, tmp_path):
    dockerfile = shutil.copy(starter.untouched / "Dockerfile", tmp_path)
    tools.run("hadolint", "--failure-threshold=style", dockerfile)
    tools.run("trivy", "config", "--quiet", "--exit-code=1", f"--cache-dir={tmp_path}/cache", dockerfile)


@each(is_built)
def test_its_image_builds_and_runs_confined(starter, buildah, tmp_path):
    service, stand_in = starter.service, starter.adapter.stand_in()
    context = shutil.copytree(starter.untouched, tmp_path / "context")
    for path in context.rglob("*"):
        path.chmod(0o700 if path.is_dir() else 0o600)
    # The probe names the port, so the image is given one that is free here.
    port, dockerfile = free_port(), context / "Dockerfile"
    dockerfile.write_text(dockerfile.read_text().replace(str(service.port), str(port)))

    tag = str(starter.case)
    config = buildah.build(context, tag, stand_in.volumes, stand_in.environment)
    assert config["User"] == f"{SERVICE_USER_ID}:{SERVICE_USER_ID}"
    command = [*(config.get("Entrypoint") or []), *config["Cmd"]]
    assert command[0] != "/bin/sh"
    variables = unreachable(starter) | {"BIND_ADDRESS": "127.0.0.1", "PORT": port}
    with buildah.running(tag, command, variables, stand_in.volumes) as container:
        instance = Instance(service.name, container.process, port, container.log)
        if service.is_job:
            assert instance.exit_code() == 0, container.log.read_text()
            assert instance.lines(message="job", outcome="ok")
        else:
            instance.await_live()
            assert instance.readiness().keys() == starter.types.keys()
            assert not service.is_web or service.name in instance.get("/")[1]
            assert list(config["ExposedPorts"]) == [f"{port}/tcp"]
            container.run(*config["Healthcheck"]["Test"][1:])
            assert instance.lines()
        assert [path for path in container.written() if not any(map(path.is_relative_to, service.writable))] == []
    buildah.remove(tag)
