"""What every log becomes: verdicts on pairs, people's votes, or graded answers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import polars as pl

from benchproof.core.records import digest
from benchproof.logs.style import NO_STYLE, Style

UNNAMED = ("output 1", "output 2")  # in place of models that a log does not name
STYLES = [f"{count}_{side}" for side in "ab" for count in Style._fields]
OVERALL = "overall"  # the scorer that stands for all of an answer's checks together
BATCH = 20_000

Columns = Mapping[str, type[pl.DataType]]
BATTLES: Columns = {
    "question": pl.String,
    "turn": pl.Int32,
    **dict.fromkeys(["model_a", "model_b", "judge", "shown_first"], pl.String),
    **dict.fromkeys(["score_a", "weight", "raw_score_a", "raw_weight"], pl.Float64),
    **dict.fromkeys(["order", "status", "tool"], pl.String),
    **dict.fromkeys(STYLES, pl.Int32),
}
LABELS: Columns = {
    "question": pl.String,
    "turn": pl.Int32,
    **dict.fromkeys(["model_a", "model_b", "rater"], pl.String),
    "score_a": pl.Float64,
}
ANSWERS: Columns = {
    **dict.fromkeys(["tool", "task", "model", "item"], pl.String),
    "sample": pl.Int64,
    "family": pl.String,
    "famous": pl.Boolean,
    **dict.fromkeys(["control_for", "prompt", "target", "answer", "scorer", "check"], pl.String),
    "main": pl.Boolean,
    **dict.fromkeys(["judge", "status"], pl.String),
    **dict.fromkeys(["score", "tool_score"], pl.Float64),
    **dict.fromkeys(["detail", "kind", "expected"], pl.String),
    "negated": pl.Boolean,
    "rule": pl.String,
}


@dataclass(frozen=True)
class Logs:
    battles: pl.DataFrame
    labels: pl.DataFrame
    answers: pl.DataFrame
    files: pl.DataFrame  # file, tool, rows, used, skipped
    notes: list[str]  # what was recognised, used and skipped
    simulated: bool


class Pair(NamedTuple):
    """Two answers to one question, before one judge."""

    tool: str
    question: str
    model_a: str
    model_b: str
    judge: str
    turn: int = 1
    style_a: Style = NO_STYLE
    style_b: Style = NO_STYLE

    def battle(
        self,
        score_a: float | None,
        shown_first: str | None,
        weight: float = 1.0,
        raw: tuple[float | None] | None = None,
    ) -> tuple[Any, ...]:
        """A row of BATTLES. `raw` holds the score that the tool itself counts, if that is another."""
        (raw_score,) = raw or (score_a,)
        return (
            *(self.question, self.turn, self.model_a, self.model_b, self.judge, shown_first),
            *(score_a, weight, raw_score, 0.0 if raw_score is None else weight),
            *("recorded" if shown_first else "unknown", "unread" if score_a is None else "ok", self.tool),
            *self.style_a,
            *self.style_b,
        )


def frame_of(rows: Iterable[tuple[Any, ...] | Mapping[str, Any]], columns: Columns) -> pl.DataFrame:
    """In batches, since a row takes far more memory in Python than in a frame."""
    remaining, parts = iter(rows), [pl.DataFrame(schema=columns)]
    while batch := list(islice(remaining, BATCH)):
        parts.append(pl.DataFrame(batch, columns, orient="row"))
    return pl.concat(parts)


def id_of(content: Any) -> str:
    """For a question that has no id but its words."""
    return digest(content)[:12]
