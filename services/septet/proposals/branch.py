"""Brings a request's branch and its one pull request to a wanted state, from whatever state a crash left."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from septet.proposals.description import Change, Marker, marker_in, with_our_part
from septet.proposals.service import Conflict
from septet_core.ledger import Ledger
from septet_core.ledger.runs import sha256
from septet_git.clone import Clone
from septet_git.hosts import Connection, Host, PullRequest, connect
from septet_git.settings import HOST_VARIABLE, TOKEN_VARIABLE, Settings
from septet_schemas.errors import Unavailable
from septet_schemas.proposals import ProposalStatus

CLAIM_SECONDS = 60
_MARGIN_SECONDS = 15  # A host may go on with a request whose client has gone.
_POLL_SECONDS = 1


class Result(NamedTuple):
    status: ProposalStatus
    message: str
    details: dict[str, str]


@dataclass
class Branch:
    settings: Settings
    ledger: Ledger
    clock: Callable[[], datetime]
    clone: Clone
    name: str
    request_id: str

    @cached_property
    def _host(self) -> Host | None:
        return self._connect(self.clone.git.seconds_left)

    def _connect(self, seconds_left: Callable[[], float]) -> Host | None:
        remote, token = self.clone.remote, self.settings.token
        kind = self.settings.kind_of(remote)
        if not (kind and token and remote.site):
            return None
        return connect(kind, Connection(remote.site, remote.path, token, seconds_left))

    @cached_property
    def _known(self) -> list[PullRequest]:
        return self._host.pull_requests(self.name) if self._host else []

    def finished(self) -> Result | None:
        """Finds the pull request that this very request opened before a crash, if it is no longer open."""
        for each in (each for each in self._known if each.state != "open"):
            if (marker := marker_in(each.description)) and marker.request_id == self.request_id:
                message = f"opened {each.url}, which has been {each.state} since"
                return Result("opened", message, {"url": each.url, "branch": self.name})
        return None

    def propose(self, change: Change, tree: str) -> Result:
        name, clone, current = self.name, self.clone, _open_one(self._known)
        if (change_id := clone.change_id(tree)) is None:
            stale = f", so {current.url} can be closed" if current else ""
            return Result("unchanged", f"{clone.base} needs no change{stale}", {"url": current.url} if current else {})
        if not current and (declined := self._declined(change_id)):
            return declined
        if current and current.base != clone.base:
            raise Conflict(f"someone has pointed {current.url} at {current.base}, so it is left as it is")

        tip = clone.tip_of(name)
        # What was merged from the branch is safe in the default branch, whoever wrote it.
        is_merged = tip and any(each.state == "merged" and each.head_commit == tip.commit for each in self._known)
        if tip and not (tip.is_ours or is_merged):
            where = f"Finish {current.url}" if current else "Merge or delete the branch"
            raise Conflict(f"{name} has a commit that is not Septet's, so it is left as it is. {where}, then ask again")
        is_pushed = tip is not None and (tip.tree, tip.parents) == (tree, [clone.commit])
        commit = tip.commit if tip and is_pushed else clone.push(name, tree, change.commit_message, tip)
        details = {"branch": name, "commit": commit}
        if not self._host:
            return Result("pushed", f"pushed {name}; open a pull request from it{self._hint}", details)

        ours = Marker(self.request_id, change_id)
        # Another request may open the pull request from the branch that this one has just made.
        has_moved = not is_pushed and bool(tip or current)
        current = current or self._open(self._host, change.title, change.description(ours))
        details["url"], before = current.url, marker_in(current.description)
        is_described = before.change_id == change_id if before else is_pushed
        if not is_described:
            text = change.description(Marker(before.request_id, change_id) if before else ours)
            self._host.edit(current, current.base, current.title, with_our_part(current.description, text))
        if before and before.request_id == self.request_id:
            return Result("opened", f"opened {current.url}", details)
        if is_described and not has_moved:
            return Result("already-open", f"{current.url} is open already", details)
        return Result("updated", f"updated {current.url}", details)

    def _declined(self, change_id: str) -> Result | None:
        for each in (each for each in self._known if each.state == "closed"):
            if (marker := marker_in(each.description)) and marker.change_id == change_id:
                message = f"the same change was closed in {each.url}; reopen that to take it"
                return Result("declined", message, {"url": each.url, "branch": self.name})
        return None

    def _open(self, host: Host, title: str, description: str) -> PullRequest:
        """Asks the host under a claim in the ledger, since a host may accept two requests that come at one moment."""
        name = self.name
        folder = f"claims/{sha256(f'{self.clone.remote.key} {name}'.encode())}"
        while not (is_claimed := self._claim(folder)) and self.clone.git.seconds_left() > _POLL_SECONDS:
            time.sleep(_POLL_SECONDS)
            if found := _open_one(host.pull_requests(name)):
                return found
        if not is_claimed:
            raise Unavailable(f"another instance is opening the pull request for {name}")
        # No request may outlast the claim.
        give_up = time.monotonic() + min(CLAIM_SECONDS - _MARGIN_SECONDS, self.clone.git.seconds_left())
        host = self._connect(lambda: give_up - time.monotonic()) or host
        return _open_one(host.pull_requests(name)) or host.open(name, self.clone.base, title, description)

    def _claim(self, folder: str) -> bool:
        last = max(map(int, self.ledger.names(folder)), default=0)
        held = self.ledger.read(f"{folder}/{last}")
        is_free = held is None or self.clock() - datetime.fromisoformat(held.decode()) > timedelta(
            seconds=CLAIM_SECONDS
        )
        return is_free and self.ledger.create(f"{folder}/{last + 1}", self.clock().isoformat().encode())

    @property
    def _hint(self) -> str:
        remote = self.clone.remote
        if not remote.site:
            return ""
        lacking = [] if self.settings.token else [TOKEN_VARIABLE]
        lacking += [] if self.settings.kind_of(remote) else [HOST_VARIABLE]
        return f", or set {' and '.join(lacking)} for Septet to do so on GitHub, GitLab or Gitea"


def _open_one(known: list[PullRequest]) -> PullRequest | None:
    return next((each for each in known if each.state == "open"), None)
