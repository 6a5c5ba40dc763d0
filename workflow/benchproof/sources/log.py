"""One file as a reader sees it, with the account of what became of its rows."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import polars as pl

from benchproof.core.errors import CutOffError, StudyError
from benchproof.core.secrets import Secrets
from benchproof.core.text import printable, whole_characters
from benchproof.files.sheets import MAX_ROWS
from benchproof.files.streaming import values_and_spans
from benchproof.sources.finding import unpacked_name
from benchproof.sources.frames import BATTLES, Shown
from benchproof.sources.run import LoggedRun

RECORDS_TRIED = 5
NOT_JSON = "not JSON"
# What a record raises when it has not the shape that its tool writes.
MISSHAPEN = (KeyError, IndexError, TypeError, AttributeError, ValueError, OverflowError)

Record = dict[str, Any]
T = TypeVar("T")


class SkipError(Exception):
    """A row is left out, for a cause that follows "Skipped 3 rows:"."""


class CellError(StudyError):
    """A table is one of verdicts or scores, and has a slip in it."""


@dataclass
class ImportState:
    """What all the files of one import share."""

    secrets: Secrets = field(default_factory=Secrets)
    # What was made of each file or folder that explains a log, so that it is read once.
    companions: dict[Path, Any] = field(default_factory=dict)
    stamped: set[int] = field(default_factory=set)  # the records that `refuse_copy` has seen
    columns: Mapping[str, str] = field(default_factory=dict)  # the user's names for ours
    samples: dict[str, str] = field(default_factory=dict)  # the numbers of those that have names


@dataclass
class Log:
    path: Path
    name: str  # from the folder that the user named
    state: ImportState = field(default_factory=ImportState)
    holds_labels: bool = False  # The user says so.
    is_named: bool = False  # by itself, and not through its folder
    tool: str = ""  # once it has been read
    fault: str = ""  # why it could not be
    is_lost: bool = False  # It has a fault, and may be a log, so the audit is incomplete without it.
    rows: int = 0
    record: int = 0  # the number of the one in hand
    place: Callable[[int], str] = lambda row: f"record {row + 1}"  # of a table's row, in the file
    # Each record's `streaming.Span`, end to end. A table's row has only the checksum of its prompt.
    spans: "array[int]" = field(default_factory=lambda: array("q"))
    skipped: Counter[str] = field(default_factory=Counter)
    first_skipped: dict[str, str] = field(default_factory=dict)  # where each cause first arose
    notes: list[str] = field(default_factory=list)
    is_cut_off: bool = False
    simulated: bool = False
    names_the_judge: bool = False  # Its rows do not, so its own name stands in.
    has_no_questions: bool = False  # so that its rows are numbered instead
    has_few_prompts: bool = False  # so that they are clusters only if other files have more
    battles: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=BATTLES))
    runs: list[LoggedRun] = field(default_factory=list)
    scores: pl.DataFrame | None = None  # of a table of scores, as rows of `frames.GRADED`
    kept: Any = None  # what its reader needs again, once all of the tool's logs are read
    _values: Iterator[Any] | None = None

    @cached_property
    def stem(self) -> str:
        return unpacked_name(self.path).stem

    @property
    def used(self) -> int:
        return self.rows - self.skipped.total()

    def skip(self, cause: str, place: str = "", count: int = 1) -> None:
        if count:
            self.skipped[cause] += count
            self.first_skipped.setdefault(cause, f"{self.name}, {place}" if place else self.name)

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def error(self, row: int, cause: str) -> CellError:
        return CellError(f"{self.path}, {self.place(row)}: {cause}")

    def first_records(self) -> list[Record]:
        """A few, by which to recognise the file. `values` then goes on from them."""
        stream = self._stream()
        first = [*islice(stream, RECORDS_TRIED)]
        self._values = chain(first, stream)
        return [each for each in first if isinstance(each, dict)]

    def values(self) -> Iterator[Any]:
        """Once only. The log then lets go of the file, and of the records that were tried."""
        values, self._values = self._values or self._stream(), iter(())
        return values

    def _stream(self) -> Iterator[Any]:
        try:
            for value, span in values_and_spans(self.path, self._broken):
                self.spans.extend(span)
                yield value
        except CutOffError:
            if not self.spans:
                raise
            self.is_cut_off = True

    def _broken(self, line: int) -> None:
        self.rows += 1
        self.skip(NOT_JSON, f"line {line}")

    def refuse_copy(self, record: Record, *keys: str) -> None:
        """A record that bears a clock's time is known again by that time and these keys."""
        time = record.get("tstamp")
        if isinstance(time, float) and time > 1e9 and not time.is_integer():
            if (stamp := hash((time, *(str(record.get(key)) for key in keys)))) in self.state.stamped:
                raise SkipError("a copy of another row")
            self.state.stamped.add(stamp)

    def shown(self, value: object, most: int = 40) -> str:
        """Short and harmless, for a message. A key that was cut short could not be found again to hide it."""
        text = printable(self.state.secrets.text(text_of(value)[: 100 * most]))
        return text if len(text) <= most else f"{text[:most]}..."

    def each(
        self, read: Callable[[Record], Iterable[T]], records: Iterable[Any] | None = None
    ) -> Iterator[T]:
        """All that `read` makes of each record. One that it cannot use is counted, with the cause."""
        for record in self.values() if records is None else records:
            self.rows += 1
            self.record += 1
            if self.rows > MAX_ROWS:
                raise StudyError(f"{self.path}: it has more than {MAX_ROWS:,} rows, the limit for one log.")
            try:
                made = list(read(record))
                self.simulated |= record.get("simulated") is True
            except SkipError as cause:
                self.skip(str(cause), f"record {self.rows}")
            except KeyError as error:
                self.skip(f"with no {self.shown(error.args[0])}", f"record {self.rows}")
            except MISSHAPEN:
                self.skip("not in the layout that the tool writes", f"record {self.rows}")
            else:
                yield from made


class Format(NamedTuple):
    tool: str
    recognises: Callable[[Record], bool]  # by one of a file's first records
    read: Callable[[Log], None]
    # Given all of the tool's logs once they are read, since one may explain another.
    finish: Callable[[Sequence[Log]], None] = lambda logs: None
    suffixes: frozenset[str] = frozenset()  # of files that are known by their name alone
    shown: Callable[[Record], Shown | None] = lambda record: None  # the text of a pair


@contextmanager
def naming_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise StudyError(f"{path}: its JSON is nested too deeply. The limit is about 900 levels.") from None
    except MISSHAPEN as error:
        raise StudyError(f"{path}: it is not in its tool's layout ({type(error).__name__}).") from None


def has(*keys: str) -> Callable[[Record], bool]:
    return lambda record: all(key in record for key in keys)


def text_of(value: object) -> str:
    text = str(value)
    return text if text.isascii() else whole_characters(text)


def name_in(record: Mapping[str, Any], *keys: str, default: str | None = None) -> str:
    """The first of these keys that is filled in."""
    for key in keys:
        value = record.get(key)
        if isinstance(value, str):
            if name := text_of(value).strip():
                return name
        elif isinstance(value, int):
            return str(value)
        elif isinstance(value, float) and value.is_integer():
            return str(int(value))
    if default is None:
        raise KeyError(keys[0])
    return default


def inside(record: Record, *keys: str) -> Record:
    """What these keys lead to. Tools write an empty part as null, or leave it out."""
    for key in keys:
        record = record.get(key) or {}
    return record


def count_of(value: Any) -> int:
    if not 0 <= (count := int(value)) < 2**31:
        raise ValueError(value)
    return count
