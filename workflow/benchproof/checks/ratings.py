"""Checks on raters who score single answers. A table has answer, cluster, model, judge and the scores."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations

import numpy as np
import polars as pl

from benchproof.core.families import Entries, are_related
from benchproof.core.results import Row
from benchproof.stats.agreement import intraclass_correlation
from benchproof.stats.grouped import codes
from benchproof.stats.holm import holm
from benchproof.stats.sandwich import effect

FEWEST_CLUSTERS = 6  # Errors that are clustered on fewer are not to be trusted.


def agreement(passes: Sequence[pl.DataFrame], score: str) -> Row:
    """Of several judges, or of one judge's repeats, on the answers that were rated every time."""
    columns = [each.select("answer", pl.col(score).alias(str(n))) for n, each in enumerate(passes)]
    ratings = pl.concat(columns, how="align_inner").drop("answer").drop_nulls().to_numpy()
    if not len(ratings):
        return {}
    gaps = np.array([np.abs(a - b) for a, b in combinations(ratings.T, 2)])
    correlation = intraclass_correlation(ratings)
    return (correlation._asdict() if correlation else {}) | {
        "answers": len(ratings),
        "share_equal": (gaps < 1e-6).mean(),
        "mean_gap": gaps.mean(),
        "mean_difference": ratings[:, 0].mean() - ratings[:, 1:].mean(),
    }


def favours(ratings: pl.DataFrame, entries: Entries) -> list[Row]:
    """How much higher each judge scores each model than unrelated judges do."""
    rows = [*_favours(ratings.drop_nulls("score"), entries)]
    # Own families are the question asked in advance, so they are adjusted apart from the other pairs.
    for family in (True, False):
        tested = [row for row in rows if row["own_family"] == family and "p" in row]
        for row, adjusted in zip(tested, holm([row["p"] for row in tested]), strict=True):
            row["p_adjusted"] = adjusted
    return rows


def _favours(scored: pl.DataFrame, entries: Entries) -> Iterator[Row]:
    related = partial(are_related, entries=entries)
    judges, models = (scored[name].unique().sort().to_list() for name in ("judge", "model"))
    centred = scored.with_columns(others=pl.col("score") - pl.mean("score").over("judge"))
    for judge in judges:
        outsiders = [other for other in judges if other != judge and not related(judge, other)]
        panel = centred.filter(pl.col("judge").is_in(outsiders)).group_by("answer").agg(pl.mean("others"))
        pairs = scored.filter(judge=judge).join(panel, "answer", maintain_order="left")
        own = [model for model in models if related(judge, model)]
        for model in models:
            is_model = pl.col("model") == model
            compared = pairs.filter(is_model | ~pl.col("model").is_in(own)).with_columns(is_model=is_model)
            about = {"judge": judge, "model": model, "own_family": model in own}
            yield about | {"answers": compared["is_model"].sum()} | _favour(compared)


def _favour(pairs: pl.DataFrame) -> Row:
    """The judge's lead over the others on this model's answers, beyond its lead on equally good ones."""
    is_model, score, others, cluster = pairs.select("is_model", "score", "others", "cluster")
    if min(cluster.filter(side).n_unique() for side in (is_model, ~is_model)) < FEWEST_CLUSTERS:
        return {}
    # A lenient judge's lead shrinks near the ceiling, which must not read as a dislike of good models.
    held = [np.ones(len(pairs)), ((score + others) / 2).to_numpy()]
    lead, side = (score - others).to_numpy(), is_model.to_numpy() * 1.0
    if not (found := effect(lead, side, codes(pairs, "cluster"), held=held)):
        return {}
    low, high = found.interval()
    return {"estimate": found.value, "ci_low": low, "ci_high": high, "p": found.p}
