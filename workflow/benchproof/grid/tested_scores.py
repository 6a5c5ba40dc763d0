"""Which scores a test of tuning rests on: people's labels or the grades, and answers that were not read."""

import polars as pl

from benchproof.core.data import MODEL_FAILURES
from benchproof.core.results import Result

UNREAD = pl.col("status").is_in([*MODEL_FAILURES])
MAKE_READABLE = "Then ask for a fixed form of answer, raise `max_tokens`, or use a chat model as the grader."


def by_labels(result: Result, rows: pl.DataFrame, tests: str, noun: str, grader: str) -> pl.Series:
    """The `label` in place of each `score` if every score has one. If only some do, a limit says so."""
    known = rows.drop_nulls("score")["label"]
    if known.count() and not known.has_nulls():
        result.notes.append(f"The tests of {tests} rest on the labels, since every scored {noun} has one.")
        return rows.select(score=pl.when(pl.col("score").is_not_null()).then("label"))["score"]
    if known.count():
        result.limits.append(
            f"The tests of {tests} rest on the {grader}s' scores, and would follow the labels only if every "
            f"scored {noun} had one ({known.count():,} of {len(known):,} do). A {grader}'s mistake on the "
            "famous prompt could pass for a boost."
        )
    return rows["score"]
