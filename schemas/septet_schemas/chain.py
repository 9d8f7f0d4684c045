"""The order of the agents and the names of their topics. Terraform reads the same `chain.json`."""

import json
from pathlib import Path

_CHAIN = json.loads(Path(__file__).with_name("chain.json").read_text(encoding="utf-8"))

AGENTS: tuple[str, ...] = tuple(_CHAIN["agents"])
RESULTS_TOPIC: str = _CHAIN["results_topic"]
DEAD_LETTER_TOPIC: str = _CHAIN["dead_letter_topic"]
LEDGER_BUCKET_SUFFIX: str = _CHAIN["ledger_bucket_suffix"]


def topic_of(agent: str) -> str:
    return f"{_CHAIN['topic_prefix']}{agent}"


def agents_before(agent: str) -> tuple[str, ...]:
    return AGENTS[: AGENTS.index(agent)]


def agent_after(agent: str) -> str | None:
    later = AGENTS[AGENTS.index(agent) + 1 :]
    return later[0] if later else None
