"""promptfoo's later evaluations that are no new trials: replies from its cache, and reruns of failures."""

from collections.abc import Iterator, Sequence

import polars as pl

from benchproof.core.data import OVERALL
from benchproof.core.grouping import grouped
from benchproof.sources.log import Log
from benchproof.sources.run import LoggedRun
from benchproof.sources.runs import frozen
from benchproof.stats.picked import are_failures

CACHED = "Replies that promptfoo took from its cache count once."
RERUN = "A later evaluation ran only the tests that had failed, so it only replaces failed calls."
REPLY = pl.struct("content", "answer").hash()


def finish(logs: Sequence[Log]) -> None:
    runs = sorted((run for log in logs for run in log.runs if run.order[0]), key=lambda run: run.order)
    left_out = [*_failures_again(runs), *_from_the_cache(runs)]
    for run, is_needless, note in left_out:
        if (rows := run.rows.remove(is_needless)).height < run.rows.height:
            run.rows, run.figure, run.expected = rows, None, None
            logs[0].note(note)
    emptied = {run for run, *_ in left_out if run.rows.is_empty()}
    for log in logs:
        log.runs = [run for run in log.runs if run not in emptied]


def _failures_again(runs: Sequence[LoggedRun]) -> Iterator[tuple[LoggedRun, pl.Expr, str]]:
    """A second chance for the failures alone would flatter. Under a new set-up, it is part of a run."""
    evaluations = grouped(runs, lambda run: run.order[0])
    tests = [
        pl.concat(run.rows.filter(check=OVERALL) for run in each)
        .group_by("content")
        .agg(failed=pl.min("tool_score") < 1)
        for each in evaluations
    ]
    for n, later in enumerate(evaluations):
        whole = next((m for m in reversed(range(n)) if tests[m].height > tests[n].height), n)
        is_rerun = tests[whole]["content"].is_in(tests[n]["content"].implode())
        if is_rerun.sum() < tests[n].height or not are_failures(is_rerun, tests[whole]["failed"]):
            continue
        for run in later:
            same = [each.rows for each in evaluations[whole] if _set_up(each) == _set_up(run)]
            if same:
                errors = pl.concat(same).filter(status="error")["content"]
                yield run, ~pl.col("content").is_in(errors.implode()), RERUN
            else:
                run.expected = run.found * tests[whole].height // tests[n].height


def _from_the_cache(runs: Sequence[LoggedRun]) -> Iterator[tuple[LoggedRun, pl.Expr, str]]:
    for same in grouped(runs, lambda run: (_set_up(run), frozen(run.design))):
        seen = pl.Series(dtype=pl.UInt64)
        for run in same:
            yield run, pl.col("cached") & REPLY.is_in(seen.implode()), CACHED
            seen = pl.concat([seen, run.rows.select(REPLY).to_series()]).unique()


def _set_up(run: LoggedRun) -> tuple[str, str]:
    return run.model, frozen(run.setup)
