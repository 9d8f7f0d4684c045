"""Random histories of a team: branches, merges, rebases, renames, reordering and formatters."""

import json
import random
import re

import pytest
import yaml

from septet.workspace.generated import read_generated
from septet.workspace.merge import one_side
from tests.support.blocks import block_of, kind_of, with_an_edit
from tests.support.edits import SPEC
from tests.support.git import Repository
from tests.support.platforms import build, write
from tests.support.stored import sample, unpack

ROUNDS = 2
RENAMED = re.compile(r":(?P<line>\d+): services\.(?P<service>\w+)\S+ (?P<old>\w+) was renamed; write (?P<new>\w+)")
BUSY = re.compile(r"^compose|^README|^catalog|prometheus\.yml|Jenkinsfile|production/(resource|service|monitoring)")


class Team:
    def __init__(self, folder, seed):
        self.repository, self.folder, self.random, self.count = Repository(folder), folder, random.Random(seed), 0
        self.edits = {}  # It maps each edit's unique word to its file's folder and its block.
        self.renamed = {}

    def unique(self, word):
        self.count += 1
        return f"{word}{self.count}x"

    def spec(self):
        return yaml.safe_load(self.repository.read(SPEC))

    def texts(self):
        files = self.repository.files()
        return {path: files[path][0].decode() for path in files if kind_of(path) and not path.startswith(".septet/")}

    def hand_edits(self, avoiding):
        """Returns new texts by path. It avoids files that the other branch edits, so that both can be made in turn."""
        paths = [path for path in read_generated(self.folder) if kind_of(path) and path not in {SPEC, *avoiding}]
        texts = {}
        for path in self.random.sample(paths, 6) + self.random.sample(list(filter(BUSY.search, paths)), 3):
            word, text = self.unique("mine"), texts.get(path) or self.repository.read(path)
            if edited := with_an_edit(path, text, word, self.random):
                texts[path] = self.formatted(path, edited) if self.random.random() < 0.3 else edited
                self.edits[word] = (path.rpartition("/")[0], block_of(path, edited, word))
        return texts

    def formatted(self, path, text):
        if kind_of(path) == "json":
            return json.dumps(json.loads(text), indent=4, ensure_ascii=False) + "\n"
        return re.sub(r'(?m): "([\w./ -]+)"$', r": '\1'", text) if kind_of(path) == "yaml" else text

    def command(self, service, may_rename):
        resources = list(self.spec()["resources"])
        commands = [
            ["add", "service", self.unique("s"), "--calls", service, "--uses", self.random.choice(resources)],
            ["add", "resource", self.unique("r"), "--type", "postgres", "--used-by", service],
            ["change", f"make {service} public; {service} belongs to {self.unique('team')}"],
            *([["rename", name, self.unique("n")] for name in (service, self.random.choice(resources))] * may_rename),
        ]
        command = self.random.choice(commands)
        self.renamed |= {command[1]: command[2]} if command[0] == "rename" else {}
        return command

    def reorder(self):
        spec = self.spec()
        for group in ("services", "resources"):
            spec[group] = dict(self.random.sample(list(spec[group].items()), len(spec[group])))
        (self.folder / SPEC).write_text(yaml.safe_dump(spec, sort_keys=False))
        self.repository.commit()

    def work(self, branch, texts, *commands):
        """Returns the files in which an edit conflicted, which is then resolved as the user had it."""
        self.repository.git("checkout", "--quiet", "-B", branch, "main")
        for path, text in texts.items():
            (self.folder / path).write_text(text)
        conflicts = {path for command in commands for path in self.resolve(self.repository.septet(*command, code=None))}
        self.repository.commit()
        return conflicts

    def resolve(self, result):
        assert result["status"] == "completed" or result["conflicts"], result
        for path, why in result["conflicts"].items():
            text = self.repository.read(path)
            assert "from line" in why
            assert "mine" in text
            # Either side of a conflict may be the one to keep, so the edits in it are no longer followed.
            resolved = one_side(text, 1)
            self.edits = {word: at for word, at in self.edits.items() if text.count(word) == resolved.count(word)}
            (self.folder / path).write_text(resolved)
        return set(result["conflicts"])

    def bring_together(self):
        operation, conflicts = self.random.choice(["merge", "rebase", "cherry-pick"]), set()
        if self.repository.git(operation, "theirs", code=None).returncode:
            conflicts = self.resolve(self.repository.septet("resolve", code=None))
            self.repository.git("add", "--all")
            self.repository.git(operation, "--continue")
        conflicts |= self.resolve(self.update())
        self.repository.commit()
        return conflicts

    def update(self, *options):
        """Updates, and follows the error's advice if git merged a rename with a new use of the old name."""
        result = self.repository.septet("update", *options, code=None)
        if found := RENAMED.search(result.get("message", "")):
            lines, at = self.repository.read(SPEC).splitlines(keepends=True), int(found["line"]) - 1
            lines[at] = lines[at].replace(found["old"], found["new"])
            (self.folder / SPEC).write_text("".join(lines))
            return self.update(*options, "--merge-starter", found["service"])
        return result

    def with_first_names(self, place):
        text = str(place)
        for old, new in reversed(self.renamed.items()):
            text = text.replace(new, old)
        return text

    def check_each_edit_is_in_its_block(self):
        texts, with_first_names = self.texts(), self.with_first_names
        for word, (folder, block) in self.edits.items():
            (path,) = (path for path, text in texts.items() if word in text)
            assert with_first_names(block_of(path, texts[path], word)) == with_first_names(block), (path, word)
            is_split_off = path.startswith((".gitlab/triggers/", "portal/groups/"))
            assert is_split_off or with_first_names(path.rpartition("/")[0]) == with_first_names(folder)


@pytest.mark.slow
@pytest.mark.parametrize("start", ["today", "released"])
def test_each_edit_stays_in_its_block_and_a_merge_is_both_changes_in_turn(start, history_seed, tmp_path):
    if start == "released":
        unpack("platform-team", tmp_path)
    else:
        ci = ["jenkins", "github-actions"][history_seed % 2]
        write(build(spec=sample("platform-team")[SPEC].replace("gitlab-ci", ci)), tmp_path)
    team = Team(tmp_path, f"{start} {history_seed}")
    for _ in range(ROUNDS):
        if team.random.random() < 0.5:
            team.reorder()
        first, second = team.random.sample(list(team.spec()["services"]), 2)
        their_edits = team.hand_edits(avoiding=[])
        our_edits = team.hand_edits(avoiding=their_edits)
        theirs, ours = team.command(first, may_rename=False), team.command(second, may_rename=True)
        conflicts = team.work("in-turn", their_edits | our_edits, theirs, ours)
        expected, spec = team.repository.files(), team.spec()
        conflicts |= team.work("theirs", their_edits, theirs) | team.work("ours", our_edits, ours)
        conflicts |= team.bring_together()
        team.check_each_edit_is_in_its_block()
        assert team.spec() == spec
        found = team.repository.files()
        differing = {path for path in {*found, *expected} if found.get(path) != expected.get(path)} - {SPEC}
        # A conflict can be resolved at different moments. If that drops the edit, only the alignment may differ.
        for path in differing:
            assert team.with_first_names(path) in map(team.with_first_names, conflicts), path
            merged, in_turn = found[path][0], expected[path][0]
            assert b"mine" in merged + in_turn or (kind_of(path) == "tf" and merged.split() == in_turn.split()), path
        team.repository.git("checkout", "--quiet", "-B", "main")
