"""`platform-config.yaml`. A field left out is `None`, so that a choice can be told from a default.

Runtimes, frameworks and the like are plain text here: the catalog says which values exist.
"""

import re
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from septet_schemas.base import Contract, Port, RelativePath, Text
from septet_schemas.conventions import LATENCY_BUCKETS_MS

SPEC_VERSION = 1


def _check_variable(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise ValueError("must be a variable's name: letters, digits and '_', not starting with a digit")
    return name


def _check_image(image: str) -> str:
    if not re.fullmatch(r"[a-z0-9][A-Za-z0-9._/:-]*(@sha256:[0-9a-f]{64})?", image):
        raise ValueError("must be an image reference, like postgres:18.6-alpine")
    return image


def _check_bucket(milliseconds: int) -> int:
    if milliseconds not in LATENCY_BUCKETS_MS:
        nearest = min(LATENCY_BUCKETS_MS, key=lambda bucket: abs(bucket - milliseconds))
        raise ValueError(f"must be a bound of the latency histogram; the nearest is {nearest}")
    return milliseconds


def _check_not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("may not be empty")
    return text


def _check_date(value: Any) -> Any:
    # Left alone, pydantic would read a number as a Unix time.
    if not re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)):
        raise ValueError("must be a date written as YYYY-MM-DD")
    return value


def _scalar_as_text(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float) else value


Label = Annotated[Text, AfterValidator(_check_not_blank), Field(max_length=200)]
Variable = Annotated[str, AfterValidator(_check_variable)]
Scalar = Annotated[Text, BeforeValidator(_scalar_as_text, json_schema_input_type=str | float | bool)]
HostPort = Annotated[int, Field(ge=1024, le=65535)]


class Slo(Contract):
    # Below 95%, a burn rate of 14.4 would be more than every request, and the alert could never fire.
    availability: float | None = Field(
        None, ge=95, le=99.999, description="Percentage of requests, over 30 days, that must not get a 5xx."
    )
    latency_ms: Annotated[int, AfterValidator(_check_bucket)] | None = Field(
        None,
        description="99% of requests must be answered within this time.",
        json_schema_extra={"enum": list(LATENCY_BUCKETS_MS)},
    )


class ServiceSpec(Contract):
    runtime: Label | None = Field(None, description="The language. Follows from the framework.")
    framework: Label | None = Field(None, description="The framework of the starter source.")
    kind: Label | None = Field(None, description="What the service does: web answers HTTP.")
    schedule: Label | None = Field(None, description="When a job runs, in cron's notation.")
    path: RelativePath | None = Field(None, description="The folder of its source.")
    port: Port | None = Field(None, description="The port in the container.")
    host_port: HostPort | None = Field(None, description="The port on 127.0.0.1. Hashed from the name.")
    public: bool | None = Field(None, description="Whether it is meant to be reached from the internet.")
    description: Text | None = Field(None, description="What it is for, in a line.")
    owner: Label | None = Field(None, description="The team that answers for it.")
    uses: list[Label] | None = Field(None, description="Names of the resources that it connects to.")
    calls: list[Label] | None = Field(None, description="Names of the services that it calls.")
    env: dict[Variable, Scalar] | None = Field(None, description="Variables, passed exactly as written.")
    secrets: list[Variable] | None = Field(None, description="Names of secret variables. Never their values.")
    size: Label | None = Field(None, description="Its limits of CPU and memory.")
    slo: Slo | None = Field(None, description="The objectives that its alerts defend.")


class ResourceSpec(Contract):
    type: Label = Field(description="The kind of datastore.")
    version: Scalar | None = Field(None, description="Its major version.")
    image: Annotated[str, AfterValidator(_check_image)] | None = Field(
        None, description="An image to run in place of the catalog's. It must be configured the same way."
    )
    host_port: HostPort | None = Field(None, description="Publishes it on this port of 127.0.0.1.")
    description: Text | None = Field(None, description="What it holds, in a line.")
    owner: Label | None = Field(None, description="The team that answers for it.")
    size: Label | None = Field(None, description="Its limits of CPU and memory.")


class EnvironmentSpec(Contract):
    project: Label | None = Field(None, description="The cloud project to deploy to.")
    region: Label | None = Field(None, description="The region to deploy to.")
    domain: Label | None = Field(None, description="The domain of the public services.")


class SecuritySpec(Contract):
    profile: Literal["standard", "strict"] | None = Field(
        None, description="standard blocks on high findings, strict on medium ones too."
    )


class Waiver(Contract):
    rule: Label = Field(description="The rule whose finding is accepted.")
    path: Label = Field(description="The file that the finding names.")
    subject: Text | None = Field(None, description="The place in that file. Left out: all of it.")
    reason: Annotated[Text, AfterValidator(_check_not_blank)] = Field(description="Why it is acceptable.")
    expires: Annotated[date, BeforeValidator(_check_date)] = Field(description="Its last day, in UTC.")


class Spec(Contract):
    """What the platform is made of."""

    version: int = Field(SPEC_VERSION, ge=1, le=SPEC_VERSION, description="The format of this file.")
    name: Label | None = Field(None, description="The platform's name.")
    targets: list[Label] | None = Field(None, description="Where it runs. compose is always there.")
    ci: Label | None = Field(None, description="The CI system.")
    environments: dict[Label, EnvironmentSpec] | None = Field(None, description="Where to deploy.")
    services: dict[Label, ServiceSpec] | None = Field(None, description="What the teams run, by name.")
    resources: dict[Label, ResourceSpec] | None = Field(None, description="Datastores, by name.")
    security: SecuritySpec | None = Field(None, description="How strict the security gate is.")
    waivers: list[Waiver] | None = Field(None, description="Findings that are accepted for a time.")

    def to_data(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)
