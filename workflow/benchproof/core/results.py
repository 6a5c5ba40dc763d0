"""What an audit found. The terminal, the report, the LaTeX files and verdicts.csv all show these."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self, get_args

from benchproof.core.records import read_json, write_json
from benchproof.core.text import shortened
from benchproof.core.wording import NO_NUMBER, decimal

if TYPE_CHECKING:
    import polars as pl

Tables = dict[str, "pl.DataFrame"]
Row = dict[str, Any]
Outcome = Literal["fault", "weakness", "open", "clean"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)  # the most pressing first
ALL_MODELS = "all models"  # the subject of a question on them together
MARGIN = 0.05  # the share of a scale that matters, unless the user says otherwise
LONGEST_TEXT = 6000  # of a case
_NUMBER = re.compile(rf"[-+<>$(\[]*\d(?>(?:[^a-zA-Z]|to|of|and)*)|{NO_NUMBER}|unknown|")


@dataclass(frozen=True)
class Estimate:
    """The one number behind a verdict, with its 95% interval, beside the size that would matter."""

    name: str
    value: float
    low: float | None  # None where everything was counted, so that there is no luck to allow for
    high: float | None
    margin: float
    scale: str = "share"  # from 0 to 1; "points" for a difference of two shares; or words for another scale
    flaw: Literal["above", "below", "either"] = "above"  # the side of the margin on which it matters

    @property
    def limit(self) -> float:
        """The nearer of the limits."""
        return min(self.limits.values(), key=lambda limit: abs(limit - self.value))

    @property
    def limits(self) -> dict[str, float]:
        """Where a flaw begins to matter, by the side on which it then lies."""
        if self.flaw == "either":
            return {"below": -self.margin, "above": self.margin}
        return {self.flaw: self.margin}

    def shown(self, value: float) -> str:
        if self.scale not in ("share", "points"):
            return decimal(value)
        return decimal(100 * value, 1).removesuffix(".0") + "%" * (self.scale == "share")

    def __str__(self) -> str:
        unit = "" if self.scale == "share" else f" {self.scale}"
        ends = [self.shown(end) for end in (self.low, self.high) if end is not None]
        return f"{self.shown(self.value)}{unit}" + (f" ({' to '.join(ends)})" if len(ends) == 2 else "")


@dataclass(frozen=True)
class Verdict:
    """The answer to one question about a model, judge or scorer."""

    subject: str
    question: str
    outcome: Outcome
    sentence: str
    next_step: str = ""  # with its size, unless the outcome is clean
    estimate: Estimate | None = None
    evidence: Sequence[str] = ()  # the names of those figures, exhibits and samples that show this very claim
    drawings: Mapping[str, str] | None = None  # the gallery's filter that shows it, by model and factor


@dataclass(frozen=True)
class Unchecked:
    """A question that these data cannot be asked."""

    subject: str
    question: str
    takes: str  # what it would take, in words that follow "it would take"
    evidence: Sequence[str] = ()  # as a verdict's, where the data give a figure that settles nothing


@dataclass
class Exhibit:
    """A table for people: short, with every cell already formatted."""

    name: str
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    in_summary: bool = False  # in summary.md too

    def numeric(self) -> list[bool]:
        """For each column, whether it holds numbers, and so is set flush right."""
        return [all(_NUMBER.fullmatch(row[index]) for row in self.rows) for index in range(len(self.columns))]


@dataclass
class Case:
    """Something to read in full, such as a flipped pair. Pictures are paths from the study's results."""

    title: str
    texts: dict[str, str]
    pictures: dict[str, str] = field(default_factory=dict)
    changed: Sequence[str] = ()  # the headings of a text and of its altered copy, whose difference matters

    @classmethod
    def of(cls, title: str, texts: Mapping[str, str | None], pictures: Mapping[str, str | None] = {}) -> Self:
        """With those of the texts and pictures that are there."""
        given = {heading: shortened(text, LONGEST_TEXT) for heading, text in texts.items() if text}
        return cls(title, given, {heading: path for heading, path in pictures.items() if path})


