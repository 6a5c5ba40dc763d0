"""Two sources' items side by side: which run goes with which, and which item."""

import json
import re
from difflib import get_close_matches
from itertools import compress

import polars as pl

from benchproof.checks.lost_rows import MAY_LOSE_ROWS, share_lost
from benchproof.core.data import CLUSTER, ITEM, PLAIN_TABLE, RUN, Data, goodness
from benchproof.core.errors import StudyError
from benchproof.core.scale import USUAL, Scale
from benchproof.core.text import one_spelling
from benchproof.core.wording import some
from benchproof.scores.grading import SAME_JUDGES, by_same_judges, on_one_check, on_one_panel, other_checks
from benchproof.scores.sides import HAS_ITEM_SCORES, KEY, PAIRS, baselines_of, items_of
from benchproof.sources.runs import BY_CONTENT, CONTENTS_DIFFER
from benchproof.sources.scales import RARER
from benchproof.stats.grouped import codes
from benchproof.stats.picked import are_failures

SCORES = ["old", "new", "grades", "grades_new", "labels", "labels_new"]
ANSWERED_AGAIN = re.compile(r" \(answers \d+\)")


def paired(old: Data, new: Data) -> tuple[pl.DataFrame, Scale, list[str]]:
    """A row for each model and item, the scale of its scores, and sentences on what is left out.

    `side` names the only run that has an item. `worst` and `best` are the new run's gain with all failures
    against it, and for it.
    """
    sources, baselines = on_one_panel(*on_one_check(old, new)), baselines_of(old, new)
    before, after = map(items_of, sources, ["old", "new"], baselines)
    before, after, renamings = _by_kind(before, after, old, new)
    remarks = [*other_checks(sources), *renamings]
    runs = [set(each.select(RUN).unique().rows()) for each in (before, after)]
    if not (shared := runs[0] & runs[1]):
        named = [some(sorted(f"{model} on {task}" for task, model in each), 3) for each in runs]
        raise StudyError(
            f"No run of the old source ({named[0]}) has the model and task of one in the new ({named[1]}). "
            "Give one run on each side, or use `benchproof audit` to rank them all."
        )
    models = [model for _, model in shared]
    alone = sorted({model for _, model in runs[0] | runs[1]} - set(models))
    _refuse_appended(alone, runs)
    before, after = (each.filter(pl.col("model").is_in(models)) for each in (before, after))
    items = _with_even_groups(_joined(before, after), pl.concat([old.runs, new.runs]))
    by_model = map(by_same_judges, _partial_if_picked(items).partition_by("model"))
    items, scale = _on_one_scale(pl.concat(map(_with_lost_rows, by_model)))
    for (model,), own in items.group_by("model"):
        if own.drop_nulls(["old", "new"]).height < 2:
            ids = [some(each.filter(model=model)["item"].head(3).to_list()) for each in (before, after)]
            raise StudyError(
                f"The two runs of {model} share fewer than two items with a score. The old has {ids[0]}, "
                f"and the new {ids[1]}. Items are paired by their id, unless their wording, target or "
                "assertions have changed."
            )
    remarks += [SAME_JUDGES] * bool(items["is_matched"].any())
    remarks += [f"Only one source has {some(alone)}, so that is not compared."] if alone else []
    if unpaired := sorted({*pl.concat([old.runs, new.runs]).filter(~HAS_ITEM_SCORES)["task"]}):
        remarks.append(f"The score on {some(unpaired)} is no mean of items, so that is not compared.")
    return items, scale, remarks


def _refuse_appended(alone: list[str], runs: list[set[tuple[str, str]]]) -> None:
    """Or else a model's newest answers would be left out, and the gate would pass on the rest."""
    old, new = ({ANSWERED_AGAIN.sub("", model) for _, model in each} for each in runs)
    for name in filter(ANSWERED_AGAIN.search, alone):
        if (model := ANSWERED_AGAIN.sub("", name)) in old & new:
            raise StudyError(
                f"{model} has several sets of answers in one source, as in a log that was appended to. "
                "Keep only the set that is to be compared."
            )


def _by_kind(
    before: pl.DataFrame, after: pl.DataFrame, old: Data, new: Data
) -> tuple[pl.DataFrame, pl.DataFrame, list[str]]:
    """Graded answers and wins each get a verdict, since one mean of both could hide a drop in either."""
    is_win, remarks = pl.col("tool") == PAIRS, list[str]()
    kinds = [(before.filter(each), after.filter(each)) for each in (~is_win, is_win)]
    graded, wins = (was.height and now.height for was, now in kinds)
    if not wins and (old.verdicts.height or new.verdicts.height):
        remarks.append("The verdicts on pairs are not compared. That takes one baseline in both sources.")
    if not graded and (old.runs.height or new.runs.height):
        remarks.append("The graded answers are not compared. That takes scores for items in both sources.")
    parts: list[tuple[pl.DataFrame, pl.DataFrame]] = []
    for was, now in compress(kinds, [graded, wins]):
        was, guesses = _under_new_names(was, now, old.runs, new.runs)
        name = pl.col("model") + " (pairs)" * bool(parts)
        parts.append((was.with_columns(name), now.with_columns(name)))
        remarks += guesses
    before, after = map(pl.concat, zip(*parts or [(before, after)], strict=True))
    return before, after, remarks


