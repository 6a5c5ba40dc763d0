"""The scale of a table's scores: as it is stated, or else as the scores show it."""

import polars as pl

from benchproof.core.scale import USUAL, Scale
from benchproof.sources.cells import ROW, refuse
from benchproof.sources.log import Log

SCALE = r"^(?<low>-?[0-9]+(?:\.[0-9]+)?) ?(?:to|-|\x{2013}) ?(?<high>\+?[0-9]+(?:\.[0-9]+)?)$"
STATE_IT = "add --columns \"scale='LOW to HIGH'\"."
RARER = [(0, 2), (0, 3), (0, 4), (1, 7)]
AT_THE_TOP = 10  # scores, to show that a scale ends there


def scale_of(rows: pl.DataFrame) -> Scale:
    """As stated, or else a usual one. A rarer one is taken where many scores stand at its top."""
    if rows["low"].count():
        return Scale(*rows.select(pl.min("low"), pl.max("high")).row(0))
    score = pl.col("score")
    least, most, at_top = rows.select(score.min(), most=score.max(), n=(score == score.max()).sum()).row(0)
    usual = Scale.holding(least or 0, most or 0)
    is_full = (usual.low, most) in RARER and at_top >= max(AT_THE_TOP, rows.height / 50)
    return usual._replace(high=most) if is_full and not (rows["label"] > most).any() else usual


def is_capped(rows: pl.DataFrame, top: float) -> bool:
    """Whether many scores would lie above `top`, had they gone on thinning out as they do up to it."""
    score = pl.col("score")
    next_lower = score.filter(score < top).max()
    at_top, below = rows.select(at_top=(score == top).sum(), below=(score == next_lower).sum()).row(0)
    return bool(at_top**2 >= AT_THE_TOP * max(below, at_top, 1))


def with_scale(log: Log, rows: pl.DataFrame) -> pl.DataFrame:
    """`low` and `high` are the ends of the scale that a task's rows state."""
    ends = pl.col("scale").str.extract_groups(SCALE).struct.unnest().cast(pl.Float64)
    rows, low, high = rows.with_columns(ends), pl.col("low"), pl.col("high")
    refuse(log, rows, "scale", (low < high).ne_missing(True), "Write its two ends, such as 1 to 7.")
    is_another = (low != low.max().over("task")) | (high != high.max().over("task"))
    refuse(log, rows, "scale", is_another, "Other rows differ. Give each scale a task of its own.")
    rows = rows.with_columns(pl.max("low", "high").over("task"))
    is_off = ~pl.col("score").is_between(low, high)
    for row, score, *scale in rows.filter(is_off)[ROW, "score", "low", "high"].head(1).rows():
        raise log.error(row, f"the score is {score:g}, and the scale is {scale[0]:g} to {scale[1]:g}.")
    for own in rows.filter(low.is_null()).partition_by("task"):
        _refuse_mixed_scales(log, own.drop_nulls("score"))
    return rows


def _refuse_mixed_scales(log: Log, rows: pl.DataFrame) -> None:
    """Of one task's rows that have a score."""
    if rows.is_empty():
        return
    score = pl.col("score")
    # Tools mark a failure with 999 or with one negative number. A common one may be a wrong answer's penalty,
    # but among right and wrong a -1 could be either.
    negative = score.filter(score < 0)
    are_ratings = (score.filter(score >= 0).min() >= 1) & (score.n_unique() > 3)
    is_mark = (score < 0) & (negative.n_unique() == 1) & (are_ratings | (negative.len() < pl.len() / 20))
    is_mark |= (score == -1) & (score.unique().is_in([-1.0, 0.0, 1.0]).all() & (score.n_unique() == 3))
    is_mark |= (score == 999) & score.is_between(0, 100).any()
    others = score.filter(~is_mark)
    usual = Scale.holding(*rows.select(others.quantile(0.05), high=others.quantile(0.95)).row(0))
    # A score that is a little past the usual ones shows that the scale goes on.
    stray = (score > 2 * usual.high) & ~score.is_between(usual.high, 2 * usual.high, "right").any()
    in_shares = (score.is_between(0, 1).all() & (score.n_unique() > 1)).over("model").any()
    has_fractions = (score.is_between(0, 1, "none").mean() > 0.2) & ~score.is_between(1, 5, "right").any()
    advice = f"Leave a failed grade empty, or give each scale its own task. If it is a real score, {STATE_IT}"
    if rows.select((in_shares & (score.median().over("model") > 2).any()) | has_fractions).item():
        usual, stray = Scale(), score > 2
        advice = f"Put all scores on one scale. Only if they already are, {STATE_IT}"
    for row, value in rows.filter(stray | is_mark, usual in USUAL)[ROW, "score"].head(1).rows():
        cause = f"This score is {value:g}, where others run from {usual.low:g} to {usual.high:g}."
        raise log.error(row, f"the scales are mixed. {cause} {advice}")
