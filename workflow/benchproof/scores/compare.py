"""Is a new run better or worse than an old one? They are paired by item."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from benchproof.checks.decide import decide, more_needed
from benchproof.core.data import ITEM, Data
from benchproof.core.errors import StudyError
from benchproof.core.results import Case, Result, Row, Verdict
from benchproof.core.scale import Scale
from benchproof.core.text import shortened
from benchproof.core.wording import counted, p_value, some
from benchproof.files.tables import table_of
from benchproof.report.wording import Columns, add_table, cell, excerpt, with_interval
from benchproof.scores.pairing import paired
from benchproof.stats.bounded import ALPHA, Sampling, paired_mean
from benchproof.stats.holm import holm

QUESTION = "Is the new run worse than the old?"
SHOWN, MOST_CLUSTERS = 10, 1_000
GAIN = pl.col("sign") * (pl.col("new") - pl.col("old"))
METHODS = (
    "Two runs were paired by item, with each item's trials reduced to one score. The interval is the score "
    "interval, which on right and wrong is Tango's, and a drop had to pass a sign-flip test too. A pass had "
    "to hold with failed calls and grades counted against the new run."
)


def compare(old: Data, new: Data, margin: float) -> Result:
    """`margin` is the drop that would matter, as a share of the scale."""
    if not 0 < margin < 1:
        raise StudyError(
            f"The margin is {margin:g}. Give a share of the scale, such as 0.05 for 5 points in 100."
        )
    items, scale, left_out = paired(old, new)
    result = Result("compare", "Comparison: is the new run better?", limits=left_out, methods=[METHODS])
    result.notes, result.gaps = [*old.notes, *new.notes], [*dict.fromkeys([*old.gaps, *new.gaps])]
    result.simulated, rows = old.simulated or new.simulated, list[Row]()
    models = items.partition_by("model")
    for own in models:
        both = own.filter(pl.col("side").is_null())
        whole = _change(both, scale, ALPHA / len(models)) | {"part": "all"}
        rows += [whole | {"p_adjusted": min(whole["p"] * len(models), 1)}, *_parts(both, scale)]
        result.verdicts.append(verdict := _verdict(whole, scale, margin, is_named=len(models) > 1))
        result.next_step = result.next_step or verdict.next_step
    result.answers = [
        each.sentence for each in sorted(result.verdicts, key=lambda each: each.outcome != "fault")
    ]
    change = pl.coalesce("side", pl.when(GAIN < 0).then(pl.lit("broke")).when(GAIN > 0).then(pl.lit("fixed")))
    changed = (
        items.with_columns(change=change).drop_nulls("change").sort("change", -GAIN.abs(), "model", *ITEM)
    )
    result.tables = {
        "changes": table_of("compare/changes", rows).fill_nan(None),
        "items": changed.select(table_of("compare/items").columns),
    }
    _describe(result, scale)
    return result


def _change(items: pl.DataFrame, scale: Scale, alpha: float = ALPHA) -> Row:
    cluster = items.select(pl.struct("task", pl.coalesce("cluster", "item")).rank("dense") - 1).to_series()
    design = Sampling(cluster.to_numpy().astype(int) if cluster.n_unique() < items.height else None)
    (value, low, high), p = paired_mean(items.select(GAIN, "worst").to_numpy().T, scale.span, design, alpha)
    scored = items.drop_nulls(["old", "new"])
    row = scored.select(
        pl.col("old", "new").mean(), items=pl.len(), broke=(GAIN < 0).sum(), fixed=(GAIN > 0).sum()
    )
    ends = {"difference": value[0], "ci_low": low[0], "ci_high": high[0], "least": low[1], "p": p[0]}
    return row.row(0, named=True) | ends | {"model": items["model"][0]}


def _parts(items: pl.DataFrame, scale: Scale) -> Iterator[Row]:
    """Within one cluster, its items are the sample."""
    for part in ("task", "cluster"):
        parts = items.drop_nulls([part, "old", "new"]).partition_by(part)
        if 1 < len(parts) <= MOST_CLUSTERS:
            inside = [each.with_columns(cluster=pl.when(part == "task").then("cluster")) for each in parts]
            rows = [
                _change(own, scale) | {"part": part, "name": each[part][0]}
                for own, each in zip(inside, parts, strict=True)
            ]
            adjusted = holm([row["p"] for row in rows])
            yield from (rows[n] | {"p_adjusted": adjusted[n]} for n in np.argsort(adjusted, kind="stable"))


def _verdict(row: Row, scale: Scale, margin: float, is_named: bool) -> Verdict:
    limit = margin * scale.span
    estimate = scale.estimate("new less old", row["difference"], row["ci_low"], row["ci_high"], -limit)
    estimate = replace(estimate, flaw="below")
    outcome = decide(estimate, row["ci_high"] < 0, may_clear=row["least"] > -limit, at_any_size=True)
    change = (
        f"{with_interval(row, 'difference', scale.change)} points, from {scale.score(row['old'])} to "
        f"{scale.score(row['new'])} on {counted(row['items'], 'item')}"
    )
    run, allowed, step = "The new run" + f" of {row['model']}" * is_named, scale.setting(limit), ""
    if outcome == "fault":
        sentence, step = f"{run} is worse: {change}.", "Read the items that broke."
    elif outcome == "clean" and row["least"] > 0:
        sentence = f"{run} is better: {change}."
    elif outcome == "clean":
        shown = " A smaller drop is shown." * bool(row["ci_high"] < 0)
        sentence = f"{run} is no worse than the margin of {allowed}: {change}.{shown}"
    elif row["ci_low"] > -limit:
        sentence = f"{run} is undecided: {change}, but the items that failed could hide a drop."
        step = "Run or grade the failed items again."
    else:
        # An estimate between the two is decided by whichever of them is the farther.
        more = more_needed(estimate, row["items"], max(-row["difference"], limit / 2))
        sentence = f"{run} is undecided: {change}. A drop of {allowed} is neither shown nor ruled out."
        step = f"Give both runs about {counted(more, 'more item')}, to decide."
    return Verdict(row["model"], QUESTION, outcome, sentence, step, estimate, ["changes", "broke"])


def _describe(result: Result, scale: Scale) -> None:
    changes, items = result.tables["changes"], result.tables["items"]
    counts = dict(items["change"].value_counts().rows())
    result.answers.append(
        f"Of the items, {counts.get('broke', 0):,} broke and {counts.get('fixed', 0):,} were fixed."
    )
    moved = changes.filter(pl.col("part") != "all", pl.col("p_adjusted") < ALPHA)
    for part in changes.filter(pl.col("part") != "all")["part"].unique(maintain_order=True):
        names = [
            f"{name} ({scale.change(size)})"
            for name, size in moved.filter(part=part)["name", "difference"].rows()
        ]
        result.answers.append(
            f"Allowing for the number of {part}s, {some(names) if names else 'none'} moved."
        )
    for side in ("old", "new"):
        if names := items.filter(change=f"only_{side}")["item"].to_list():
            named = some([shortened(name, 40) for name in names])
            result.answers.append(
                f"Only the {side} run has {counted(len(names), 'item')}, left out: {named}."
            )
    add_table(
        result,
        "changes",
        "The tasks or clusters that moved, in points, with 95% intervals. p allows for their number.",
        moved,
        {
            **{"Name": "name", "Items": "items"},
            "Change": lambda row: with_interval(row, "difference", scale.change),
            "p": lambda row: p_value(row["p_adjusted"]),
        },
    )
    result.cases_title = "Items that broke, and items that were fixed"
    texts = {"Prompt": "prompt", "Target": "target", "Old answer": "old_answer", "New answer": "new_answer"}
    for change, caption in {"broke": "Items that broke", "fixed": "Items that were fixed"}.items():
        own = items.filter(change=change)
        columns: Columns = {"Task": "task"} if items["task"].n_unique() > 1 else {}
        scores = {"Old": cell("old", scale.score), "New": cell("new", scale.score)}
        shown = {
            name: excerpt(column)
            for name, column in ({"Item": "item"} | texts).items()
            if own[column].count()
        }
        caption += f": {min(own.height, SHOWN)} of {own.height:,}. compare/items.csv has them all."
        add_table(result, change, caption, own.head(SHOWN), {**columns, **shown, **scores})
        result.cases += [
            Case(
                f"Item {shortened(row['item'], 80)} {'broke' if change == 'broke' else 'was fixed'}",
                {name: shortened(row[column]) for name, column in texts.items() if row[column]},
                subject=row["model"],
            )
            for row in own.drop_nulls("new_answer").head(5 * SHOWN).iter_rows(named=True)
        ]
    for exhibit in result.exhibits:
        exhibit.in_summary = True
