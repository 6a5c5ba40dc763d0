"""The comparison as tables, on the scale of the scores."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from benchproof.core.data import MODEL_FAILURES
from benchproof.core.results import Tables
from benchproof.files.tables import table_of
from benchproof.grid.twins.benchmark import Sides
from benchproof.grid.twins.compare import Comparison, Gaps, study_of
from benchproof.grid.twins.criteria import Criteria
from benchproof.grid.twins.families import families_of, mean_of_known
from benchproof.stats.bounded import Interval
from benchproof.stats.cells import Floats

NAMES = ("twins", "twins_shared", "twin_families")
UNREAD = pl.col("status").is_in([*MODEL_FAILURES])
FAILED = (pl.col("status") != "ok") & ~UNREAD


def tables_of(comparison: Comparison | None, models: Sequence[str], criteria: Criteria) -> Tables:
    tables = {name: table_of(f"grid/{name}") for name in NAMES}
    if not comparison:
        return tables | {
            "twins": table_of("grid/twins", [{"model": model, "families": 0} for model in models])
        }
    sides, gaps, shared = Sides.of(comparison.families), comparison.models, comparison.shared
    tables["twins"] = pl.DataFrame(
        {
            "model": models,
            "families": np.isfinite(sides.famous).sum(1),
            "famous_score": _score(mean_of_known(sides.famous, 1), criteria),
            "twin_score": _score(mean_of_known(sides.twins, 1), criteria),
            **_effects(gaps, criteria),
            "p_adjusted": gaps.excess.p,
            "against": gaps.yardstick,
        }
    )
    if shared:
        sizes = {
            "models": int((~gaps.found & (gaps.gap.value >= -1)).sum()),
            "control_families": len(comparison.controls),
        }
        tables["twins_shared"] = pl.DataFrame({**sizes, **_effects(shared, criteria), "p": shared.excess.p})
    tables["twin_families"] = _by_family(comparison, models, criteria)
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
    gap = study_of(families).gap() if families else np.full((3, len(models)), np.nan)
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


def _by_family(comparison: Comparison, models: Sequence[str], criteria: Criteria) -> pl.DataFrame:
    families = [*comparison.families, *comparison.controls]
    sides = Sides.of(families)
    excess = np.full((3, len(families), len(models)), np.nan)
    for index, effect in enumerate(comparison.models.excess.by_family):
        excess[:, index] = effect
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
            **_columns("excess", Interval(*(side.T.ravel() for side in excess)), criteria),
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
