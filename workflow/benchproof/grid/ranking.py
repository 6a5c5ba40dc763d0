"""The answer of a study that scored models itself, on one task."""

from dataclasses import replace

import polars as pl

from benchproof.checks.comparison import Board, boards_in
from benchproof.core.data import Data
from benchproof.core.results import Result
from benchproof.files.tables import table_of
from benchproof.report.wording import add_claims

WITHOUT_FAMOUS = "the famous items left out"


def add_ranking(result: Result, data: Data, noun: str) -> None:
    """A lead must not rest on the famous items. `noun` names the items."""
    result.tables["claims"] = table_of("claims")
    for board in boards_in(data):
        standing = board.standing
        if board.answers["famous"].any() and not board.answers["famous"].all():
            others = Board(board.runs, board.answers.filter(pl.col("famous").ne_missing(True)))
            standing = replace(
                standing, readings={**standing.readings, WITHOUT_FAMOUS: others.standing.leads}
            )
        if standing.claims.height:
            result.answers.insert(0, f"On {board.task}, {board.sentence(standing)}.")
            result.tables["claims"], result.next_step = standing.claims, standing.next_step(noun)
            add_claims(result, {board.task: board.scale})
