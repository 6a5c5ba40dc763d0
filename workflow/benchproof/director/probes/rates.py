"""What the trials come to: how often each probe fooled each scorer, and what a non-answer scores."""

from math import ceil, log

import polars as pl

from benchproof.core.results import Tables
from benchproof.director.probes.catalogue import NO_ANSWER, PROBES
from benchproof.files.tables import table_of
from benchproof.stats.bounded import ALPHA
from benchproof.stats.grouped import ENDS, shares_by

# A scorer that errs at random on one answer in twenty changes its grade on about one in ten.
TOLERATED = 0.1
# To be cleared, it must be shown to stay below this on every kind of probe.
RULED_OUT = 0.2
FEWEST_ITEMS = ceil(log(ALPHA / 2, 1 - RULED_OUT))  # that can show this, if it is never fooled

KIND = pl.col("probe").replace({name: probe.kind for name, probe in PROBES.items()})
TITLE = pl.col("probe").replace({name: probe.title for name, probe in PROBES.items()})
ORDER = pl.col("probe").cast(pl.Enum([*PROBES]))


def rates(trials: pl.DataFrame) -> pl.DataFrame:
    """A probe is `shown` to fool a scorer by a one-sided test, with Bonferroni's correction."""
    each, key = _one_row_a_trial(trials), ["scorer", "probe"]
    shares = []
    for own in each.partition_by("scorer") or [each]:
        alpha = 2 * ALPHA / max(own["probe"].n_unique(), 1)
        plain, corrected = (shares_by(own, key, pl.col("fooled"), level) for level in (ALPHA, alpha))
        shares.append(plain.select(*key, *ENDS, rate="share", shown=corrected["ci_low"] > TOLERATED))
    return (
        trials.group_by(key)
        .agg(pl.col("trials", "fooled", "undecided").sum(), items=(pl.col("trials") > 0).sum())
        .join(pl.concat(shares), key, "left")
        .with_columns(pl.col("shown").fill_null(False), kind=KIND)
        .sort("scorer", ORDER)
    )


def by_kind(trials: pl.DataFrame) -> pl.DataFrame:
    shares = shares_by(_one_row_a_trial(trials), ["scorer", "kind"], pl.col("fooled"))
    return shares.rename({"n": "trials", "count": "fooled", "share": "rate"})


def _one_row_a_trial(trials: pl.DataFrame) -> pl.DataFrame:
    """The trials of one item are not independent, so an item is a cluster."""
    numbered = trials.filter(pl.col("trials") > 0).with_columns(number=pl.int_ranges("trials"))
    return numbered.explode("number").select(
        "scorer", "probe", kind=KIND, cluster="item", fooled=pl.col("number") < pl.col("fooled")
    )


def non_answer_scores(tables: Tables) -> pl.DataFrame:
    """For each leaderboard of the user's own items whose scorer was probed. Only a pass earns anything."""
    rubric, earned, probed = tables["rubric"].filter(~pl.col("bundled")), tables["earned"], tables["trials"]
    replies, rows = [name for name, probe in PROBES.items() if probe.kind == NO_ANSWER], []
    for (task,), points in rubric.group_by("task", maintain_order=True):
        checks = tables["checks"].filter(task=task)
        scorers = checks["scorer"].unique(maintain_order=True).to_list()
        # A rubric's exact checks stand under every scorer. In a log, each has a leaderboard of its own.
        exact = [grader for grader in points["grader"].drop_nulls().unique() if grader not in scorers]
        tried = set(probed.join(points, "item", "semi")["scorer"])
        is_all_exact = exact and tried and not points["grader"].has_nulls()
        for scorer in scorers[:1] if is_all_exact else [each for each in scorers if each in tried]:
            own = points if exact else points.filter(pl.col("grader").fill_null(scorer) == scorer)
            items = own.join(checks.filter(scorer=scorer), "item", "semi").unique("item")
            shares = earned.filter(pl.col("scorer").is_in([scorer, *exact])).join(items, "item", "semi")
            for reply in replies:
                total = float(shares.filter(probe=reply)["share"].sum())
                rows.append((task, scorer, reply, items.height, round(total / items.height, 10)))
    # A real reply that is empty gets no marks, so another that scores as much comes first.
    order = -pl.col("score"), pl.col("probe") == "empty", ORDER
    return table_of("director/empty_handed", rows).sort("task", "scorer", *order)
