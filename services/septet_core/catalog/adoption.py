"""The shape of what the catalog knows about building source that is there already."""

from pydantic import Field

from septet_schemas.base import Contract

WORKDIR = "/srv"


class Toolchain(Contract):
    build: str = Field(description="The image that builds it.")
    run: str = Field(description="The image that runs it.")
    tools: dict[str, str] = Field({}, description="By package manager, an image that holds it, to build in instead.")


class Adoption(Contract):
    managers: list[str] = Field(description="The first is the default.")
    default_version: str
    versions: dict[str, Toolchain] = Field(description="The oldest first.")
    pins: dict[str, str] = Field({})

    def nearest(self, version: str | None) -> str:
        """The oldest that is no older than the one asked for, or else the newest."""
        asked = _numbers(version or self.default_version)
        fitting = (known for known in self.versions if _numbers(known) >= asked[: len(_numbers(known))])
        return next(fitting, list(self.versions)[-1])


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))
