"""Columns that could mean two things in a table of scores. The user is asked which."""

import re

import polars as pl

from benchproof.files.rows import column_name
from benchproof.files.sheets import Sheet
from benchproof.sources.cells import LIKELY, ROW, number_of
from benchproof.sources.columns import OF_SCORES
from benchproof.sources.log import CellError, Log
from benchproof.sources.score_columns import NEARLY_ALL, class_of, holds_scores, item_of

RELATED = 0.5  # the least correlation of a grader with people that needs no second look
FEW_MATCHES, FEW_ANSWERS = 0.02, 10  # a share that is too low to believe, and the answers that show it
SCORE, LABEL = number_of("score"), number_of("label")


def refuse_ambiguous(log: Log, sheet: Sheet, table: pl.DataFrame) -> None:
    if "score" not in table:
        return
    headings, chosen = {*map(column_name, sheet.frame.columns)}, log.state.columns
    used = next(each for each in OF_SCORES["score"] if each in headings)
    may_be_key = "label" in headings - {*chosen} and "label" in table and "target" not in table
    if "score" not in chosen:
        _refuse_rivals(log, table, used)
    if "score" not in chosen and "answer" in table and "judge" not in table:  # A grader's scores are grades.
        if may_be_key or "target" in table:
            _refuse_confidence(log, table, used, "label" if may_be_key else "target")
        if used == "correct" and "target" not in table:
            _refuse_key(log, table)
    if may_be_key and table.select(LABEL.is_not_null().mean() > NEARLY_ALL).item():  # People label fewer.
        _refuse_classes(log, table, used)


def refuse_unmatched(log: Log, rows: pl.DataFrame) -> None:
    """Where an exact match fails nearly all, the two are written differently, unless both are numbers."""
    rows = rows.drop_nulls(["answer", "target", "score"])
    are_whole = pl.all_horizontal(class_of(name).str.contains(r"^-?\d+$") for name in ("answer", "target"))
    is_suspect = (pl.len() >= FEW_ANSWERS) & (pl.mean("score") < FEW_MATCHES) & (are_whole.mean() < 0.5)
    for row, answer, target in rows.filter(is_suspect, score=0)[ROW, "answer", "target"].head(1).rows():
        raise log.error(
            row,
            f"the answer is {log.shown(answer)!r} and the target is {log.shown(target)!r}. Almost no answer "
            "equals its target. Write them alike, or name a column of grades with --columns score=COLUMN. "
            "To grade them as they are, add --columns \"judge='exact'\".",
        )


def refuse_pooled(log: Log, table: pl.DataFrame) -> None:
    """A column that splits every prompt's rows evenly, such as `system`, may tell several models apart."""
    if "prompt" not in table or table["prompt"].is_unique().all():
        return
    key = [name for name in ("task", "model", "prompt", "judge") if name in table]
    for name in [name for name in table.columns if name not in {*OF_SCORES, ROW}]:
        is_trial, is_model = (re.search(LIKELY[each], name, re.I) for each in ("sample", "model"))
        if is_trial or ("item" in table and not is_model):
            continue
        values = table[name].n_unique()
        is_even = (pl.len().over(*key, name) * values == pl.len().over(key)).mean() > NEARLY_ALL
        if 1 < values <= table.height / 2 and table.select(is_even).item():
            shown = log.shown(name)
            raise CellError(
                f"{log.path}: rows with the same prompt differ in {shown}, so they may not be one model's "
                f"trials. Add --columns model={shown}, task={shown} or sample={shown}, whichever it is."
            )


def _refuse_rivals(log: Log, table: pl.DataFrame, used: str) -> None:
    for name in table.columns:
        if (rival := column_name(name)) in OF_SCORES["score"][1:] and holds_scores(table, name):
            passed = number_of(name) == 1
            is_outscored = _by_task(table, SCORE.filter(~passed).max()) > SCORE
            for row in table.filter(_is_pass_or_fail(name), passed, is_outscored)[ROW].head(1):
                cause = f"{rival} passes this answer and fails one that {used} puts higher"
                advice = f"Add --columns score={rival}, or --columns score={used}."
                raise log.error(row, f"{cause}, so either could be the grade. {advice}")


def _refuse_confidence(log: Log, table: pl.DataFrame, used: str, key: str) -> None:
    """A grade gives full marks to every answer that is the right class, and a confidence does not."""
    answer, right, score = class_of("answer"), class_of(key), SCORE.round(6)
    is_right = answer == right
    is_short = is_right & (score < _by_task(table, score.max()))
    # With many classes, a wrong answer is seldom another item's target.
    is_usual = (is_short.sum() >= FEW_ANSWERS) & (is_short.sum() > NEARLY_ALL * is_right.sum())
    is_classifier = (_are_classes(answer, right) | is_usual) & ~_is_pass_or_fail("score")
    for row in table.filter(is_classifier, is_short)[ROW].head(1):
        cause = f"this answer equals its {key} and another scores higher, so {used} may be a confidence"
        raise log.error(row, f"{cause}. If so, rename it. If it is the grade, add --columns score={used}.")


def _refuse_key(log: Log, table: pl.DataFrame) -> None:
    answer, key = (pl.col(name).str.to_lowercase() for name in ("answer", "score"))
    if table.select(_are_classes(answer, key)).item():
        raise CellError(f"{log.path}: correct is spelt as the answers are, {_either('correct', 'score')}")


def _refuse_classes(log: Log, table: pl.DataFrame, used: str) -> None:
    """A person's grade follows the score. A dataset's `label` says little of it."""
    item, related = item_of(table), pl.corr(SCORE, LABEL)
    is_the_items = (LABEL.n_unique().over(item) == 1).all() & (SCORE.n_unique().over(item) > 1).any()
    signs = {}
    if "answer" in table:
        answer, key = class_of("answer"), class_of("label")
        fits_better = pl.corr(SCORE, (answer == key).cast(pl.Float64)) > related
        signs["answers score higher where they equal label"] = _are_classes(answer, key) & fits_better
    if "judge" not in table:
        is_unrelated = (related < RELATED) & (is_the_items | (used != "score"))
        signs["label has little to do with the score"] = is_unrelated
    for cause, is_seen in signs.items():
        if table.select(is_seen).item():
            raise CellError(f"{log.path}: {cause}, {_either('label', 'label')}")


def _either(heading: str, ours: str) -> str:
    advice = f"If so, add --columns target={heading}. If it is a grade, add --columns {ours}={heading}."
    return f"so it may be the right answer. {advice}"


def _by_task(table: pl.DataFrame, value: pl.Expr) -> pl.Expr:
    return value.over("task") if "task" in table else value


def _are_classes(answer: pl.Expr, key: pl.Expr) -> pl.Expr:
    """Whether nearly every answer is the right one to some item."""
    return answer.is_in(key.implode()).mean() > NEARLY_ALL


def _is_pass_or_fail(column: str) -> pl.Expr:
    return number_of(column).is_in([0.0, 1.0]).all()
