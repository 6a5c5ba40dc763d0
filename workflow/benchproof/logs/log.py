"""One file as a reader sees it, with the account of what became of its rows."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import polars as pl

from benchproof.core.errors import StudyError
from benchproof.core.text import printable, whole_characters
from benchproof.logs.finding import unpacked_name
from benchproof.logs.frames import ANSWERS, BATTLES, LABELS
from benchproof.logs.streaming import values_in

MAX_ROWS = 10_000_000
# What a record raises when it has not the shape that its tool writes.
MISSHAPEN = (KeyError, IndexError, TypeError, AttributeError, ValueError, OverflowError)

Record = dict[str, Any]
T = TypeVar("T")


class SkipError(Exception):
    """A row is left out, for a cause that follows a count: "of a model against itself"."""


@dataclass
class Log:
    path: Path
    name: str  # from the folder that the user named, so that it is the same in a replay
    holds_labels: bool = False  # The user says so.
    tool: str = ""
    rows: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    first_skipped: dict[str, str] = field(default_factory=dict)  # where each cause first arose
    notes: list[str] = field(default_factory=list)
    companions: set[Path] = field(default_factory=set)  # other files that were read for this one's sake
    simulated: bool = False
    battles: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=BATTLES))
    labels: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=LABELS))
    answers: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=ANSWERS))

    @property
    def stem(self) -> str:
        return unpacked_name(self.path).stem

    @property
    def used(self) -> int:
        return self.rows - self.skipped.total()

    def skip(self, cause: str, place: str = "", count: int = 1) -> None:
        if count:
            self.skipped[cause] += count
            self.first_skipped.setdefault(cause, f"{self.name}, {place}" if place else self.name)

    def discard(self, cause: str) -> None:
        self.skip(cause, count=self.used)
        self.battles, self.labels, self.answers = (
            self.battles.clear(),
            self.labels.clear(),
            self.answers.clear(),
        )

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def values(self) -> Iterator[Any]:
        def broken(line: int) -> None:
            self.rows += 1
            self.skip("not JSON", f"line {line}")

        return values_in(self.path, broken)

    def each(
        self, read: Callable[[Record], Iterable[T]], records: Iterable[Any] | None = None
    ) -> Iterator[T]:
        """All that `read` makes of each record. One that it cannot use is counted, with the cause."""
        for record in self.values() if records is None else records:
            self.rows += 1
            if self.rows > MAX_ROWS:
                raise StudyError(f"{self.path}: it has more than {MAX_ROWS:,} rows, the limit for one log.")
            try:
                made = list(read(record))
                self.simulated |= record.get("simulated") is True
            except SkipError as cause:
                self.skip(str(cause), f"record {self.rows}")
            except MISSHAPEN as error:
                lacking = isinstance(error, KeyError)
                cause_ = f"with no {shown(error.args[0])}" if lacking else "not as the tool writes them"
                self.skip(cause_, f"record {self.rows}")
            else:
                yield from made


class Format(NamedTuple):
    """`read` fills in all of a tool's logs together, since one may explain another."""

    tool: str
    recognises: Callable[[Record], bool]  # by a file's first record
    read: Callable[[Sequence[Log]], None]
    suffixes: frozenset[str] = frozenset()  # of files that are known by their name alone


@contextmanager
def naming_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise StudyError(f"{path}: its JSON is nested too deeply. The limit is about 900 levels.") from None
    except MISSHAPEN as error:
        raise StudyError(f"{path}: it is not as its tool writes it ({shown(repr(error), 120)}).") from None


def one_at_a_time(read: Callable[[Log], None]) -> Callable[[Sequence[Log]], None]:
    def read_all(logs: Sequence[Log]) -> None:
        for log in logs:
            with naming_faults(log.path):
                read(log)

    return read_all


def has(*keys: str) -> Callable[[Record], bool]:
    return lambda record: all(key in record for key in keys)


def text_of(value: object) -> str:
    text = str(value)
    return text if text.isascii() else whole_characters(text)


def name_in(record: Mapping[str, Any], *keys: str, default: str | None = None) -> str:
    """The first of these keys that is filled in."""
    for key in keys:
        value = record.get(key)
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if isinstance(value, str | int) and (name := text_of(value).strip()):
            return name
    if default is None:
        raise KeyError(keys[0])
    return default


def count_of(value: Any) -> int:
    if not 0 <= (count := int(value)) < 2**31:
        raise ValueError(value)
    return count


def shown(value: object, most: int = 40) -> str:
    """Short and harmless, for a message."""
    text = printable(text_of(value)[: most + 1])
    return text if len(text) <= most else f"{text[:most]}..."
