"""What was recognised, how much of it was used, and what was skipped and why."""

from collections import Counter
from collections.abc import Iterator, Sequence

import polars as pl

from benchproof.core.data import PLAIN_TABLE
from benchproof.core.grouping import grouped
from benchproof.core.wording import counted, some
from benchproof.sources.log import NOT_JSON, Log


def notes_on(tried: Sequence[Log]) -> Iterator[str]:
    for logs in grouped((log for log in tried if log.tool), lambda log: (log.tool, log.holds_labels)):
        yield from _of_one_kind(logs)
    if names := [log.name for log in tried if not log.tool and not log.fault]:
        yield f"Passed over {counted(len(names), 'file')} of no known format: {some(names)}."
    yield from (f"Could not read {log.fault}" for log in tried if log.fault and not log.is_lost)


def gaps_in(tried: Sequence[Log], runs: pl.DataFrame) -> Iterator[str]:
    """A sentence on each log that is cut off or partial."""
    yield from (f"Could not read {log.fault} Nothing in it is counted." for log in tried if log.is_lost)
    for log in (log for log in tried if log.tool):
        if log.is_cut_off:
            yield f"{log.name} is cut off, after {counted(log.rows, 'row')}."
        if broken := log.skipped[NOT_JSON]:
            yield f"{log.name} is cut off or damaged: {broken:,} of its lines could not be read."
    for run in runs.filter(pl.col("members").is_null()).iter_rows(named=True):
        expected, count = run["rows_expected"] or 0, run["rows_found"]
        causes = [run["unfinished"]] if run["unfinished"] else []
        causes += [f"it holds {count:,} of {counted(expected, 'answer')}"] * (count < expected)
        if causes:
            which = f"{run['model']} on {run['task']} ({run['files']})"
            yield f"The log of {which} is partial: {', and '.join(causes)}."


def _of_one_kind(logs: Sequence[Log]) -> Iterator[str]:
    files = logs[0].name if len(logs) == 1 else counted(len(logs), "file")
    kind = "a plain table" if logs[0].tool == PLAIN_TABLE else logs[0].tool
    rows, used = sum(log.rows for log in logs), sum(log.used for log in logs)
    role = " as labels" * logs[0].holds_labels
    yield f"Read {files} ({kind}){role}, and used {used:,} of {counted(rows, 'row')}."
    for cause, count in sum((log.skipped for log in logs), Counter[str]()).items():
        first = next(log.first_skipped[cause] for log in logs if cause in log.first_skipped)
        yield f"Skipped {counted(count, 'row')}: {cause} ({'first in ' * (count > 1)}{first})."
    judged = pl.concat(log.battles.select("score_a", "is_label") for log in logs).filter(~pl.col("is_label"))
    if unread := judged["score_a"].null_count():
        verdicts = counted(judged.height, "verdict")
        yield f"Of {verdicts}, {unread:,} failed or could not be read. They are not counted as ties."
    yield from (note for log in logs for note in log.notes)
