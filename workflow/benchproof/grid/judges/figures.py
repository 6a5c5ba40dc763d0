"""The step that draws the checks on the judges: one figure, with a panel for each check that has data."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import polars as pl
from matplotlib.ticker import PercentFormatter

from benchproof.files.tables import load_table
from benchproof.report.dot_plot import dot_plot, pair_label, text_lines
from benchproof.report.figures import GREY, Figures, Style

NAMES = ["judge", "other_judge", "model", "measure", "check", "contrast"]
MOST_ROWS = 40


class Panel(NamedTuple):
    heading: str
    rows: pl.DataFrame  # judge, item, estimate, ci_low, ci_high
    reference: float  # what a flawless judge would show
    is_share: bool = False


def plot_judges(tables: list[Path], folder: Path, style: Style) -> None:
    figures = Figures(folder, style)
    panels = [
        panel for panel in _panels({path.stem: load_table(path, NAMES) for path in tables}) if len(panel.rows)
    ]
    if not panels:
        return
    labels = [
        [pair_label(figures, names, 0.45) for names in panel.rows.select("judge", "item").rows()]
        for panel in panels
    ]
    heights = [text_lines(names) + 0.5 for names in labels]
    data = pl.concat(panel.rows.select(pl.lit(panel.heading).alias("check"), pl.all()) for panel in panels)
    caption = "Checks on the judges, with 95% intervals. The dashed line is where a flawless judge would lie."
    with figures.draw(
        "judge_checks", caption, data, figures.lines(sum(heights) + 4 * len(panels) + 1)
    ) as figure:
        plots = figure.subplots(len(panels), squeeze=False, height_ratios=heights).flat
        for axes, panel, names in zip(plots, panels, labels, strict=True):
            dot_plot(axes, panel.rows, "estimate", names, pl.repeat(False, len(names), eager=True))
            axes.axvline(panel.reference, color=GREY, linestyle="--", linewidth=0.7, zorder=1)
            axes.set_xlabel(figures.label(panel.heading, 0.5))
            if panel.is_share:
                axes.set_xlim(-0.03, 1.03)
                axes.xaxis.set_major_formatter(PercentFormatter(1))


def _panels(tables: dict[str, pl.DataFrame]) -> Iterator[Panel]:
    def rows(table: pl.DataFrame, item: pl.Expr, value: str) -> pl.DataFrame:
        numbers = pl.col(value).alias("estimate"), pl.col("ci_low"), pl.col("ci_high")
        chosen = table.select("judge", item.alias("item"), *(number.cast(pl.Float64) for number in numbers))
        return chosen.drop_nulls("estimate").head(MOST_ROWS)

    agreement = tables["judge_agreement"].filter(measure="score")
    yield Panel("Agreement (ICC)", rows(agreement, pl.col("other_judge").fill_null("its repeats"), "icc"), 1)
    ceiling = tables["judge_ceiling"].sort("judge", maintain_order=True)
    yield Panel(
        "At the top of the scale",
        rows(ceiling, pl.col("measure").str.replace_all("_", " "), "share"),
        0,
        True,
    )
    if len(preferences := tables["judge_preferences"]):
        yield Panel(
            "Favour to own family", rows(preferences.filter("own_family"), pl.col("model"), "estimate"), 0
        )
    if "mirror_changes" in tables:
        yield Panel("Change in the mirror", rows(tables["mirror_changes"], pl.col("contrast"), "estimate"), 0)
    if "known_answers" in tables:
        yield Panel(
            "Planted defects found",
            rows(tables["known_answers"], pl.lit("control twins"), "share_lower"),
            1,
            True,
        )
