"""`./idp init`: what the env file gets, and where it is."""

import re

import pytest

from tests.support import tools
from tests.support.platforms import build, write

AT_THE_ROOT = {"path": ".", "build": {"dockerfile": "Dockerfile"}, "port": 8000, "uses": ["db"], "secrets": ["KEY"]}


@pytest.fixture
def outside(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return tmp_path / "state/septet/shop/.env"


def platform_with(folder, service=None, resource=None):
    services, resources = {"api": AT_THE_ROOT | (service or {})}, {"db": {"type": "postgres", **(resource or {})}}
    return write(build(spec={"name": "shop", "services": services, "resources": resources}), folder / "repository")


def test_random_example_and_fixed_values_are_written_and_an_old_one_is_kept(tmp_path, outside):
    local = {"random_secrets": ["KEY"], "secrets_from": {".env.example": ["PEM", "BLANK"], "gone": ["LOST"]}}
    service = {"secrets": ["KEY", "PEM", "BLANK", "LOST"], "local": local}
    folder = platform_with(tmp_path, service, {"local": {"password": "votes"}})
    (folder / ".env.example").write_text('export PEM="a\nb" # a note\nBLANK= # none\nOTHER=1\n')
    outside.parent.mkdir(parents=True)
    outside.write_text("LOCAL_DB_PASSWORD=older\n")
    said, text = tools.run(folder / "idp", "init").stderr, outside.read_text()
    assert ("Existing data still has the old password" in said, f"{outside}: BLANK, LOST\n" in said) == (True, True)
    for line in ("KEY=[0-9a-f]{64}", 'PEM="a\nb"', "LOCAL_DB_PASSWORD=votes", "# Was: LOCAL_DB_PASSWORD=older"):
        assert re.search(f"(?m)^{line}$", text), text
    tools.run(folder / "idp", "init")
    assert (outside.read_text(), "OTHER" in text, (folder / ".env").exists()) == (text, False, False)
    assert "~/.local/state/septet/shop/.env" in (folder / "README.md").read_text()
    assert str(outside) in tools.run(folder / "idp", "open", "grafana", "--dry-run").stdout


def test_a_secret_is_asked_for_unless_local_env_gives_it_to_all_that_list_it(tmp_path):
    web = {"secrets": ["MINUTES", "SHARED"], "local": {"env": {"MINUTES": "30", "SHARED": "one"}}}
    folder = write(build(spec={"name": "shop", "services": {"web": web, "api": {"secrets": ["SHARED"]}}}), tmp_path)
    said = tools.run(folder / "idp", "init").stderr
    assert (said.endswith(".env: SHARED\n"), "MINUTES" in said + (folder / ".env").read_text()) == (True, False), said


def test_an_earlier_env_file_at_the_root_moves_out_whole(tmp_path, outside):
    folder = platform_with(tmp_path)
    text = "# Put a value that holds $ or # in 'single quotes'.\nLOCAL_DB_PASSWORD=old\n# mine\nEXTRA='a\nb'\nKEY=k\n"
    (folder / ".env").write_text(text)
    assert "Would move" in tools.run(folder / "idp", "up", "--dry-run").stderr
    assert not outside.parent.exists()
    assert "Moved" in tools.run(folder / "idp", "init").stderr
    assert (outside.read_text().startswith(text), (folder / ".env").exists()) == (True, False)

    (folder / ".env").write_text("LOCAL_DB_PASSWORD=new\nKEY=\n")
    tools.run(folder / "idp", "init")
    assert re.findall(r"(?m)^(?:LOCAL_DB_PASSWORD|KEY)=(.*)", outside.read_text()) == ["k", "new"]
    assert "# Was: LOCAL_DB_PASSWORD=old\n" in outside.read_text()


@pytest.mark.parametrize("text", ["KEY=theirs\n", "DEBUG=1\nLOCAL_DB_PASSWORD=appended\n"])
def test_the_repositorys_own_env_file_is_never_changed(text, tmp_path, outside):
    folder = platform_with(tmp_path)
    (folder / ".env").write_text(text)
    tools.run(folder / "idp", "init")
    assert (folder / ".env").read_text() == text
    assert ("theirs" in outside.read_text(), "appended" in outside.read_text()) == (False, "appended" in text)


def test_a_state_folder_inside_the_context_is_refused(tmp_path):
    folder = platform_with(tmp_path)
    result = tools.run(folder / "idp", "init", env={"XDG_STATE_HOME": str(folder / "state")}, check=False)
    assert (result.returncode, "set XDG_STATE_HOME" in result.stderr, (folder / "state").exists()) == (1, True, False)
