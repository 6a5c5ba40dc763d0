"""Each task's models by the one standing that its claims, its ranks and its answer all rest on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import polars as pl

from benchproof.checks.claims import BY_LABELS, Leads, Standing
from benchproof.checks.comparison import Board, boards_in
from benchproof.checks.corrected import CorrectedBoard, corrected
from benchproof.checks.failures import RunAccount, accounts_of
from benchproof.core.data import Data
from benchproof.core.results import Row, Tables
from benchproof.files.tables import table_of
from benchproof.stats.bounded import Interval
from benchproof.stats.grouped import floats

# A lead must also hold without the items that have one of these flags.
WITHOUT = {"broken": "the items left out that were ruled broken", "famous": "the famous items left out"}
LACKING = "its missing rows counted as wrong"
MISREAD = "answers that contain the target counted as right"


class RankedBoard(NamedTuple):
    board: Board
    standing: Standing
    accounts: list[RunAccount]
    labelled: CorrectedBoard | None

    @property
    def by_labels(self) -> Interval | None:
        """The corrected scores, if every model has one."""
        return self.labelled.scores if self.labelled and self.labelled.reaches_all else None

    def rows(self) -> Iterator[Row]:
        """Of the leaderboard. The method that the claims follow has their ranks."""
        raw = _standing(self.board, None) if self.by_labels else self.standing
        for account, ranks in zip(self.accounts, raw.ranks().to_dicts(), strict=True):
            shares = {f"{name}_share": account.share(name) for name in ("unanswered", "left_out")}
            yield account.row | ranks | shares | {"method": "raw", "note": account.difference or None}
        if self.labelled:
            standing = self.standing if self.by_labels else self.labelled.standing
            yield from self.labelled._replace(standing=standing).table(self.board).to_dicts()


def ranked_boards(data: Data, regraded: Data | None = None) -> Iterator[RankedBoard]:
    """`regraded` are the same data, with the answers passed that seem to have been misread."""
    for board, other in zip_longest(boards_in(data), boards_in(regraded) if regraded else []):
        found = corrected(board, data.rounds)
        standing = _standing(board, found)
        if other and not standing.before:
            standing = replace(standing, readings={**standing.readings, MISREAD: other.standing.leads})
        accounts = [*accounts_of(board, standing, is_alone=data.runs["task"].n_unique() == 1)]
        yield RankedBoard(board, standing, accounts, found)


def tables_of(ranked: Sequence[RankedBoard]) -> Tables:
    table = table_of("scores/leaderboard", (row for each in ranked for row in each.rows()))
    tasks = pl.col("task").cast(pl.Enum(table["task"].unique(maintain_order=True)))
    return {
        "leaderboard": table.sort(tasks, pl.col("method") != "raw", "rank", "model", nulls_last=True),
        "claims": pl.concat([table_of("claims"), *(each.standing.claims for each in ranked)]),
    }


def _followed(board: Board, found: CorrectedBoard | None) -> Standing:
    """Labels on only some models can undo a lead, but cannot show one."""
    if not found or found.reaches_all:
        return found.standing if found else board.standing
    graded = floats(board.table, "score")
    is_off = (graded < found.scores.low) | (graded > found.scores.high)
    error = np.where(is_off, board.standing.merit - found.standing.merit, 0)
    reading = found.standing.leads.or_moved(board.standing.leads, error)
    return replace(board.standing, readings={**board.standing.readings, BY_LABELS: reading})


def _standing(board: Board, found: CorrectedBoard | None) -> Standing:
    standing, readings = _followed(board, found), {}
    if board.lost.any():
        readings[LACKING] = board.with_lost_rows(standing.leads)
    for flag, words in WITHOUT.items():
        if (is_flagged := board.answers[flag].fill_null(False)).any() and not is_flagged.all():
            # These rows are not missing, so the rest must not count as a partial log.
            rest = Board(
                board.runs.with_columns(rows_expected="rows_found"), board.answers.filter(~is_flagged)
            )
            leads = _followed(rest, corrected(rest) if found and found.reaches_all else None).leads
            # A lead that is as large without them owes them nothing.
            is_kept = (leads.value >= standing.leads.value) & (leads.low <= 0)
            readings[words] = Leads(*np.where(is_kept, standing.leads, leads))
    return replace(standing, readings={**standing.readings, **readings})
