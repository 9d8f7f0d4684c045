"""A run into a folder that already holds something."""

import pytest

from tests.support.cli import septet
from tests.support.edits import add_a_service, append, edit
from tests.support.platforms import MINIMAL_FILE, TASK, tree
from tests.support.secrets import GITHUB_TOKEN


@pytest.mark.parametrize("given", [[TASK], []])
def test_the_same_input_changes_nothing(given, platform):
    before = {path: path.stat().st_mtime_ns for path in platform.rglob("*") if path.is_file()}
    assert "Nothing to change" in septet("run", *given, "-o", platform).out
    assert {path: path.stat().st_mtime_ns for path in platform.rglob("*") if path.is_file()} == before


def test_a_file_that_septet_did_not_write_stops_the_whole_run(tmp_path):
    (tmp_path / "README.md").write_bytes(b"mine \xff")
    result = septet("run", TASK, "-o", tmp_path, "--json", code=1)
    assert list(result.json["conflicts"]) == ["README.md"]
    assert [path.name for path in tmp_path.iterdir()] == ["README.md"]
    assert (tmp_path / "README.md").read_bytes() == b"mine \xff"


def test_an_edit_is_kept_and_merged(platform):
    append(platform / "compose.yaml")
    assert "compose.yaml has your edits" in septet("run", "-o", platform).err
    add_a_service(platform)
    assert septet("run", "-o", platform, "--json").json["merged"] == ["compose.yaml"]
    assert "  mail:\n" in (platform / "compose.yaml").read_text()
    assert (platform / "compose.yaml").read_text().endswith("# mine\n")


def test_an_edit_that_does_not_merge_stops_the_whole_run(platform):
    edit(platform / "compose.yaml", "mem_limit: 512m", "mem_limit: 600m")
    edit(platform / "platform-config.yaml", "# size: small", "size: large")
    before = tree(platform)
    assert "compose.yaml: has your edits" in septet("run", "-o", platform, code=1).err
    assert tree(platform) == before


def test_a_change_to_the_spec_is_applied_and_the_spec_is_left_as_typed(platform):
    add_a_service(platform)
    (platform / "notes.txt").write_text("mine")
    append(platform / "services/api/app/routes.py")
    (platform / "services/api/tests/test_app.py").unlink()
    before = tree(platform)
    septet("run", "-o", platform)
    after = tree(platform)
    assert b"  mail:" in after["compose.yaml"][0]
    for name in {*before, *after}:
        if name in ("platform-config.yaml", "notes.txt") or name.startswith("services/api/"):
            assert after.get(name) == before.get(name)


def test_an_edited_spec_is_never_replaced_even_when_it_reads_like_ours(platform):
    edit(platform / "platform-config.yaml", "# port: 8000", "port: 9000")
    septet("run", "-o", platform)
    assert "describes another platform" in septet("run", "--spec", MINIMAL_FILE, "-o", platform, code=1).err
    assert "    port: 9000" in (platform / "platform-config.yaml").read_text()


def test_what_is_no_longer_generated_goes_only_if_unedited_and_source_stays(platform):
    append(platform / "observability/runbooks/api.md")
    document = septet("run", "--spec", MINIMAL_FILE, "-o", platform, "--json").json
    assert not (platform / "observability/rules/api.yml").exists()
    assert list(document["kept"]) == ["observability/runbooks/api.md", "services/api"]
    assert (platform / "observability/runbooks/api.md").exists()
    assert (platform / "services/api/app/main.py").exists()


def test_a_second_task_does_not_replace_the_platform(platform):
    before = tree(platform)
    assert "describes another platform" in septet("run", "Add a payments API", "-o", platform, code=1).err
    assert tree(platform) == before


@pytest.mark.parametrize("edited", ["app/routes.py", "requirements.txt"])
def test_a_starter_follows_its_resources(edited, platform):
    append(platform / "services/api" / edited)
    edit(platform / "platform-config.yaml", "uses: [db, cache]", "uses: [db]")
    septet("run", "-o", platform)
    after = tree(platform)
    assert b"REDIS_URL" not in after["services/api/app/resources.py"][0] + after["compose.yaml"][0]
    assert after[f"services/api/{edited}"][0].endswith(b"# mine\n")


def test_a_given_spec_keeps_its_comments_unless_one_holds_a_secret(tmp_path):
    text = "# Ours.\nservices:\n  api: {}  # the only one\n"
    (tmp_path / "spec.yaml").write_text(text)
    septet("run", "--spec", tmp_path / "spec.yaml", "-o", tmp_path / "a")
    assert (tmp_path / "a/platform-config.yaml").read_text().endswith(f"schema.json\n{text}")
    append(tmp_path / "spec.yaml", f"# {GITHUB_TOKEN}\n")
    assert "without its comments" in septet("run", "--spec", tmp_path / "spec.yaml", "-o", tmp_path / "b").err
    assert GITHUB_TOKEN not in str(tree(tmp_path / "b"))


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ('# version: "18"', "version: 17", "db changes from version 18 to 17"),
        ("# name: my-platform", "name: shop", "--project-name my-platform down"),
        ("type: redis", "type: cassandra", "cache is gone"),
    ],
)
def test_a_change_that_puts_data_out_of_reach_is_named(old, new, warning, platform):
    edit(platform / "platform-config.yaml", old, new)
    assert warning in septet("run", "-o", platform).err
    assert septet("run", "-o", platform, "--json").json["warnings"] == []


def test_a_missing_generated_file_comes_back(platform):
    before = tree(platform)
    (platform / "idp").unlink()
    assert "idp was missing" in septet("run", "-o", platform).err
    assert tree(platform) == before


def test_a_checkout_with_crlf_is_not_an_edit(platform):
    for name, (content, _) in tree(platform).items():
        (platform / name).write_bytes(content.replace(b"\n", b"\r\n"))
    assert septet("run", "-o", platform, "--json").json["written"] == []
    add_a_service(platform)
    assert "compose.yaml" in septet("run", "-o", platform, "--json").json["written"]


@pytest.mark.parametrize(("name", "code"), [("services", 1), ("README.md", 1), (".septet", 2)])
def test_no_write_follows_a_link(name, code, tmp_path):
    outside, out = tmp_path / "outside", tmp_path / "out"
    outside.mkdir()
    out.mkdir()
    (out / name).symlink_to(outside / "new" if name.endswith(".md") else outside)
    assert "is a link" in septet("run", TASK, "-o", out, code=code).err
    assert list(outside.iterdir()) == []
    assert [path.name for path in out.iterdir()] == [name]


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("lock.yaml", "version: 1", "version: 2", "later Septet"),
        ("lock.yaml", "decisions:", "<<<<<<< HEAD\ndecisions:", "run `septet resolve`"),
        ("lock.yaml", "decisions:", "more: 1\ndecisions:", "later Septet"),
        ("applied.yaml", "version: 1", "version: 2", "later Septet"),
        ("applied.yaml", "spec:", "<<<<<<< HEAD\nspec:", "damaged"),
        ("generated.txt", "septet-generated 2", "septet-generated 3", "later Septet"),
        ("generated/_.txt", "=== idp", "=======\n=== idp", "damaged"),
        ("generated/_.txt", "=== idp", "=== ../idp", "damaged"),
    ],
)
def test_a_lock_that_cannot_be_read_stops_the_run(name, old, new, cause, platform):
    edit(platform / ".septet" / name, old, new)
    before = tree(platform)
    assert cause in septet("run", "-o", platform, code=2).err
    assert cause in septet("update", "-C", platform, code=2).err
    assert tree(platform) == before
