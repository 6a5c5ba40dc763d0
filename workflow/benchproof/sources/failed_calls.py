"""How a user's table says that a call failed: in its `status`, or in a column of messages."""

from collections.abc import Sequence

import polars as pl

from benchproof.core.answers import GAPS
from benchproof.files.rows import ERRORS, NOT_GIVEN, Row, column_name
from benchproof.sources.log import Log
from benchproof.sources.score_columns import holds_scores

# A bare "failed" may be the grade itself, and a "runtime error" or a "timeout" that of the model's code.
HARNESS_FAILURE = (
    r"(?:^|\W_?)(?:(?:api|http|call|request|provider|(?:internal_?)?server|connection|network|judge|grader)"
    r"_?(?:connection|status)?_?(?:error|fail|timeout|timed_out)|rate_?limit|error_code:_[45]\d\d)"
    rf"|too_many_requests|^(?:[45]\d\d|error|errored|{'|'.join(GAPS)})$"
)


def with_errors(log: Log, table: pl.DataFrame) -> pl.DataFrame:
    """Scripts often score a failed call 0 or a tie, and keep its message in a column of its own."""
    for name in table.columns:
        if column_name(name) in ERRORS and not holds_scores(table, name):
            is_failure, is_blank = is_failed_call(pl.col(name)), words_of(pl.col(name)).is_in(NOT_GIVEN)
            if others := table.filter(~is_failure, ~is_blank)[name].to_list():
                log.note(
                    f"Rows whose {name} is not known as a failed call, such as {log.shown(others[0])!r}, "
                    f"count as they stand ({len(others):,} in all). Empty the grade of any that is one."
                )
            status = pl.when(is_failure).then(name).otherwise("status" if "status" in table else None)
            table = table.with_columns(status=status).drop(name)
    return table


def mark_errors(rows: Sequence[Row], column: str) -> list[str]:
    """The same for a table that is read row by row: `column` becomes "error". Gives the notes."""
    log, messages = Log(rows[0].path, ""), {name: [row[name].strip() for row in rows] for name in ERRORS}
    found = with_errors(log, pl.DataFrame(messages).with_columns(status=pl.lit(None, pl.String)))
    for index in found["status"].is_not_null().arg_true():
        rows[index].cells[column] = "error"
    return log.notes


def is_failed_call(status: pl.Expr) -> pl.Expr:
    return words_of(status).str.contains(HARNESS_FAILURE).fill_null(False)


def words_of(status: pl.Expr) -> pl.Expr:
    return status.str.to_lowercase().str.replace_all(" ", "_")
