"""Two models whose answers had different judges: how far that goes, and which judges both had."""

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from benchproof.core.data import PANEL
from benchproof.core.results import MARGIN
from benchproof.stats.cells import Codes, Floats, divide
from benchproof.stats.grouped import codes, floats

PROVIDER = r"^(.*/|(openai|anthropic|google|azure|openrouter|local|chat|messages):)+"  # before a judge's name
NO_JUDGE = rf"^(exact($|[^a-z])|{PANEL}( \d+)?$)"  # An exact match has no leniency.
GRADING = ("score", "judge", "panel")  # of an answer


def bare_name(judge: pl.Expr) -> pl.Expr:
    return judge.str.to_lowercase().str.replace(PROVIDER, "")


class Judging:
    """Who graded what. Each answer has its `row` and `column` in a matrix of models by items."""

    def __init__(self, answers: pl.DataFrame, shape: tuple[int, int]) -> None:
        alone = pl.concat_list(pl.struct("judge", grade="score"))
        rows = answers.drop_nulls("score").select("row", "column", "score", pl.coalesce("panel", alone))
        rows = rows.with_row_index("answer").explode("panel").unnest("panel")
        rows = rows.with_columns(bare_name(pl.col("judge"))).filter(~pl.col("judge").str.contains(NO_JUDGE))
        self._rows, self._shape, judge = rows, shape, codes(rows, "judge")
        self._places = rows["row"].to_numpy(), rows["column"].to_numpy()

        graded = sparse.csr_array((np.ones(len(rows)), (judge, rows["answer"])), (len(rows), len(answers)))
        panel = connected_components(graded @ graded.T, directed=False)[1][judge]
        # Models by models. Where shared answers link two judges, the scores allow for their leniency.
        self.unlinked = self._apart(panel)
        self.has_other_judges = self._apart(judge) > self.unlinked + 1e-9

        # A cell is one judge on one item. Its excess is the judge's grade, less the model's mean score there.
        cell, trials = codes(rows, pl.struct("column", "judge")), pl.len().over("row", "column", "judge")
        excess = pl.col("grade") - pl.mean("score").over("row", "column")
        self._given, self._excess = (
            sparse.csr_array((floats(rows, each / trials), (rows["row"], cell)), (shape[0], len(rows)))
            for each in (1, excess)
        )
        self._items = sparse.csr_array(
            (np.ones(len(rows)), (cell, rows["column"])), (len(rows), shape[1])
        ).sign()

    def moves(self, model: int) -> tuple[Floats, Floats]:
        """How this model's item scores move, and each model's, if only the judges that both had count."""
        given, excess = (self._items.multiply(each[[model]].T) for each in (self._given, self._excess))
        shared = (self._given @ given).toarray()
        return divide((self._given @ excess).toarray(), shared), divide(
            (self._excess @ given).toarray(), shared
        )

    def _apart(self, judge: Codes) -> Floats:
        """The share of two models' shared items that would have to change judge to even them out.

        It is 0 where a random choice of judges could explain it.
        """
        rows = self._rows.with_columns(judge=judge)
        weight, known = floats(rows, 1 / pl.len().over("row", "column")), np.zeros(self._shape)
        known[self._places] = 1
        shared = known @ known.T
        apart = np.zeros_like(shared)
        is_busy = floats(rows, pl.len().over("row", "judge") / pl.len().over("row")) > MARGIN
        for code in np.unique(judge[is_busy]):
            shares = sparse.csr_array((weight * (judge == code), self._places), self._shape)
            shares.eliminate_zeros()
            graded, squares = shares @ known.T, shares**2 @ known.T
            error = np.sqrt((squares + squares.T - 2 * (shares @ shares.T)).clip(0))
            luck = np.clip(3.5 * error, MARGIN * shared, 0.9 * shared)
            apart += np.where(graded - graded.T > luck, graded - graded.T, 0)
        return divide(np.maximum(apart, apart.T), shared)
