"""promptfoo's later evaluations that are no new trials: replies from its cache, and reruns of failures."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

import polars as pl

from benchproof.core.data import OVERALL
from benchproof.core.grouping import grouped
from benchproof.sources.log import Log
from benchproof.sources.run import LoggedRun
from benchproof.sources.runs import frozen
from benchproof.stats.picked import are_failures

CACHED = "Replies that promptfoo took from its cache count once, with their latest grades."
RERUN = "A later evaluation ran only the tests that had failed, so it only replaces failed calls and grades."
REPLY = pl.struct("content", "answer").hash()

Needless = tuple[LoggedRun, pl.Expr, str]  # which of a run's rows, and why


def finish(logs: Sequence[Log]) -> None:
    runs = sorted((run for log in logs for run in log.runs if run.order[0]), key=lambda run: run.order)
    for run, is_needless, note in chain(_failures_again(runs), _from_the_cache(runs)):
        if (rows := run.rows.remove(is_needless)).height < run.rows.height:
            run.rows, run.figure, run.expected = rows, None, None
            logs[0].note(note)
    for log in logs:
        log.runs = [run for run in log.runs if run.rows.height]


def _failures_again(runs: Sequence[LoggedRun]) -> Iterator[Needless]:
    """A second chance for the failures alone would flatter. Under a new set-up, it is part of a run."""
    evaluations = grouped(runs, lambda run: run.order[0])
    tests = [
        pl.concat(run.rows.filter(check=OVERALL) for run in each)
        .group_by("content")
        .agg(failed=pl.min("tool_score") < 1)
        for each in evaluations
    ]
    for n, later in enumerate(evaluations):
        if not (wholes := [m for m in range(n) if _are_failures_of(tests[m], tests[n])]):
            continue
        earlier = [each for m in range(n) if tests[m].height > tests[n].height for each in evaluations[m]]
        for run in later:
            if same := [each for each in earlier if _set_up(each) == _set_up(run)]:
                yield run, _is_graded_in(same), RERUN
                yield from ((each, _is_graded_in([run]), RERUN) for each in same)
            else:
                run.expected = run.found * tests[wholes[0]].height // tests[n].height


def _is_graded_in(runs: Sequence[LoggedRun]) -> pl.Expr:
    graded = pl.concat(run.rows for run in runs).filter(check=OVERALL).drop_nulls("score")
    return pl.col("content").is_in(graded["content"].implode())


def _are_failures_of(whole: pl.DataFrame, part: pl.DataFrame) -> bool:
    if part.height >= whole.height:
        return False
    is_rerun = whole["content"].is_in(part["content"].implode())
    return is_rerun.sum() == part.height and are_failures(is_rerun, whole["failed"])


def _from_the_cache(runs: Sequence[LoggedRun]) -> Iterator[Needless]:
    """Each cached reply replaces one earlier copy, since the grader may have been mended."""
    for same in grouped(runs, lambda run: (_set_up(run), frozen(run.design))):
        replayed = Counter[int]()
        for run in reversed(same):
            rows, copies = run.rows.filter(check=OVERALL), list[str]()
            for uid, reply in rows.select("uid", REPLY).rows() if replayed else []:
                if replayed[reply]:
                    replayed[reply] -= 1
                    copies.append(uid)
            is_copy = pl.col("uid").is_in(copies)
            replayed.update(
                rows.filter("cached", pl.col("score").is_not_null() | is_copy).select(REPLY)[:, 0]
            )
            yield run, is_copy, CACHED


def _set_up(run: LoggedRun) -> tuple[str, str]:
    return run.model, frozen(run.setup)
