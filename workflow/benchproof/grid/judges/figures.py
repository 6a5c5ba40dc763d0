"""The step that draws the checks on the judges: one figure for each check that has data."""

from benchproof.core.results import Tables
from benchproof.grid.judges.displays import displayed
from benchproof.report.dot_plot import DotPlot, as_percent
from benchproof.report.figures import Figures


def plot_judges(tables: Tables, figures: Figures) -> None:
    for name, display, rows in displayed(tables):
        form, limits = (as_percent, (0, 1)) if display.is_share else (None, None)
        names, guides = ("judge", display.detail[1]), {"A flawless judge": display.flawless}
        dots = DotPlot(names, display.value, display.measure, guides=guides, form=form, limits=limits)
        dots.draw(figures, name, f"{display.caption} The lines are 95% intervals.", rows)
