"""What a language model decided for an agent, and what that cost."""

from typing import Literal

from pydantic import Field, JsonValue

from septet_schemas.base import Contract

Ground = Literal["request", "description", "facts"]


class Choice(Contract):
    field: str = Field(description="What was settled, as a dotted path.")
    value: JsonValue
    reason: str
    rests_on: Ground = Field(description="The request's words, a description in the spec, or the plan's facts.")
    inputs: str = Field(description="A hash of what it rests on. The choice lapses when that changes.")


class Answer(Contract):
    question: str = Field(description="A hash of the model's name and what it was asked, which is not asked again.")
    choices: list[Choice] = Field([])


class Usage(Contract):
    model: str
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
