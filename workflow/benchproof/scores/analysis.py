"""What graded answers show: each model's score, which leads hold, and what became of the failures."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from benchproof.checks import failures, misreads
from benchproof.checks.claims import Standing
from benchproof.checks.comparison import Board, boards_in
from benchproof.checks.corrected import CorrectedBoard, corrected, without
from benchproof.checks.failures import RunAccount
from benchproof.checks.grader_verdicts import check_graders
from benchproof.core.data import PERSON, RUN, Data
from benchproof.core.errors import StudyError
from benchproof.core.results import MARGIN, Case, Result, Row, Unchecked
from benchproof.core.text import shortened
from benchproof.files.tables import table_of
from benchproof.report.wording import (
    add_claims,
    add_grader_tables,
    add_table,
    cell,
    excerpt,
    share,
    with_interval,
)
from benchproof.scores.items import check_items
from benchproof.scores.trials import add_trials

CASES_OF_A_KIND, MOST_CASES = 3, 300
FLAGS = {
    "broken": "ruled broken",
    "wrong_key": "the key may be wrong",
    "duplicate": "a duplicate",
    "solved_by_none": "solved by none",
}
BROKEN = "the items left out that were ruled broken"
TUNED = "Does the model do better on the famous wording than its skill explains?"
TWINS = "twins: items that need the same skill in other words, with a `family` and `famous` in their metadata"
METHODS = (
    "A score followed the metric, reducer and direction in its log, with each item counting once. A model's "
    "failure to answer counted as wrong, and a failed call or grade was left out. "
    "Intervals are Gaffke's, at the "
    "effective sample size where a log declared clusters. "
    "Models were compared on the items that both had, by a "
    "sign-flip test with Holm's adjustment, and a lead had to hold with failures counted either way."
)


def analyse(data: Data, margin: float = MARGIN) -> Result:
    if data.runs.is_empty() and not data.gaps:
        raise StudyError("These logs hold no graded answers. A judge's verdicts on pairs go under swap.logs.")
    result = Result("scores", "Scores: is the order real?", notes=[*data.notes], gaps=[*data.gaps])
    boards = [*boards_in(data)]
    accounts = [failures.accounts_of(board, is_alone=len(boards) == 1) for board in boards]
    every = [account for own in accounts for account in own]
    misread = misreads.misread(misreads.failed_by_rule(data.scored))
    result.verdicts = [*failures.verdicts_on(every, margin), *misreads.verdicts_on(misread)]

    corrections = [corrected(board, data.rounds.looks) for board in boards]
    standings = [without(*each, "broken", BROKEN) for each in zip(boards, corrections, strict=True)]
    result.answers = [*map(_answer, boards, accounts, corrections, standings)]
    result.rankings = [
        board.ranking(standing, found.scores if found and found.reaches_all else None)
        for board, found, standing in zip(boards, corrections, standings, strict=True)
        if board.aggregation != "corpus"
    ]
    result.next_step = (
        standings[0].next_step("labelled items" if corrections[0] else "items") if boards else ""
    )
    labelled = [found.table(board) for board, found in zip(boards, corrections, strict=True) if found]
    result.tables = {
        "leaderboard": _leaderboard(every, labelled),
        "claims": pl.concat([table_of("claims"), *(standing.claims for standing in standings)]),
        "graders": _graders(data),
    }
    result.cases_title = "Answers that failed or were graded wrongly, and items to review"
    result.cases = [*_cases(misread, "gives the target"), *_cases(data.scored.drop_nulls("failure"))]
    check_graders(result, data, margin, standings)
    add_trials(result, boards, data.scored)
    check_items(result, boards, standings, data.scored, margin)
    failures.withhold_clean(result, data)
    if not data.items["family"].count() and (data.runs["tool"] != "table").any():
        result.unchecked.append(Unchecked("all models", TUNED, TWINS))
    result.methods = [METHODS] * bool(boards)
    _add_exhibits(result, {board.task: board for board in boards})
    return result


def _leaderboard(accounts: Sequence[RunAccount], labelled: Sequence[pl.DataFrame]) -> pl.DataFrame:
    rows = (
        {**each.row, "method": "raw", "note": each.difference or None}
        | {f"{name}_share": each.share(name) for name in ("unanswered", "left_out")}
        for each in accounts
    )
    table = pl.concat([table_of("scores/leaderboard", rows), *labelled], how="diagonal_relaxed")
    tasks = pl.col("task").cast(pl.Enum(table["task"].unique(maintain_order=True)))
    return table.sort(tasks, pl.col("method") != "raw", "rank", "model", nulls_last=True)


def _answer(
    board: Board, accounts: Sequence[RunAccount], found: CorrectedBoard | None, standing: Standing
) -> str:
    ranked = [each for each in accounts if each.row["rank"]]
    if not ranked:
        return f"On {board.task}, no answer has a grade, so no model has a score."
    best = accounts[int(np.nanargmax(board.standing.merit))]
    lower = "" if best.row["higher_is_better"] else ", where lower is better"
    if board.aggregation == "corpus":
        return (
            f"On {board.task}{lower}, the log gives {best.model} "
            f"{'the best' if ranked[1:] else 'a'} score of "
            f"{best.shown('tool_score')}. It has no interval and no lead can be tested: {best.difference}."
        )
    if found and found.reaches_all:
        sentence = board.sentence(standing, found.scores)
        return f"On {board.task}{lower}, corrected by the labels, {sentence}. {standing.doubts()}".strip()
    sentence = board.sentence(standing)
    tools = f" The log gives {best.model} {best.shown('tool_score')}: {best.difference}." * bool(
        best.difference
    )
    return f"On {board.task}{lower}, {sentence}.{tools}"


def _graders(data: Data) -> pl.DataFrame:
    table = (
        data.grades.filter(pl.col("scorer").ne_missing(PERSON))
        .group_by(*RUN, "check", maintain_order=True)
        .agg(pl.col("score", "tool_score").mean(), grades=pl.len(), failed=pl.col("score").null_count())
    )
    return table.select(table_of("scores/graders").columns)


def _cases(answers: pl.DataFrame, what: str = "") -> Iterator[Case]:
    texts = {"Prompt": "prompt", "Target": "target", "Answer": "answer", "Cause": "detail"}
    chosen = answers.group_by(*RUN, "status", maintain_order=True).head(CASES_OF_A_KIND)
    for row in chosen.head(MOST_CASES).iter_rows(named=True):
        yield Case(
            f"{row['model']} on {row['task']}, item {row['item']}: {what or row['status'].replace('_', ' ')}",
            {heading: shortened(row[column]) for heading, column in texts.items() if row[column]},
            subject=row["model"],
        )


def _add_exhibits(result: Result, boards: dict[str, Board]) -> None:
    def score(row: Row, column: str) -> str:
        return boards[row["task"]].scale.score(row[column])

    add_table(
        result,
        "leaderboard",
        "Each model's score with its 95% interval, beside the tool's own figure. "
        "Unanswered items count as wrong.",
        result.tables["leaderboard"],
        {
            "Task": "task",
            "Model": lambda row: row["model"] + " (by the labels)" * (row["method"] == "labelled"),
            "Tier": "tier",
            "Ranks": lambda row: f"{row['rank_low']} to {row['rank_high']}" if row["rank"] else "",
            "Score": lambda row: with_interval(row, "score", boards[row["task"]].scale.score),
            "Tool's score": lambda row: score(row, "tool_score"),
            "Answers": "answers",
            "Unanswered": "unanswered",
            "On the rest": lambda row: score(row, "score_answered"),
            "Left out": "left_out",
            "Why they differ": lambda row: row["note"] or "",
        },
    )
    add_claims(result, {task: board.scale for task, board in boards.items()})
    add_grader_tables(result)
    caption = "The chance that at least one of k trials of an item passes (pass@k), and that all do (pass^k)."
    passes = {"Any passes": cell("pass_any", share), "All pass": cell("pass_all", share)}
    add_table(
        result,
        "trials",
        caption,
        result.tables["trials"],
        {"Task": "task", "Model": "model", "k": "k", **passes},
    )
    add_table(
        result,
        "items",
        "Items to review, the most suspect first. A flag is a reason to read an item, and not to drop it.",
        result.tables["items"].filter(pl.col("flag") != "solved_by_all"),
        {
            "Task": "task",
            "Item": excerpt("item"),
            "Mean score": lambda row: score(row, "mean_score"),
            "Flag": lambda row: FLAGS[row["flag"]],
            "Key": excerpt("target"),
            "Commonest wrong answer": excerpt("rival_answer"),
        },
    )
    add_table(
        result,
        "tasks",
        "What each task can tell. The smallest gap is that between two models which it shows with 80% power.",
        result.tables["tasks"],
        {
            **{"Task": "task", "Items": "items", "Solved by all": "solved_by_all"},
            **{"Solved by none": "solved_by_none", "Keys to review": "wrong_key"},
            "Smallest gap, in points": lambda row: boards[row["task"]].scale.change(
                row["resolution"], signed=False
            ),
        },
    )
