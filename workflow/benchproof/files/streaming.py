"""JSON values one at a time, from an array, from lines or from one document.

Python's own decoder does the parsing, because logs hold bare NaNs that stricter parsers refuse.
"""

import io
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from benchproof.core.errors import CutOffError, StudyError
from benchproof.files.text import MAX_BYTES
from benchproof.files.unpacking import unpacked

CHUNK = 2**18
MAX_BROKEN_LINES = 1000
_GAP = re.compile(r"[ \t\r\n,]*")
_LATER_LINE = re.compile(r"\n\s*+\S")


def values_in(path: Path, broken: Callable[[int], None]) -> Iterator[Any]:
    """`broken` is told the number of each line that is not JSON, such as the last of a killed run."""
    with unpacked(path) as stream:
        encoding = json.detect_encoding(stream.peek(4)[:4])
        yield from _Stream(path, io.TextIOWrapper(stream, encoding, errors="replace")).values(broken)


def _ends_early(error: json.JSONDecodeError) -> bool:
    """Whether the fault lies in the last string, word or number."""
    return error.msg.startswith("Unterminated") or not re.search(r"[\]},]", error.doc[error.pos :])


class _Stream:
    def __init__(self, path: Path, source: io.TextIOBase) -> None:
        self._path, self._source = path, source
        self._text, self._at, self._lines_before = "", 0, 0

    def values(self, broken: Callable[[int], None]) -> Iterator[Any]:
        decode, broken_lines = json.JSONDecoder().raw_decode, 0
        in_array = by_line = False
        while mark := self._next_mark():
            if mark == ("]" if in_array else "[") and not by_line:
                in_array, self._at = not in_array, self._at + 1
                continue
            start = self._at
            try:
                value, self._at = decode(self._text, start)
            except json.JSONDecodeError as error:
                # A fault in the last line in hand may only be where the chunk ends.
                is_last = not _LATER_LINE.search(self._text, error.pos)
                if is_last and self._read_on():
                    continue
                broken_lines += 1
                if not by_line or broken_lines > MAX_BROKEN_LINES:
                    place = f"{self._path}, line {self._line(error.pos)}"
                    if is_last and mark in "{[" and _ends_early(error):
                        raise CutOffError(f"{place}: it is cut off.") from None
                    raise StudyError(f"{place}: it is not JSON ({error.msg}).") from None
                broken(self._line(start))
                self._at = self._text.find("\n", start) + 1 or len(self._text)
            else:
                by_line = not in_array
                yield value
        if in_array:
            raise CutOffError(f"{self._path}: it is cut off, since its list never ends.")

    def _next_mark(self) -> str:
        """The first character of the next value, or "" at the end."""
        while True:
            gap = _GAP.match(self._text, self._at)
            assert gap
            self._at = gap.end()
            if self._at < len(self._text) or not self._read_on():
                return self._text[self._at : self._at + 1]

    def _read_on(self) -> bool:
        """Reads as much again as is in hand, so that a long value is parsed only a few times."""
        held = len(self._text) - self._at
        if held >= MAX_BYTES:
            place = f"{self._path}, line {self._line(self._at)}"
            raise StudyError(f"{place}: one record holds more than {MAX_BYTES // 2**20} MiB, the limit.")
        more = self._source.read(min(max(CHUNK, 3 * held), MAX_BYTES - held))
        if more:
            self._lines_before = self._line(self._at) - 1
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _line(self, at: int) -> int:
        return self._lines_before + self._text.count("\n", 0, at) + 1
