"""alarms.csv: levels whose prompt seems to be read in another way than it was meant."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy import stats

from benchproof.core.answers import GAPS
from benchproof.files.tables import table_of
from benchproof.grid.drawings.faults import recognition_table
from benchproof.grid.drawings.table import LEVELS, DrawingTable
from benchproof.grid.inference.grid import GridSettings
from benchproof.stats.power import over_others

# Shares of a level's drawings. Other names get more slack: an antelope is often a gazelle to the extractor.
OFTEN_NOTHING, OFTEN_ANOTHER_NAME, MOSTLY_ANOTHER_NAME, OFTEN_UNSCORED = 0.1, 0.25, 0.75, 0.5
# The least drop that counts as a collapse, as a share of the scale.
COLLAPSE = 0.1

# Factor, level, alarm, model, value, adjusted p and evidence.
Alarm = tuple[str, str, str, str | None, float, float, str]


def alarms_table(drawings: DrawingTable, placebos: pl.DataFrame, settings: GridSettings) -> pl.DataFrame:
    alarms = [
        *_unrecognised(recognition_table(drawings)),
        *_unscored(drawings),
        *_collapses(drawings, placebos.filter(method="calibrated"), settings.units.span),
    ]
    # The target's own levels are not left out, or there would be nothing to test.
    table = table_of("grid/alarms", [(*alarm, alarm[1] != settings.targets[alarm[0]]) for alarm in alarms])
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
                p, counts = _excess(row[column], drawn, *others[column, "drawings"].sum().row(0))
                evidence = f"the extractor {words} in {counts}"
                yield factor, level, alarm, None, row[column] / drawn, p * len(recognition), evidence


def _unscored(drawings: DrawingTable) -> Iterator[Alarm]:
    """Levels on which a model's drawings mostly fail, and so leave no low score behind."""
    # Neither an unanswered call nor a judge's failure is the model's doing.
    status = pl.col("status")
    answered = drawings.rows.filter(~status.is_in(GAPS), ~status.str.starts_with("judge_"))
    for factor, key in zip(drawings.factors, LEVELS, strict=True):
        counts = answered.group_by("model", key).agg(lost=pl.col("score").null_count(), drawn=pl.len())
        elsewhere = pl.col("lost", "drawn").sum().over("model") - pl.col("lost", "drawn")
        for model, level, lost, drawn, *others in counts.with_columns(elsewhere.name.prefix("other_")).rows():
            if lost >= OFTEN_UNSCORED * drawn:
                p, words = _excess(lost, drawn, *others)
                evidence = f"{model} has no score for {words}"
                yield factor, level, "one model fails", model, lost / drawn, 2 * p * len(counts), evidence


def _excess(misses: int, drawn: int, other_misses: int, other_drawn: int) -> tuple[float, str]:
    """Fisher's exact test of more misses here than elsewhere, and the counts in words."""
    table = [[misses, drawn - misses], [other_misses, other_drawn - other_misses]]
    words = f"{misses} of {drawn} drawings, against {other_misses} of {other_drawn} elsewhere"
    return stats.fisher_exact(table, alternative="greater").pvalue, words


def _collapses(drawings: DrawingTable, placebos: pl.DataFrame, span: float) -> Iterator[Alarm]:
    """Levels on which one model falls far behind, by the median of the placebo tests aimed at the level."""
    tests = placebos["model"].n_unique() * sum(placebos[key].n_unique() for key in LEVELS)
    for factor, key in zip(drawings.factors, LEVELS, strict=True):
        medians = placebos.filter(term=factor).group_by(key, "model").agg(pl.median("estimate", "p"))
        for models in medians.drop_nulls("estimate").partition_by(key):
            # Only the model that stands out most: its boost would make all the others look weak.
            ranked = models.sort(-pl.col("estimate").abs().round(9), pl.col("estimate") >= 0, "model")
            level, model, estimate, p = ranked.row(0)
            drop = float(-estimate * over_others(len(models)))
            if drop >= COLLAPSE * span and p is not None:
                evidence = f"{model} falls {drop:.2f} points behind the other models"
                yield factor, level, "one model collapses", model, drop, p * tests, evidence
