"""Writes and removes a set of files in a folder: all of them, or on any error none."""

import fcntl
import os
import shutil
import stat
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from septet.workspace.lock_files import FOLDER
from septet_core.errors import InputError

STAGING = f"{FOLDER}/staging"
Undo = list[Callable[[], object]]


@dataclass(frozen=True)
class Write:
    content: str
    executable: bool = False


def obstacle(folder: Path, path: str) -> str | None:
    """What keeps a path from being a plain file in this folder, if anything does."""
    parts = path.split("/")
    for length in range(1, len(parts) + 1):
        name = "/".join(parts[:length])
        try:
            mode = (folder / name).lstat().st_mode
        except FileNotFoundError:
            return None
        if stat.S_ISLNK(mode):
            return f"{name} is a link, which Septet does not follow"
        if length < len(parts) and not stat.S_ISDIR(mode):
            return f"{name} is a file where a folder must go"
        if length == len(parts) and not stat.S_ISREG(mode):
            return f"{name} is not a plain file"
    return None


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Make the folder if need be, and keep other Septet processes out of it."""
    undo: Undo = []
    try:
        with _undone_on_error(undo):
            _make_folders(folder, undo)
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX)
                yield
            finally:
                os.close(descriptor)
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}; nothing was written") from None


def commit(folder: Path, changes: Mapping[str, Write | None]) -> None:
    """In the order given; None removes. All text is on the disk before the first file is touched."""
    if not changes:
        return
    for path in (f"{STAGING}/0", *changes):
        if problem := obstacle(folder, path):
            raise InputError(f"cannot write to {folder}: {problem}; nothing was written")
    staging = folder / STAGING
    shutil.rmtree(staging, ignore_errors=True)  # Left by a process that was killed.
    undo: Undo = []
    with _undone_on_error(undo):
        _make_folders(staging.parent, undo)
        staging.mkdir()
        undo.append(partial(shutil.rmtree, staging))
        for number, (path, write) in enumerate(changes.items()):
            if write:
                _stage(staging / str(number), write, folder / path)
        for number, (path, write) in enumerate(changes.items()):
            target, backup = folder / path, staging / f"{number}.old"
            if target.exists():
                shutil.copy2(target, backup)
                undo.append(partial(backup.replace, target))
            else:
                _make_folders(target.parent, undo)
                undo.append(target.unlink)
            if write:
                (staging / str(number)).replace(target)
            else:
                target.unlink()
    shutil.rmtree(staging)


def _stage(staged: Path, write: Write, target: Path) -> None:
    descriptor = os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o777 if write.executable else 0o666)
    with os.fdopen(descriptor, "wb") as file:
        file.write(write.content.encode())
    if target.exists():
        shutil.copymode(target, staged)


def _make_folders(folder: Path, undo: Undo) -> None:
    for missing in reversed([path for path in (folder, *folder.parents) if not path.exists()]):
        with suppress(FileExistsError):
            missing.mkdir()
            undo.append(missing.rmdir)


@contextmanager
def _undone_on_error(undo: Undo) -> Iterator[None]:
    try:
        yield
    except BaseException:
        for action in reversed(undo):
            with suppress(OSError):
                action()
        raise