def _under_new_names(
    before: pl.DataFrame, after: pl.DataFrame, old_runs: pl.DataFrame, new_runs: pl.DataFrame
) -> tuple[pl.DataFrame, list[str]]:
    """The old items, named as the new run that they go with; and a sentence if that is a guess."""
    # A name such as "m (prompt 2)" goes by a run's place in its own source, and its settings do not.
    same = old_runs.join(new_runs, ["task", "settings_id"], suffix="_new").select(*RUN, "model_new")
    is_one_to_one = pl.all_horizontal(pl.col("model", "model_new").is_unique())
    usual = dict(same.drop("task").unique().filter(is_one_to_one).rows())
    names = {name: f"{name} (old)" for name in usual.values()} | usual
    # A rival on one task changes a model's name on that task alone.
    before = before.join(same.filter(is_one_to_one.over("task")), RUN, "left", maintain_order="left")
    before = before.with_columns(model=pl.coalesce("model_new", pl.col("model").replace(names)))
    gone, come = (sorted({*a["model"]} - {*b["model"]}) for a, b in [(before, after), (after, before)])
    before = before.drop("model_new").with_columns(pl.col("model").replace(gone, one_spelling(gone, come)))
    # One of each is the pair, whatever they are called. So are two left over with similar names.
    if before["task"].n_unique() == after["task"].n_unique() == 1:
        before = before.with_columns(task=pl.lit(after["task"][0]))
    gone, come = ([*{*a["model"]} - {*b["model"]}] for a, b in [(before, after), (after, before)])
    is_alone = after["model"].n_unique() == 1
    if not (len(gone) == len(come) == 1 and (is_alone or get_close_matches(gone[0], come))):
        return before, []
    if {*before.filter(model=gone[0])["task"]}.isdisjoint(after.filter(model=come[0])["task"]):
        return before, []
    guess = f"The new {come[0]} is compared with the old {gone[0]}."
    return before.with_columns(pl.col("model").replace(gone, come)), [] if is_alone else [guess]


