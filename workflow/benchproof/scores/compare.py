"""Is a new run better or worse than an old one? They are paired by item."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from benchproof.checks.cases import SHOWN, cases_in, each_gets, with_reason
from benchproof.checks.decide import decide, more_needed
from benchproof.core.data import ITEM, Data
from benchproof.core.errors import StudyError
from benchproof.core.results import OUTCOMES, Place, Ranking, Result, Row, Verdict
from benchproof.core.scale import Scale
from benchproof.core.text import shortened
from benchproof.core.wording import counted, p_value, some
from benchproof.files.tables import table_of
from benchproof.report.wording import Columns, add_table, cell, excerpt, with_interval
from benchproof.scores.pairing import paired
from benchproof.stats.bounded import ALPHA, Sampling, bounded_mean, paired_mean
from benchproof.stats.grouped import codes
from benchproof.stats.holm import holm

QUESTION = "Is the new run worse than the old?"
MOST_CLUSTERS, MOST_RANKINGS = 1_000, 3
TEXTS = {"Prompt": "prompt", "Target": "target", "Old answer": "old_answer", "New answer": "new_answer"}
TITLES = {"broke": "Items that broke", "fixed": "Items that were fixed"}
TABLE = "compare/items.csv"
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
    result.simulated, rows, told = old.simulated or new.simulated, list[Row](), []
    models = items.filter(pl.col("side").is_null()).partition_by("model")
    for own in models:
        whole = _change(own, scale, ALPHA / len(models)) | {"part": "all"}
        rows += [whole | {"p_adjusted": min(whole["p"] * len(models), 1)}, *_parts(own, scale)]
        result.verdicts.append(verdict := _verdict(whole, scale, margin, is_named=len(models) > 1))
        told.append((verdict, _ranking(own, whole, scale, is_named=len(models) > 1)))
    told.sort(key=lambda pair: OUTCOMES.index(pair[0].outcome))
    result.answers = [verdict.sentence for verdict, _ in told]
    result.rankings = [ranking for _, ranking in told[:MOST_RANKINGS]]
    result.next_step = told[0][0].next_step
    change = pl.coalesce("side", pl.when(GAIN < 0).then(pl.lit("broke")).when(GAIN > 0).then(pl.lit("fixed")))
    changed = (
        items.with_columns(change=change).drop_nulls("change").sort("change", -GAIN.abs(), "model", *ITEM)
    )
    result.tables = {
        "changes": table_of("compare/changes", rows).fill_nan(None),
        "items": changed.select(table_of("compare/items").columns),
    }
    result.answers += _what_changed(result.tables["changes"], changed, scale)
    _add_evidence(result, changed, scale)
    return result


def _sampling(items: pl.DataFrame) -> Sampling:
    cluster = codes(items, pl.struct("task", pl.coalesce("cluster", "item")))
    return Sampling(cluster if len(np.unique(cluster)) < items.height else None)


def _change(items: pl.DataFrame, scale: Scale, alpha: float = ALPHA) -> Row:
    gains = items.select(GAIN, "worst").to_numpy().T
    (value, low, high), p = paired_mean(gains, scale.span, _sampling(items), alpha)
    row = items.drop_nulls(["old", "new"]).select(
        pl.mean("old", "new"), items=pl.len(), broke=GAIN.lt(0).sum(), fixed=GAIN.gt(0).sum()
    )
    ends = {"difference": value[0], "ci_low": low[0], "ci_high": high[0], "least": low[1], "p": p[0]}
    return row.row(0, named=True) | ends | {"model": items["model"][0]}


def _parts(items: pl.DataFrame, scale: Scale) -> Iterator[Row]:
    for part in ("task", "cluster"):
        scored = items.drop_nulls([part, "old", "new"]).with_columns(name=part)
        # Within one cluster, its items are the sample.
        parts = (scored if part == "task" else scored.with_columns(cluster=None)).partition_by("name")
        if 1 < len(parts) <= MOST_CLUSTERS:
            rows = [_change(own, scale) | {"part": part, "name": own["name"][0]} for own in parts]
            adjusted = holm([row["p"] for row in rows])
            yield from (rows[n] | {"p_adjusted": adjusted[n]} for n in np.argsort(adjusted, kind="stable"))


def _ranking(items: pl.DataFrame, change: Row, scale: Scale, is_named: bool) -> Ranking:
    """The two runs as a leaderboard, on the items that both have a score on."""
    scored = items.drop_nulls(["old", "new"])
    old, new = np.transpose(
        bounded_mean(scored["old", "new"].to_numpy().T, scale, _sampling(scored))
    ).tolist()
    runs = [("The new run", new), ("The old run", old)]
    runs = runs if change["difference"] >= 0 else runs[::-1]
    fate = "holds" if change["least"] > 0 or change["ci_high"] < 0 else "not_shown"
    places = [
        Place(name, score, low, high, scale.score(score), bool(lead) or fate != "holds", lead)
        for (name, (score, low, high)), lead in zip(runs, [fate, ""], strict=True)
    ]
    title = f"Score of {change['model']}" if is_named else "Score"
    return Ranking(title + " (lower is better)" * bool((items["sign"] < 0).all()), places)


def _verdict(row: Row, scale: Scale, margin: float, is_named: bool) -> Verdict:
    limit, ends = margin * scale.span, (row["difference"], row["ci_low"], row["ci_high"])
    estimate = replace(scale.estimate("The new run's gain", *ends, -limit), flaw="below")
    outcome = decide(estimate, row["ci_high"] < 0, may_clear=row["least"] > -limit, at_any_size=True)
    allowed, remark, step = scale.setting(limit), "", ""
    if outcome == "fault":
        state, step = "is worse", f"Read the items that broke, in the report or in {TABLE}."
    elif outcome == "clean" and row["least"] > 0:
        state = "is better"
    elif outcome == "clean":
        state = f"is no worse than the margin of {allowed}"
        remark = " The drop is real, but smaller than the margin." * bool(row["ci_high"] < 0)
    elif row["ci_low"] > -limit:
        state, remark = "is undecided", " The items whose call or grade failed could hide a drop."
        step = "Run or grade the items that failed again, in both runs."
    else:
        # An estimate between the two is decided by whichever of them is the farther.
        more = more_needed(estimate, row["items"], max(-row["difference"], limit / 2))
        state, remark = "is undecided", f" A drop of {allowed} is neither shown nor ruled out."
        step = f"Give both runs about {counted(more, 'more item')}, to tell whether the new one is worse."
    run = f"The new run of {row['model']}" if is_named else "The new run"
    change, sizes = ("gain", ends) if ends[0] >= 0 else ("loss", (-ends[0], -ends[2], -ends[1]))
    size, low, high = (scale.change(each, signed=False) for each in sizes)
    sentence = (
        f"{run} {state}: it scores {scale.score(row['new'])}, and "
        f"the old run {scale.score(row['old'])}. On {counted(row['items'], 'item')}, that is a {change} "
        f"of {size} points (95% interval {low} to {high}).{remark}"
    )
    return Verdict(row["model"], QUESTION, outcome, sentence, step, estimate, ["changes", *TITLES])


def _what_changed(changes: pl.DataFrame, items: pl.DataFrame, scale: Scale) -> Iterator[str]:
    broke, fixed = (items.filter(change=change).height for change in TITLES)
    yield f"Of the items, {broke:,} broke and {fixed:,} {'was' if fixed == 1 else 'were'} fixed."
    for parts in changes.filter(pl.col("part") != "all").partition_by("part"):
        moved = parts.filter(pl.col("p_adjusted") < ALPHA).select("name", "difference").rows()
        names = [f"{name} ({scale.change(size)} points)" for name, size in moved]
        yield f"Of the {parts['part'][0]}s, {some(names or ['none'])} moved by more than luck."
    for side in ("old", "new"):
        if names := [shortened(name, 40) for name in items.filter(change=f"only_{side}")["item"]]:
            yield f"Only the {side} run has {counted(len(names), 'item')}, left out: {some(names)}."


def _add_evidence(result: Result, items: pl.DataFrame, scale: Scale) -> None:
    scores = {"Old": cell("old", scale.score), "New": cell("new", scale.score)}
    model: Columns = {"Model": "model"} if result.verdicts[1:] else {}
    caption = (
        "The change in points, with its 95% interval, on all items and in any task or cluster that moved."
    )
    columns: Columns = {
        **model,
        "Part": lambda row: row["name"] or "all items",
        "Items": "items",
        **scores,
        "Change": lambda row: with_interval(row, "difference", scale.change),
        "p": lambda row: p_value(row["p_adjusted"]),
    }
    moved = result.tables["changes"].filter((pl.col("part") == "all") | (pl.col("p_adjusted") < ALPHA))
    add_table(result, "changes", caption, moved, columns)
    for change, title in TITLES.items():
        rows = items.filter(change=change)
        texts = {"Task": "task"} if items["task"].n_unique() > 1 else {}
        texts |= {name: column for name, column in ({"Item": "item"} | TEXTS).items() if rows[column].count()}
        caption = f"{title}: {min(rows.height, SHOWN)} of {rows.height:,}. {TABLE} has them all."
        columns = {**model, **{name: excerpt(column) for name, column in texts.items()}, **scores}
        add_table(result, change, caption, rows.head(SHOWN), columns)
        for own in rows.partition_by("model"):
            shown = own.drop_nulls("new_answer").head(each_gets(len(result.verdicts)))
            cases = cases_in(
                shown.with_columns(with_reason("reason")),
                TEXTS | {"The grader's reason for the new grade": "reason"},
                lambda row: f"from {scale.score(row['old'], 0)} to {scale.score(row['new'], 0)}",
            )
            result.add_sample(change, own["model"][0], title, cases, own.height, TABLE)
    for exhibit in result.exhibits:
        exhibit.in_summary = True
