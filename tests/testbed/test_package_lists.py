"""What the test bed finds to download in manifests, lock files and Dockerfiles."""

import json

import pytest

from testbed.packages import debian, maven, npm, python, store
from testbed.packages.project import Project


def project(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return Project(folder)


def test_system_packages_come_from_the_dockerfiles_that_can_be_built(tmp_path):
    files = {
        "Dockerfile": "FROM python:3.12-slim\nRUN apt-get update && apt-get -y install \\\n  # why\n  gcc=4:14 "
        "libpq-dev >/dev/null; rm -rf /var/lib/apt\n",
        "web/Dockerfile.prod": "FROM node:22-alpine\nRUN apk --no-cache add -t .deps build-base bash tini~=0.19\n",
        "job/Dockerfile": "FROM debian\nRUN apt-get install -y --no-install-recommends curl\n",
        "rpm/Dockerfile": "FROM rockylinux:9\nRUN apt-get install emacs\n",
        ".devcontainer/Dockerfile": "FROM debian\nRUN apt-get install vim\n",
    }
    assert debian.named(project(tmp_path, files)) == {
        "--install-recommends": ["gcc", "libpq-dev"],
        "--no-install-recommends": ["build-essential", "curl", "tini"],
    }


def test_python_requirements_come_from_files_tables_and_run_lines(tmp_path):
    files = {
        "requirements.txt": "-r base.txt\n-e .\nflask==3.0.0 \\\n --hash=sha256:00\nx @ git+https://a.test/x\n",
        "base.txt": "redis>=5  # the queue\n-r base.txt\n".encode("utf-16"),
        "api/pyproject.toml": '[tool.poetry.dependencies]\npython = "^3.11"\nhttpx = "^0.27.2"\n'
        'celery = {version = "5.4.0", extras = ["redis"]}\n',
        "Dockerfile": 'FROM python:3.12\nARG V=1.8.3\nRUN pip install -r requirements.txt "poetry==${V}" gunicorn\n',
    }
    sets = list(python.requirement_sets(project(tmp_path, files)))
    assert ["redis>=5", "flask==3.0.0"] in sets
    assert ["httpx[]>=0.27.2,==0.27.*", "celery[redis]==5.4.0"] in sets
    assert ["poetry==1.8.3", "gunicorn"] in sets


def test_a_python_lock_file_gives_only_packages_of_the_registry(tmp_path):
    lock = """
        [[package]]
        name = "app"
        version = "0.1"
        source = {editable = "."}
        [[package]]
        name = "idna"
        version = "3.7"
        source = {registry = "https://a.test/simple"}
    """
    assert list(python.locked_pins(project(tmp_path, {"uv.lock": lock}))) == [["idna==3.7"]]


NEW_NPM = {
    "": {"version": "1.0.0"},
    "node_modules/alias": {"name": "@a/b", "version": "1.0.0-rc.1"},
    "node_modules/alias/node_modules/is-windows": {"version": "2.0.0"},
    "node_modules/@esbuild/darwin-arm64": {"version": "0.1.0"},
    "node_modules/fork": {"version": "1.0.0", "resolved": "git+ssh://a.test/fork"},
}
OLD_NPM = {"alias": {"version": "npm:@a/b@1.0.0-rc.1", "dependencies": {"is-windows": {"version": "2.0.0"}}}}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("package-lock.json", json.dumps({"packages": NEW_NPM})),
        ("package-lock.json", json.dumps({"dependencies": OLD_NPM})),
        (
            "yarn.lock",
            '  resolved "https://a.test/@a/b/-/b-1.0.0-rc.1.tgz#00"\n'
            '  resolved "https://a.test/is-windows/-/is-windows-2.0.0.tgz"\n',
        ),
        ("yarn.lock", '  resolution: "@a/b@npm:1.0.0-rc.1"\n  resolution: "is-windows@npm:2.0.0"\n'),
        ("pnpm-lock.yaml", "packages:\n  '@a/b@1.0.0-rc.1':\n    x: y\n  is-windows@2.0.0(react@19.0.0):\n"),
        ("pnpm-lock.yaml", "packages:\n  /@a/b/1.0.0-rc.1_react@19.0.0:\n  /is-windows/2.0.0:\n"),
        ("bun.lock", '"alias": ["@a/b@1.0.0-rc.1", ""],\n"is-windows": ["is-windows@2.0.0", ""],\n'),
    ],
)
def test_each_kind_of_node_lock_file_is_read(name, text):
    assert npm.locked_versions(name, text) == {("@a/b", "1.0.0-rc.1"), ("is-windows", "2.0.0")}


def test_a_maven_wrapper_needs_its_maven_in_both_formats_and_its_own_jar():
    properties = (
        "distributionUrl=https://a.test/maven2/org/apache/maven/apache-maven/3.8.7/apache-maven-3.8.7-bin.zip\n"
        "wrapperUrl=https://a.test/maven2/io/takari/maven-wrapper/0.5.6/maven-wrapper-0.5.6.jar\n"
    )
    assert maven.wrapper_artifacts(properties) == [
        "org.apache.maven:apache-maven:3.8.7:zip:bin",
        "org.apache.maven:apache-maven:3.8.7:tar.gz:bin",
        "io.takari:maven-wrapper:0.5.6",
    ]


def test_one_bad_name_does_not_keep_the_others_from_being_downloaded():
    got = []

    def download(names):
        if "c" in names:
            raise store.DownloadFailed("there is no c")
        got.extend(names)

    assert store.as_many_as_possible("abcde", download) == {"c": "there is no c"}
    assert got == list("abde")


def test_a_download_is_repeated_only_until_it_succeeds(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "STORE", tmp_path)
    monkeypatch.delenv("TESTBED_OFFLINE", raising=False)
    results = [["never reached"], [], ["timed out"]]
    job = store.Job("key", results.pop)
    assert [job.run_once() for _ in range(3)] == [["timed out"], [], []]
