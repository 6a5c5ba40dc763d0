"""The figures of a study of twins."""

import polars as pl

from benchproof.core.results import Tables
from benchproof.grid.twins.criteria import Criteria
from benchproof.report.dot_plot import DotPlot, as_percent
from benchproof.report.figures import Figures

DEFAULTS = Criteria()


def draw_figures(figures: Figures, tables: Tables, settings: Criteria = DEFAULTS) -> None:
    prompts = tables["twin_families"].drop_nulls("gap_low")
    table = prompts if len(prompts) else tables["twins"].drop_nulls("gap")
    names = ["model", "family"] if len(prompts) else ["model"]
    if table.is_empty():
        return
    settings = settings.covering(tables["twin_scores"])
    table = table.sort("excess", "gap", descending=True, nulls_last=True, maintain_order=True)
    table = table.sort("family", maintain_order=True) if len(prompts) else table
    table = table.with_columns(
        found=((pl.col("p_adjusted") <= settings.alpha) & (pl.col("excess") > 0)).fill_null(False)
    )
    _gaps(figures, table, names, settings)
    DotPlot(
        names,
        "famous_score",
        "Score on the famous wording",
        ("twin_score", "famous_score"),
        marked="found",
        beside={"Score on the twins": "twin_score"},
        form=as_percent if settings.units.in_shares else None,
        limits=settings.scale,
    ).draw(
        figures,
        "twin_scores",
        "Each model's score on the famous wording, joined to its mean on the twins. "
        "A diamond marks an excess beyond luck.",
        table,
    )


def _gaps(figures: Figures, table: pl.DataFrame, names: list[str], criteria: Criteria) -> None:
    parts = [
        table.select(
            *names,
            "found",
            measure=pl.lit(name.capitalize()),
            estimate=name,
            ci_low=f"{name}_low",
            ci_high=f"{name}_high",
        )
        for name in ("gap", "excess")
        if table[name].count()
    ]
    DotPlot(
        names,
        "estimate",
        criteria.units.unit.capitalize(),
        marked="found",
        panel="measure",
        guides={"The size that would matter": criteria.rule_out_boost},
        from_zero=True,
        form=criteria.units.tick,
    ).draw(
        figures,
        "twin_gaps",
        "Each model's gap (its famous score less the twins') and excess (the part that the twins' difficulty "
        "does not explain), with 95% intervals. A diamond marks an excess beyond luck.",
        pl.concat(parts),
    )
