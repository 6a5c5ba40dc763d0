"""What repeated trials show: pass@k, pass^k, and how much of the noise is theirs."""

from collections.abc import Sequence

import polars as pl

from benchproof.checks.comparison import Board
from benchproof.core.data import ITEM, RUN
from benchproof.core.results import Result
from benchproof.core.wording import percent
from benchproof.files.tables import table_of

MOST_TRIALS = 100


def add_trials(result: Result, boards: Sequence[Board], scored: pl.DataFrame) -> None:
    items = (
        scored.drop_nulls("score")
        .group_by(*ITEM, "model")
        .agg(
            trials=pl.len(),
            passed=(
                pl.col("score") == pl.when("higher_is_better").then("scale_high").otherwise("scale_low")
            ).sum(),
            is_binary=(
                (pl.col("score") == pl.col("scale_low")) | (pl.col("score") == pl.col("scale_high"))
            ).all(),
            mean=pl.mean("score"),
            variance=pl.var("score"),
        )
    )
    items = items.filter((pl.col("trials") > 1).mean().over(RUN) > 0.5).sort(*RUN, "item")
    # Of the variance of a run's mean. What is left lies between the items, and only more items remove it.
    share = ((pl.col("variance") / pl.col("trials")).mean() / pl.var("mean")).fill_nan(0).clip(0, 1)
    noise = items.group_by(RUN, maintain_order=True).agg(noise_from_trials=share)
    result.tables |= {
        "trials": _passes(items.filter(pl.col("is_binary").all().over(RUN))),
        "noise": _narrowing(noise),
    }
    best = [
        (board.task, board.standing.models[code]) for board in boards for code in board.standing.order[:1]
    ]
    for task, model in [run for run in best if run in set(noise.select(RUN).rows())][:1]:
        row = result.tables["noise"].filter(task=task, model=model).row(0, named=True)
        for passes in result.tables["trials"].filter(task=task, model=model).tail(1).to_dicts():
            result.answers.append(
                f"On {task}, in {passes['k']} trials, {model} passes {percent(passes['pass_any'], 1)} "
                f"of the items at least once, and {percent(passes['pass_all'], 1)} every time."
            )
        result.headlines.append(
            f"On {task}, twice the trials would narrow {model}'s interval by "
            f"{percent(row['by_more_trials'])}, and twice the items by {percent(row['by_more_items'])}."
        )


def _passes(items: pl.DataFrame) -> pl.DataFrame:
    """The unbiased estimators of Chen et al. (2021) and Yao et al. (2024), on items with k trials."""
    usual = pl.col("trials").median().over(RUN).cast(pl.Int64).clip(upper_bound=MOST_TRIALS)
    rows = items.with_columns(k=pl.int_ranges(1, pl.min_horizontal("trials", usual) + 1)).explode("k")

    def all_from(count: pl.Expr) -> pl.Expr:
        """The chance that k draws without replacement all come from so many of the trials."""
        drawn = pl.col("k") - 1
        return ((count - drawn).clip(0) / (pl.col("trials") - drawn)).cum_prod().over(*ITEM, "model")

    passed = pl.col("passed").cast(pl.Int64)
    rows = rows.with_columns(pass_any=1 - all_from(pl.col("trials") - passed), pass_all=all_from(passed))
    table = rows.group_by(*RUN, "k").agg(pl.col("pass_any", "pass_all").mean().round(10), items=pl.len())
    return table.sort(*RUN, "k").select(table_of("scores/trials").columns)


def _narrowing(noise: pl.DataFrame) -> pl.DataFrame:
    by_trials = 1 - (1 - pl.col("noise_from_trials") / 2).sqrt()
    return noise.with_columns(by_more_trials=by_trials, by_more_items=1 - 0.5**0.5)
