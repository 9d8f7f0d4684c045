"""Scores how requests are read: `make eval`. A request counts only if every part of its label holds."""

import argparse
import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from septet_core.agent import Decisions
from septet_core.catalog import CONTAINER
from septet_core.errors import InputError
from septet_core.intake import make_task
from septet_platform_architect.agent import AGENT
from septet_schemas.envelope import Envelope
from septet_schemas.facts import ArchitectFacts

SETS = Path(__file__).with_name("requests")


def read_cases(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]


def plan(text: str) -> ArchitectFacts | None:
    """None for a text that is refused."""
    try:
        envelope = Envelope(run_id="eval", deadline=datetime.max.replace(tzinfo=UTC), task=make_task(text))
        return AGENT.decide(envelope, Decisions())
    except InputError:
        return None


def faults(platform: ArchitectFacts | None, expect: dict[str, Any]) -> Iterator[str]:
    """`runtimes` is the exact set. The other lists must be present or, under `not_`, absent."""
    if platform is None or expect.get("refuse"):
        if (platform is None) != bool(expect.get("refuse")):
            yield "was accepted" if platform else "was refused"
        return
    services = platform.services.values()
    found: dict[str, set[Any]] = {
        "runtimes": {service.runtime for service in services} - {CONTAINER},
        "frameworks": {service.framework for service in services},
        "kinds": {service.kind for service in services},
        "resources": {resource.type for resource in platform.resources.values()},
        "targets": set(platform.targets),
        "ci": {platform.ci},
        "services": set(platform.services),
        "unsupported": {item.name for item in platform.unsupported},
    }
    for key, label in expect.items():
        have, labels = found[key.removeprefix("not_")], {label} if isinstance(label, str) else set(label)
        if key == "runtimes":
            holds = have == labels
        elif key.startswith("not_"):
            holds = not have & labels
        elif key in ("services", "unsupported"):
            holds = all(any(part in str(name) for name in have) for part in labels)
        else:
            holds = labels <= have
        if not holds:
            yield f"{key}: {sorted(labels)}, read {sorted(map(str, have))}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", type=Path, default=sorted(SETS.glob("*.jsonl")))
    parser.add_argument(
        "--show", action="store_true", help="print each miss; a set that was looked at is no longer held out"
    )
    arguments = parser.parse_args()
    for path in arguments.sets:
        cases = read_cases(path)
        misses = [(case, found) for case in cases if (found := list(faults(plan(case["text"]), case["expect"])))]
        for case, found in misses if arguments.show else ():
            print(f"{case['id']} {case['text']!r}\n    {'; '.join(found)}")
        right = len(cases) - len(misses)
        print(f"{path.stem}: {right} of {len(cases)} wholly right ({right / len(cases):.1%})")


if __name__ == "__main__":
    main()