@dataclass
class Sample:
    """Some of the cases of one kind, about one subject."""

    name: str
    subject: str  # of the verdicts that it bears on, or "" for all
    title: str
    cases: list[Case]
    total: int  # of such cases, as the verdicts count them
    rest: str  # the table that lists them all, as a path from the study's results


class Place(NamedTuple):
    """A line of a leaderboard."""

    model: str
    score: float
    low: float
    high: float
    shown: str  # the score in words
    could_be_first: bool
    holding: int  # how many of its leads over the models below it hold
    reversed: int


@dataclass
class Ranking:
    """The leaderboard that an answer rests on, the best first."""

    title: str
    places: list[Place]

    @property
    def contenders(self) -> int:
        return sum(place.could_be_first for place in self.places)


@dataclass
class Result:
    """One topic of an audit."""

    audit: str
    title: str
    verdicts: list[Verdict] = field(default_factory=list)
    tables: Tables = field(default_factory=dict, repr=False)
    unchecked: list[Unchecked] = field(default_factory=list)
    # What the evaluation shows: who is first, and which leads hold. The step would settle those that do not.
    answers: list[str] = field(default_factory=list)
    rankings: list[Ranking] = field(default_factory=list)
    next_step: str = ""
    # What labels would settle, each with how many more it would take.
    wanted: dict[str, int] = field(default_factory=dict)
    labels: int = 0  # from its rounds, that it has used
    data: str = "logs"  # the folder under data/ that it rests on
    # Other sentences that belong beside the verdicts.
    headlines: list[str] = field(default_factory=list)
    # Sentences that give the evidence.
    notes: list[str] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)
    # Sentences for a paper's methods section, with credit for any data that was not collected here.
    methods: list[str] = field(default_factory=list)
    # Calls that are unanswered, and logs that are partial. While there are any, every verdict is provisional.
    gaps: list[str] = field(default_factory=list)
    # Formatted, by a few words that become the name of a LaTeX macro.
    numbers: dict[str, str] = field(default_factory=dict)
    exhibits: list[Exhibit] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)
    simulated: bool = False

    def add(self, *found: Verdict | Unchecked | None) -> None:
        self.verdicts += [each for each in found if isinstance(each, Verdict)]
        self.unchecked += [each for each in found if isinstance(each, Unchecked)]

    def add_sample(
        self, name: str, subject: str, title: str, cases: Iterable[Case], total: int, rest: str
    ) -> None:
        if chosen := list(cases):
            self.samples.append(Sample(name, subject, title, chosen, total, rest))

    def _repr_html_(self) -> str:
        """How a notebook shows it."""
        from benchproof.core.summary import Summary  # It imports this module.

        text = "\n".join([*Summary([self]).lines(), f"Tables: {', '.join(self.tables) or 'none'}"])
        return (
            f'<pre class="tex2jax_ignore mathjax_ignore" style="white-space: pre-wrap">{escape(text)}</pre>'
        )

    def save(self, path: Path) -> None:
        """Without the tables, which have files of their own."""
        write_json(path, asdict(replace(self, tables={})))

    @classmethod
    def load(cls, path: Path) -> Self:
        saved = read_json(path)
        saved["verdicts"] = [
            Verdict(**each | {"estimate": each["estimate"] and Estimate(**each["estimate"])})
            for each in saved["verdicts"]
        ]
        saved["unchecked"] = [Unchecked(**each) for each in saved["unchecked"]]
        saved["exhibits"] = [Exhibit(**each) for each in saved["exhibits"]]
        saved["samples"] = [
            Sample(**each | {"cases": [Case(**case) for case in each["cases"]]}) for each in saved["samples"]
        ]
        saved["rankings"] = [
            Ranking(each["title"], [*map(Place._make, each["places"])]) for each in saved["rankings"]
        ]
        return cls(**saved)
