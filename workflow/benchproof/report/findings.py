"""What one topic of an audit has to say. The report, the LaTeX files and the terminal all show this."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from benchproof.files.records import read_json, write_json
from benchproof.provenance import SIMULATED

NO_NUMBER = "n/a"
_NUMBER = re.compile(rf"[-+<>$(\[]*\d(?:[^a-zA-Z]|to|of|and)*+|{NO_NUMBER}|unknown|")


@dataclass
class Table:
    """A table for people: short, with every cell already formatted."""

    name: str
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]

    def numeric(self) -> list[bool]:
        """For each column, whether it holds numbers, and so is set flush right."""
        return [all(_NUMBER.fullmatch(row[index]) for row in self.rows) for index in range(len(self.columns))]


@dataclass
class Case:
    """Something to read in full, such as a flipped pair. Pictures are paths, by their heading."""

    title: str
    texts: dict[str, str]
    pictures: dict[str, str] = field(default_factory=dict)


@dataclass
class Findings:
    title: str
    # Plain sentences that lead the report and are printed when the run ends.
    verdicts: list[str] = field(default_factory=list)
    # Sentences that give the evidence.
    notes: list[str] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)
    # Calls that are still unanswered. While there are any, every verdict is provisional.
    gaps: list[str] = field(default_factory=list)
    # Headline numbers, formatted, by a few words that become the name of a LaTeX macro.
    numbers: dict[str, str] = field(default_factory=dict)
    tables: list[Table] = field(default_factory=list)
    cases_title: str = ""
    cases: list[Case] = field(default_factory=list)
    simulated: bool = False

    def save(self, path: Path) -> None:
        write_json(path, asdict(self) | {"simulated": self.simulated or SIMULATED.get()})

    @classmethod
    def load(cls, path: Path) -> Self:
        saved = read_json(path)
        saved["tables"] = [Table(**table) for table in saved["tables"]]
        saved["cases"] = [Case(**case) for case in saved["cases"]]
        return cls(**saved)


def decimal(value: float | None, places: int = 2, signed: bool = False) -> str:
    return NO_NUMBER if value is None else f"{value:{'+' if signed else ''}z.{places}f}"


def percent(share: float | None, places: int = 0) -> str:
    return NO_NUMBER if share is None else f"{share:z.{places}%}"


def dollars(amount: float | None) -> str:
    return "unknown" if amount is None else f"${amount:,.{4 if 0 < amount < 0.1 else 2}f}"


def p_value(p: float | None) -> str:
    return NO_NUMBER if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last
