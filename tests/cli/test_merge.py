"""The merge of one file."""

import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from septet.workspace.merge import merge


def lines(words):
    return "".join(f"{word}\n" for word in words.split())


@pytest.mark.parametrize(
    ("base", "yours", "ours", "merged"),
    [
        ("a b c d", "A b c d", "a b c D", "A b c D"),
        ("a b c", "a B c", "a b C", "a B C"),
        ("a b c", "a B c", "a b x c", "a B x c"),
        ("a b c", "a B c", "a B c d", "a B c d"),
        ("a b c", "a B c", "a B C", "a B C"),
        ("a b c", "a B c", "a B x c", "a B x c"),
        ("a b=1 c", "a b=1 x c", "a b=2 x c", "a b=2 x c"),
        ("a=1 b=1 d=1", "a=2 b=2 d=2", "a=1 b=1 c=1 d=1", "a=2 b=2 c=1 d=2"),
        ("a b c d e", "a c d e", "a b c d E", "a c d E"),
        ("a b c", "a c", "a c d", "a c d"),
    ],
)
def test_changes_that_do_not_overlap_merge(base, yours, ours, merged):
    assert merge("code.go", lines(base), lines(yours), lines(ours)) == (lines(merged), 0)
    assert merge("code.go", lines(base), lines(ours), lines(yours)) == (lines(merged), 0)


@pytest.mark.parametrize(
    ("base", "yours", "ours", "left", "right"),
    [
        ("a b c", "a B c", "a X c", "B", "X"),
        ("a b c", "a B c", "a c", "B", ""),
        ("a b c", "a c", "a X c", "", "X"),
        ("a c", "a B c", "a X c", "B", "X"),
        ("a b c", "a b B c", "a c", "b B", ""),
    ],
)
def test_changes_that_disagree_get_gits_markers(base, yours, ours, left, right):
    marked = f"a\n<<<<<<< yours\n{lines(left)}=======\n{lines(right)}>>>>>>> septet\nc\n"
    assert merge("code.go", lines(base), lines(yours), lines(ours)) == (marked, 1)


def test_a_missing_final_newline_joins_no_lines():
    assert merge(".gitignore", "a\n", "a\nmine", "a\nours\n") == ("a\nours\nmine", 0)


def compose(*names):
    body = "    restart: always\n    cpus: 1\n"
    return "services:\n" + "".join(f"  {name}:\n{body}" for name in names)


def test_an_addition_to_a_service_stays_with_it_when_another_follows():
    merged = merge("compose.yaml", compose("a"), compose("a") + "    init: true\n", compose("a", "b"))
    services = yaml.safe_load(merged.text)["services"]
    assert ("init" in services["a"], "init" in services["b"]) == (True, False)


@pytest.mark.parametrize("position", range(4))
def test_an_edit_stays_with_its_service_among_others_that_look_the_same(position):
    names = ["a", "b", "c"]
    yours = compose("a", "b").removesuffix("1\n") + "9\n" + compose("c").removeprefix("services:\n")
    merged = merge("compose.yaml", compose(*names), yours, compose(*names[:position], "new", *names[position:]))
    services = yaml.safe_load(merged.text)["services"]
    assert {name: service["cpus"] for name, service in services.items()} == {"a": 1, "b": 9, "c": 1, "new": 1}


@pytest.mark.parametrize(
    ("path", "base", "yours", "ours"),
    [
        ("compose.yaml", compose("a", "b"), compose("a", "b") + "    init: true\n", compose("a")),
        ("compose.yaml", "a: 1\nb: 1\nc: 1\n", "k: 1\na: 1\nb: 1\nc: 1\n", "a: 1\nb: 1\nc: 1\nk: 2\n"),
        ("requirements.txt", "a==1\nb==1\nc==1\n", "redis>=5\na==1\nb==1\nc==1\n", "a==1\nb==1\nc==1\nredis==8\n"),
        ("pyproject.toml", "[a]\nb = 1\nc = 1\n", "[a]\nk = 1\nb = 1\nc = 1\n", "[a]\nb = 1\nc = 1\nk = 2\n"),
    ],
    ids=["left under another service", "a key twice", "a package twice", "a key twice in TOML"],
)
def test_lines_that_would_merge_into_wrong_data_conflict(path, base, yours, ours):
    merged = merge(path, base, yours, ours)
    assert merged.conflicts
    assert set(yours.splitlines()) - set(base.splitlines()) < set(merged.text.splitlines())


def test_a_bots_bump_of_the_last_package_meets_a_new_one():
    base, yours, ours = {"a": "1", "b": "1"}, {"a": "1", "b": "2"}, {"a": "1", "b": "1", "c": "1"}
    merged = merge("package.json", *(json.dumps({"dependencies": side}, indent=2) for side in (base, yours, ours)))
    assert merged == (json.dumps({"dependencies": {"a": "1", "b": "2", "c": "1"}}, indent=2), 0)


def side(text, label):
    """The text with every conflict resolved for one side."""
    kept, showing = [], None
    for line in text.splitlines():
        if line in (markers := {"<<<<<<< yours": "yours", "=======": "ours", ">>>>>>> septet": None}):
            showing = markers[line]
        elif showing in (None, label):
            kept.append(line)
    return kept


@st.composite
def changed(draw, base, label):
    result = list(base)
    for number in range(draw(st.integers(0, 4))):
        at = draw(st.integers(0, len(result)))
        result[at : at + draw(st.integers(0, 2))] = draw(st.sampled_from([[], [f"{label}{number}"], ["x", "y"]]))
    return result


@settings(max_examples=300)
@given(st.data(), st.lists(st.sampled_from(["x", "y", "z", "", "  w"]), max_size=12), st.sampled_from(["a.go", "a.md"]))
def test_what_either_side_wrote_is_there_once_and_in_its_order(data, base, path):
    sides = {label: data.draw(changed(base, label)) for label in ("yours", "ours")}
    merged = merge(path, *("".join(f"{line}\n" for line in text) for text in (base, *sides.values())))
    for label, written in sides.items():
        found = [line for line in side(merged.text, label) if line.startswith(label)]
        assert found == [line for line in written if line.startswith(label)]
