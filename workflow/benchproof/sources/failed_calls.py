"""How a user's table says that a call failed: in its `status`, or in a column of messages."""

from collections.abc import Sequence

import polars as pl

from benchproof.core.answers import GAPS
from benchproof.core.text import folded
from benchproof.files.rows import ERRORS, NOT_GIVEN, Row, column_name
from benchproof.sources.cells import name_unused
from benchproof.sources.log import Log
from benchproof.sources.score_columns import holds_scores

# A bare "failed" may be the grade itself, and a "runtime error" or a "timeout" that of the model's code.
HARNESS_FAILURE = (
    r"(?:^|\W_?)(?:(?:api|http|call|request|provider|(?:internal_?)?server|connection|network|judge|grader)"
    r"_?(?:connection|status)?_?(?:error|fail|timeout|timed_out)|rate_?limit|error_code:_[45]\d\d)"
    rf"|too_many_requests|^(?:[45]\d\d(?:\.0)?|error|errored|{'|'.join(GAPS)})$"
)
UNCLEAR = {"timeout", "time_out", "timed_out", "exception"}
NO_ERROR = {*NOT_GIVEN, "0", "0.0", "false", "no"}


def with_errors(log: Log, table: pl.DataFrame) -> pl.DataFrame:
    """Scripts often score a failed call 0 or a tie, and keep its message in a column of its own."""
    is_graded = pl.col("score").is_not_null() if "score" in table else pl.lit(True)
    for name in table.columns:
        if column_name(name) not in ERRORS:
            continue
        is_failure, is_blank = is_failed_call(pl.col(name)), words_of(pl.col(name)).is_in(NO_ERROR)
        if not holds_scores(rest := table.filter(~is_failure, ~is_blank), name):
            _name_unclear(log, rest.filter(is_graded)[name])
            status = pl.when(is_failure).then(name).otherwise("status" if "status" in table else None)
            table = table.with_columns(status=status).drop(name)
    if "status" in table:
        _name_unclear(log, table.filter(is_graded, words_of(pl.col("status")).is_in(UNCLEAR))["status"])
    return table


def _name_unclear(log: Log, cells: pl.Series) -> None:
    if len(cells):
        first = log.shown(log.state.secrets.cause(cells[0][:4000]))
        log.note(
            f"Rows whose {cells.name} is {first!r} or the like keep their grades ({len(cells):,} in all). "
            "If those were failed calls, leave their grades empty."
        )


def mark_errors(rows: Sequence[Row], column: str, reply: str | None = None) -> list[str]:
    """The same for a table that is read row by row: `column` becomes "error". Gives the notes."""

    def message(row: Row, name: str) -> str:
        is_lost = reply and not row[reply].strip() and folded(row[name]) not in NO_ERROR
        return "error" if is_lost else row[name].strip()

    said = {name: [message(row, name) for row in rows] for name in ERRORS}
    said["status"] = [(row[column] or row["status"]).strip() for row in rows]
    found = with_errors(log := Log(rows[0].path, ""), pl.DataFrame(said))
    is_error = is_failed_call(pl.col("status")) & ~words_of(pl.col("status")).is_in(GAPS)
    for index in found.select(is_error).to_series().arg_true():
        rows[index].cells[column] = "error"
    name_unused(log, [name for name in ERRORS if name in found])
    return log.notes


def is_failed_call(status: pl.Expr) -> pl.Expr:
    return words_of(status).str.contains(HARNESS_FAILURE).fill_null(False)


def words_of(status: pl.Expr) -> pl.Expr:
    return status.str.to_lowercase().str.replace_all(" ", "_")
