"""The answer of a study that scored models itself, on one task."""

import polars as pl

from benchproof.checks.corrected import ranked_boards
from benchproof.checks.grader_verdicts import check_graders
from benchproof.core.data import Data
from benchproof.core.results import MARGIN, Result
from benchproof.core.scale import Scale
from benchproof.files.tables import table_of
from benchproof.report.wording import Columns, add_claims, add_grader_tables, add_table, with_interval

WITHOUT_FAMOUS = "the famous items left out"


def add_ranking(result: Result, data: Data, noun: str) -> None:
    """A lead must not rest on the famous items. `noun` names the items."""
    result.tables |= {"claims": table_of("claims"), "leaderboard": table_of("scores/leaderboard")}
    standings = []
    for board, standing, labelled, by_labels in ranked_boards(data, "famous", WITHOUT_FAMOUS):
        standings.append(standing)
        ranks = (board.standing if by_labels else standing).ranks()
        raw = board.table.with_columns(method=pl.lit("raw")).update(ranks)
        parts = [result.tables["leaderboard"], raw, *labelled]
        result.tables["leaderboard"] = pl.concat(parts, how="diagonal_relaxed").select(parts[0].columns)
        if standing.claims.height:
            source = ", corrected by the labels" * bool(by_labels)
            result.answers.insert(0, f"On {board.task}{source}, {board.sentence(standing, by_labels)}.")
            result.rankings.append(board.ranking(standing, by_labels))
            result.tables["claims"], result.next_step = standing.claims, standing.next_step(noun)
            add_claims(result, {board.task: board.scale})
    if len(leaders := result.tables["leaderboard"].drop_nulls("score")):
        _add_leaderboard(result, leaders, Scale(*data.runs.select("scale_low", "scale_high").row(0)))
    check_graders(result, data, MARGIN, standings)
    add_grader_tables(result)


def _add_leaderboard(result: Result, leaders: pl.DataFrame, scale: Scale) -> None:
    columns: Columns = {
        "Model": lambda row: row["model"] + " (by the labels)" * (row["method"] != "raw"),
        "Prompts": "items",
        "Score (95% interval)": lambda row: with_interval(row, "score", scale.score),
        "Best possible rank": "rank_low",
        "Worst possible rank": "rank_high",
    }
    add_table(result, "leaderboard", "Each model's mean score over the prompts.", leaders, columns)
