"""The comparison as tables, on the scale of the scores."""

from collections.abc import Sequence
from typing import get_args

import numpy as np
import polars as pl

from benchproof.core.data import MODEL_FAILURES
from benchproof.core.results import Tables
from benchproof.files.tables import table_of
from benchproof.grid.twins.benchmark import Sides
from benchproof.grid.twins.compare import Comparison, Gaps, Yardstick, mean_of, studies_of
from benchproof.grid.twins.criteria import Criteria
from benchproof.grid.twins.families import families_of, mean_of_known
from benchproof.stats.bounded import Interval
from benchproof.stats.cells import Floats

NAMES = ("twins", "twins_shared", "twin_families")
TESTED = ("gap_low", "gap_high", "excess", "excess_low", "excess_high", "p_adjusted")
UNREAD = pl.col("status").is_in([*MODEL_FAILURES])
FAILED = (pl.col("status") != "ok") & ~UNREAD


def tables_of(comparisons: Sequence[Comparison], models: Sequence[str], criteria: Criteria) -> Tables:
    tables = {name: table_of(f"grid/{name}") for name in NAMES}
    if not comparisons:
        return tables | {
            "twins": table_of("grid/twins", [{"model": model, "families": 0} for model in models])
        }
    sides = Sides.of([family for each in comparisons for family in each.families])
    gaps = [each.models for each in comparisons]
    yardsticks = {each.yardstick for each in gaps}
    tables["twins"] = pl.DataFrame(
        {
            "model": models,
            "families": np.isfinite(sides.famous).sum(1),
            "famous_score": _score(mean_of_known(sides.famous, 1), criteria),
            "twin_score": _score(mean_of_known(sides.twins, 1), criteria),
            **_columns("gap", mean_of([each.gap for each in gaps]), criteria),
            **_columns("excess", mean_of([each.excess.effect for each in gaps]), criteria),
            "p_adjusted": np.fmin.reduce([each.excess.p for each in gaps]),
            "against": next(each for each in get_args(Yardstick) if each in yardsticks),
        }
    )
    shared = [
        {
            "family": pl.Series([each.prompt], dtype=pl.String),
            "models": int((~each.models.found & np.isfinite(each.models.gap.value)).sum()),
            "control_families": len(each.controls),
            **_effects(each.shared, criteria),
            "p": each.shared.excess.p,
        }
        for each in comparisons
        if each.shared
    ]
    if shared:
        tables["twins_shared"] = pl.concat(map(pl.DataFrame, shared))
    tables["twin_families"] = _by_family(comparisons, models, criteria)
    return {name: table.fill_nan(None) for name, table in tables.items()}


def unread_table(scores: pl.DataFrame, models: Sequence[str]) -> pl.DataFrame:
    """Being unread is analysed as a score would be, so its gap has the same kind of interval."""
    scores = scores.filter(pl.col("famous").any().over("family"))
    famous, came = pl.col("famous"), ~FAILED
    counts = scores.group_by("model").agg(
        famous_answers=(famous & came).sum(),
        famous_unread=(famous & UNREAD).sum(),
        twin_answers=(~famous & came).sum(),
        twin_unread=(~famous & UNREAD).sum(),
        failed=FAILED.sum(),
    )
    marked = scores.filter(came).with_columns(score=UNREAD.cast(pl.Float64), status=pl.lit("ok"))
    families = families_of(marked, models, (0, 1))
    gap = (
        mean_of([each.gap() for each in studies_of(families)])
        if families
        else np.full((3, len(models)), np.nan)
    )
    table = pl.DataFrame(
        {
            "model": pl.Series(models, dtype=pl.String),
            **dict(zip(["difference", "ci_low", "ci_high"], gap, strict=True)),
        }
    )
    table = table.join(counts, "model", how="left", maintain_order="left").fill_nan(None)
    return table.select(table_of("grid/unread").columns).with_columns(
        pl.col(pl.UInt32).fill_null(0).cast(int)
    )


def _by_family(comparisons: Sequence[Comparison], models: Sequence[str], criteria: Criteria) -> pl.DataFrame:
    controls = {family.name: family for each in comparisons for family in each.controls}
    families = [*(family for each in comparisons for family in each.families), *controls.values()]
    sides = Sides.of(families)
    tested = np.full((len(TESTED), len(models), len(families)), np.nan)
    for index, each in enumerate(comparisons):
        if each.prompt is not None:
            columns = _effects(each.models, criteria) | {"p_adjusted": each.models.excess.p}
            tested[..., index] = [columns[name] for name in TESTED]
    about = pl.DataFrame(
        [(family.name, family.control_for, family.share.shape[1] - 1) for family in families],
        {"family": str, "control_for": str, "twins": int},
        orient="row",
    )
    return (
        pl.DataFrame({"model": models})
        .join(about, how="cross", maintain_order="left_right")
        .with_columns(
            famous_score=_score(sides.famous.ravel(), criteria),
            twin_score=_score(sides.twins.ravel(), criteria),
            gap=(sides.famous - sides.twins).ravel() * criteria.units.span,
            **dict(zip(TESTED, tested.reshape(len(TESTED), -1), strict=True)),
        )
        .filter(pl.col("gap").is_not_nan())
    )


def _effects(gaps: Gaps, criteria: Criteria) -> dict[str, Floats]:
    return _columns("gap", gaps.gap, criteria) | _columns("excess", gaps.excess.effect, criteria)


def _columns(name: str, effect: Interval, criteria: Criteria) -> dict[str, Floats]:
    return {
        name + end: side * criteria.units.span
        for end, side in zip(["", "_low", "_high"], effect, strict=True)
    }


def _score(share: Floats, criteria: Criteria) -> Floats:
    return criteria.scale[0] + share * criteria.units.span
