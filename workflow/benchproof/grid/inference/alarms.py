"""alarms.csv: levels whose prompt seems to be read in another way than it was meant."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy import stats

from benchproof.grid.inference.grid import Criteria, Grid
from benchproof.grid.inference.placebo import Placebos
from benchproof.stats.power import over_others

# Shares of a level's drawings. Other names get more slack: an antelope is often a gazelle to the extractor.
OFTEN_NOTHING, OFTEN_ANOTHER_NAME = 0.1, 0.75
# The least drop that counts as a collapse, as a share of the scale.
COLLAPSE = 0.1

SCHEMA = pl.Schema(
    {
        "factor": pl.String,
        "level": pl.String,
        "alarm": pl.String,
        "model": pl.String,
        "value": pl.Float64,
        "p_adjusted": pl.Float64,
        "evidence": pl.String,
    }
)
Alarm = tuple[str, str, str, str | None, float, float, str]


def alarms_table(scores: pl.DataFrame, grid: Grid, placebos: Placebos, criteria: Criteria) -> pl.DataFrame:
    alarms = [*_unrecognised(scores, grid), *_collapses(grid, placebos, criteria)]
    table = pl.DataFrame(alarms, SCHEMA, orient="row")
    return table.filter(pl.col("p_adjusted") < criteria.alpha).sort("factor", "level", "alarm", "model")


def _unrecognised(scores: pl.DataFrame, grid: Grid) -> Iterator[Alarm]:
    """Levels that the blind extractor misses often, and more often than the others (Fisher's exact test)."""
    described = scores.filter(pl.col("feat_status") == "ok").unique(["model", *grid.factors, "sample"])
    for factor, levels in zip(grid.factors, grid.levels, strict=True):
        seen = described[f"feat_{factor}"].fill_null("").str.to_lowercase()
        nothing = seen.is_in(["", "none"])
        asked = described[factor].str.to_lowercase()
        named = seen.str.contains(asked, literal=True) | asked.str.contains(seen, literal=True)
        kinds = [
            ("nothing recognised", nothing, OFTEN_NOTHING, f"found no {factor}"),
            ("taken for something else", ~nothing & ~named, OFTEN_ANOTHER_NAME, "named something else"),
        ]
        for alarm, missed, often, words in kinds:
            for level in levels:
                inside = described[factor] == level
                here, elsewhere = missed.filter(inside), missed.filter(~inside)
                misses, other_misses = int(here.sum()), int(elsewhere.sum())
                if misses and misses >= often * len(here):
                    table = [[misses, len(here) - misses], [other_misses, len(elsewhere) - other_misses]]
                    p = stats.fisher_exact(table, alternative="greater").pvalue * sum(grid.shape[1:])
                    evidence = (
                        f"the extractor {words} in {misses} of its {len(here)} drawings, "
                        f"against {other_misses} of {len(elsewhere)} elsewhere"
                    )
                    yield factor, level, alarm, None, misses / len(here), p, evidence


def _collapses(grid: Grid, placebos: Placebos, criteria: Criteria) -> Iterator[Alarm]:
    """Levels on which one model falls far behind, by the median of the placebo tests aimed at the level."""
    tests = len(grid.models) * sum(grid.shape[1:])
    for axis, factor in enumerate(grid.factors):
        for index, level in enumerate(grid.levels[axis]):
            estimate, p = (
                np.ma.median(np.ma.masked_invalid(each.take(index, axis)[:, axis]), 0).filled(np.nan)
                for each in (placebos.estimate, placebos.p)
            )
            if np.isnan(p).all():
                continue
            # Only the model that stands out most: its boost would make all the others look weak.
            model = np.nanargmax(np.abs(estimate).round(9) + 1e-12 * (estimate < 0))
            drop = float(-estimate[model] * over_others(np.isfinite(estimate).sum()))
            if drop >= COLLAPSE * (criteria.scale[1] - criteria.scale[0]) and np.isfinite(p[model]):
                name = grid.models[model]
                evidence = f"{name} falls {drop:.2f} points behind the other models on it"
                yield factor, level, "one model collapses", name, drop, p[model] * tests, evidence
