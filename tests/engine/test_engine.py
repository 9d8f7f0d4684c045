"""The engine itself: it stays in its namespaces, and leaves nothing behind."""

import json
from pathlib import Path

import pytest

from testbed import layers, references
from testbed.engine import Engine
from testbed.images import NoStandIn, stand_in
from testbed.layers import Unavailable
from testbed.standin import Reference, StandIn
from tests.support.engine import container


def is_alive(marker):
    commands = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            commands.append(file.read_bytes())
        except OSError:
            continue  # It has just ended.
    return any(marker.encode() in command for command in commands)


@pytest.mark.slow
def test_it_has_no_route_out_and_its_containers_get_no_cgroup(engine):
    routes = json.loads(engine.run("ip", "-json", "route").stdout)
    assert routes
    assert all(route["dev"].startswith(("docker0", "br-")) and "gateway" not in route for route in routes)
    engine.load("bare:1", StandIn([layers.base()]))
    with container(engine, "bare:1", "sleep", "60", options=["--memory=64m", "--cpus=0.5"]) as sleeper:
        assert sleeper.run("cat", "/proc/1/cgroup") == Path("/proc/self/cgroup").read_text().strip()


@pytest.mark.slow
def test_a_second_engine_is_apart_and_keeps_its_images_but_no_process(engine, tmp_path):
    with Engine(tmp_path) as second:
        with pytest.raises(Unavailable, match="another engine is running"), Engine(tmp_path):
            pass
        second.load("second:1", StandIn([layers.base()]))
        second.docker("run", "--detach", "--restart=always", "second:1", "sh", "-c", "sleep 600; :", tmp_path)
        assert engine.docker("images", "--quiet", "second") == ""
        assert is_alive(str(tmp_path))
    assert not is_alive(str(tmp_path))
    with Engine(tmp_path) as again:
        assert again.docker("ps", "--all", "--quiet") == ""
        assert again.docker("run", "--rm", "second:1", "echo", "kept") == "kept"


def test_an_image_without_a_stand_in_is_named():
    with pytest.raises(NoStandIn, match="example/unknown:1"):
        stand_in("example/unknown:1")


@pytest.mark.parametrize(
    ("text", "name", "version"),
    [
        ("docker.io/library/python:3.12-slim@sha256:00", "python:3.12-slim", (3, 12)),
        ("pgvector/pgvector:pg16", "pgvector/pgvector:pg16", (16,)),
        ("node:alpine3.20", "node:alpine3.20", ()),
        ("localhost:5000/app", "localhost:5000/app:latest", ()),
    ],
)
def test_a_reference_is_read_as_docker_reads_it(text, name, version):
    assert (str(Reference.parse(text)), Reference.parse(text).version) == (name, version)


def test_a_dockerfile_needs_its_images_and_not_its_own_stages():
    dockerfile = """# syntax=docker/dockerfile:1
ARG VERSION=20
ARG BASE="node:${VERSION}"
FROM --platform=$BUILDPLATFORM $BASE AS Build
# FROM commented:1
RUN --mount=type=bind,from=tools:2,target=/t \\
    true
FROM build AS test
FROM scratch
COPY --from=build /a /a
COPY --from=0 /a /b
COPY --from=other:${TAG:-3} /c /c
"""
    expected = ["docker/dockerfile:1", "node:22", "other:3", "tools:2"]
    assert references.of_dockerfile(dockerfile, {"VERSION": "22"}) == expected
