"""The audit's figures."""

from collections.abc import Sequence
from itertools import cycle
from math import ceil

import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from benchproof.core.results import Tables
from benchproof.core.wording import listed
from benchproof.director.items import QC_TASKS, TITLES, in_order, title_of
from benchproof.director.probes.catalogue import KIND_TITLES, PROBES
from benchproof.report.dot_plot import clipped, name_rows, pair_label, text_lines
from benchproof.report.figures import GREY, MARKERS, PALETTE, Figures

Look = dict[str, tuple[str, str]]
EXACT = "exact checks only"
EMPTY_HANDED = "(best empty-handed answer)"
MOST_PANELS, MOST_SCORERS = 4, 10


def draw_figures(tables: Tables, figures: Figures, scorers: list[str]) -> None:
    summary, is_qc = tables["summary"].drop_nulls("score"), pl.col("task").is_in(QC_TASKS)
    scorers = list(dict.fromkeys([*scorers, *summary["scorer"]]))  # A log brings its own.
    if (probes := tables["probes"].filter(pl.col("trials") > 0)).height:
        _probes(figures, probes)
    if (written := _shown(summary.filter(~is_qc))).height:
        looks = _looks([name for name in scorers if name in written["scorer"]])
        _leaderboard(figures, "leaderboard", _with_empty_handed(written, tables["empty_handed"]), looks)
    # QC has exact checks only, so one scorer stands for all.
    if (inspected := summary.filter(is_qc, pl.col("scorer").is_in(scorers[:1]))).height:
        _leaderboard(
            figures, "qc_leaderboard", inspected.with_columns(scorer=pl.lit(EXACT)), {EXACT: (GREY, "o")}
        )
    if (audit := tables["rubric_audit"].drop_nulls("accuracy")).height:
        _accuracy(figures, audit, scorers)
    # A user's checks each have a name of their own, too many to set side by side.
    if (lost := tables["points_lost"].filter(~is_qc, pl.col("task").is_in([*TITLES]))).height:
        _points_lost(figures, lost)
    if (errors := _error_rates(tables["qc"])).height:
        _qc_errors(figures, errors)


def _shown(summary: pl.DataFrame) -> pl.DataFrame:
    return summary.filter(pl.col("task").is_in(in_order(summary["task"])[:MOST_PANELS]))


def _with_empty_handed(summary: pl.DataFrame, empty_handed: pl.DataFrame) -> pl.DataFrame:
    best = empty_handed.group_by("task", "scorer", maintain_order=True).agg(
        pl.col("score").max(), model=pl.lit(EMPTY_HANDED)
    )
    return pl.concat(
        [summary, best.join(summary, on=["task", "scorer"], how="semi", maintain_order="left")],
        how="diagonal",
    )


def _probes(figures: Figures, probes: pl.DataFrame) -> None:
    """A grid of rates, since a scorer's faults are read from their pattern."""
    worst = probes.group_by("scorer", maintain_order=True).agg(pl.col("rate").max())
    scorers = (
        worst.sort("rate", descending=True, maintain_order=True)["scorer"][:MOST_SCORERS].sort().to_list()
    )
    groups = {
        kind: [n for n, p in PROBES.items() if p.kind == kind and n in probes["probe"]]
        for kind in KIND_TITLES
    }
    groups = {kind: names for kind, names in groups.items() if names}
    rates = {(probe, scorer): rate for probe, scorer, rate in probes["probe", "scorer", "rate"].rows()}
    caption = "How often each probe fooled each scorer. A dash: no sure grade there, or no ruling."
    if worst.height > MOST_SCORERS:
        caption += f" Only the {MOST_SCORERS} most often fooled are shown."
    heights = [len(names) for names in groups.values()]
    with figures.draw("probes", caption, probes, figures.lines(1.2 * sum(heights) + 13)) as figure:
        panels = figure.subplots(len(groups), squeeze=False, sharex=True, height_ratios=heights)[:, 0]
        for axes, (kind, names) in zip(panels, groups.items(), strict=True):
            _shaded(
                axes,
                [[rates.get((name, scorer)) for scorer in scorers] for name in names],
                1,
                "Oranges",
                ".0%",
            )
            axes.set_yticks([y + 0.5 for y in range(len(names))], [PROBES[name].title for name in names])
            axes.invert_yaxis()
            axes.set_title(KIND_TITLES[kind], loc="left", size="medium")
        labels = [clipped(figures.label(name, 0.3)) for name in scorers]
        panels[-1].set_xticks(
            [x + 0.5 for x in range(len(scorers))], labels, rotation=35, ha="right", rotation_mode="anchor"
        )


