"""overstatement.csv: by how much the famous prompt overstates each model."""

import numpy as np
import polars as pl

from benchproof.grid.inference.grid import Grid
from benchproof.stats.cells import Floats
from benchproof.stats.tuning import Tuning, famous_and_controls


def overstatement_table(grid: Grid, tuning: Tuning, alpha: float) -> pl.DataFrame:
    cells, excess = grid.cells.by_prompt(), tuning.overstatement
    famous, controls = famous_and_controls(grid.cells, grid.target)
    drew, score = cells.filled[:, famous], cells.mean[:, famous]
    causes = {
        "": np.isfinite(excess.se),
        "it has no score on the famous prompt": drew == 0,
        "there is no untuned model to compare it with on the same prompts": np.isnan(excess.estimate),
    }
    columns = {
        "model": grid.models,
        "famous_samples": cells.count[:, famous].astype(int),
        "famous_score": _ratio(score, drew),
        "others_score": _ratio(score.sum() - score, drew.sum() - drew),
        "control_score": _ratio(cells.mean[:, controls].sum(1), cells.filled[:, controls].sum(1)),
        "overstatement": excess.estimate,
        "ci_low": excess.estimate - excess.margin(alpha),
        "ci_high": excess.estimate + excess.margin(alpha),
        "beyond_controls": tuning.unlike,
        "overstated": tuning.overstated,
        "cleared": tuning.cleared,
        "note": np.select(list(causes.values()), list(causes), "the scores do not vary between samples"),
    }
    return pl.DataFrame(columns).fill_nan(None).with_columns(pl.col("note").replace("", None))


def _ratio(total: Floats, count: Floats) -> Floats:
    return total / np.where(count > 0, count, np.nan)
