"""Ranked tasks as people read them: the answer in a sentence, its picture, and the tables behind it."""

from collections.abc import Callable, Mapping, Sequence

import polars as pl

from benchproof.checks.leaderboard import RankedBoard, tables_of
from benchproof.core.data import PLAIN_TABLE, UNNAMED_TASK
from benchproof.core.results import Result, Row
from benchproof.core.scale import Scale
from benchproof.core.wording import some
from benchproof.report.wording import Columns, add_claims, add_table, with_interval

MOST_RANKED = 200  # rows. Each model has verdicts whose numbers are in its row.


def add_boards(result: Result, ranked: Sequence[RankedBoard], runs: pl.DataFrame) -> None:
    for each in ranked:
        result.answers.append(_answer(each) + _unlike(each, runs))
        if each.board.aggregation != "corpus":
            result.rankings.append(each.board.ranking(each.standing, each.by_labels))
    scales = {each.board.task: each.board.scale for each in ranked}
    result.tables |= tables_of(ranked)
    _add_leaderboard(result, scales, runs)
    add_claims(result, scales)


def _add_leaderboard(result: Result, scales: Mapping[str, Scale], runs: pl.DataFrame) -> None:
    def score(column: str) -> Callable[[Row], str]:
        return lambda row: scales[row["task"]].score(row[column])

    # The rows that the answer follows come first.
    follows = (pl.col("method") == "labelled") & pl.col("rank").is_not_null()
    board = result.tables["leaderboard"].sort(~follows, maintain_order=True)
    bases = {"labelled": " (by the labels)", "raw": " (by the grader)" * ("labelled" in board["method"])}
    caption = (
        "Each model's score with its 95% interval. A reply with no answer counts as wrong, and a failed call "
        "or grade is left out."
    )
    for (reducer,), own in runs.filter(pl.col("reducer") != "mean").group_by("reducer", maintain_order=True):
        caption += f" On {some(sorted({*own['task']}))}, an item's trials are combined by {reducer}."
    if lower := sorted({*runs.filter(~pl.col("higher_is_better"))["task"]}):
        caption += f" Lower is better on {some(lower)}."
    columns: Columns = {
        "Task": "task",
        "Model": lambda row: row["model"] + bases[row["method"]],
        "Tier": "tier",
        "Possible ranks": lambda row: f"{row['rank_low']} to {row['rank_high']}" if row["rank"] else "",
        "Score": lambda row: with_interval(row, "score", scales[row["task"]].score),
        "Tool's score": score("tool_score"),
        "Answers graded" + " or labelled" * ("labelled" in board["method"]): "answers",
        "With no answer": "unanswered",
        "Score without those": score("score_answered"),
        "Failed calls or grades": "left_out",
        "Why the tool differs": lambda row: row["note"] or "",
    }
    says_nothing = {
        "Task": len(scales) == 1,
        "Tool's score": not board["tool_score"].count(),
        "Score without those": not board["unanswered"].sum(),
        "Why the tool differs": not board["note"].count(),
    }
    columns = {heading: column for heading, column in columns.items() if not says_nothing.get(heading)}
    add_table(result, "leaderboard", caption, board, columns, MOST_RANKED)
    for row in board.head(MOST_RANKED).to_dicts():
        kind, where = "corrected " * (row["method"] == "labelled"), f" on {row['task']}" * (len(scales) > 1)
        result.numbers[f"{kind}score of {row['model']}{where}"] = score("score")(row)


def on_task(task: str) -> str:
    """Words that open a sentence."""
    return "Overall" if task == UNNAMED_TASK else f'On "{task}"' if "," in task else f"On {task}"


def _answer(ranked: RankedBoard) -> str:
    board, standing, by_labels = ranked.board, ranked.standing, ranked.by_labels
    if not (order := board.standing.order):
        return f"{on_task(board.task)}, no answer has a grade, so no model has a score."
    best, model = ranked.accounts[order[0]], board.standing.models[order[0]]
    opening = on_task(board.task)
    opening += "" if best.row["reducer"] == "mean" else f", with trials combined by {best.row['reducer']}"
    opening += "" if best.row["higher_is_better"] else ", where lower is better"
    if board.aggregation == "corpus":
        return (
            f"{opening}, the log gives {model} {'the best' if order[1:] else 'a'} score of "
            f"{best.shown('tool_score')}. It has no interval and no lead can be tested: {best.difference}."
        )
    sentence = board.sentence(standing, by_labels)
    if by_labels:
        return f"{opening}, corrected by the labels, {sentence}. {standing.doubts()}".strip()
    is_pooled = board.answers.filter(model=model)["rerun"].max()
    logs = "On average, the logs give" if is_pooled else "The log gives"
    logs = "A plain mean of the rows gives" if best.row["tool"] == PLAIN_TABLE else logs
    tools = f" {logs} {model} {best.shown('tool_score')}: {best.difference}."
    return f"{opening}, {sentence}.{tools if best.difference else ''}"


def _unlike(ranked: RankedBoard, runs: pl.DataFrame) -> str:
    """Sentences on a first model that had fewer items, and on those that a group of tasks leaves out."""
    board, words = ranked.board, ""
    if order := ranked.standing.order:
        best, most = ranked.accounts[order[0]].row, max(board.table["items"])
        if best["items"] + best["left_out"] < most:
            words = f" {best['model']} has only {best['items']:,} of the {most:,} items."
    if board.runs["members"][0]:
        entered = runs.filter(pl.col("task").is_in(board.answers["stratum"].unique().implode()))["model"]
        if absent := sorted({*entered} - {*board.answers["model"], *board.runs["model"]}):
            words += f" This leaves out {some(absent)}, for lack of scores on some of its tasks."
    return words
