"""From logged runs to the core tables of runs, items, answers and grades."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from benchproof.core.data import ANSWER, IS_LETTER, ITEM, Data, columns_of
from benchproof.core.grouping import by_key, grouped
from benchproof.core.scale import Scale
from benchproof.core.secrets import Secrets
from benchproof.core.text import one_spelling
from benchproof.core.wording import some
from benchproof.sources.clusters import with_clusters
from benchproof.sources.hiding import with_safe_names, with_safe_texts
from benchproof.sources.log import Log
from benchproof.sources.names import RunName, names_of
from benchproof.sources.run import LoggedRun, Setup, agree
from benchproof.sources.runs import boards_of, distinct_runs, tell_items_apart, tell_prompts_apart

SHARES = {"accuracy", "acc", "acc_norm", "exact_match"}  # metrics
RARE = 0.25  # If fewer grades than this lie outside 0 to 1, they are slips, and not another scale.
TEXTS = ("prompt", "target", "answer", "detail", "reason", "expected", "rule")


def tables_of(logs: Sequence[Log], secrets: Secrets) -> Data:
    if not (runs := distinct_runs(logs)):
        return Data()
    tell_items_apart(runs)
    boards = boards_of([run for run in runs if not run.members])
    for board in boards:
        tell_prompts_apart(board)
        _set_scale(board)
    _measure_groups(runs)
    for board in boards_of([run for run in runs if run.members]):
        _set_scale(board)
        boards.append(board)
    names = names_of(boards, secrets)
    repeats = grouped(sorted(runs, key=lambda run: names[run]), lambda run: names[run][:2])
    table = pl.DataFrame([_run_row(same, runs, names) for same in repeats], columns_of("runs"))
    rows = pl.concat(_rows_of(same, names[same[0]]) for same in repeats)
    for columns in (["item"], ["judge"], ["family", "control_for"], ["cluster"], ["stratum"], ["scorer"]):
        rows = with_safe_names(rows, secrets, *columns)
    rows = with_safe_texts(rows, secrets, *TEXTS, "check")
    table = with_safe_texts(table, secrets, "files", "check", "metric", "reducer")
    return replace(normalised(table, rows), notes=[*_notes(repeats, table)])


def normalised(runs: pl.DataFrame, rows: pl.DataFrame) -> Data:
    """From a row for each grade, with the columns of `frames.GRADED`."""
    answers = rows.filter(pl.struct(ANSWER).is_first_distinct())  # This copies nothing if all are kept.
    # Only some runs may say which family an item is of.
    said = pl.col("family", "famous", "control_for").drop_nulls().first().over(ITEM)
    # Where each run shuffled the choices, one run's letter is no key to another's answers.
    is_shuffled = pl.col("target").filter(IS_LETTER).n_unique().over(ITEM) > 1
    items = answers.with_columns(said, pl.when(~is_shuffled).then("target"))
    items = with_clusters(items.unique(ITEM, keep="first", maintain_order=True), rows)
    named = items["control_for"].drop_nulls().unique().sort().to_list()
    spelt = one_spelling(named, [*items["family"].drop_nulls().unique().sort(), "all"] if named else [])
    items = items.with_columns(pl.col("control_for").replace(named, spelt))
    answers = answers.with_columns(
        status=pl.col("answer_status").fill_null("ok"),
        prompt=pl.when(pl.col("prompt") != pl.col("prompt").first().over(ITEM)).then("prompt"),
    )
    items, answers = items.select(*columns_of("items")), answers.select(*columns_of("answers"))
    return Data(runs, items, answers, rows.select(*columns_of("grades")))


def _members(group: LoggedRun, runs: Sequence[LoggedRun]) -> list[LoggedRun]:
    """Those that have the group's metric, or whose samples were lost."""
    members = (run for run in runs if run.origin == group.origin and run.task in group.members)
    return [run for run in members if group.check in run.rows["check"] or not run.rows.height]


def _pooled(group: LoggedRun, runs: Sequence[LoggedRun]) -> LoggedRun:
    """A group as one run, in which each task is a stratum."""
    rows = [
        run.rows.filter(check=group.check).with_columns(
            item=pl.format("{}/{}", pl.lit(run.task), "item"), stratum=pl.lit(run.task)
        )
        for run in _members(group, runs)
    ]
    return replace(group, rows=pl.concat([group.rows, *rows]))


def _measure_groups(runs: Sequence[LoggedRun]) -> None:
    """A log does not say whether a group weighs its tasks by their size, but its figure does."""
    for group in (run for run in runs if run.members):
        members, whole = _members(group, runs), _pooled(group, runs)
        group.expected = sum(run.expected or run.found for run in members)
        group.setup = _merged(run.setup for run in members)
        group.design = _merged(run.design for run in members)
        if any(run.aggregation == "corpus" and run.check == group.check for run in members):
            group.aggregation = "corpus"
        elif not agree(whole.recomputed(), group.figure):
            by_task = replace(whole, aggregation="groups").recomputed()
            group.aggregation = "groups" if agree(by_task, group.figure) else group.aggregation
        _set_scale([whole])
        group.scale = whole.scale


