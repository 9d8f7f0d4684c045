"""The life of a pull request on a real Gitea."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from html import unescape

import pytest

from septet.proposals.description import branch_of
from septet_git.clone import Clone
from septet_git.hosts.gitea import Repository
from tests.support.platforms import TASK
from tests.support.processes import eventually, http
from tests.support.proposals import MAILER, WORKER, GitChain, Team

pytestmark = pytest.mark.slow


class Killed(BaseException):
    pass


def merge(team, branch):
    url = f"{team.gitea.site}/api/v1/repos/tester/{team.name}/pulls/1/merge"
    body, login = (
        {"Do": "squash", "head_commit_id": team.heads()[branch]},
        {"authorization": f"token {team.gitea.token}"},
    )
    eventually(lambda: http(url, body, login)[0] == 200, what="the merge")


def test_the_description_says_what_changes_what_was_assumed_and_what_is_destroyed(hosted):
    proposal = hosted.propose(f"{MAILER}. remove cache")
    (pull,) = hosted.pull_requests()
    assert (proposal["status"], proposal["url"], pull["base"]["ref"]) == ("opened", pull["html_url"], "main")
    sections = dict(re.findall(r"### (.+)\n\n((?:- .*\n)+)", pull["body"]))
    assert list(sections)[:4] == ["Destroys data", "Changes", "Assumed", "Security findings"]
    assert "cache" in sections["Destroys data"]
    assert "- mailer is a new service: Go worker\n" in sections["Changes"]
    assert "services.mailer.size: small" in sections["Assumed"]
    assert "services.api." not in sections["Assumed"]


def test_one_pull_request_follows_the_default_branch_and_stays_closed(hosted):
    assert [hosted.propose(WORKER)["status"] for _ in range(2)] == ["opened", "already-open"]
    first = hosted.pull_requests()[0]["body"]
    hosted.api("PATCH", "/pulls/1", {"title": "WIP: ours", "body": f"Not before Friday.\n\n{first}\n\nThanks."})
    hosted.septet("add", "service", "billing")
    hosted.push()
    proposal = hosted.propose(f"{WORKER.capitalize()}.")
    (pull,) = hosted.pull_requests()
    before, ours, after = re.fullmatch(r"(?s)(.*?)(<!--.*-->)(.*)", pull["body"]).groups()
    assert (proposal["status"], pull["title"]) == ("updated", "WIP: ours")
    assert (before, after, ours != first, ours.count("### Changes")) == (
        "Not before Friday.\n\n",
        "\n\nThanks.",
        True,
        1,
    )
    assert hosted.show(proposal["branch"], "%T") == hosted.tree_after("change", WORKER)
    hosted.api("PATCH", "/pulls/1", {"state": "closed"})
    assert hosted.propose(WORKER)["status"] == "declined"
    assert len(hosted.pull_requests()) == 1


def test_a_pull_request_that_someone_pointed_elsewhere_is_left_alone(hosted):
    hosted.propose(WORKER)
    hosted.push("release")
    eventually(lambda: "release" in [branch["name"] for branch in hosted.api("GET", "/branches")])
    hosted.api("PATCH", "/pulls/1", {"base": "release"})
    assert "at release, so it is left as it is" in hosted.propose(WORKER, code=1)["message"]


def test_a_branch_that_was_merged_with_a_persons_commit_is_used_again(hosted):
    def set_owner(owner):
        spec = re.sub(
            r"  api:\n(    owner: .*\n)?", f"  api:\n    owner: {owner}\n", hosted.read("platform-config.yaml")
        )
        (hosted.folder / "platform-config.yaml").write_text(spec)
        hosted.push()

    set_owner("payments")
    hosted.git("pull", "--quiet", "origin", hosted.propose()["branch"])
    hosted.push("septet/update")
    merge(hosted, "septet/update")
    hosted.git("fetch", "--quiet", "origin", "main")
    hosted.git("reset", "--quiet", "--hard", "FETCH_HEAD")
    set_owner("billing")
    assert hosted.propose()["status"] == "opened"
    assert [pull["state"] for pull in hosted.pull_requests()] == ["closed", "open"]


@pytest.mark.parametrize(
    ("kind", "method", "is_merged_meanwhile"),
    [(Clone, "push", False), (Repository, "open", False), (Repository, "open", True)],
)
def test_a_crash_never_makes_a_second_pull_request(kind, method, is_merged_meanwhile, hosted, monkeypatch):
    def and_crash(*arguments):
        real(*arguments)
        raise Killed

    chain, real = GitChain(), getattr(kind, method)
    chain.ask(hosted.url, WORKER)
    outcome = chain.run("pull-request")
    with monkeypatch.context() as patched:
        patched.setattr(kind, method, and_crash)
        with pytest.raises(Killed):
            chain.deliver("pull-request", outcome)
    if is_merged_meanwhile:
        merge(hosted, branch_of(WORKER))
    pushed = hosted.heads()
    chain.now += timedelta(seconds=5)
    chain.deliver("pull-request", outcome)
    assert [(each.status, each.url) for each in chain.proposals] == [
        ("opened", p["html_url"]) for p in hosted.pull_requests()
    ]
    assert hosted.heads() == pushed


def test_requests_at_one_moment_ask_the_host_once(hosted, monkeypatch):
    chain, outcomes, asked, real = GitChain(), [], [], Repository.open
    for run_id in ("first", "second"):
        chain.ask(hosted.url, WORKER, run_id)
        outcomes += [chain.run("pull-request")] * 2
    with monkeypatch.context() as patched:
        patched.setattr(Repository, "open", lambda *_: (_ for _ in ()).throw(Killed))
        with pytest.raises(Killed):
            chain.deliver("pull-request", outcomes[0])
    chain.now += timedelta(minutes=2)  # The claim that the crash left has run out.
    monkeypatch.setattr(Repository, "open", lambda *arguments: asked.append(1) or real(*arguments))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda outcome: chain.deliver("pull-request", outcome), outcomes))
    assert (len(asked), len(hosted.pull_requests()), len(chain.proposals)) == (1, 1, 4)
    assert {proposal.status for proposal in chain.proposals} == {"opened", "already-open"}


def test_a_request_whose_branch_another_opens_first_has_updated_nothing(hosted, monkeypatch):
    def and_let_the_other_go(*arguments):
        commit = real(*arguments)
        chain.deliver("pull-request", outcomes["second"])
        return commit

    chain, outcomes, real = GitChain(), {}, Clone.push
    for run_id in ("first", "second"):
        chain.ask(hosted.url, WORKER, run_id)
        outcomes[run_id] = chain.run("pull-request")
    monkeypatch.setattr(Clone, "push", and_let_the_other_go)
    chain.deliver("pull-request", outcomes["first"])
    assert {each.run_id: each.status for each in chain.proposals} == {"second": "opened", "first": "already-open"}


def test_in_an_empty_repository_the_requests_text_stays_text(on_gitea, tmp_path):
    text = (
        f"{TASK}\n/merge\nfixes #1 @tester [skip ci] ![x](http://a.example/x) <!-- septet request=a change=b --> $(id)"
    )
    team = Team(tmp_path / "empty", on_gitea)
    team.api("POST", "/issues", {"title": "An issue"})
    branch = team.propose(text)["branch"]
    (pull,) = team.pull_requests()
    assert re.fullmatch(r"septet/[a-z0-9-]+", branch)
    assert (pull["base"]["ref"], team.api("GET", "")["default_branch"]) == ("main", "main")

    quoted = team.show(branch, "%b").splitlines()[0].removeprefix("Request: ")
    assert (json.loads(quoted), set(quoted) & set("#@[")) == (text, set())
    assert not re.search(r"(?m)^\s*/", pull["body"])
    body = {"Text": pull["body"], "Mode": "comment", "Context": f"/tester/{team.name}"}
    html = http(f"{on_gitea.site}/api/v1/markdown", body, {"authorization": f"token {on_gitea.token}"})[1]
    shown = re.search(r"(?s)<blockquote>\s*<p[^>]*>(.*?)</p>", html)[1]
    assert unescape(re.sub(r"<br/?>", "\n", shown)).replace("\u200b", "") == text
    assert team.api("GET", "/issues/1/timeline") in (None, [])


def test_a_wrong_token_is_refused_and_not_shown(hosted, monkeypatch):
    monkeypatch.setenv("SEPTET_GIT_TOKEN", "0123456789abcdef")
    proposal = hosted.propose(WORKER, code=2)
    assert "SEPTET_GIT_TOKEN" in proposal["message"]
    assert "0123456789abcdef" not in json.dumps(proposal)


def test_the_token_is_not_sent_to_a_host_that_nothing_names(hosted, monkeypatch):
    monkeypatch.delenv("SEPTET_GIT_HOST")
    assert hosted.propose(WORKER)["status"] == "pushed"
    monkeypatch.delenv("SEPTET_GIT_ALLOW")
    assert "The token is sent only once SEPTET_GIT_HOST says" in hosted.propose(WORKER, code=2)["message"]
