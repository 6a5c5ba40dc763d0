"""The comparisons as tables, on the scale of the scores."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from benchproof.core.results import Tables
from benchproof.files.tables import table_of
from benchproof.grid.tested_scores import UNREAD
from benchproof.grid.twins.benchmark import Sides
from benchproof.grid.twins.compare import Gaps, TwinComparison, studies_of
from benchproof.grid.twins.families import families_of
from benchproof.grid.twins.settings import TwinSettings

FAILED = (pl.col("status") != "ok") & ~UNREAD


def tables_of(comparisons: Sequence[TwinComparison], models: Sequence[str], settings: TwinSettings) -> Tables:
    tables = {name: table_of(f"grid/{name}") for name in ("twins_shared", "twin_families")}
    if not comparisons:
        return tables | {"twins": table_of("grid/twins", [{"model": each, "families": 0} for each in models])}

    def effects(gaps: Gaps) -> pl.DataFrame:
        names = ["gap", "gap_low", "gap_high", "excess", "excess_low", "excess_high"]
        values = settings.units.span * np.array([*gaps.gap, *gaps.excess.effect])
        return pl.DataFrame(values, names, orient="col").with_columns(p_adjusted=gaps.excess.p).fill_nan(None)

    whole, named = comparisons[-1], pl.DataFrame({"model": models})
    families = _by_family(whole, named, settings)
    famous = families.filter(pl.col("control_for").is_null()).group_by("model")
    scores = famous.agg(pl.mean("famous_score", "twin_score"), families=pl.len().cast(pl.Int64))
    tables["twins"] = (
        named.join(scores, "model", "left", maintain_order="left")
        .hstack(effects(whole.models))
        .with_columns(pl.col("families").fill_null(0), against=pl.lit(whole.models.against))
    )
    for each in comparisons:
        prompt = pl.lit(each.prompt, pl.String)
        tested = named.hstack(effects(each.models).drop("gap")).with_columns(family=prompt)
        families = families.update(tested, ["model", "family"])
        if each.shared:
            others = ~each.models.found & np.isfinite(each.models.gap.value)
            row = effects(each.shared).rename({"p_adjusted": "p"})
            row = row.with_columns(family=prompt, models=others.sum(), control_families=len(each.controls))
            tables["twins_shared"] = pl.concat([tables["twins_shared"], row], how="diagonal_relaxed")
    return tables | {"twin_families": families}


def _by_family(whole: TwinComparison, models: pl.DataFrame, settings: TwinSettings) -> pl.DataFrame:
    families = [*whole.families, *whole.controls]
    rows = [(family.name, family.control_for, family.share.shape[1] - 1) for family in families]
    about = pl.DataFrame(rows, {"family": str, "control_for": str, "twins": int}, orient="row")
    famous, twins = settings.scale[0] + settings.units.span * np.reshape(Sides.of(families)[:2], (2, -1))
    table = models.join(about, how="cross", maintain_order="left_right")
    table = table.with_columns(famous_score=famous, twin_score=twins, gap=famous - twins).drop_nans("gap")
    return pl.concat([table_of("grid/twin_families"), table], how="diagonal")


def unread_table(scores: pl.DataFrame, models: Sequence[str]) -> pl.DataFrame:
    """Being unread is analysed as a score would be, so its gap has the same kind of interval."""
    famous = pl.col("famous")
    scores = scores.filter(famous.any().over("family"))
    counts = scores.group_by("model").agg(
        famous_answers=(famous & ~FAILED).sum(),
        famous_unread=(famous & UNREAD).sum(),
        twin_answers=(~famous & ~FAILED).sum(),
        twin_unread=(~famous & UNREAD).sum(),
        failed=FAILED.sum(),
    )
    table = table_of("grid/unread", [{"model": model} for model in models]).update(counts, "model")
    marked = scores.filter(~FAILED).with_columns(score=UNREAD.cast(pl.Float64))
    if families := families_of(marked, models, (0, 1)):
        gap = studies_of(families)[-1].gap()
        table = table.with_columns(difference=gap.value, ci_low=gap.low, ci_high=gap.high).fill_nan(None)
    return table.with_columns(pl.selectors.integer().fill_null(0))
