"""The answer of a study that scored models itself, on one task."""

from benchproof.checks.failures import RAISE_CAP
from benchproof.checks.grader_verdicts import check_graders
from benchproof.checks.leaderboard import ranked_boards, tables_of
from benchproof.core.data import Data
from benchproof.core.results import MARGIN, Result
from benchproof.core.scale import Scale
from benchproof.report.wording import Columns, add_claims, add_grader_tables, add_table, with_interval


def add_ranking(result: Result, data: Data, noun: str) -> None:
    """`noun` names the items."""
    ranked = [*ranked_boards(data)]
    result.tables |= tables_of(ranked)
    for each in ranked:
        board, standing, by_labels = each.board, each.standing, each.by_labels
        if standing.claims.height:
            source = ", corrected by the labels" * bool(by_labels)
            result.answers.insert(0, f"On {board.task}{source}, {board.sentence(standing, by_labels)}.")
            result.rankings.append(board.ranking(standing, by_labels))
            result.next_step = standing.next_step(noun)
            cut = max(each.accounts, key=lambda one: one.statuses["cut_off"] / (one.statuses.total() or 1))
            if (count := cut.statuses["cut_off"]) >= MARGIN * cut.statuses.total() > 0:
                result.answers[0] += f" Of {cut.answers}, {count:,} were cut off at the token cap."
                result.next_step = RAISE_CAP
            add_claims(result, {board.task: board.scale})
        _add_leaderboard(result, board.scale)
    check_graders(result, data, MARGIN, [each.standing for each in ranked])
    add_grader_tables(result)


def _add_leaderboard(result: Result, scale: Scale) -> None:
    leaders = result.tables["leaderboard"].drop_nulls("score")
    columns: Columns = {
        "Model": lambda row: row["model"] + " (by the labels)" * (row["method"] != "raw"),
        "Prompts": "items",
        "Score (95% interval)": lambda row: with_interval(row, "score", scale.score),
        "Best possible rank": "rank_low",
        "Worst possible rank": "rank_high",
    }
    add_table(result, "leaderboard", "Each model's mean score over the prompts.", leaders, columns)
