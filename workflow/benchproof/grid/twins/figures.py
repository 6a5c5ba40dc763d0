"""The figure of a study of twins."""

import polars as pl

from benchproof.core.results import Tables
from benchproof.grid.twins.settings import DEFAULTS, TwinSettings
from benchproof.report.dot_plot import DotPlot
from benchproof.report.figures import Figures

CAPTION = (
    "Each model's gap (its score on the famous wording minus that on the twins) and excess (the part of the "
    "gap that harder twins do not explain), with 95% intervals. A diamond marks an excess beyond luck."
)


def draw_figures(figures: Figures, tables: Tables, settings: TwinSettings = DEFAULTS) -> None:
    settings = settings.covering(tables["twin_scores"])
    prompts = tables["twin_families"].drop_nulls("gap_low")
    table, names = (prompts, ["model", "family"]) if len(prompts) else (tables["twins"], ["model"])
    order = [*names[1:], -pl.col("excess"), -pl.col("gap")]
    table = table.drop_nulls("gap").sort(order, nulls_last=True, maintain_order=True)
    points = [
        table.select(
            *names,
            found=((pl.col("p_adjusted") <= settings.alpha) & (pl.col("excess") > 0)).fill_null(False),
            measure=pl.lit(name.capitalize()),
            estimate=name,
            ci_low=f"{name}_low",
            ci_high=f"{name}_high",
        )
        for name in (["gap", "excess"] if table["excess"].count() else ["gap"])
    ]
    DotPlot(
        names,
        "estimate",
        settings.units.unit.capitalize(),
        marked="found",
        panel="measure",
        guides={"The size that would matter": settings.rule_out_boost},
        from_zero=True,
        form=settings.units.tick,
    ).draw(figures, "twin_gaps", CAPTION, pl.concat(points))
