"""`make deploy` and `make destroy`, with stand-ins for the three programs that would reach Google."""

import os
import shutil

import pytest

from tests.support import tools
from tests.support.recorder import stand_in

REPOSITORY = "europe-west4-docker.pkg.dev/my-project/septet"


@pytest.fixture
def make(tmp_path):
    shutil.copy(tools.ROOT / "Makefile", tmp_path)
    shutil.copytree(tools.ROOT / "scripts", tmp_path / "scripts")
    (tmp_path / "terraform").mkdir()
    stand_in(tmp_path / "bin", "gcloud", "echo 123")
    stand_in(tmp_path / "bin", "terraform", f'case "$*" in *output*) echo {REPOSITORY};; esac')
    docker = """case "$1" in "$FAILING") exit 1;; login) cat >/dev/null;; image) echo sha256:abc;; esac"""
    calls = stand_in(tmp_path / "bin", "docker", docker)

    def run(*arguments, failing="nothing"):
        calls.write_text("")
        env = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "FAILING": failing}
        return tools.run("make", *arguments, cwd=tmp_path, env=env, check=False), calls.read_text().splitlines()

    return run


def test_the_repository_comes_before_the_image_and_the_image_before_the_services(make, tmp_path):
    result, calls = make("deploy", "PROJECT=my-project", "REGION=europe-west4", "YES=1")
    assert result.returncode == 0, result.stderr
    steps = ["services enable", "-target=google_artifact_registry", "docker build", "docker push", "septet:abc -auto"]
    positions = [next(index for index, call in enumerate(calls) if step in call) for step in steps]
    assert positions == sorted(positions)
    assert f"-var=image={REPOSITORY}/septet:abc" in calls[-1]
    assert '"europe-west4"' in (tmp_path / "terraform/my-project.tfvars").read_text()

    assert "does not say us-east1" in make("deploy", "PROJECT=my-project", "REGION=us-east1")[0].stderr
    destroy = make("destroy", "PROJECT=my-project", "YES=no")[1][-1]
    assert "destroy -var-file=my-project.tfvars" in destroy
    assert "-auto-approve" not in destroy


def test_a_failed_push_deploys_no_service(make):
    result, calls = make("deploy", "PROJECT=my-project", failing="push")
    assert result.returncode != 0
    assert calls[-1].startswith("docker push")


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["deploy"], "PROJECT=my-project"), (["destroy", "PROJECT=my-project"], "not deployed")]
)
def test_nothing_is_called_without_a_project_to_work_on(arguments, cause, make):
    result, calls = make(*arguments)
    assert (cause in result.stderr, calls) == (True, [])


def test_the_scripts_pass_shellcheck():
    scripts = [path for path in (tools.ROOT / "scripts").rglob("*") if path.is_file() and path.suffix in ("", ".sh")]
    assert tools.run("shellcheck", "--external-sources", *scripts, ".ci/run", cwd=tools.ROOT).stdout == ""
