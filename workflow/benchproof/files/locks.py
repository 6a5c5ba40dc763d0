"""Locks that hold across threads, processes and nodes, and that the system frees when a process dies."""

import errno
import fcntl
import json
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from benchproof.core.errors import StudyError


@contextmanager
def locked(path: Path, wait: bool = True, shared: bool = False) -> Iterator[int]:
    """Hold a file's lock. Without `wait`, raise BlockingIOError if someone else holds it."""
    if not path.parent.is_dir():
        path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        try:
            mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
            fcntl.flock(descriptor, mode | (0 if wait else fcntl.LOCK_NB))
        except OSError as error:
            if error.errno not in {errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP}:
                raise
            raise StudyError(
                f"The file system of {path.parent.absolute()} has no file locks (flock), so calls could be "
                "paid for twice. Keep the study's folder and its store on another, or mount it with locks."
            ) from None
        yield descriptor
    finally:
        os.close(descriptor)


class ProcessTurn:
    """A file's lock that a process keeps until all its waiting threads have been through, one at a time."""

    def __init__(self, path: Path) -> None:
        self._path, self._held, self._waiting = path, ExitStack(), 0
        self._counting, self._inside = threading.Lock(), threading.Lock()

    @contextmanager
    def take(self) -> Iterator[None]:
        with self._counting:
            if not self._waiting:
                self._held.enter_context(locked(self._path))
            self._waiting += 1
        try:
            with self._inside:
                yield
        finally:
            with self._counting:
                self._waiting -= 1
                if not self._waiting:
                    self._held.close()


def is_held(path: Path) -> bool:
    try:
        with locked(path, wait=False):
            return False
    except BlockingIOError:
        return True


@contextmanager
def shared_state(path: Path, start: Callable[[], dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """A JSON object that every job may read and change, one at a time.

    It is rewritten in place, thousands of times a run, so it must hold nothing that `start` cannot rebuild.
    """
    with locked(path) as descriptor:
        before = os.pread(descriptor, os.fstat(descriptor).st_size, 0)
        try:
            state = json.loads(before)
        except ValueError:
            state = start()
        yield state
        # Padding saves a truncation, which a kill could part from the write.
        after = json.dumps(state).encode().ljust(len(before))
        if after != before:
            os.pwrite(descriptor, after, 0)
