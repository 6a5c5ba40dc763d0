"""The rows that readers make: verdicts on pairs, and grades beside their answers and items."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import polars as pl

from benchproof.core.data import columns_of
from benchproof.core.records import digest
from benchproof.sources.style import NO_STYLE, AnswerStyle

MODELS = ["model_a", "model_b"]
A_SORTS_FIRST = pl.col("model_a") < pl.col("model_b")
PAIR = [pl.min_horizontal(MODELS).alias("low"), pl.max_horizontal(MODELS).alias("high")]
UNNAMED = ("output 1", "output 2")  # in place of models that a log does not name
STYLES = [f"{count}_{side}" for side in "ab" for count in AnswerStyle._fields]
PLACE, NOWHERE = ["record", "content_a", "content_b"], (None, None, None)
BY_PAIR = "table of pairs"  # the tool of labels that name a pair, and not its question
BATCH = 20_000

BATTLES = columns_of("battles")
GRADED: dict[str, type] = {
    **{name: kind for table in ("items", "answers", "grades") for name, kind in columns_of(table).items()},
    "answer_status": str,  # `status` is the grade's.
    "own_id": str,  # the item's id in its log
    "preamble": str,  # an id for what the model was told beside the prompt
    "wording": str,  # an id for a prompt whose choices are in any order
    "uid": str,  # the tool's id for the answer, which a copy of it keeps
    "spare": bool,  # a reply that the tool neither graded nor counted
    "cached": bool,  # a reply that the tool took from its cache
    "category": str,  # a grade that is no number
}


class Shown(NamedTuple):
    """What a judge of pairs saw, and what it replied."""

    prompt: str
    a: str
    b: str
    replies: Sequence[str] = ()


def shown_in(prompt: object, a: object, b: object, replies: Sequence[str] = ()) -> Shown | None:
    return Shown(str(prompt or ""), a, b, replies) if isinstance(a, str) and isinstance(b, str) else None


def checksum(text: str) -> int:
    """By which to tell that an answer has changed. Like every count in a table, it is below 1e9."""
    return zlib.crc32(text.strip().encode(errors="replace")) >> 3


def place_of(record: int | None, shown: Shown | None) -> tuple[int | None, ...]:
    return (record, checksum(shown.a), checksum(shown.b)) if shown else NOWHERE


class Meeting(NamedTuple):
    """Two answers to one question, before one judge."""

    tool: str
    question: str
    model_a: str
    model_b: str
    judge: str
    turn: int = 1
    style_a: AnswerStyle = NO_STYLE
    style_b: AnswerStyle = NO_STYLE
    condition: str | None = None
    place: tuple[int | None, ...] = NOWHERE

    def battle(
        self,
        score_a: float | None,
        shown_first: str | None,
        weight: float = 1.0,
        raw: tuple[float | None] | None = None,
        is_label: bool = False,
    ) -> tuple[Any, ...]:
        """A row of BATTLES. `raw` holds the score that the tool itself counts, if that is another."""
        tool, question, a, b, judge, turn, style_a, style_b, condition, place = self
        (raw_score,) = raw or (score_a,)
        scores = score_a, weight, raw_score, 0.0 if raw_score is None else weight
        order, status = "recorded" if shown_first else "unknown", "unread" if score_a is None else "ok"
        verdict = (question, turn, a, b, judge, shown_first, *scores, order, status, tool)
        return (*verdict, *style_a, *style_b, condition, 0, is_label, None, *place, None)


def batches(rows: Iterable[Any]) -> Iterator[list[Any]]:
    """A row takes far more memory in Python than in a frame, so few are held at a time."""
    remaining = iter(rows)
    while batch := list(islice(remaining, BATCH)):
        yield batch


def frame_of(rows: Iterable[Any], columns: Mapping[str, type]) -> pl.DataFrame:
    """Each row is a tuple, or a mapping that may lack columns."""
    parts = [pl.DataFrame(batch, columns, orient="row") for batch in batches(rows)]
    return pl.concat([pl.DataFrame(schema=columns), *parts])


def id_of(content: Any) -> str:
    """For a question that has no id but its words."""
    return digest(content)[:12]


def share_of_low(score_a: pl.Expr) -> pl.Expr:
    """That of the model that sorts first, which is the same however the pair is listed."""
    return pl.when(A_SORTS_FIRST).then(score_a).otherwise(1 - score_a)
