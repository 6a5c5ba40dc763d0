"""JSON values one at a time, from an array, from lines or from one document.

Python's own decoder does the parsing, because logs hold bare NaNs that stricter parsers refuse.
"""

import io
import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from benchproof.core.errors import CutOffError, StudyError
from benchproof.files.text import MAX_BYTES
from benchproof.files.unpacking import check_unpacked, unpacked

CHUNK = 2**18
MAX_BROKEN_LINES = 1000
_GAP = re.compile(r"[ \t\r\n,\ufeff]*")
_LINE_END = re.compile(r"[\r\n]")
_LATER_LINE = re.compile(r"[\r\n]\s*+\S")

# Where a value stands in the unpacked file: its first byte, its size, and the checksum of its bytes.
Span = tuple[int, int, int]


def values_and_spans(path: Path, broken: Callable[[int], None]) -> Iterator[tuple[Any, Span]]:
    """`broken` is told the number of each line that is not JSON, such as the last of a killed run."""
    with unpacked(path) as stream:
        yield from _Stream(path, stream).values(broken)


def values_at(path: Path, spans: Iterable[Span]) -> Iterator[Any]:
    """None where the bytes have changed. Give the spans in order, since gzip is slow to seek backwards."""
    with unpacked(path) as stream:
        codec = _codec(stream)
        for start, size, checksum in spans:
            stream.seek(start)
            data = stream.read(size)
            yield json.loads(data.decode(*codec)) if zlib.crc32(data) == checksum else None


def _codec(stream: Any) -> tuple[str, str]:
    """An encoding and a way with errors, under which text has as many bytes as it was decoded from."""
    head = stream.read(4)
    stream.seek(0)
    encoding: str = json.detect_encoding(head)
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if head.startswith(b"\xff") else "-be"
    return ("utf-8", "surrogateescape") if encoding.startswith("utf-8") else (encoding, "replace")


def _ends_early(error: json.JSONDecodeError) -> bool:
    """Whether the fault lies in the last string, word or number."""
    return error.msg.startswith("Unterminated") or not re.search(r"[\]},]", error.doc[error.pos :])


class _Stream:
    def __init__(self, path: Path, stream: Any) -> None:
        self._path, self._codec = path, _codec(stream)
        self._source = io.TextIOWrapper(stream, *self._codec, newline="")
        self._text, self._at, self._lines_before = "", 0, 0
        self._passed, self._offset = 0, 0  # a place in the text in hand, and its byte in the file

    def values(self, broken: Callable[[int], None]) -> Iterator[tuple[Any, Span]]:
        decode, broken_lines = json.JSONDecoder().raw_decode, 0
        in_array = by_line = False
        while mark := self._next_mark():
            if mark == ("]" if in_array else "[") and not by_line:
                in_array, self._at = not in_array, self._at + 1
                continue
            self._pass()
            start, offset = self._at, self._offset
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
                line_end = _LINE_END.search(self._text, start)
                self._at = line_end.end() if line_end else len(self._text)
            else:
                by_line, data = not in_array, self._pass()
                yield value, (offset, len(data), zlib.crc32(data))
        if in_array:
            raise CutOffError(f"{self._path}: it is cut off, since its list never ends.")

    def _pass(self) -> bytes:
        """The bytes that were gone through since the last call."""
        data = self._text[self._passed : self._at].encode(*self._codec)
        self._passed, self._offset = self._at, self._offset + len(data)
        return data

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
        check_unpacked(self._path, self._source.buffer.tell())
        if more:
            self._pass()
            self._lines_before = self._line(self._at) - 1
            self._text, self._at, self._passed = self._text[self._at :] + more, 0, 0
        return bool(more)

    def _line(self, at: int) -> int:
        return self._lines_before + self._text.count("\n", 0, at) + 1
