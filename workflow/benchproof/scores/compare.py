"""Is a new run better or worse than an old one? They are paired by item."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from benchproof.checks.cases import SHOWN, cases_in, each_gets
from benchproof.checks.corrected import FEWEST_LABELS
from benchproof.checks.decide import decide, more_needed
from benchproof.core.data import ITEM, RUN, Data
from benchproof.core.errors import StudyError
from benchproof.core.results import OUTCOMES, Place, Ranking, Result, Row, Verdict
from benchproof.core.scale import Scale
from benchproof.core.text import shortened
from benchproof.core.wording import counted, listed, p_value, some
from benchproof.files.tables import table_of
from benchproof.report.wording import Columns, add_table, cell, excerpt, with_interval
from benchproof.scores.changes import GAIN, by_labels, parts, whole
from benchproof.scores.grading import rescorings
from benchproof.scores.pairing import paired
from benchproof.scores.sides import PAIRS, SIDES
from benchproof.stats.bounded import ALPHA

QUESTION = "Is the new run worse than the old?"
MOST_RANKINGS, PLAIN_P = 3, 0.001
FEW_LABELS = (
    f"that takes a random sample of {FEWEST_LABELS} or more in each run, in several clusters, and scores "
    "that are means of trials"
)
TEXTS = {"Prompt": "prompt", "Target": "target", "Old answer": "old_answer", "New answer": "new_answer"}
TITLES = {"broke": "Items that broke", "fixed": "Items that were fixed"}
TABLE = "compare/items.csv"
AUDIT = "Run `benchproof audit` on both runs, to see the labels beside the grades."
METHODS = (
    "Two runs were paired by item, with each item's trials reduced to one score. The interval is the score "
    "interval, which on right and wrong is Tango's, and a drop had to pass a sign-flip test too. A pass had "
    "to hold with failed calls and grades counted against the new run."
)
BY_LABELS = "Where both runs had labels, their scores were corrected by post-stratification on the grades."


def compare(old: Data, new: Data, margin: float) -> Result:
    """`margin` is the drop that would matter, as a share of the scale."""
    if not 0 < margin < 1:
        raise StudyError(
            f"The margin is {margin:g}. Give a share of the scale, such as 0.05 for 5 points in 100."
        )
    items, scale, remarks = paired(old, new)
    result = Result("compare", "Comparison: is the new run better?", methods=[METHODS])
    result.notes, result.gaps = [*old.notes, *new.notes], [*dict.fromkeys([*old.gaps, *new.gaps])]
    result.simulated, rows, told, asides = old.simulated or new.simulated, list[Row](), [], []
    models = items.drop_nulls("worst").partition_by("model")
    for own in models:
        graded: Row = whole(own, scale, len(models)) | {"rescored": [*rescorings(own)]}
        if not graded["rescored"] and own["judged_apart"][0] * scale.span > max(graded["least"], 0):
            graded["rescored"] = ["how many answers each judge graded"]
        labelled = by_labels(own, graded, scale, len(models))
        rows += [graded, *filter(None, [labelled]), *parts(own, scale)]
        change = _followed(graded, labelled, scale, margin)
        change["unpaired"] = _by_replacing(items.filter(model=graded["model"]))
        result.verdicts.append(verdict := _verdict(change, scale, margin, len(models)))
        result.numbers |= _numbers(change, scale, is_named=len(models) > 1)
        told.append((verdict, _ranking(own, change, scale, is_named=len(models) > 1)))
        if labelled:
            other = labelled if change is graded else graded
            asides.append(_aside(other, scale, is_named=len(models) > 1))
        elif own["labels"].explode().count() + own["labels_new"].explode().count():
            result.limits.append(f"The labels of {graded['model']} are not used: {FEW_LABELS}.")
    told.sort(key=lambda pair: OUTCOMES.index(pair[0].outcome))
    result.answers = [verdict.sentence for verdict, _ in told] + asides
    result.methods += [BY_LABELS] * bool(asides)
    if wins := sorted({*items.filter(tool_new=PAIRS)["check_new"]}):
        whose = "On the pairs, a" if (items["tool_new"] != PAIRS).any() else "The new"
        result.answers.append(f"{whose} run's score is its share of {listed(wins)}.")
    if failed := items.filter(pl.col("side").is_null(), GAIN.is_null()).height:
        result.answers.append(f"This leaves out {counted(failed, 'item')} whose call or grade failed.")
    result.answers += remarks
    if items["sign"].n_unique() > 1:
        result.answers.append("A task where lower is better counts in a run's score with its scale reversed.")
    elif items["sign"][0] < 0:
        result.answers.append("Lower is better here, so a rise in the score is a loss.")
    result.rankings = [ranking for _, ranking in told[:MOST_RANKINGS]]
    result.next_step = told[0][0].next_step
    kind = pl.coalesce("side", pl.when(GAIN < 0).then(pl.lit("broke")).when(GAIN > 0).then(pl.lit("fixed")))
    # The first are the examples, so they come from the task that moved furthest their way.
    changed = items.with_columns(change=kind, moved=GAIN.sign() * GAIN.mean().over(RUN)).drop_nulls("change")
    changed = changed.sort("change", -pl.col("moved").round(9), -GAIN.abs(), "model", *ITEM)
    result.tables = {
        "changes": table_of("compare/changes", rows).fill_nan(None),
        "items": changed.select(table_of("compare/items").columns),
    }
    result.answers += _what_changed(result.tables["changes"], changed, scale, has_labels=bool(asides))
    result.answers += _left_out(items)
    is_drop = (pl.col("p_adjusted") < ALPHA) & (pl.col("difference") < -margin * scale.span)
    if names := result.tables["changes"].filter(is_drop)["name"].drop_nulls().to_list():
        step = f"Read the items that broke in {some(names, 3)}. The verdict is on the overall score only."
        result.next_step = result.next_step or step
    _add_evidence(result, changed, scale)
    return result


def _by_replacing(items: pl.DataFrame) -> float:
    """What the run's score gains where items of a task took the place of others, or were reworded."""
    side, sign = pl.col("side"), pl.col("sign")
    old, new = ((sign * pl.col(each)).filter(side == f"only_{each}") for each in ("old", "new"))
    tasks = items.group_by("task").agg(
        pl.mean("weight_new"),
        paired=side.null_count(),
        replaced=pl.min_horizontal(old.count(), new.count()),
        gain=new.mean() - old.mean(),
    )
    replaced, paired = (pl.col(name) * pl.col("weight_new") for name in ("replaced", "paired"))
    return float(tasks.select((replaced * pl.col("gain")).sum() / (replaced + paired).sum()).item())


