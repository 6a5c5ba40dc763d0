"""What repeated trials show: pass@k, pass^k, and how much of the noise is theirs."""

from collections.abc import Sequence

import polars as pl

from benchproof.checks.leaderboard import RankedBoard
from benchproof.core.data import ITEM, RUN
from benchproof.core.results import Result
from benchproof.core.wording import percent
from benchproof.files.tables import table_of
from benchproof.report.leaderboard import on_task

MOST_TRIALS = 100
SCORE, TRIALS = pl.col("score"), pl.col("trials")


def add_trials(result: Result, ranked: Sequence[RankedBoard], scored: pl.DataFrame) -> None:
    repeated = scored.filter(pl.n_unique("sample").over(RUN) > 1, SCORE.is_not_null())
    items = repeated.group_by(*ITEM, "model").agg(
        trials=pl.len(),
        passed=pl.when("higher_is_better").then("scale_high").otherwise("scale_low").eq(SCORE).sum(),
        is_binary=(SCORE.eq(pl.col("scale_low")) | SCORE.eq(pl.col("scale_high"))).all(),
        mean=SCORE.mean(),
        variance=SCORE.var(),
    )
    items = items.filter(TRIALS.gt(1).mean().over(RUN) > 0.5).sort(*RUN, "item")
    # Of the variance of a run's mean. What is left lies between the items, and only more items remove it.
    share = ((pl.col("variance") / TRIALS).mean() / pl.var("mean")).fill_nan(0).clip(0, 1)
    noise = items.group_by(RUN, maintain_order=True).agg(
        noise_from_trials=share, by_more_trials=1 - (1 - share / 2).sqrt(), by_more_items=1 - 0.5**0.5
    )
    trials = _passes(items.filter(pl.col("is_binary").all().over(RUN)))
    result.tables |= {"trials": trials, "noise": noise}

    noises = noise.rows_by_key(RUN, named=True, unique=True)
    standings = [each.standing for each in ranked]
    best = [(each.task, each.models[code]) for each in standings for code in each.order[:1]]
    for task, model in [run for run in best if run in noises][:1]:
        if passes := trials.filter(task=task, model=model).to_dicts():
            last, graded = passes[-1], " by the grader's scores," * any(each.labelled for each in ranked)
            fewer = f" that had so many ({last['items']:,})" * (last["items"] < passes[0]["items"])
            result.answers.append(
                f"{on_task(task)},{graded} in {last['k']} trials, {model} passes "
                f"{percent(last['pass_any'], 1)} of the items{fewer} at least once, and "
                f"{percent(last['pass_all'], 1)} every time."
            )
        row = noises[task, model]
        result.headlines.append(
            f"{on_task(task)}, twice the trials would narrow {model}'s interval by "
            f"{percent(row['by_more_trials'])}, and twice the items by {percent(row['by_more_items'])}."
        )


def _passes(items: pl.DataFrame) -> pl.DataFrame:
    """The unbiased estimators of Chen et al. (2021) and Yao et al. (2024), on items with k trials."""
    usual = TRIALS.median().over(RUN).cast(pl.Int64).clip(upper_bound=MOST_TRIALS)
    rows = items.with_columns(k=pl.int_ranges(1, pl.min_horizontal("trials", usual) + 1)).explode("k")

    def all_from(count: pl.Expr) -> pl.Expr:
        """The chance that k draws without replacement all come from so many of the trials."""
        drawn = pl.col("k") - 1
        return ((count - drawn).clip(0) / (TRIALS - drawn)).cum_prod().over(*ITEM, "model")

    passed = pl.col("passed").cast(pl.Int64)
    rows = rows.with_columns(pass_any=1 - all_from(TRIALS - passed), pass_all=all_from(passed))
    table = rows.group_by(*RUN, "k").agg(pl.col("pass_any", "pass_all").mean().round(10), items=pl.len())
    return table.sort(*RUN, "k").select(table_of("scores/trials").columns)
