"""Which logged runs are one run, which are repeats, and which are rivals."""

import json
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import polars as pl

from benchproof.core.grouping import grouped
from benchproof.core.records import digest
from benchproof.core.wording import counted
from benchproof.sources.log import Log
from benchproof.sources.run import EXCLUDED, LoggedRun, Setup

T = TypeVar("T")
SAMPLE = ["item", "content", "sample"]
# Of one run's items. A few may be duplicates, but if many are, what they ask lies elsewhere.
CONTENTS_DIFFER = pl.n_unique("content") >= 0.9 * pl.n_unique("item")
_NTH = pl.col("item").rank("dense").over("content")
BY_CONTENT = pl.when(_NTH > 1).then(pl.format("{} #{}", "content", _NTH)).otherwise("content")
FEW_SHARED = 0.1  # of the smaller design's items


def frozen(settings: Setup) -> str:
    return json.dumps(settings, sort_keys=True)


def distinct_runs(logs: Sequence[Log]) -> list[LoggedRun]:
    """Each run once, however its rows were split, merged, copied, retried or scored again."""
    runs = [run for log in logs for run in log.runs]
    for run in runs:
        run.rows = run.rows.with_columns(pl.col("content").fill_null(""))
    runs.sort(key=lambda run: (run.order, run.rows.height, run.rows.hash_rows().sum()))

    def execution(run: LoggedRun) -> Hashable:
        design = {key: value for key, value in run.design.items() if not key.startswith("grader")}
        asked = frozen(design if run.retried else run.design)
        return run.tool, run.task, run.model, run.origin or id(run), frozen(run.setup), asked

    joined = [run for parts in grouped(runs, execution) for run in _joined(parts)]
    namesakes = grouped(joined, lambda run: (run.task, run.model))
    kept = [run for same in namesakes for run in _without_copies(same)]
    for tool in dict.fromkeys(run.tool for run in runs):
        before, after = (sum(run.found for run in each if run.tool == tool) for each in (runs, kept))
        if before > after:
            first = next(log for log in logs if log.runs and log.runs[0].tool == tool)
            first.note(f"{before - after:,} of {tool}'s answers were copies or retries, and count once.")
    for same in grouped(kept, lambda run: run.task):
        _drop_excluded(same, logs[0])
    return kept


def _drop_excluded(runs: Sequence[LoggedRun], log: Log) -> None:
    """An item that all rivals exclude is no part of the task. Any other may have been picked to flatter."""
    status, item, check = pl.col("status"), pl.col("item"), pl.col("check")
    if not any(EXCLUDED in run.rows["status"] for run in runs):
        return
    # A score that has parts is struck out as a whole.
    rows = pl.concat(run.rows.filter(check.is_in([run.check, run.check.partition("/")[0]])) for run in runs)
    items = rows.filter((status == EXCLUDED).all().over(item), len(runs) > 1)["item"].unique()
    if len(items):
        log.note(f"Left out: {counted(len(items), 'item')} that every run excludes.")
    for run in runs:
        before = run.found
        run.rows = run.rows.remove(item.is_in(items.implode())).with_columns(
            status.replace(EXCLUDED, "ungraded")
        )
        run.expected = run.expected and run.expected - before + run.found


def _joined(parts: Sequence[LoggedRun]) -> list[LoggedRun]:
    """Parts of one origin. Unless the tool retries, parts that disagree on an answer are separate runs."""
    wholes: list[LoggedRun] = []
    for part in parts:
        place = next((n for n, whole in enumerate(wholes) if part.retried or _fit(whole, part)), None)
        if place is None:
            wholes.append(part)
        else:
            wholes[place] = _after(wholes[place], part)
    return wholes


def _fit(first: LoggedRun, second: LoggedRun) -> bool:
    both = first.rows.join(second.rows, [*SAMPLE, "check"])
    same = [pl.col(name).eq_missing(pl.col(f"{name}_right")) for name in ("answer", "tool_score")]
    return bool(both.select(pl.all_horizontal(same).all()).item())


def _after(earlier: LoggedRun, later: LoggedRun) -> LoggedRun:
    """A later try of an answer replaces an earlier one, unless only the earlier was graded."""
    rows = pl.concat(run.rows.with_columns(attempt=n) for n, run in enumerate([earlier, later]))
    is_graded = pl.col("score").is_not_null() | (pl.col("status") == EXCLUDED)
    standing = 2 * is_graded.any().over(*SAMPLE, "attempt") + pl.col("attempt")
    rows = rows.with_columns(standing=standing).filter(pl.col("standing") == pl.max("standing").over(SAMPLE))
    is_scored = later.rows["score"].count() or not earlier.rows["score"].count()
    header = later if is_scored else earlier
    unfinished = header.unfinished if earlier.unfinished or later.retried else ""
    files = sorted({*earlier.files, *later.files})
    return replace(header, rows=rows.drop("attempt", "standing"), files=files, unfinished=unfinished)


