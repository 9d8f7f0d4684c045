"""`./idp`, where it needs no engine or a broken one: `docker` is a script that records calls and answers as told."""

import json
import os
import re
import socket
import stat
import sys

import pytest

from tests.support import tools
from tests.support.platforms import SHOP, build, write
from tests.support.recorder import stand_in

FAKE_DOCKER = f"""#!{sys.executable}
import json, os, sys
words = " ".join(sys.argv[1:])
with open(os.environ["DOCKER_CALLS"], "a") as calls:
    print(words, file=calls)
for start, (code, output) in json.loads(os.environ["DOCKER_ANSWERS"]).items():
    if words.startswith(start):
        print(output, file=sys.stderr if code else sys.stdout)
        sys.exit(code)
"""


@pytest.fixture
def idp(platform, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/docker").write_text(FAKE_DOCKER)
    (tmp_path / "bin/docker").chmod(0o755)
    calls = tmp_path / "calls"

    def run(*arguments, answers=None, path=tmp_path / "bin"):
        calls.write_text("")
        env = {"PATH": str(path), "DOCKER_CALLS": str(calls), "DOCKER_ANSWERS": json.dumps(answers or {})}
        # With -S no installed package can be imported, Septet included.
        result = tools.run(sys.executable, "-S", platform / "idp", *arguments, env=env, check=False, cwd=tmp_path)
        result.calls = calls.read_text().splitlines()
        return result

    return run


def test_passwords_are_random_private_ignored_and_kept(tmp_path):
    envelope = build(spec=SHOP)
    first, second = (write(envelope, tmp_path / name) for name in "ab")
    assert "STRIPE_KEY" in tools.run(first / "idp", "init").stderr
    assert stat.S_IMODE((first / ".env").stat().st_mode) == 0o600
    made = (first / ".env").read_text()
    tools.run(first / "idp", "init")
    assert (first / ".env").read_text() == made

    (second / ".env").write_text("STRIPE_KEY=mine")
    tools.run(second / "idp", "init")
    assert (second / ".env").read_text().startswith("STRIPE_KEY=mine\nLOCAL_")
    assert not set(made.splitlines()) & set((second / ".env").read_text().splitlines())

    tools.run("git", "init", "--quiet", cwd=first)
    assert tools.run("git", "check-ignore", ".env", "compose.yaml", cwd=first).stdout == ".env\n"


def test_a_missing_or_stopped_docker_is_explained(idp, tmp_path):
    assert "docker is not installed" in idp("up", path=tmp_path / "empty").stderr
    assert "Docker does not answer" in idp("up", answers={"info": (1, "")}).stderr


def test_deleting_data_needs_a_yes(idp):
    refused = idp("down", "--volumes")
    assert (refused.returncode, refused.calls) == (2, [])
    assert idp("down", "--volumes", "--yes").calls[-1].endswith("--volumes")


def test_a_failed_scan_fails_the_command(idp):
    result = idp("scan", "api", answers={"run": (1, "")})
    assert result.returncode == 1
    assert "aquasecurity/trivy:" in result.calls[-1]
    assert "docker.sock" not in result.calls[-1]


def test_an_unknown_service_is_refused(idp):
    result = idp("test", "apo")
    assert (result.returncode, "choose from api" in result.stderr) == (2, True)


def test_a_dry_run_of_any_command_runs_and_writes_nothing(idp, platform):
    before = sorted(platform.rglob("*"))
    needs = {"shell": ["db"], "dev": ["api"], "backup": ["db"], "restore": ["db", platform / "README.md"]}
    for command in json.loads((platform / "tools/idp_cli/platform.json").read_text())["commands"].keys() - {"doctor"}:
        result = idp(command, *needs.get(command, []), "--dry-run")
        assert (result.returncode, result.calls) == (0, []), result.stderr
        assert result.stdout or command == "init"
    assert sorted(platform.rglob("*")) == before


def test_only_the_commands_that_apply_appear(tmp_path):
    folder = write(build(spec={"services": {"proxy": {"image": "example/proxy:1.2.3"}}}), tmp_path)
    offered = re.findall(r"(?m)^    (\w+) ", tools.run(folder / "idp", "--help").stdout)
    assert not {"dev", "test", "shell", "backup", "migrate", "run", "deploy", "secret"} & set(offered)
    for command in offered:
        assert "usage" in tools.run(folder / "idp", command, "--help").stdout
    assert {"up", "doctor"} < set(offered)
    assert not (folder / "tools/idp_cli/deploy.py").exists()


@pytest.mark.parametrize(
    ("answers", "advice"),
    [
        ({"info": (1, "Cannot connect to the Docker daemon")}, "Docker is stopped; start"),
        ({"info": (1, "permission denied while trying to connect")}, "usermod -aG docker"),
        ({"compose version": (0, "2.17.3")}, "plugin is 2.17.3; install 2.20"),
        ({"compose version": (0, "5.1.0"), "info --format": (0, "v0.13.1")}, "is v0.13.1"),
        ({"compose version": (1, "unknown command")}, "plugin is missing"),
    ],
)
def test_doctor_explains_what_is_wrong_with_docker(answers, advice, idp):
    result = idp("doctor", answers={"compose version": (0, "2.40.1"), **answers})
    assert (result.returncode, advice in result.stdout) == (1, True)


def test_doctor_names_a_port_in_use_and_a_missing_tool(idp, platform):
    answers = {"compose version": (0, "5.1.0"), "info --format": (0, "v0.29.1")}
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        data = json.loads((platform / "tools/idp_cli/platform.json").read_text())
        (platform / "tools/idp_cli/platform.json").write_text(json.dumps({**data, "host_ports": {"api": port}}))
        taken = idp("doctor", answers=answers)
    assert (taken.returncode, f"has port {port}, which api needs" in taken.stdout) == (1, True)
    free = idp("doctor", answers=answers)
    assert (free.returncode, "warn  python3 is not installed" in free.stdout) == (0, True)


def test_open_hands_the_address_to_the_browser(platform, envelope, tmp_path):
    calls = stand_in(tmp_path / "bin", "browser")
    result = tools.run(platform / "idp", "open", "grafana", env={"BROWSER": str(tmp_path / "bin/browser")})
    assert calls.read_text() == f"browser {envelope.architecture.tools['grafana'].url}\n"
    assert "LOCAL_GRAFANA_PASSWORD" in result.stdout


@pytest.mark.slow
def test_check_passes_with_the_real_tools_and_fails_on_a_broken_rule_or_a_root_image(platform, tmp_path, monkeypatch):
    for program in ("promtool", "trivy"):
        tools.need(program)
    (tmp_path / "docker").write_text(f'#!/bin/sh\nshift\nexec {tools.need("docker-compose")} "$@"\n')
    (tmp_path / "docker").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert "variable is not set" not in tools.run(platform / "idp", "check").stderr

    rules = platform / "observability/rules/db.yml"
    rules.write_text(rules.read_text().replace("== 0", "== 2"))
    result = tools.run(platform / "idp", "check", check=False)
    assert (result.returncode, "ResourceDown" in result.stdout + result.stderr) == (1, True)
    rules.write_text(rules.read_text().replace("== 2", "== 0"))

    dockerfile = platform / "services/api/Dockerfile"
    dockerfile.write_text(dockerfile.read_text().replace("USER 10001:10001", "USER root"))
    result = tools.run(platform / "idp", "check", check=False)
    assert (result.returncode, "root" in result.stdout) == (1, True)
