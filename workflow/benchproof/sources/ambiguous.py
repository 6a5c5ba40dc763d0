"""Headings that could mean two things in a table of scores. The user is asked which."""

import polars as pl

from benchproof.files.rows import column_name
from benchproof.files.sheets import Sheet
from benchproof.sources.cells import ROW, number_of
from benchproof.sources.columns import OF_SCORES
from benchproof.sources.log import CellError, Log
from benchproof.sources.score_columns import class_of, holds_scores, item_of

RELATED = 0.5  # the least correlation of a grader with people that needs no second look
SCORE, LABEL = number_of("score"), number_of("label")


def refuse_ambiguous(log: Log, sheet: Sheet, table: pl.DataFrame) -> None:
    if "score" not in table:
        return
    headings, chosen = {*map(column_name, sheet.frame.columns)}, log.state.columns
    used = next(each for each in OF_SCORES["score"] if each in headings)
    if "score" not in chosen:
        _refuse_rivals(log, table, used)
    if "judge" in table:  # It has a grader, so its scores are grades.
        return
    if "score" not in chosen and "answer" in table:
        if "target" in table:
            _refuse_confidence(log, table, used)
        elif used == "correct":
            _refuse_key(log, table)
    if "label" in headings - {*chosen} and "label" in table and "target" not in table:
        _refuse_classes(log, table, used)


def _refuse_rivals(log: Log, table: pl.DataFrame, used: str) -> None:
    for name in table.columns:
        if (rival := column_name(name)) in OF_SCORES["score"][1:] and holds_scores(table, name):
            for row in _outscored(table, number_of(name) == 1, _is_pass_or_fail(name)):
                cause = f"{rival} passes this answer and fails one that {used} puts higher"
                advice = f"Add --columns score={rival}, or --columns score={used}."
                raise log.error(row, f"{cause}, so either could be the grade. {advice}")


def _refuse_confidence(log: Log, table: pl.DataFrame, used: str) -> None:
    answer, target = class_of("answer"), class_of("target")
    is_classifier = _are_classes(answer, target) & ~_is_pass_or_fail("score")
    for row in _outscored(table, answer == target, is_classifier):
        cause = f"this answer is the target and a wrong one scores higher, so {used} may be a confidence"
        raise log.error(row, f"{cause}. If so, rename it. If it is the grade, add --columns score={used}.")


def _refuse_key(log: Log, table: pl.DataFrame) -> None:
    answer, key = (pl.col(name).str.to_lowercase() for name in ("answer", "score"))
    if table.select(_are_classes(answer, key)).item():
        raise CellError(f"{log.path}: correct is spelt as the answers are, {_either('correct', 'score')}")


def _refuse_classes(log: Log, table: pl.DataFrame, used: str) -> None:
    """A dataset's `label` is on every row and says little of the score. A person's grade is seldom so."""
    item = item_of(table)
    is_unrelated = (LABEL.null_count() == 0) & (pl.corr(SCORE, LABEL) < RELATED)
    is_the_items = (LABEL.n_unique().over(item) == 1).all() & (SCORE.n_unique().over(item) > 1).any()
    if table.select(is_unrelated & (is_the_items | (used != "score"))).item():
        cause = "label is on every row and has little to do with the score"
        raise CellError(f"{log.path}: {cause}, {_either('label', 'label')}")


def _either(heading: str, ours: str) -> str:
    advice = f"If so, add --columns target={heading}. If it is a grade, add --columns {ours}={heading}."
    return f"so it may be the right answer. {advice}"


def _outscored(table: pl.DataFrame, passed: pl.Expr, applies: pl.Expr) -> pl.Series:
    """The first pass that scores below a fail. A grade has none, and a confidence has many."""
    best_fail = SCORE.filter(~passed).max().over("task" if "task" in table else pl.lit(0))
    return table.filter(applies, passed, best_fail > SCORE)[ROW].head(1)


def _are_classes(answer: pl.Expr, key: pl.Expr) -> pl.Expr:
    """Whether nearly every answer is the right one to some item."""
    return answer.is_in(key.implode()).mean() > 0.9


def _is_pass_or_fail(column: str) -> pl.Expr:
    return number_of(column).is_in([0.0, 1.0]).all()
