"""The pipelines, in terms that no CI system owns. Every step is a command of `./idp`."""

from dataclasses import dataclass

from septet_schemas.conventions import Verb


@dataclass(frozen=True)
class Job:
    """Runs when the job before it has passed."""

    name: str
    verbs: tuple[Verb, ...]
    runtime: str | None = None  # The toolchain that it needs, beside Docker.


@dataclass(frozen=True)
class Plan:
    name: str
    service: str | None
    watches: tuple[str, ...]
    jobs: tuple[Job, ...]

    @property
    def stages(self) -> list[str]:
        return [str(verb) for job in self.jobs for verb in job.verbs]
