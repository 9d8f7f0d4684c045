"""Starts runs on a bus, and resumes them. It never takes a step itself."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from septet_core import codec
from septet_core.bus import Bus
from septet_core.deliver import DEFAULT_RUN_TIME, utc_now
from septet_core.ledger import Ledger
from septet_core.ledger.runs import RunLedger
from septet_schemas.chain import AGENTS, topic_of
from septet_schemas.envelope import Task
from septet_schemas.records import AttemptRecord


@dataclass(frozen=True)
class Client:
    bus: Bus
    ledger: Ledger
    run_time: timedelta = DEFAULT_RUN_TIME
    clock: Callable[[], datetime] = utc_now

    def start(self, task: Task) -> RunLedger:
        run = RunLedger(self.ledger, f"{self.clock():%Y%m%d-%H%M%S}-{secrets.token_hex(4)}")
        # Recorded first, so that a run which no agent ever sees can still be found and retried.
        run.keep_task(task)
        attempt = self._open_attempt(run, 1)
        self.bus.publish(topic_of(AGENTS[0]), codec.encode_task(task, run, attempt.attempt, attempt.deadline))
        return run

    def _open_attempt(self, run: RunLedger, number: int) -> AttemptRecord:
        now = self.clock()
        return run.record_attempt(
            AttemptRecord(run_id=run.run_id, attempt=number, started_at=now, deadline=now + self.run_time)
        )
