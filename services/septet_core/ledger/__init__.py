"""The ledger holds immutable objects by key. It never decides what runs next."""

from typing import Protocol


class Ledger(Protocol):
    """Every method raises `Unavailable` when the store cannot be reached."""

    @property
    def uri(self) -> str: ...

    def create(self, key: str, data: bytes) -> bool:
        """Write the whole object or nothing. False when the key is taken."""
        ...

    def read(self, key: str) -> bytes | None: ...

    def names(self, folder: str, starting: str = "") -> list[str]:
        """The names directly under a folder that start so, the one last written to first."""
        ...
