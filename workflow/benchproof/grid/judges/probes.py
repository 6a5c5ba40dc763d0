"""What the extra calls say: mirror images and drawings with known defects."""

import polars as pl
from scipy import special

from benchproof.checks.ratings import FEWEST_CLUSTERS
from benchproof.grid.drawings.table import DRAWING, DrawingTable
from benchproof.stats.grouped import differences_by, shares_by, with_rate
from benchproof.stats.holm import holm

OPPOSITE = {"left": "right", "right": "left"}


def mirror_facing_table(drawings: DrawingTable, mirrored: pl.DataFrame) -> pl.DataFrame:
    """One row: of the drawings seen to face a side, how many face the other side once mirrored."""
    after = mirrored.select(*DRAWING, after="facing").unique(DRAWING)
    sided = drawings.rows.filter(pl.col("facing").is_in(list(OPPOSITE)))
    pairs = sided.join(after, DRAWING, maintain_order="left").with_columns(check=pl.lit("mirror"))
    shares = shares_by(pairs, ["check"], pl.col("after") == pl.col("facing").replace(OPPOSITE))
    failures = pairs.group_by("check").agg(failed=pl.col("after").null_count())
    table = shares.join(failures, "check", how="right").with_columns(pl.col("n", "count").fill_null(0))
    return table.drop("check").rename({"n": "drawings", "count": "flipped"})


def mirror_changes_table(drawings: DrawingTable, mirrored: pl.DataFrame, span: float) -> pl.DataFrame:
    """Each judge's change of score. A liking for one side cancels in the first contrast only."""
    after = mirrored.select(*DRAWING, "judge", after="score")
    pairs = drawings.verdicts.drop_nulls("score").join(after, [*DRAWING, "judge"], maintain_order="left")
    change = pl.col("after") - pl.col("score")
    turn = pl.col("facing").replace_strict({"left": 1, "right": -1}, default=None, return_dtype=pl.Int64)
    contrasts = {"mirrored - original": change, "facing right - facing left": change * turn}
    means = pl.concat(
        differences_by(pairs.with_columns(contrast=pl.lit(name)), ["judge", "contrast"], value, span)
        for name, value in contrasts.items()
    )
    p = means.select(pl.when(pl.col("n") >= FEWEST_CLUSTERS).then("p")).to_series()
    means = means.with_columns(p=p, p_adjusted=pl.Series(holm(p)).fill_nan(None))
    return means.rename({"n": "drawings", "mean": "estimate"}).sort("judge", maintain_order=True)


def known_answers_table(twins: pl.DataFrame) -> pl.DataFrame:
    """For each judge, how often the flawed twin is rated below the clean one, with a one-sided sign test."""
    drop = pl.col("clean_rating") - pl.col("flawed_rating")
    counts = twins.group_by("judge").agg(
        pairs=drop.count(),
        lower=(drop > 0).sum(),
        equal=(drop == 0).sum(),
        higher=(drop < 0).sum(),
        failed=drop.null_count(),
        mean_drop=drop.mean(),
    )
    lower, higher = (counts[name].cast(pl.Int64).to_numpy() for name in ("lower", "higher"))
    p = pl.Series(special.bdtr(higher, lower + higher, 0.5))
    table = with_rate(counts, "lower", "pairs", "share_lower")
    return table.with_columns(p=pl.when(pl.col("pairs") > 0).then(p)).sort("judge")
