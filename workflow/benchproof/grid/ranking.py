"""The answer of a study that scored models itself, on one task."""

from benchproof.checks.failures import RAISE_CAP
from benchproof.checks.grader_verdicts import check_graders
from benchproof.checks.leaderboard import ranked_boards
from benchproof.core.data import Data
from benchproof.core.results import MARGIN, Result
from benchproof.report.leaderboard import add_boards
from benchproof.report.wording import add_grader_tables


def add_ranking(result: Result, data: Data, noun: str) -> None:
    """`noun` names the items."""
    ranked = [*ranked_boards(data)]
    add_boards(result, ranked, data.runs)
    for each in ranked:
        result.next_step = each.standing.next_step(noun)
        cut = max(each.accounts, key=lambda one: one.statuses["cut_off"] / (one.statuses.total() or 1))
        if (count := cut.statuses["cut_off"]) >= MARGIN * cut.statuses.total() > 0:
            result.answers[-1] += f" Of {cut.answers}, {count:,} were cut off at the token cap."
            result.next_step = RAISE_CAP
        lost = max(each.accounts, key=lambda one: one.share("left_out"))
        if lost.share("left_out") >= MARGIN and lost.row["score"] is not None:
            result.answers[-1] += f" Of {lost.answers}, {lost.row['left_out']:,} got no score."
    check_graders(result, data, MARGIN, [each.standing for each in ranked])
    add_grader_tables(result)