def _followed(graded: Row, labelled: Row | None, scale: Scale, margin: float) -> Row:
    """The labels decide. But a few of them must not open the gate to a plain drop that they do not refute."""
    if not labelled:
        return graded
    outcomes = [_verdict(row, scale, margin).outcome for row in (graded, labelled)]
    is_plain = outcomes == ["fault", "open"] and graded["p_adjusted"] < PLAIN_P
    return graded if is_plain and graded["difference"] >= labelled["ci_low"] else labelled


def _ranking(items: pl.DataFrame, change: Row, scale: Scale, is_named: bool) -> Ranking:
    """The two runs as a leaderboard, on the items that both have a score on."""
    old, new = np.transpose(change["scores"]).tolist()
    runs = [("The new run", new), ("The old run", old)]
    runs = runs if change["difference"] >= 0 else runs[::-1]
    is_shown = bool(change["least"] > 0 or change["most"] < 0) and not change.get("rescored")
    places = [
        Place(name, score, low, high, scale.score(score), is_first or not is_shown, is_first * is_shown, 0)
        for (name, (score, low, high)), is_first in zip(runs, [True, False], strict=True)
    ]
    title = f"Score of {change['model']}" if is_named else "Score"
    title += ", corrected by the labels" * (change["part"] == "labelled")
    return Ranking(title + " (lower is better)" * bool((items["sign"] < 0).all()), places)


def _verdict(row: Row, scale: Scale, margin: float, models: int = 1) -> Verdict:
    limit, ends = margin * scale.span, (row["difference"], row["ci_low"], row["ci_high"])
    estimate = replace(scale.estimate("The new run's gain", *ends, -limit), flaw="below")
    is_hidden = row["difference"] + row.get("unpaired", 0) < -limit
    may_clear = row["least"] > -limit and not row.get("rescored") and not is_hidden
    outcome = decide(estimate, row["ci_high"] < 0, may_clear=may_clear, at_any_size=True)
    allowed, remark, step = scale.setting(limit), "", ""
    noun, basis = ("labelled item", "By the labels, the") if row["part"] == "labelled" else ("item", "The")
    if outcome == "fault":
        state, step = "is worse", f"Read the items that broke. {TABLE} has them all."
        step = AUDIT if row["part"] == "labelled" else step
        remark = " The items that failed or are missing could make up for it." * bool(row["most"] >= 0)
    elif outcome == "clean" and row["least"] > 0:
        state = "is better"
    elif outcome == "clean":
        state = f"is no worse than the margin of {allowed}"
        remark = " The drop is real, but smaller than the margin." * bool(row["ci_high"] < 0)
    elif row["ci_low"] > -limit and is_hidden:
        loss = scale.change(-row["unpaired"], signed=False)
        state, remark = "is undecided", f" Items that were replaced or reworded cost it {loss} points more."
        step = "Give both runs the same items, in the same words, and compare them again."
    elif row["ci_low"] > -limit:
        state, remark = "is undecided", " The items that failed or are missing could hide a drop."
        step = "Run or grade the items that failed or are missing. Remove any unwanted ones from both runs."
    else:
        # An estimate between the two is decided by whichever of them is the farther.
        more = more_needed(estimate, row["items"], max(-row["difference"], limit / 2))
        state, remark = "is undecided", f" A drop of {allowed} is neither shown nor ruled out."
        step = f"Give both runs about {counted(more, f'more {noun}')}, to tell whether the new one is worse."
    if rescored := row.get("rescored"):
        remark = f" The runs differ in {listed(rescored)}, which could cause a change or hide one."
        state = "looks worse" if outcome == "fault" else state
        step = "Score both runs in the same way, and compare them again."
    run = f"{basis} new run" + f" of {row['model']}" * (models > 1)
    interval = "95% interval" + f" for {models} models at once," * (models > 1)
    change, sizes = ("gain", ends) if ends[0] >= 0 else ("loss", (-ends[0], -ends[2], -ends[1]))
    size, low, high = (scale.change(each, signed=False) for each in sizes)
    sample = counted(row["items"], noun)
    if row.get("clusters", row["items"]) < row["items"]:
        sample += f" in {counted(row['clusters'], 'cluster')}"
    sample += " or more in each run" * (row["part"] == "labelled")
    sentence = (
        f"{run} {state}: it scores {scale.score(row['new'])}, and "
        f"the old run {scale.score(row['old'])}. On {sample}, that is a {change} "
        f"of {size} points ({interval} {low} to {high}).{remark}"
    )
    return Verdict(row["model"], QUESTION, outcome, sentence, step, estimate, ["changes", *TITLES])


