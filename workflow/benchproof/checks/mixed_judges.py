"""How far two models' answers had different judges, whose leniency no shared answer shows."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy import sparse

from benchproof.core.results import MARGIN
from benchproof.stats.cells import Floats, divide
from benchproof.stats.grouped import codes, floats

PROVIDER = r"^(.*/|(openai|anthropic|google|azure|openrouter|local|chat|messages):)+"  # before a judge's name


def bare_name(judge: pl.Expr) -> pl.Expr:
    return judge.str.to_lowercase().str.replace(PROVIDER, "")


def judged_apart(answers: pl.DataFrame, models: Sequence[str]) -> Floats:
    """For each two models: the share of their shared items that would have to change judge to even them out.

    It is 0 where a random choice of judges could explain it. An exact match has no leniency, and is left out.
    """
    apart = np.zeros((len(models), len(models)))
    if answers["judge"].drop_nulls().n_unique() < 2:
        return apart
    rows = answers.select("model", "item", bare_name(pl.col("judge"))).drop_nulls()
    rows = rows.filter(~pl.col("judge").str.contains("^exact($|[^a-z])"))
    model, item = rows["model"].cast(pl.Enum(models)).to_physical().to_numpy(), codes(rows, "item")
    judge, weight = codes(rows, "judge"), floats(rows, 1 / pl.len().over("model", "item"))
    known = np.zeros((len(models), item.max(initial=0) + 1))
    known[model, item] = 1
    shared = known @ known.T
    luck = np.clip(2.5 * np.sqrt(shared), MARGIN * shared, 0.9 * shared)  # 3.5 standard errors at the least
    is_busy = floats(rows, pl.len().over("model", "judge") / pl.len().over("model")) > MARGIN
    for code in np.unique(judge[is_busy]):
        graded = sparse.csr_array((weight * (judge == code), (model, item)), known.shape) @ known.T
        apart += np.where(graded - graded.T > luck, graded - graded.T, 0)
    return divide(np.maximum(apart, apart.T), shared)