def _joined(before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    sides = [each.partition_by("task", as_dict=True) for each in (before, after)]
    keys = {task: _key_of(sides[0][task], sides[1][task]) for task in sides[0].keys() & sides[1].keys()}
    before, after = (
        pl.concat(own.with_columns(key=keys.get(task, pl.col("item"))) for task, own in each.items())
        for each in sides
    )
    both = before.join(after, [*RUN, "key"], "full", coalesce=True, suffix="_new")
    for task in both.filter(pl.col("higher_is_better") != pl.col("higher_is_better_new"))["task"]:
        raise StudyError(f"On {task}, higher is better in only one run, so the two cannot be compared.")
    only_old, only_new = pl.col("item_new").is_null(), pl.col("item").is_null()
    shared = ("item", "cluster", "prompt", "target", "higher_is_better")
    both = both.with_columns(
        *(pl.coalesce(f"{name}_new", name).alias(name) for name in shared),
        side=pl.when(only_old).then(pl.lit("only_old")).when(only_new).then(pl.lit("only_new")),
    )
    names = {"score": "old", "score_new": "new", "answer": "old_answer", "answer_new": "new_answer"}
    return both.rename(names | {"detail_new": "reason"}).sort(KEY)


def _key_of(before: pl.DataFrame, after: pl.DataFrame) -> pl.Expr:
    """What an item asks, where that tells it from all others, as ids may be shuffled. Else its id too."""

    def in_both(holds: pl.Expr) -> bool:
        return all(each.select(holds).item() for each in (before, after))

    content, key = pl.col("content"), pl.col("item")
    has_content, is_hash = in_both(content.count() > 0), content.str.contains(r"^[0-9a-f]{12}$")
    if has_content and in_both((CONTENTS_DIFFER.over("model") & is_hash).all()):
        return BY_CONTENT.over("model")
    # A table's prompt may be reworded between runs, so it outranks the id only where it has moved to another.
    if in_both((pl.col("prompt").is_not_null() & pl.col("prompt").is_unique().over(RUN)).all()):
        same = before.join(after, [*RUN, "prompt"], suffix="_new")
        key = pl.col("prompt") if (same["item"] != same["item_new"]).any() else key
    return pl.concat_str(key, content.fill_null(""), separator="\0") if has_content else key


def _with_even_groups(items: pl.DataFrame, runs: pl.DataFrame) -> pl.DataFrame:
    """Where a task's strata or a group's tasks count alike, they do so among the paired items."""
    groups = runs.drop_nulls("members").sort(pl.col("members").str.len_chars()).to_dicts()
    outermost = {task: group for group in groups for task, _ in json.loads(group["members"])}
    group_of = {task: each["task"] for task, each in outermost.items() if each["aggregation"] == "groups"}
    group = pl.col("task").replace_strict(group_of, default=None, return_dtype=pl.String)
    has_strata = pl.any_horizontal(pl.col("aggregation", "aggregation_new") == "groups")
    items = items.with_columns(
        whole=pl.coalesce(group, pl.when(has_strata).then("task")),
        part=pl.when(group.is_null()).then("stratum").otherwise("task").fill_null(""),
    )
    is_paired, whole = (pl.col("new") - pl.col("old")).is_not_null(), ("model", "whole")
    usual = (is_paired.sum() / pl.col("part").filter(is_paired).n_unique()).over(whole)
    # A part that was wholly reworded has no pair, and is as large as it was.
    size = (is_paired | (~is_paired.any() & pl.col("old").is_not_null())).sum().over(*whole, "part").clip(1)
    even = pl.when(pl.col("whole").is_not_null(), usual > 0).then(usual / size)
    return items.with_columns(pl.col("weight", "weight_new") * even.otherwise(1)).drop("whole", "part")


def _partial_if_picked(items: pl.DataFrame) -> pl.DataFrame:
    """A new run of only the old one's failures lacks all that could have broken."""
    has_failed = (goodness(pl.col("old")).fill_null(0) < 1).any()
    old = items.filter(pl.col("side").ne_missing("only_new"))
    old = old.group_by(ITEM).agg(is_picked=pl.col("side").is_null().any(), has_failed=has_failed)
    return items.with_columns(pl.col("is_partial_new") | are_failures(old["is_picked"], old["has_failed"]))


def _with_lost_rows(items: pl.DataFrame) -> pl.DataFrame:
    """The rows that the new run lost count as failed calls. New items may take the place of old ones."""
    side, trials = pl.col("side"), pl.col("grades", "grades_new").list.len().fill_null(0)
    is_meant = side.ne_missing("only_new") & side.is_null().any().over("task")
    meant, others = items.filter(is_meant), items.filter(~is_meant)
    lost = (side.is_not_null() & pl.col("is_partial_new").any().over("task")).cast(pl.Float64)
    is_edited = 0 < meant["side"].count() <= others.filter(side="only_new").height
    if meant["tool_new"].is_in([*MAY_LOSE_ROWS, PAIRS]).any() and not is_edited:
        rows = meant.select(trials.cast(pl.Float64)).to_numpy().T
        good = meant.select(goodness(pl.col("old", "new"))).to_numpy().T
        lost = pl.lit(pl.Series(share_lost(rows, good, codes(meant, "task"), codes(meant, CLUSTER))[1]))
    for end in ("low", "high"):
        known, worst = pl.col(f"{end}_new"), pl.col(f"scale_{end}")
        mixed = pl.when(lost == 1).then(worst).otherwise(known + lost * (worst - known))
        meant = meant.with_columns(mixed.alias(f"{end}_new"))
    return pl.concat([meant, others]).with_columns(weight_new=pl.coalesce("weight_new", "weight")).sort(KEY)


def _on_one_scale(items: pl.DataFrame) -> tuple[pl.DataFrame, Scale]:
    """Tasks on different scales are each taken as a share of their own."""
    top = pl.max_horizontal("scale_high", "scale_high_new")
    mixed = items.filter((pl.col("scale_high") == 1) != (pl.col("scale_high_new") == 1), top > 10)
    for task, old, new in mixed.select("task", "scale_high", "scale_high_new").iter_rows():
        raise StudyError(
            f"On {task}, the scales are mixed: the old scores run to {old:g}, and the new to {new:g}. "
            "Put them on one scale."
        )
    # Where a table's scale is guessed, a few scores that pass the other run's top prove nothing.
    tops = ["scale_high", "scale_high_new"]
    is_past = (pl.max_horizontal("old", "new") > pl.min_horizontal(tops)).mean().over(RUN) > 0.25
    is_guessed = is_past & pl.all_horizontal(pl.col(tops).is_in([float(high) for _, high in USUAL + RARER]))
    is_stated = (pl.col("tool") == PLAIN_TABLE) & (pl.col("grading") != pl.col("grading_new"))
    items = items.with_columns(is_rescaled=is_guessed | is_stated.fill_null(False))
    floor, top = pl.min_horizontal("scale_low", "scale_low_new").min().over("task"), top.max().over("task")
    scale, *others = items.select(floor, top).unique().rows()
    if others:
        scores = pl.col(*SCORES, "low", "high", "low_new", "high_new")
        items, scale = items.with_columns((scores - floor) / (top - floor)), (0, 1)
    sign = 2 * pl.col("higher_is_better").cast(pl.Int8) - 1
    gains = sign * (pl.col("low_new") - pl.col("high")), sign * (pl.col("high_new") - pl.col("low"))
    items = items.with_columns(sign=sign, worst=pl.min_horizontal(gains), best=pl.max_horizontal(gains))
    return items, Scale(*scale)
