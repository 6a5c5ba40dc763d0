"""Two runs graded alike: by one metric and by the same judges, or else with what differs named."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from benchproof.checks.mixed_judges import Judging, bare_name
from benchproof.core.data import ANSWER, JUDGE, OVERALL, PERSON, SPAN, Data
from benchproof.core.results import MARGIN
from benchproof.core.wording import some
from benchproof.scores.sides import ENDS, HAS_ITEM_SCORES, SIDES
from benchproof.sources.own import SCORE
from benchproof.stats.panel import panel_mean

SCORING = ["check", "reducer", "aggregation", "higher_is_better", "scale_low", "scale_high"]
SAME_JUDGES = "The runs differ in their judges, so an item's scores are by those who graded it in both."


def on_one_check(*sources: Data) -> Sequence[Data]:
    """Read alone, each source may go by another of a task's metrics. Both take the one that grades most."""
    runs = pl.concat(data.runs for data in sources).filter(pl.col("check").n_unique().over("task") > 1)
    grades = pl.concat(
        data.grades.select("task", "check", "status", "score", side=n) for n, data in enumerate(sources)
    ).filter(pl.col("task").is_in(runs["task"].implode()))
    found = grades.group_by("task", "check").agg(
        pl.n_unique("side"), pl.col("score").fill_null(0).mean(), found=pl.col("status").eq("ok").mean()
    )
    shared = runs.join(found.filter(side=len(sources)), ["task", "check"], maintain_order="left")
    metric = pl.col("check").str.split(",").list.first()
    shared = shared.filter(metric == metric.get(pl.col("found").arg_max()).over("task"))
    # Of one metric's filters, the one that passes most has best found the answers.
    best = shared.sort("score", descending=True, maintain_order=True).unique("task", keep="first")
    return [replace(data, runs=data.runs.update(best.select("task", *SCORING), "task")) for data in sources]


def other_checks(sources: Sequence[Data]) -> Iterator[str]:
    """A change in another metric or filter would go unseen. promptfoo's checks are parts of one score."""
    runs = pl.concat(data.runs for data in sources).drop_nulls("check")
    used = {*runs.filter(HAS_ITEM_SCORES)["check"]}
    graded = pl.concat(data.grades.filter(pl.col("scorer").ne_missing(PERSON))["check"] for data in sources)
    others = sorted(check for check in {*graded.unique()} - {*runs["check"]} if not check.startswith(JUDGE))
    if used and others and OVERALL not in used:
        yield f"The score is by {some(sorted(used))}. The grades by {some(others)} are not compared."


def on_one_panel(*sources: Data) -> Sequence[Data]:
    """Several judges' mean allows for which of them graded an answer, so both runs need one fit."""
    is_member = pl.col("check").str.starts_with(JUDGE)
    grades = pl.concat(data.grades.with_columns(side=n) for n, data in enumerate(sources))
    if not grades.select(is_member.any()).item():
        return sources
    is_score, answer = (pl.col("check") == SCORE) & pl.col("judge").is_not_null(), ["side", *ANSWER]
    alone = grades.filter(is_score & ~is_member.any().over(answer))
    grades = pl.concat([grades, alone.with_columns(check=JUDGE + pl.col("judge"))])
    given = grades.filter(is_member)
    task = "task" if any(data.runs["task"].n_unique() > 1 for data in sources) else None
    means = given.select(*answer, panel_mean(given, "score", answer, task), check=pl.lit(SCORE)).unique()
    grades = grades.update(means, [*answer, "check"])
    return [replace(data, grades=grades.filter(side=n).drop("side")) for n, data in enumerate(sources)]


def by_same_judges(items: pl.DataFrame) -> pl.DataFrame:
    """`judged_apart` is the share of the items on which a difference in judges is left."""
    sides = [
        items.select(row=n, column=pl.int_range(pl.len()), stratum="task", trials=f"trials{end}")
        for n, end in enumerate(ENDS)
    ]
    span = items.select(SPAN.max()).item()
    judging = Judging(pl.concat(sides).explode("trials").unnest("trials"), (2, items.height), span)
    apart = left = float(judging.apart.max())
    if apart and judging.has_panels:
        *moves, (doubt,) = judging.matched(0, np.array([1]))
        for side, end, (move,) in zip(SIDES, ENDS, moves, strict=True):
            moved = pl.col(side, f"low{end}", f"high{end}") + move
            items = items.with_columns(moved.clip(f"scale_low{end}", f"scale_high{end}"))
        left = float(doubt / span if doubt > MARGIN * span else 0)
    return items.with_columns(judged_apart=left, is_matched=left < apart)


def rescorings(items: pl.DataFrame) -> Iterator[str]:
    """What was changed in how the two runs were scored, such as "the judge (a, then b)"."""
    judges, name = pl.col("judges"), bare_name(pl.element())
    in_common = judges.list.eval(name).list.set_intersection(pl.col("judges_new").list.eval(name))
    same_tool = pl.col("tool") == pl.col("tool_new")  # Two tools have different names for one grader.
    changes = {
        "judge": ("judges", in_common.list.len() == 0),
        "metric": ("check", same_tool & (pl.col("check") != pl.col("check_new"))),
        "grader": ("scorer", same_tool & (pl.col("scorer") != pl.col("scorer_new"))),
        "reducer": ("reducer", pl.col("reducer") != pl.col("reducer_new")),
    }
    for what, (column, has_changed) in changes.items():
        for names in items.filter(has_changed).select(column, f"{column}_new").head(1).rows():
            old, new = (each if isinstance(each, str) else some(each) for each in names)
            yield f"the {what} ({old}, then {new})"
    if (items["opponent"] != items["opponent_new"]).sum() > MARGIN * items.height:
        yield "the baseline's answers"
    ends = ["scale_low", "scale_high", "scale_low_new", "scale_high_new"]
    if scales := items.filter("is_rescaled").select(ends).head(1).rows():
        yield "the scale ({:g} to {:g}, then {:g} to {:g})".format(*scales[0])
    elif items.filter(same_tool, pl.col("grading") != pl.col("grading_new")).height:
        yield "the grader's settings"
