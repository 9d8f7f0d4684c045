"""A ledger in a folder, which several processes may share."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from septet_core.errors import Unavailable


class DirectoryLedger:
    def __init__(self, root: Path) -> None:
        self._root = root.resolve()

    @property
    def uri(self) -> str:
        return self._root.as_uri()

    def create(self, key: str, data: bytes) -> bool:
        path = self._root / key
        with self._reaching():
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".") as draft:
                draft.write(data)
                draft.flush()
                os.fsync(draft.fileno())
                try:
                    # Unlike a rename, a link fails when the name is taken.
                    os.link(draft.name, path)
                except FileExistsError:
                    return False
            _sync_folder(path.parent)
        return True

    def read(self, key: str) -> bytes | None:
        with self._reaching():
            try:
                return (self._root / key).read_bytes()
            except FileNotFoundError:
                return None

    def names(self, folder: str, starting: str = "") -> list[str]:
        with self._reaching():
            try:
                paths = [
                    path
                    for path in (self._root / folder).iterdir()
                    if path.name[0] != "." and path.name.startswith(starting)
                ]
            except FileNotFoundError:
                return []
            return [path.name for path in sorted(paths, key=lambda path: -path.stat().st_mtime_ns)]

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Unavailable(f"cannot use the ledger at {self._root}: {error.strerror}") from error


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