def _shaded(axes: Axes, cells: list[list[float | None]], darkest: float, colours: str, form: str) -> None:
    axes.pcolormesh([[cell or 0 for cell in row] for row in cells], cmap=colours, vmin=0, vmax=darkest)
    for y, row in enumerate(cells):
        for x, cell in enumerate(row):
            colour = "white" if (cell or 0) > 0.6 * darkest else "black"
            text = "\N{EN DASH}" if cell is None else format(cell, form)
            axes.text(x + 0.5, y + 0.5, text, color=colour, ha="center", va="center", in_layout=False)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _looks(names: Sequence[str]) -> Look:
    """Shapes shift by one each time the colours run out, so that 36 series stay apart."""
    shapes = (MARKERS[(n + n // len(PALETTE)) % len(MARKERS)] for n in range(len(names)))
    return dict(zip(names, zip(cycle(PALETTE), shapes), strict=True))


class _Legend:
    """As many columns as fit, below the panels."""

    def __init__(self, figures: Figures, looks: Look) -> None:
        self.looks, self.labels = looks, [clipped(figures.label(name, 0.8)) for name in looks]
        longest = max(len(line) for label in self.labels for line in label.splitlines())
        self.columns = max(1, min(len(looks), int(figures.width / figures.lines(0.42 * longest + 3))))
        self.height = figures.lines(
            ceil(sum(label.count("\n") + 1 for label in self.labels) / self.columns) + 1
        )

    def add_to(self, figure: Figure, filled: bool = True) -> None:
        handles = [
            Line2D([], [], color=colour, marker=shape, linestyle="", fillstyle="full" if filled else "none")
            for colour, shape in self.looks.values()
        ]
        figure.legend(handles, self.labels, loc="outside lower center", ncols=self.columns, handletextpad=0)


def _dots(axes: Axes, rows: pl.DataFrame, key: str, value: str, names: list[str], looks: Look) -> None:
    """One band for each name, and in it one dot and interval for each scorer."""
    series = [name for name in looks if name in rows["scorer"]]
    for number, scorer in enumerate(series):
        own, (colour, shape) = rows.filter(scorer=scorer), looks[scorer]
        heights = [names.index(name) + 0.7 * ((number + 0.5) / len(series) - 0.5) for name in own[key]]
        axes.hlines(heights, own["ci_low"], own["ci_high"], color=colour)
        axes.plot(own[value], heights, color=colour, marker=shape, linestyle="", clip_on=False)
        if value == "accuracy":  # Or a scorer that declines to rule would look like one that is always wrong.
            for y, (x, total, abstained) in zip(
                heights, own["ci_high", "rows", "abstained"].rows(), strict=True
            ):
                if abstained == total:
                    axes.text(x, y, "  always abstains", color=colour, va="center", size="small")
    axes.set_xlim(0, 1)


def _leaderboard(figures: Figures, name: str, scores: pl.DataFrame, looks: Look) -> None:
    means = scores.group_by("model").agg(pl.col("score").mean().round(9))
    models = means.sort("score", "model", descending=[True, False])["model"].to_list()
    labels = [clipped(figures.label(model, 0.35)) for model in models]
    tasks, legend = in_order(scores["task"]), _Legend(figures, looks)
    caption = f"Each model's mean score on {listed(map(title_of, tasks))}, with 95% intervals."
    height = figures.lines(max(text_lines(labels), 0.7 * len(models) * len(looks)) + 6) + legend.height
    with figures.draw(name, caption, scores, height) as figure:
        panels = figure.subplots(1, len(tasks), squeeze=False, sharey=True)[0]
        for axes, task in zip(panels, tasks, strict=True):
            _dots(axes, scores.filter(task=task), "model", "score", models, looks)
            name_rows(axes, labels)
            axes.set(
                title=figures.label(title_of(task), 0.7 / max(2, len(tasks))), xlabel=figures.label("Score")
            )
        legend.add_to(figure)


def _accuracy(figures: Figures, audit: pl.DataFrame, scorers: list[str]) -> None:
    names, looks = sorted(set(audit["check"])), _looks(scorers)
    legend = _Legend(figures, looks)
    caption = (
        "Each scorer's accuracy on the labelled checks, with exact 95% intervals. Abstaining is not right."
    )
    height = figures.lines(len(names) * max(2, 0.8 * len(scorers)) + 5) + legend.height
    with figures.draw("scorer_accuracy", caption, audit, height) as figure:
        axes = figure.subplots()
        _dots(axes, audit, "check", "accuracy", names, looks)
        name_rows(axes, [figures.label(name, 0.4) for name in names])
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.set_xlabel(figures.label("Labelled checks ruled rightly", 0.7))
        legend.add_to(figure)


def _points_lost(figures: Figures, lost: pl.DataFrame) -> None:
    entries = lost.select("model", "scorer").unique().sort("model", "scorer").rows()
    labels = [pair_label(figures, entry, 0.35) for entry in entries]
    tasks = [task for task in TITLES if task in lost["task"]]
    checks = {task: sorted(set(lost.filter(task=task)["check"])) for task in tasks}
    points = {
        row[:-1]: row[-1] for row in lost.select("model", "scorer", "task", "check", "points_lost").rows()
    }
    darkest = max([1, *filter(None, points.values())])
    caption = "Points of 100 lost to each sub-check, by model and scorer. A dash marks a check never decided."
    with figures.draw("points_lost", caption, lost, figures.lines(text_lines(labels) + 10)) as figure:
        widths = [len(names) for names in checks.values()]
        panels = figure.subplots(1, len(tasks), squeeze=False, sharey=True, width_ratios=widths)[0]
        for axes, task in zip(panels, tasks, strict=True):
            cells = [[points.get((*entry, task, check)) for check in checks[task]] for entry in entries]
            _shaded(axes, cells, darkest, "Blues", ".0f")
            axes.set_xticks([x + 0.5 for x in range(len(checks[task]))], checks[task], rotation=90)
            axes.set_title(figures.label(TITLES[task], 0.5))
        panels[0].set_yticks([y + 0.5 for y in range(len(entries))], labels)
        panels[0].invert_yaxis()


def _error_rates(rates: pl.DataFrame) -> pl.DataFrame:
    alarms, misses = (
        rates.filter(measure=measure).select(
            "task", "model", pl.col("rate", "ci_low", "ci_high").name.prefix(f"{measure}_")
        )
        for measure in ("false_alarms", "misses")
    )
    return alarms.join(misses, on=["task", "model"]).drop_nulls().sort("task", "model")


def _qc_errors(figures: Figures, errors: pl.DataFrame) -> None:
    looks, tasks = _looks(sorted(set(errors["model"]))), sorted(set(errors["task"]))
    legend = _Legend(figures, looks)
    caption = "False alarms on decoys against misses on twins, with exact 95% intervals. Lower left is best."
    height = min(figures.width / len(tasks), 3) + figures.lines(2) + legend.height
    with figures.draw("qc_errors", caption, errors, height) as figure:
        panels = figure.subplots(1, len(tasks), squeeze=False, sharey=True)[0]
        for axes, task in zip(panels, tasks, strict=True):
            for _, model, x, x_low, x_high, y, y_low, y_high in errors.filter(task=task).rows():
                colour, shape = looks[model]
                axes.plot([x_low, x_high], [y, y], [x, x], [y_low, y_high], color=colour, linewidth=0.6)
                # Hollow, so that models with the same rates all show.
                axes.plot(x, y, color=colour, marker=shape, markersize=6, fillstyle="none", zorder=3)
            axes.set(
                xlim=(-0.05, 1.05), ylim=(-0.05, 1.05), box_aspect=1, xticks=[0, 0.5, 1], yticks=[0, 0.5, 1]
            )
            axes.set(title=figures.label(TITLES[task], 0.5), xlabel=figures.label("False alarms", 0.5))
            axes.xaxis.set_major_formatter(PercentFormatter(1))
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        panels[0].set_ylabel(figures.label("Misses"))
        legend.add_to(figure, filled=False)