def _merged(settings: Iterable[Setup]) -> Setup:
    """Where a group's tasks differ in a setting, it has all of their values."""
    values = grouped(sorted({pair for each in settings for pair in each.items()}), lambda pair: pair[0])
    return {
        same[0][0]: f"[{', '.join(value for _, value in same)}]" if same[1:] else same[0][1]
        for same in values
    }


def _set_scale(board: Sequence[LoggedRun]) -> None:
    for run in board:  # A sum of chances may come to 1.0000000000000002.
        run.rows = run.rows.with_columns(pl.col("score").round(12))
    scores = pl.concat(run.rows.filter(check=run.check)["score"] for run in board).drop_nulls()
    outside = ~pl.col("score").is_between(0, 1)
    strays = scores.to_frame().select(outside.mean()).item()
    is_rating = (scores >= 1).all() and scores.n_unique() > 2
    if any(run.metric in SHARES for run in board) and 0 < (strays or 0) < RARE and not is_rating:
        scores = scores.filter(scores.is_between(0, 1))
        for run in board:
            stray = pl.when(outside & (pl.col("check") == run.check))
            run.rows = run.rows.with_columns(
                status=stray.then(pl.lit("out_of_range")).otherwise("status"),
                reason=stray.then(pl.format("the score is {}", "score")).otherwise("reason"),
                score=stray.then(None).otherwise("score"),
            )
    stated = [end for run in board for end in run.scale or ()]
    ends = [*stated, *(scores.sort()[[0, -1]] if len(scores) else [])] or [0, 1]
    for run in board:
        run.scale = Scale(min(ends), max(ends)) if stated else Scale.holding(min(ends), max(ends))


def _run_row(
    repeats: Sequence[LoggedRun], runs: Sequence[LoggedRun], names: Mapping[LoggedRun, RunName]
) -> dict[str, Any]:
    first, name = repeats[0], names[repeats[0]]
    members = {names[run][:2] for group in repeats if group.members for run in _members(group, runs)}
    wholes = [_pooled(run, runs) if run.members else run for run in repeats]
    recomputed = [None if run.aggregation == "corpus" else run.recomputed() for run in wholes]
    figures = [own if run.figure is None else run.figure for run, own in zip(wholes, recomputed, strict=True)]
    sizes = [run.found for run in wholes]
    assert first.scale
    return {
        **name._asdict(),
        "tool": first.tool,
        "files": some(sorted({file for run in repeats for file in run.files})),
        "members": json.dumps(sorted(members)) if members else None,
        **{key: getattr(first, key) for key in ("check", "reducer", "aggregation", "higher_is_better")},
        "metric": next((run.metric for run in repeats if run.metric), None),
        **dict(zip(["scale_low", "scale_high"], map(float, first.scale), strict=True)),
        "rows_expected": sum(run.expected or size for run, size in zip(wholes, sizes, strict=True)),
        "rows_found": sum(sizes),
        "unfinished": next((run.unfinished for run in repeats if run.unfinished), None),
        "tool_score": _weighted(figures, sizes),
        "recomputed": _weighted(recomputed, sizes),
    }


def _weighted(figures: Sequence[float | None], sizes: Sequence[int]) -> float | None:
    known = [(each, max(size, 1e-9)) for each, size in zip(figures, sizes, strict=True) if each is not None]
    if len(known) < 2:
        return known[0][0] if known else None
    return sum(figure * size for figure, size in known) / sum(size for _, size in known)


def _rows_of(repeats: Sequence[LoggedRun], name: RunName) -> pl.DataFrame:
    """An item's samples count from 0, through all the runs that had it."""
    rows = pl.concat(run.rows.with_columns(rerun=pl.lit(n, pl.Int64)) for n, run in enumerate(repeats))
    if repeats[1:]:  # A failed call that a later run made again is not missing.
        last_graded = pl.col("rerun").filter(pl.col("score").is_not_null()).max().over("item")
        rows = rows.remove(pl.col("rerun") < last_graded, status="error")
        if repeats[0].unlogged == "answers":  # Its repeats are gradings of the same answers, in any order.
            rows = rows.remove(pl.count("score").over("item") > 0, status="grader_failed")
    sample = (pl.col("rerun") * 2**32 + pl.col("sample")).rank("dense").over("item") - 1
    rows = rows.with_columns(task=pl.lit(name.task), model=pl.lit(name.model), sample=sample.cast(pl.Int64))
    return rows.sort("item", "sample", maintain_order=True)


def _notes(repeats: Sequence[Sequence[LoggedRun]], table: pl.DataFrame) -> Iterator[str]:
    def pooled_as(same: Sequence[LoggedRun]) -> str:
        items = [run.rows["item"].unique() for run in same]
        return "repeats" if pl.concat(items).is_duplicated().any() else "parts of one test set"

    pooled = (
        (pooled_as(same), model) for same, model in zip(repeats, table["model"], strict=True) if same[1:]
    )
    for kind, models in by_key(pooled).items():
        yield f"Runs with the same settings are pooled as {kind}, for {some([*dict.fromkeys(models)])}."
    if table["setup"].str.len_chars().sum():
        yield "Runs with different settings are ranked apart, and named by what differs. See runs.csv."
