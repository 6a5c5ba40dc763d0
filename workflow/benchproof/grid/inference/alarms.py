"""alarms.csv: levels whose prompt seems to be read in another way than it was meant."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import stats

from benchproof.core.answers import GAPS
from benchproof.grid.drawings.faults import recognition_table
from benchproof.grid.drawings.table import LEVELS, Drawings
from benchproof.grid.inference.grid import Grid, Settings
from benchproof.grid.inference.placebo import Placebos
from benchproof.stats.cells import Floats
from benchproof.stats.power import over_others

# Shares of a level's drawings. Other names get more slack: an antelope is often a gazelle to the extractor.
OFTEN_NOTHING, OFTEN_ANOTHER_NAME, MOSTLY_ANOTHER_NAME, OFTEN_UNSCORED = 0.1, 0.25, 0.75, 0.5
# The least drop that counts as a collapse, as a share of the scale.
COLLAPSE = 0.1


class Alarm(NamedTuple):
    factor: str
    level: str
    alarm: str
    model: str | None
    value: float
    p_adjusted: float
    evidence: str


SCHEMA = dict.fromkeys(Alarm._fields, pl.String) | dict.fromkeys(["value", "p_adjusted"], pl.Float64)


def alarms_table(
    drawings: Drawings, grid: Grid, placebos: dict[str, Placebos], settings: Settings
) -> pl.DataFrame:
    alarms = [
        *_unrecognised(recognition_table(drawings)),
        *_unscored(drawings),
        *_collapses(grid, placebos["calibrated"], settings),
    ]
    table = pl.DataFrame(alarms, SCHEMA, orient="row")
    return table.filter(pl.col("p_adjusted") < settings.alpha).sort("factor", "level", "alarm", "model")


def _unrecognised(recognition: pl.DataFrame) -> Iterator[Alarm]:
    """Levels that the blind extractor misses often, and more often than the others."""
    for row in recognition.to_dicts():
        factor, level, drawn = row["factor"], row["level"], row["drawings"]
        others = recognition.filter(pl.col("factor") == factor, pl.col("level") != level)
        usual = np.max((others["something_else"] / others["drawings"]).to_numpy(), initial=0)
        renamed = np.clip(2 * usual, OFTEN_ANOTHER_NAME, MOSTLY_ANOTHER_NAME)
        instead = f"named something else (most often {row['most_often_instead']})"
        for column, often, alarm, words in [
            ("nothing", OFTEN_NOTHING, "nothing recognised", f"found no {factor}"),
            ("something_else", renamed, "taken for something else", instead),
        ]:
            if row[column] >= often * drawn:
                p, counts = _excess(
                    row[column], drawn, int(others[column].sum()), int(others["drawings"].sum())
                )
                evidence = f"the extractor {words} in {counts}"
                yield Alarm(factor, level, alarm, None, row[column] / drawn, p * len(recognition), evidence)


def _unscored(drawings: Drawings) -> Iterator[Alarm]:
    """Levels on which a model's drawings mostly fail, and so leave no low score behind."""
    # Neither an unanswered call nor a judge's failure is the model's doing.
    answered = drawings.rows.filter(
        ~pl.col("status").is_in(GAPS), ~pl.col("status").str.starts_with("judge_")
    )
    for factor, key in zip(drawings.factors, LEVELS, strict=True):
        counts = answered.group_by("model", key).agg(lost=pl.col("score").null_count(), drawn=pl.len())
        elsewhere = pl.col("lost", "drawn").sum().over("model") - pl.col("lost", "drawn")
        counts = counts.with_columns(elsewhere.name.prefix("other_"))
        for model, level, lost, drawn, *others in counts.iter_rows():
            if lost >= OFTEN_UNSCORED * drawn:
                p, words = _excess(lost, drawn, *others)
                evidence = f"{model} has no score for {words}"
                yield Alarm(
                    factor, level, "one model fails", model, lost / drawn, 2 * p * len(counts), evidence
                )


def _excess(misses: int, drawn: int, other_misses: int, other_drawn: int) -> tuple[float, str]:
    """Fisher's exact test of more misses here than elsewhere, and the counts in words."""
    table = [[misses, drawn - misses], [other_misses, other_drawn - other_misses]]
    words = f"{misses} of {drawn} drawings, against {other_misses} of {other_drawn} elsewhere"
    return stats.fisher_exact(table, alternative="greater").pvalue, words


def _collapses(grid: Grid, placebos: Placebos, settings: Settings) -> Iterator[Alarm]:
    """Levels on which one model falls far behind, by the median of the placebo tests aimed at the level."""
    tests = len(grid.models) * sum(grid.shape[1:])
    for axis, factor in enumerate(grid.factors):
        for index, level in enumerate(grid.levels[axis]):
            estimate, p = (
                _medians(np.moveaxis(each, axis, 0)[index, :, axis])
                for each in (placebos.estimate, placebos.p)
            )
            if np.isnan(p).all():
                continue
            # Only the model that stands out most: its boost would make all the others look weak.
            model = np.nanargmax(np.abs(estimate).round(9) + 1e-12 * (estimate < 0))
            drop = float(-estimate[model] * over_others(np.isfinite(estimate).sum()))
            if drop >= COLLAPSE * (settings.scale[1] - settings.scale[0]) and np.isfinite(p[model]):
                name = grid.models[model]
                evidence = f"{name} falls {drop:.2f} points behind the other models"
                yield Alarm(factor, level, "one model collapses", name, drop, p[model] * tests, evidence)


def _medians(values: Floats) -> Floats:
    """Of each column. numpy's nanmedian would warn about one that is NaN throughout."""
    return pl.DataFrame(values, orient="row").fill_nan(None).median().to_numpy().ravel()
