"""`.septet/lock.yaml`: decisions that a later run could not derive again."""

from typing import Literal

from pydantic import Field

from septet_schemas.base import Contract
from septet_schemas.outputs import Decision, Unsupported


class Lock(Contract):
    version: Literal[1] = 1
    decisions: list[Decision] = Field(default_factory=list)
    unsupported: list[Unsupported] = Field(
        default_factory=list, description="What the request's words asked for and did not get."
    )
