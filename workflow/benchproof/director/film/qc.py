"""How a model does as an inspector: false alarms on decoys, misses on twins, and words against pixels."""

import polars as pl

from benchproof.core.results import Tables
from benchproof.director import leaderboard
from benchproof.stats.grouped import differences_by, with_rate
from benchproof.stats.holm import holm

READ, RIGHT = pl.col("format") == 1, pl.col("verdict") == 1
WHOLLY_RIGHT = RIGHT & (pl.col("codes") == 1)
# Each measure: the answers that it is taken over, and those of them that it counts.
MEASURES = {
    "false_alarms": (READ & pl.col("decoy"), ~RIGHT),
    "misses": (READ & ~pl.col("decoy"), ~RIGHT),
    "codes_right": (RIGHT & ~pl.col("decoy"), WHOLLY_RIGHT),
    "pairs_right": (pl.col("decoy") & pl.col("paired"), WHOLLY_RIGHT.all().over("model", "task", "pair")),
    "unreadable": (pl.col("format").is_not_null(), ~READ),
}


def inspections(checks: pl.DataFrame, suite: pl.DataFrame) -> Tables:
    """From the answered QC checks, once each: they are exact, so every scorer has the same."""
    items = suite.drop_nulls("verdict").select("item", "pair", decoy=pl.col("verdict") == "PASS")
    frames = checks.drop_nulls("score").unique(["model", "item", "check"], keep="first").join(items, "item")
    return {"qc": rates(frames), "words_against_pixels": words_against_pixels(frames)}


def rates(frames: pl.DataFrame) -> pl.DataFrame:
    """An answer with no verdict is neither a false alarm nor a miss, but it does spoil its pair."""
    answers = (
        frames.group_by("model", "task", "item", "pair", "decoy")
        .agg(
            pl.col("score").filter(pl.col("check") == name).first().alias(name)
            for name in ("format", "verdict", "codes")
        )
        .with_columns(paired=pl.col("pair").count().over("model", "task", "pair") == 2)
    )
    counts = pl.concat(
        answers.with_columns(among=among, counted=among & counted)
        .group_by("model", "task")
        .agg(measure=pl.lit(measure), count=pl.col("counted").sum(), total=pl.col("among").sum())
        for measure, (among, counted) in MEASURES.items()
    )
    return with_rate(counts.sort("task", "model", maintain_order=True), "count", "total", "rate")


def words_against_pixels(frames: pl.DataFrame) -> pl.DataFrame:
    """Each model against itself, on the frames that it met both ways."""
    items = leaderboard.item_scores(frames).with_columns(cluster=pl.col("item").str.strip_suffix(".pixels"))
    both = items.filter(task="qc_judge").join(
        items.filter(task="qc_pixels"), ["model", "cluster"], suffix="_pixels"
    )
    table = differences_by(both, ["model"], pl.col("score") - pl.col("score_pixels"), 1)
    return table.select(
        "model", "ci_low", "ci_high", items="n", difference="mean", p_adjusted=holm(table["p"])
    )
