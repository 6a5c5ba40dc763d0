"""Two models whose answers had different judges: how far that goes, and which judges both had."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy import sparse

from benchproof.core.data import PANEL
from benchproof.core.results import MARGIN
from benchproof.stats.cells import Floats, divide
from benchproof.stats.grouped import codes, floats

PROVIDER = r"^(.*/|(openai|anthropic|google|azure|openrouter|local|chat|messages):)+"  # before a judge's name
NO_JUDGE = rf"^(exact($|[^a-z])|{PANEL}( \d+)?$)"  # An exact match has no leniency.
GRADING = ("score", "judge", "panel")  # of an answer


def bare_name(judge: pl.Expr) -> pl.Expr:
    return judge.str.to_lowercase().str.replace(PROVIDER, "")


def grades_in(answers: pl.DataFrame) -> pl.DataFrame:
    """A row for each judge of each answer. `excess` is its grade, less the model's mean score on the item."""
    alone = pl.concat_list(pl.struct("judge", grade="score"))
    rows = answers.drop_nulls("score").select("model", "item", "score", pl.coalesce("panel", alone))
    rows = rows.explode("panel").unnest("panel").with_columns(bare_name(pl.col("judge")))
    rows = rows.filter(~pl.col("judge").str.contains(NO_JUDGE))
    return rows.with_columns(excess=pl.col("grade") - pl.mean("score").over("model", "item"))


def judged_apart(grades: pl.DataFrame, models: Sequence[str]) -> Floats:
    """For each two models: the share of their shared items that would have to change judge to even them out.

    It is 0 where a random choice of judges could explain it.
    """
    apart = np.zeros((len(models), len(models)))
    model, item = grades["model"].cast(pl.Enum(models)).to_physical().to_numpy(), codes(grades, "item")
    judge, weight = codes(grades, "judge"), floats(grades, 1 / pl.len().over("model", "item"))
    known = np.zeros((len(models), item.max(initial=0) + 1))
    known[model, item] = 1
    shared = known @ known.T
    is_busy = floats(grades, pl.len().over("model", "judge") / pl.len().over("model")) > MARGIN
    for code in np.unique(judge[is_busy]):
        shares = sparse.csr_array((weight * (judge == code), (model, item)), known.shape)
        graded, squares = shares @ known.T, shares**2 @ known.T
        error = np.sqrt((squares + squares.T - 2 * (shares @ shares.T)).clip(0))
        luck = np.clip(3.5 * error, MARGIN * shared, 0.9 * shared)
        apart += np.where(graded - graded.T > luck, graded - graded.T, 0)
    return divide(np.maximum(apart, apart.T), shared)


def by_same_judges(grades: pl.DataFrame, leader: str) -> pl.DataFrame:
    """How each model's score on an item moves, and the `leader`'s, if only the judges that both had count.

    NaN where they had none in common.
    """
    each = grades.group_by("model", "item", "judge").agg(pl.mean("excess"))
    both = each.join(each.filter(model=leader), "item", suffix="_leader")
    moves = pl.col("excess", "excess_leader").filter(pl.col("judge") == pl.col("judge_leader")).mean()
    return both.group_by("model", "item").agg(moves.fill_null(np.nan))
