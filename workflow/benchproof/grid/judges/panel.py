"""What the ratings themselves say about the judges: agreement, ceiling and preferences."""

from collections.abc import Mapping
from functools import partial
from itertools import combinations

import numpy as np
import polars as pl

from benchproof.core.families import are_related
from benchproof.files.tables import table_of
from benchproof.grid.drawings.table import DRAWING, LEVELS, Drawings
from benchproof.llm.calls import Model
from benchproof.stats.agreement import intraclass_correlation
from benchproof.stats.grouped import shares_by
from benchproof.stats.holm import holm

# Errors clustered on fewer prompts than this are not to be trusted.
FEWEST_PROMPTS = 6


def agreement_table(drawings: Drawings, repeats: pl.DataFrame) -> pl.DataFrame:
    """Each judge against its own repeats and against each other judge, on the drawings rated every time."""
    first = drawings.verdicts.drop_nulls("score").partition_by("judge", as_dict=True)
    judges = sorted(str(judge) for (judge,) in first)
    comparisons = [
        ("retest", judge, None, [first[judge,], *again.sort("repeat").partition_by("repeat")])
        for judge in judges
        if len(again := repeats.filter(pl.col("judge") == judge).drop_nulls("score"))
    ] + [("between judges", a, b, [first[a,], first[b,]]) for a, b in combinations(judges, 2)]
    rows = [
        (check, judge, other, name, *figures)
        for check, judge, other, passes in comparisons
        for measure, name in drawings.measure_names.items()
        if (figures := _agreement(passes, measure))
    ]
    return table_of("grid/judge_agreement", rows)


def _agreement(passes: list[pl.DataFrame], measure: str) -> tuple[float | None, ...]:
    columns = [each.select(*DRAWING, pl.col(measure).alias(str(n))) for n, each in enumerate(passes)]
    ratings = pl.concat(columns, how="align_inner").drop(DRAWING).drop_nulls().to_numpy()
    if not len(ratings):
        return ()
    gaps = np.array([np.abs(a - b) for a, b in combinations(ratings.T, 2)])
    difference = ratings[:, 0].mean() - ratings[:, 1:].mean()
    correlation = intraclass_correlation(ratings) or (None, None, None)
    return len(ratings), (gaps < 1e-6).mean(), gaps.mean(), difference, *correlation


def ceiling_table(drawings: Drawings, top: float) -> pl.DataFrame:
    """The share of each judge's ratings at the top of the scale, where no boost can show."""
    return pl.concat(
        shares_by(
            drawings.verdicts.with_columns(measure=pl.lit(name)), ["judge", "measure"], pl.col(measure) >= top
        )
        for measure, name in drawings.measure_names.items()
    ).rename({"n": "ratings", "count": "at_ceiling"})


def preference_table(drawings: Drawings, entries: Mapping[str, Model]) -> pl.DataFrame:
    """How much higher each judge scores each model than unrelated judges do. `entries` is by label."""

    related = partial(are_related, entries=entries)
    scored = drawings.verdicts.drop_nulls("score")
    judges, models = (scored[name].unique().sort().to_list() for name in ("judge", "model"))
    centred = scored.with_columns(others=pl.col("score") - pl.mean("score").over("judge"))
    rows = []
    for judge in judges:
        outsiders = [other for other in judges if other != judge and not related(judge, other)]
        panel = centred.filter(pl.col("judge").is_in(outsiders)).group_by("drawing").agg(pl.mean("others"))
        pairs = scored.filter(pl.col("judge") == judge).join(panel, "drawing", maintain_order="left")
        own = [model for model in models if related(judge, model)]
        for model in models:
            is_model = pl.col("model") == model
            compared = pairs.filter(is_model | ~pl.col("model").is_in(own)).with_columns(is_model=is_model)
            rows.append(
                (judge, model, model in own, compared["is_model"].sum(), *_preference(compared), None)
            )
    table = table_of("grid/judge_preferences", rows)
    # Own families are the question asked in advance, so they are adjusted apart from the other pairs.
    is_own, p = table["own_family"].to_numpy(), table["p"].to_numpy()
    adjusted = np.where(is_own, holm(np.where(is_own, p, np.nan)), holm(np.where(is_own, np.nan, p)))
    return table.with_columns(p_adjusted=pl.Series(adjusted).fill_nan(None))


def _preference(pairs: pl.DataFrame) -> tuple[float | None, ...]:
    """The judge's lead over the others on this model's drawings, beyond its lead on equally good ones."""
    prompts = pairs.select(pl.struct(LEVELS).rank("dense")).to_series().to_numpy()
    is_model, score, others = (pairs[name].to_numpy() for name in ("is_model", "score", "others"))
    if min(len(set(prompts[is_model])), len(set(prompts[~is_model]))) < FEWEST_PROMPTS:
        return None, None, None, None
    # A lenient judge's lead shrinks near the ceiling, which must not read as a dislike of good models.
    quality, lead = (score + others) / 2, score - others
    design = np.column_stack([is_model, np.ones(len(pairs)), quality - quality.mean()])
    if np.linalg.matrix_rank(design) < design.shape[1]:
        return None, None, None, None
    from statsmodels.regression.linear_model import OLS  # Slow, and a lone judge never gets here.

    fit = OLS(lead, design).fit(cov_type="cluster", cov_kwds={"groups": prompts}, use_t=True)
    if fit.ssr < 1e-12:
        return round(fit.params[0], 9), None, None, None
    return fit.params[0], *fit.conf_int()[0], fit.pvalues[0]
