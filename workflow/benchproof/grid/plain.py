"""A grid with no famous prompt: its drawings are judged, and its models ranked."""

from collections import Counter
from collections.abc import Sequence

import polars as pl

from benchproof.core.data import Data
from benchproof.core.results import Result, Tables
from benchproof.core.wording import counted, decimal, tallied
from benchproof.grid.drawings.failures import add_failures
from benchproof.grid.drawings.table import DrawingTable
from benchproof.grid.ranking import add_ranking
from benchproof.report.wording import with_interval


def analyse(tables: Tables, data: Data, targets: dict[str, str], unused: Sequence[str] = ()) -> Result:
    """`unused` has sentences that name the user's files that were left out."""
    drawings = DrawingTable.of(tables["scores"], targets)
    result = Result("grid", "Grid: which model draws best?")
    add_ranking(result, data, "prompts")
    add_failures(result, drawings)
    result.answers = result.answers or [_unranked(result.tables["leaderboard"], drawings)]
    result.headlines += unused
    models, prompts = (drawings.rows[name].n_unique() for name in ("model", "prompt"))
    result.methods.append(
        f"{counted(len(drawings.rows), 'drawing')} of {counted(prompts, 'prompt')} by "
        f"{counted(models, 'model')} were compared prompt by prompt."
    )
    return result


def _unranked(leaderboard: pl.DataFrame, drawings: DrawingTable) -> str:
    if scored := leaderboard.drop_nulls("score").to_dicts():
        score = with_interval(scored[-1], "score", decimal)
        return f"{scored[-1]['model']} scores {score}, and no other model has a score on its prompts."
    causes = tallied(Counter(drawings.rows["status"]))
    return f"No drawing has a score ({causes}), so no model is ranked."