def _numbers(row: Row, scale: Scale, is_named: bool) -> dict[str, str]:
    numbers = {f"{side} score": scale.score(row[side]) for side in SIDES}
    numbers["gain"] = with_interval(row, "difference", scale.change)
    return {name + f" of {row['model']}" * is_named: text for name, text in numbers.items()}


def _aside(row: Row, scale: Scale, is_named: bool) -> str:
    """On the figure that the verdict does not follow."""
    basis = "the labels, which are too few to decide" if row["part"] == "labelled" else "the grader's scores"
    whose = f" in {row['model']}" * is_named
    return f"By {basis}, the change{whose} is {with_interval(row, 'difference', scale.change)} points."


def _what_changed(
    changes: pl.DataFrame, items: pl.DataFrame, scale: Scale, has_labels: bool
) -> Iterator[str]:
    of = "By the grader's scores, of" if has_labels else "Of"
    for rows in changes.drop_nulls("name").partition_by("part"):
        moved = rows.filter(pl.col("p_adjusted") < ALPHA).select("name", "difference").rows()
        names = [f"{name} ({scale.change(size)} points)" for name, size in moved]
        yield f"{of} the {rows['part'][0]}s, {some(names or ['none'])} changed by more than luck explains."
    broke, fixed = (items.filter(change=change).height for change in TITLES)
    yield f"{of} the items, {broke:,} broke and {fixed:,} {'was' if fixed == 1 else 'were'} fixed."


def _left_out(items: pl.DataFrame) -> Iterator[str]:
    for side in ("old", "new"):
        is_alone = pl.col("side").eq_missing(f"only_{side}")
        is_whole_task = is_alone.all().over(RUN)
        apart = items.filter(is_alone, ~is_whole_task).unique(ITEM, maintain_order=True)
        alone = {
            "task": items.filter(is_whole_task)["task"].unique(maintain_order=True).to_list(),
            "item": [shortened(name, 40) for name in apart["item"]],
        }
        for noun, names in alone.items():
            if names:
                yield f"Left out: {counted(len(names), noun)} that only the {side} run has ({some(names)})."


def _add_evidence(result: Result, items: pl.DataFrame, scale: Scale) -> None:
    scores = {"Old": cell("old", scale.score), "New": cell("new", scale.score)}
    model: Columns = {"Model": "model"} if result.verdicts[1:] else {}
    caption = (
        "The change in points, with its 95% interval, on all items and in any task or cluster that moved."
    )
    heading = "Gain" if (items["sign"] < 0).any() else "Change"
    columns: Columns = {
        **model,
        "Part": lambda row: row["name"] or "all items" + ", by the labels" * (row["part"] == "labelled"),
        "Items": "items",
        **scores,
        heading: lambda row: with_interval(row, "difference", scale.change),
        "p": lambda row: p_value(row["p_adjusted"]),
    }
    moved = result.tables["changes"].filter(pl.col("name").is_null() | (pl.col("p_adjusted") < ALPHA))
    add_table(result, "changes", caption, moved, columns)
    for change, title in TITLES.items():
        rows = items.filter(change=change)
        texts = {"Task": "task"} if items["task"].n_unique() > 1 else {}
        texts |= {name: column for name, column in ({"Item": "item"} | TEXTS).items() if rows[column].count()}
        caption = f"{title}: {min(rows.height, SHOWN)} of {rows.height:,}. {TABLE} has them all."
        columns = {**model, **{name: excerpt(column) for name, column in texts.items()}, **scores}
        add_table(result, change, caption, rows.head(SHOWN), columns)
        for own in rows.partition_by("model"):
            cases = cases_in(
                own.drop_nulls("new_answer"),
                TEXTS | {"The grader's reason for the new grade": "reason"},
                lambda row: f"from {scale.score(row['old'], 0)} to {scale.score(row['new'], 0)}",
                each_gets(len(result.verdicts)),
            )
            result.add_sample(change, own["model"][0], title, cases, own.height, TABLE)
    for exhibit in result.exhibits:
        exhibit.in_summary = True
