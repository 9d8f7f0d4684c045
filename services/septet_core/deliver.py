"""The second half of the step: make `advance` safe on a bus that delivers at least once.

Decode, look in the ledger, advance, record create-only, publish the record that won. Returning
acknowledges the message. An exception is a passing fault, and asks for it again.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from septet_core import codec
from septet_core.advance import advance
from septet_core.agent import Agent
from septet_core.bus import Bus, Message
from septet_core.errors import BadEvent, InputError, Unavailable
from septet_core.ledger import Ledger
from septet_core.ledger.runs import RunLedger, Step, sha256
from septet_core.redaction import redact
from septet_core.tracing import Tracer, no_tracing
from septet_schemas.chain import AGENTS, RESULTS_TOPIC, agent_after, agents_before, topic_of
from septet_schemas.envelope import Envelope
from septet_schemas.events import Cause, RunBlocked, RunFailed
from septet_schemas.records import StepRecord, StepStatus

DEFAULT_RUN_TIME = timedelta(minutes=30)
MAX_FINDINGS_IN_OUTCOME = 500

log = logging.getLogger("septet")
log.addHandler(logging.NullHandler())


def utc_now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Courier:
    """Delivers the messages of one topic to its agent."""

    agent: Agent[Any]
    bus: Bus
    ledger: Ledger
    clock: Callable[[], datetime] = utc_now
    tracer: Tracer = no_tracing
    run_time: timedelta = DEFAULT_RUN_TIME

    def deliver(self, message: Message) -> None:
        name = self.agent.name
        run = None
        try:
            if name == AGENTS[0]:
                event = codec.decode_task_event(message)
                run = (event.run_id or codec.run_id_of(message), event.attempt)
                envelope = Envelope(
                    run_id=run[0],
                    attempt=event.attempt,
                    deadline=event.deadline or self.clock() + self.run_time,
                    traceparent=event.traceparent,
                    task=codec.task_of(event, RunLedger(self.ledger, run[0])),
                )
            else:
                envelope = codec.decode_envelope(message, self.ledger)
                if envelope.agents != agents_before(name):
                    last = envelope.agents[-1] if envelope.agents else "no agent"
                    raise BadEvent(f"wrong topic: {name} got an envelope that {last} had handled last")
        except (BadEvent, InputError) as error:
            return self.reject(message, error, run)
        with self.tracer(name, envelope.run_id, envelope.traceparent) as traceparent:
            try:
                return self._handle(message, envelope.model_copy(update={"traceparent": traceparent}))
            except Unavailable as error:
                self._log(logging.ERROR, envelope.run_id, envelope.attempt, f"asking for redelivery: {error}")
                raise

    def reject(self, message: Message, error: Exception, run: tuple[str, int] | None = None) -> None:
        """Record a message that cannot be used, by its hash: its body may hold anything."""
        cause: Cause = "bad-input" if isinstance(error, InputError) else "bad-event"
        named = run or codec.addressed_run(message, self.agent.name)
        # If the run that it names is past this step, the message must not disturb that run.
        for run_id, attempt in filter(None, [named, (codec.run_id_of(message), 1)]):
            fault = RunFailed(
                run_id=run_id,
                attempt=attempt,
                agent=self.agent.name,
                cause=cause,
                message=str(error),
                body_sha256=sha256(message.data),
            )
            step = self._step("failed", codec.encode_outcome(fault), run_id, attempt, self.clock())
            winner = RunLedger(self.ledger, run_id).record_step(step)
            if winner.record.status == "failed" and winner.record.attempt == attempt:
                self._log(logging.WARNING, run_id, attempt, f"rejected ({cause}): {error}")
                self.bus.publish(RESULTS_TOPIC, winner.message)
                return

    def _handle(self, message: Message, envelope: Envelope) -> None:
        run_id, attempt = envelope.run_id, envelope.attempt
        run = RunLedger(self.ledger, run_id)
        step = run.find_step(self.agent.name, attempt)
        if step is None:
            if self.clock() > envelope.deadline:
                return self._log(logging.WARNING, run_id, attempt, "dropped: the run is past its deadline")
            step = run.record_step(self._work(envelope, run))

        if step.record.task_sha256 not in (None, self._task_hash(envelope)):
            return self.reject(message, BadEvent(f"the run id {run_id} already belongs to another task"))
        if step.record.attempt > attempt:
            return self._log(logging.INFO, run_id, attempt, "dropped: a later attempt has taken over")
        after = agent_after(self.agent.name)
        topic = topic_of(after) if after and step.record.status == "done" else RESULTS_TOPIC
        self.bus.publish(topic, restamp(step, attempt, envelope.deadline, self.ledger))
        return self._log(logging.INFO, run_id, attempt, f"{step.record.status}: published to {topic}")

    def _work(self, envelope: Envelope, run: RunLedger) -> Step:
        started = self.clock()
        outcome = {"run_id": envelope.run_id, "attempt": envelope.attempt, "agent": self.agent.name}
        status: StepStatus
        try:
            advanced = advance(self.agent, envelope, started.date())
        except (Unavailable, MemoryError):
            raise
        except Exception as error:
            bad_input = isinstance(error, InputError)
            reason = str(error) if bad_input else redact(f"{type(error).__name__}: {error}")
            self._log(logging.ERROR, envelope.run_id, envelope.attempt, "failed", exc_info=not bad_input)
            cause = "bad-input" if bad_input else "internal"
            fault = RunFailed.model_validate({**outcome, "cause": cause, "message": reason[:10_000]})
            status, message = "failed", codec.encode_outcome(fault)
            if not envelope.sections:
                run.keep_task(envelope.task)  # No earlier record holds it for a retry.
        else:
            if findings := advanced.blocked_by[:MAX_FINDINGS_IN_OUTCOME]:
                blocked = RunBlocked.model_validate({**outcome, "findings": findings})
                status, message = "blocked", codec.encode_outcome(blocked)
            else:
                status, message = "done", codec.encode_envelope(advanced.envelope, self.ledger)
        details = {"deadline": envelope.deadline, "task_sha256": self._task_hash(envelope)}
        return self._step(status, message, envelope.run_id, envelope.attempt, started, **details)

    def _step(
        self,
        status: StepStatus,
        message: Message,
        run_id: str,
        attempt: int,
        started: datetime,
        **details: Any,
    ) -> Step:
        record = StepRecord(
            run_id=run_id,
            attempt=attempt,
            agent=self.agent.name,
            status=status,
            started_at=started,
            finished_at=self.clock(),
            attributes=dict(message.attributes),
            **details,
        )
        return Step(record, message.data)

    @staticmethod
    def _task_hash(envelope: Envelope) -> str | None:
        return None if envelope.sections else sha256(envelope.task.to_json())

    def _log(self, level: int, run_id: str, attempt: int, text: str, *, exc_info: bool = False) -> None:
        labels = {"run_id": run_id, "attempt": attempt, "agent": self.agent.name}
        log.log(level, text, extra=labels, exc_info=exc_info)


def restamp(step: Step, attempt: int, deadline: datetime, ledger: Ledger) -> Message:
    """A recorded step's message, for the same attempt or a later one that passes through it."""
    if step.record.attempt == attempt:
        return step.message
    if step.record.status == "blocked":
        blocked: RunBlocked = codec.parse(RunBlocked, codec.body_of(step.message), "the record")
        return codec.encode_outcome(blocked.model_copy(update={"attempt": attempt}))
    envelope = codec.decode_envelope(step.message, ledger)
    return codec.encode_envelope(envelope.model_copy(update={"attempt": attempt, "deadline": deadline}), ledger)