def _without_copies(runs: Sequence[LoggedRun]) -> Iterator[LoggedRun]:
    """Such as shards beside the log that merges them, or one run exported in two formats."""
    kept: dict[LoggedRun, set[str | None]] = {}
    for run in sorted(runs, key=lambda run: (run.found, run.figure is not None), reverse=True):
        ids = set(run.rows["uid"]) if len(runs) > 1 else set()
        wholes = [other for other, its in kept.items() if None not in ids and ids and ids <= its]
        # An export may keep fewer settings, but none that differs.
        is_copy = any(run.settings.items() <= w.settings.items() and run.check == w.check for w in wholes)
        if not is_copy and not any(_redoes(other, run) for other in runs):
            kept[run] = ids
    return (run for run in runs if run in kept)


def _redoes(later: LoggedRun, stopped: LoggedRun) -> bool:
    """Whether a run that was stopped was done again from the start, and finished."""
    if not stopped.unfinished or later.unfinished or later.order <= stopped.order:
        return False
    is_alike = (later.setup, later.design) == (stopped.setup, stopped.design)
    has_all = later.found >= (stopped.expected or 0) and set(stopped.rows["item"]) <= set(later.rows["item"])
    return is_alike and has_all


def tell_items_apart(runs: Sequence[LoggedRun]) -> None:
    """Two items of a task that share an id, but not their content, get a name each."""
    for same in grouped(runs, lambda run: run.task):
        if _are_shuffled(same):
            for run in same:
                run.rows = run.rows.with_columns(item=BY_CONTENT)
        items = pl.concat(run.rows.select("item", "content") for run in same).unique().sort("item", "content")
        nth = pl.int_range(pl.len()).over("item") + 1
        name = pl.when(pl.len().over("item") > 1).then(pl.format("{} #{}", "item", nth)).otherwise("item")
        names = items.with_columns(name=name)
        for run in same:
            rows = run.rows.join(names, ["item", "content"], maintain_order="left")
            run.rows = rows.with_columns(own_id="item", item="name").drop("name")


def _are_shuffled(runs: Sequence[LoggedRun]) -> bool:
    """Whether ids are mere positions, which hold the same contents in another order in each run."""
    items = [run.rows.select("item", "content").unique() for run in runs]
    if not all(each.select(CONTENTS_DIFFER).item() for each in items):
        return False
    every = pl.concat(each.filter(pl.col("content").is_unique()) for each in items).unique()
    return every["item"].is_duplicated().any() and every["content"].is_duplicated().any()


def boards_of(runs: Sequence[LoggedRun]) -> list[list[LoggedRun]]:
    """Runs of one task are compared, unless they were scored otherwise or designed for other items."""
    boards = []
    for same in grouped(runs, lambda run: (run.tool, run.task)):
        scored = [run for run in same if run.rows["score"].count()] or same
        for run in same:
            if run not in scored and not run.members:
                run.check, run.reducer, run.aggregation = scoring(scored[0])
        for alike in grouped(same, scoring):
            boards += _sharing_items(grouped(alike, lambda run: frozen(run.design)))
    return boards


def scoring(run: LoggedRun) -> tuple[str, str, str]:
    return run.check, run.reducer, run.aggregation


def _sharing_items(designs: Sequence[list[LoggedRun]]) -> list[list[LoggedRun]]:
    boards: list[tuple[list[LoggedRun], set[str]]] = []
    for runs in designs:
        items = {item for run in runs for item in run.rows["item"].unique()} if len(designs) > 1 else set()
        items |= {task for run in runs for task in run.members}
        met = [each for each in boards if len(each[1] & items) > FEW_SHARED * min(len(each[1]), len(items))]
        boards = [board for board in boards if board not in met]
        boards.append(([run for board in met for run in board[0]] + runs, items.union(*(b[1] for b in met))))
    return [runs for runs, _ in boards]


def agreeing(parts: Iterable[T], values: Callable[[T], dict[Any, Any]]) -> list[list[T]]:
    """Each part joins the first group that has no other value for any of its keys."""
    groups: list[tuple[dict[Any, Any], list[T]]] = []
    for part in parts:
        own = values(part)
        fitting = (each for each in groups if all(each[0].get(key, own[key]) == own[key] for key in own))
        if (group := next(fitting, None)) is None:
            groups.append(group := ({}, []))
        group[0].update(own)
        group[1].append(part)
    return [members for _, members in groups]


def tell_prompts_apart(board: Sequence[LoggedRun]) -> None:
    """Runs whose logs show one set-up are still rivals if they put an item in other words."""

    def prompts(run: LoggedRun) -> dict[str, int]:
        words = pl.struct("item", pl.coalesce("wording", "prompt"), "preamble").hash().unique().sum()
        return dict(run.rows.group_by("own_id").agg(words).rows())

    for same in grouped(board, lambda run: (run.model, frozen(run.setup), frozen(run.design))):
        wordings = agreeing(same, prompts) if same[1:] else []
        for runs in wordings if wordings[1:] else []:
            words = {str(row) for run in runs for row in run.rows["item", "prompt", "preamble"].iter_rows()}
            for run in runs:
                run.setup = run.setup | {run.unlogged: json.dumps(digest(sorted(words)))}
