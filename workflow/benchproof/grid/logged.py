"""Audit the logs of another evaluation tool: its scores, and the twins among its items."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from benchproof.core.errors import StudyError
from benchproof.core.results import Result
from benchproof.files.tables import table_of
from benchproof.grid.twins.analysis import analyse
from benchproof.grid.twins.criteria import Criteria
from benchproof.grid.twins.logged_scores import describe_scores
from benchproof.logs.frames import Logs
from benchproof.logs.read import read_logs


def audit_logs(logs: Logs) -> list[Result]:
    scores = _with_twins(logs)
    twins = analyse(scores.tables, Criteria())
    twins.simulated = logs.simulated
    return [twins, scores]


def import_logs(logs: Sequence[Path]) -> Result:
    return _with_twins(read_logs(logs))


def _with_twins(logs: Logs) -> Result:
    answers = logs.answers.filter("main")
    if answers.is_empty():
        raise StudyError(
            "grid.logs: they hold no graded answers. A judge's verdicts on pairs go under swap.logs."
        )
    result = describe_scores(answers)
    result.notes += logs.notes
    result.simulated = logs.simulated
    result.tables["scores"] = _as_twin_scores(answers)
    return result


def _as_twin_scores(answers: pl.DataFrame) -> pl.DataFrame:
    """A family may span tasks, such as one of originals and one of twins, unless each has an original."""

    def in_task(column: str) -> pl.Expr:
        return pl.format("{}/{}", "task", column)

    task = pl.col("task")
    shared_name = task.filter(pl.col("famous")).n_unique().over("family") > 1
    named = answers.with_columns(
        family=pl.when(shared_name).then(in_task("family")).otherwise("family"),
        item=pl.when(task.n_unique() > 1).then(in_task("item")).otherwise("item"),
    )
    empty = table_of("grid/twin_scores")
    return pl.concat([empty, named], how="diagonal_relaxed").select(empty.columns)
