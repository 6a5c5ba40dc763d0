"""Tables of scores whose truth is known."""

import numpy as np
import polars as pl
from scipy.special import expit

from benchproof.files.tables import table_of
from benchproof.grid.twins.analysis import analyse
from benchproof.grid.twins.settings import TwinSettings


def simulated(models=6, families=1, twins=19, samples=20, easier=0.0, boosts=(), controls=0, seed=0):
    """The first models get `boosts`, in logits, on the famous items. Skills are evenly spread."""
    rng = np.random.default_rng(seed)
    model, family, item, sample = np.indices((models, families + controls, twins + 1, samples)).reshape(4, -1)
    famous = (item == 0) & (family < families)
    ease = rng.normal(0, 0.7, (families + controls, twins + 1))
    ease[:, 0] = easier + ease[:, 0] * (families + controls > 1)
    boost = np.pad(boosts, (0, models - len(boosts)))
    logit = np.linspace(-0.8, 1, models)[model] + ease[family, item] + famous * boost[model]
    scores = pl.DataFrame(
        {"model": model, "family": family, "item": item, "sample": sample, "famous": famous}
    )
    return as_scores(
        scores.with_columns(
            model=pl.format("m{}", "model"),
            family=pl.format("f{}", "family"),
            control_for=pl.when((pl.col("item") == 0) & ~pl.col("famous")).then(pl.lit("all")),
            score=rng.binomial(1, expit(logit)),
        )
    )


def as_scores(table):
    empty = table_of("grid/twin_scores")
    return pl.concat([empty, table.with_columns(status=pl.lit("ok"))], how="diagonal_relaxed").select(
        empty.columns
    )


def result_of(scores, **settings):
    return analyse({"scores": scores}, TwinSettings(**settings))


def outcomes(result):
    return {verdict.subject: verdict.outcome for verdict in result.verdicts}


def faults(result):
    return [verdict.subject for verdict in result.verdicts if verdict.outcome == "fault"]
