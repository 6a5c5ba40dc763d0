"""Turn an SVG into a PNG, once: renders and their failures are kept in the store by content."""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from benchproof.core.errors import StudyError, UnreadableError
from benchproof.core.records import digest, write_atomically
from benchproof.paths import PACKAGE
from benchproof.svg.features import evident_gaps, needs_resolving

TIMEOUT_S = 60
# Part of the key of a drawing with CSS. Raise it when such drawings come out differently.
CSS_REVISION = 1
CRASHES = {-signal.SIGABRT, -signal.SIGSEGV, -signal.SIGBUS, -signal.SIGILL}


class Picture(NamedTuple):
    png: bytes
    gaps: list[str]  # features of the SVG that the renderer draws wrongly


def render_path(key: str) -> Path:
    """Within the store. The file is a line of JSON, then the PNG if there is one."""
    return Path("renders", key[:2], key)


def earlier_picture(store: Path, png: bytes) -> bytes | None:
    """What the same drawing looked like before its CSS was resolved, if the store has that and it differs."""
    note = _correction_path(store, png)
    kept = _kept(store / render_path(note.read_text())) if note.exists() else None
    return kept[1] if kept else None


def _correction_path(store: Path, png: bytes) -> Path:
    return store / "renders" / "corrected" / digest(png)


class Renderer:
    def __init__(self, store: Path, timeout_s: float = TIMEOUT_S, offline: bool = False) -> None:
        """An `offline` study could not have a corrected picture rated, so it keeps the one that was rated."""
        self.used: set[str] = set()
        self._offline = offline
        self._store, self._timeout_s, self._busy = store, timeout_s, threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_child()

    def render(self, svg: str, size: int) -> Picture:
        key = plain_key = digest([svg, size])
        with self._busy:
            if needs_resolving(svg):
                key = digest([svg, size, CSS_REVISION])
                if self._offline and not self._kept(key) and self._kept(plain_key):
                    key = plain_key
            self.used.add(key)
            if not (result := self._kept(key)):
                about, png = result = self._ask_child(svg, size)
                if key != plain_key and png and (earlier := self._kept(plain_key)) and earlier[1] != png:
                    write_atomically(_correction_path(self._store, png), plain_key.encode())
                record = json.dumps(about | {"sha256": digest(png)}).encode() + b"\n" + png
                write_atomically(self._store / render_path(key), record)
        about, png = result
        if about["status"] != "ok":
            raise UnreadableError(about["status"], about["detail"])
        # A kept render may be older than some of the flags.
        return Picture(png, list(dict.fromkeys([*about["gaps"], *evident_gaps(svg)])))

    def _kept(self, key: str) -> tuple[dict[str, Any], bytes] | None:
        return _kept(self._store / render_path(key))

    def _ask_child(self, svg: str, size: int) -> tuple[dict[str, Any], bytes]:
        self._child = self._child or subprocess.Popen(
            [sys.executable, "-P", "-m", "benchproof.svg.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": str(PACKAGE.parent)},
            process_group=0,  # Ctrl-C is for its job, which ends it by closing its input.
        )
        assert self._child.stdin
        assert self._child.stdout
        with suppress(BrokenPipeError, ValueError):
            request = {"svg": svg, "size": size, "timeout_s": self._timeout_s}
            self._child.stdin.write(json.dumps(request).encode() + b"\n")
            self._child.stdin.flush()
            about = json.loads(self._child.stdout.readline())
            if len(png := self._child.stdout.read(about["bytes"])) == about["bytes"]:
                return about, png
        ending = self._child.wait()
        self._stop_child()
        if ending == -signal.SIGPROF:
            return {"status": "render_timeout", "detail": f"not rendered in {self._timeout_s:g} s"}, b""
        if ending in CRASHES:
            return {"status": "render_failed", "detail": "the renderer crashed or ran out of memory"}, b""
        # Not the drawing's fault, so it must not be kept as a failure and paid for again.
        raise StudyError(
            f"The renderer ended with code {ending}: it was killed, or is not installed properly. "
            "`python -m benchproof.svg.worker` shows any error at its start."
        )

    def _stop_child(self) -> None:
        if self._child:
            with suppress(BrokenPipeError), self._child:
                self._child.kill()
            self._child = None


def _kept(path: Path) -> tuple[dict[str, Any], bytes] | None:
    """A render is free, so a damaged one is simply made again."""
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        line, _, png = path.read_bytes().partition(b"\n")
        about = json.loads(line)
        if about["sha256"] == digest(png):
            return about, png
    return None
