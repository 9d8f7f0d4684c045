"""Runs on Pub/Sub, as an operator sees them."""

import time
from collections.abc import Callable
from functools import cached_property

from septet.wiring import Deployment
from septet_core.client import Client
from septet_core.deliver import utc_now
from septet_core.ledger.runs import RunLedger
from septet_core.status import RunStatus, UnknownRun, find_run, read_status

# A task published with gcloud has no record until the first agent has started and handled it.
FIRST_RECORD_SECONDS = 30
POLL_SECONDS = 0.25


class Remote:
    def __init__(self, deployment: Deployment) -> None:
        self._deployment = deployment
        self.ledger = deployment.ledger()

    @cached_property
    def client(self) -> Client:
        return Client(self._deployment.bus(), self.ledger, self._deployment.run_time)

    def status(self, name: str) -> RunStatus:
        return read_status(find_run(self.ledger, name), utc_now())

    def wait(self, name: str, watch: Callable[[RunStatus], None]) -> RunStatus:
        """Until the run stops, which it does at its deadline at the latest."""
        run = self._await_first_record(name)
        while True:
            status = read_status(run, utc_now())
            watch(status)
            if status.status != "running" or status.deadline is None:
                return status
            time.sleep(POLL_SECONDS)

    def _await_first_record(self, name: str) -> RunLedger:
        give_up = time.monotonic() + (FIRST_RECORD_SECONDS if name.isdecimal() else 0)
        while True:
            try:
                return find_run(self.ledger, name)
            except UnknownRun:
                if time.monotonic() > give_up:
                    raise
                time.sleep(POLL_SECONDS)
