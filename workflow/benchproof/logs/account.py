"""What was recognised, how much of it was used, and what was skipped and why."""

from collections import Counter
from collections.abc import Iterator, Sequence

import polars as pl

from benchproof.core.text import printable
from benchproof.core.wording import counted, listed
from benchproof.logs.frames import OVERALL, Columns
from benchproof.logs.log import Log

FILES: Columns = {
    "file": pl.String,
    "tool": pl.String,
    "rows": pl.Int64,
    "used": pl.Int64,
    "skipped": pl.String,
}
MOST_NAMED = 5
NO_SCORE = {
    "grader_failed": "the grader failed",
    "unreadable": "no answer could be found",
    "ungraded": "the log has no grade",
}


def files_table(logs: Sequence[Log]) -> pl.DataFrame:
    rows = [
        (
            log.name,
            log.tool,
            log.rows,
            log.used,
            "; ".join(f"{n} {cause}" for cause, n in log.skipped.items()) or None,
        )
        for log in logs
    ]
    return pl.DataFrame(rows, FILES, orient="row")


def sentences(logs: Sequence[Log], passed_over: dict[str, str]) -> list[str]:
    kinds = dict.fromkeys((log.tool, log.holds_labels) for log in logs)
    said = [
        sentence
        for kind in kinds
        for sentence in _of_one_kind([log for log in logs if (log.tool, log.holds_labels) == kind])
    ]
    if unknown := [name for name, cause in passed_over.items() if not cause]:
        said.append(f"Passed over {counted(len(unknown), 'file')} of no known format: {some(unknown)}.")
    said += [f"Could not read {cause}" for cause in passed_over.values() if cause]
    return [printable(sentence) for sentence in dict.fromkeys(said)]


def some(names: Sequence[str]) -> str:
    more = len(names) - MOST_NAMED
    return listed([*names[:MOST_NAMED], f"{more:,} more"] if more > 0 else names)


def _of_one_kind(logs: Sequence[Log]) -> Iterator[str]:
    files = logs[0].name if len(logs) == 1 else counted(len(logs), "file")
    kind = "a plain table" if logs[0].tool == "table" else logs[0].tool
    rows, used = sum(log.rows for log in logs), sum(log.used for log in logs)
    role = " as labels" * logs[0].holds_labels
    yield f"Read {files} ({kind}){role}, and used {used:,} of {counted(rows, 'row')}."
    for cause, count in sum((log.skipped for log in logs), Counter[str]()).items():
        first = next(log.first_skipped[cause] for log in logs if cause in log.first_skipped)
        yield f"Skipped {counted(count, 'row')}: {cause} ({'first in ' * (count > 1)}{first})."
    if unread := sum(log.battles["score_a"].null_count() for log in logs):
        verdicts = counted(sum(log.battles.height for log in logs), "verdict")
        yield f"Of their {verdicts}, {unread:,} failed or could not be read. None of those counts as a tie."
    answers = pl.concat(log.answers.select("main", "scorer", "status") for log in logs)
    if errors := answers.filter("main", status="error").height:
        yield f"{counted(errors, 'call')} to a model failed. Those answers are counted apart, not as wrong."
    for status, cause in NO_SCORE.items():
        if count := answers.filter(pl.col("scorer") != OVERALL, status=status).height:
            yield f"In {counted(count, 'check')}, {cause}. Those are counted apart, not as wrong."
    yield from (note for log in logs for note in log.notes)
