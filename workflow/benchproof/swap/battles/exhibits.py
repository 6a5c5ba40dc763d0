"""The battles' tables as short exhibits, numbers for LaTeX, and sentences for a paper."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import polars as pl

from benchproof.core.results import Exhibit, Result
from benchproof.core.wording import NO_NUMBER, counted, decimal, p_value, percent
from benchproof.report.wording import MOST_ROWS, Row, add_table, with_interval
from benchproof.swap.battles.fairest import fairest, moved

METHODS = ("raw", "fitted", "controlled", "labelled")
BIASES = {
    "position": "First position",
    "length": "Longer answer",
    "style": "More Markdown",
    "own_family": "Own family",
}
MOST_RANKED = 100  # models of one judge
share = partial(percent, places=1)


def edge(value: float | None) -> str:
    return decimal(None if value is None else 100 * value, 1, signed=True)


def describe(result: Result, margin: float) -> None:
    tables, board = result.tables, fairest(result.tables["leaderboard"])
    if not board.is_empty():
        result.exhibits.append(_ranking(board))
    add_table(
        result,
        "biases",
        "The edge is the favoured side's win rate less the other's, in points, with a 95% interval. "
        "Picks are shares of the pairs that have a winner.",
        tables["biases"].drop_nulls("estimate"),
        {
            "Judge": "judge",
            "Side": lambda row: BIASES[row["bias"]],
            "Edge": lambda row: with_interval(row, "estimate", edge),
            "p": lambda row: p_value(row["p"]),
            "Measured by": "basis",
            "Judge picks it": lambda row: share(row["win_rate"]),
            "Labels pick it": lambda row: share(row["label_win_rate"]),
        },
    )
    add_table(
        result,
        "flips",
        "Pairs whose verdict changed when the two answers were swapped, with a 95% interval.",
        tables["flips"],
        {
            "Judge": "judge",
            "Pairs": "pairs",
            "Unread": "unread",
            "Flips": "flips",
            "Flip rate": lambda row: with_interval(row, "flip_rate", share),
        },
    )
    add_table(
        result,
        "accuracy",
        "Accuracy is the share of verdicts that equal the label, ties included. Agreement on the winner "
        "leaves out labelled ties and counts the judge's as half. Kappa is agreement beyond chance, from 0 "
        "to 1.",
        tables["accuracy"],
        {
            "Judge": "judge",
            "Labels": "labelled",
            "Accuracy": lambda row: with_interval(row, "accuracy", share),
            "Agreement on the winner": lambda row: with_interval(row, "agreement", share, "agreement"),
            "Kappa": lambda row: decimal(row["kappa"]),
            "Labellers' agreement": lambda row: share(row["labellers_agreement"]),
            "Labellers' kappa": lambda row: decimal(row["labellers_kappa"]),
        },
    )
    add_table(
        result,
        "corrected",
        "Raw win rates, and the same corrected by the labels, with 95% intervals. The largest gaps come "
        "first.",
        board.drop_nulls("labelled")
        .sort((pl.col("raw") - pl.col("labelled")).abs(), descending=True, maintain_order=True)
        .head(MOST_ROWS),
        {
            "Judge": "judge",
            "Model": "model",
            "Raw": lambda row: share(row["raw"]),
            "Corrected": lambda row: with_interval(row, "labelled", share, "labelled"),
            "Raw less corrected": lambda row: (
                NO_NUMBER if row["raw"] is None else edge(row["raw"] - row["labelled"])
            ),
        },
    )
    result.numbers |= {"margin": f"{100 * margin:g}%"} | dict(_numbers(result, board))
    result.methods += _methods(result, margin)
    there = {exhibit.name for exhibit in result.exhibits} | {
        figure
        for figure, rows in {
            "moves": moved(board),
            "length": tables["lengths"],
            "agreement": tables["accuracy"].drop_nulls("agreement"),
        }.items()
        if not rows.is_empty()
    }
    result.verdicts = [
        replace(each, evidence=[name for name in each.evidence if name in there]) for each in result.verdicts
    ]


def _ranking(board: pl.DataFrame) -> Exhibit:
    caption = (
        "Models by fitted (Bradley-Terry) win rate, controlled for position, length and style where those "
        "are known. Brackets hold 95% intervals, and the ranks that the battles leave possible."
    )
    first = board.filter(pl.int_range(pl.len()).over("judge") < MOST_RANKED)
    if len(first) < len(board):
        caption += f" Each judge's first {MOST_RANKED}; leaderboard.csv has them all."
    columns: dict[str, Callable[[Row], str]] = {
        "Judge": lambda row: row["judge"],
        "Group": lambda row: str(row["group"]),
        "Model": lambda row: row["model"],
        "Rank": lambda row: f"{row['rank']} ({row['rank_low']} to {row['rank_high']})",
        "Win rate": lambda row: with_interval(row, "win_rate", share),
        "Raw win rate": lambda row: share(row["raw"]),
        "Note": lambda row: row["note"].partition(":")[0],
    }
    shown = {
        name: cell
        for name, cell in columns.items()
        if name not in ("Judge", "Group") or board[name.lower()].n_unique() > 1
    }
    rows = [[cell(row) for cell in shown.values()] for row in first.iter_rows(named=True)]
    return Exhibit("leaderboard", caption, list(shown), rows)


def _numbers(result: Result, board: pl.DataFrame) -> Iterator[tuple[str, str]]:
    def rows(name: str) -> Iterator[Row]:
        return result.tables[name].iter_rows(named=True)

    for row in rows("biases"):
        yield f"{row['judge']} {row['bias'].replace('_', ' ')} edge", edge(row["estimate"])
    for row in rows("flips"):
        yield f"{row['judge']} flip rate", share(row["flip_rate"])
    for row in rows("accuracy"):
        yield from ((f"{row['judge']} {name}", share(row[name])) for name in ("accuracy", "agreement"))
        yield f"{row['judge']} kappa", decimal(row["kappa"])
    for row in board.filter(pl.col("rank") <= MOST_RANKED).iter_rows(named=True):
        yield f"{row['judge']} rank of {row['model']}", str(row["rank"])
        yield f"{row['judge']} win rate of {row['model']}", share(row["win_rate"])


def _methods(result: Result, margin: float) -> Iterator[str]:
    battles, used = result.tables["battles"], set(result.tables["leaderboard"]["method"])
    yield (
        f"We audited {counted(len(battles), 'pairwise verdict')} by "
        f"{counted(battles['judge'].n_unique(), 'judge')} on "
        f"{counted(battles['question'].n_unique(), 'question')}, with 95% intervals clustered by question "
        f"and a margin of {100 * margin:g} points. Unreadable verdicts were never counted as ties."
    )
    if "fitted" in used:
        yield "Models were ranked by a Bradley-Terry fit, with rank ranges from Holm-adjusted pairwise tests."
    if "controlled" in used:
        yield (
            "Controlled scores add terms, where known, for position, the gap in length (after Dubois et "
            "al., 2024) and Markdown headers, lists and bold (after LMArena, 2024), and set them to zero."
        )
    if "labelled" in used:
        yield (
            "Win rates were corrected with the labels by PPI++ (Angelopoulos et al., 2023), which assumes "
            "that they are a random sample."
        )
