"""The battles' tables as short exhibits, numbers for LaTeX, and sentences for a paper."""

from collections.abc import Iterator

import polars as pl

from benchproof.core.data import PANEL
from benchproof.core.results import Result, Row
from benchproof.core.wording import counted, decimal, p_value
from benchproof.report.wording import Columns, add_claims, add_table, points, share, with_interval

BIASES = {
    "position": "First position",
    "length": "Longer answer",
    "style": "More Markdown",
    "own_family": "Own family",
}
MOST_RANKED = 100


def describe(result: Result, margin: float) -> None:
    tables, board = result.tables, side_by_side(result.tables["leaderboard"])
    _add_ranking(result, board)
    add_claims(result, {})
    add_table(
        result,
        "biases",
        "How often each side wins, with a tie as half. Its lead is over the other position, "
        "in points. Its extra "
        "wins are those beyond the labels, or between the same two models. Intervals are 95%.",
        tables["biases"].drop_nulls("win_rate"),
        {
            "Judge": "judge",
            "Side": lambda row: BIASES[row["bias"]],
            "By the judge": lambda row: share(row["win_rate"]),
            "By the labels": lambda row: share(row["label_win_rate"]),
            "Lead, or extra wins": lambda row: with_interval(
                row, *(("estimate", points) if row["bias"] == "position" else ("excess", points, "excess"))
            ),
            "p": lambda row: p_value(row["p"]),
            "Measured by": "basis",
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
            "Commonest verdict": lambda row: share(row["commonest"]),
            "Kappa": lambda row: decimal(row["kappa"]),
            "Labellers' agreement": lambda row: share(row["labellers_agreement"]),
            "Labellers' kappa": lambda row: decimal(row["labellers_kappa"]),
        },
    )
    result.numbers |= {"margin": f"{100 * margin:g}%"} | dict(_numbers(result, board))
    result.methods += _methods(result, margin)


def side_by_side(board: pl.DataFrame) -> pl.DataFrame:
    """A row for each judge and model, with the rate that the answer rests on and each method's beside it."""
    is_labelled = (pl.col("method") == "labelled") & ~pl.col("note").str.contains("random sample")
    follows_labels = is_labelled.sum().over("judge") == (pl.col("method") == "fitted").sum().over("judge")
    rows = board.filter(
        pl.col("method") == pl.when(follows_labels).then(pl.lit("labelled")).otherwise(pl.lit("fitted"))
    )
    for method in ("raw", "controlled"):
        names = {
            "win_rate": method,
            "ci_low": f"{method}_low",
            "ci_high": f"{method}_high",
            "note": f"{method}_note",
        }
        beside = board.filter(method=method).select("judge", "model", *names).rename(names)
        rows = rows.join(beside, ["judge", "model"], "left", maintain_order="left")
    return rows.sort(~pl.col("judge").str.starts_with(PANEL), maintain_order=True)


def _add_ranking(result: Result, board: pl.DataFrame) -> None:
    caption = (
        "Win rates against the baseline or else a random rival, "
        "corrected by the labels where they reach every "
        "model. Brackets hold 95% intervals, and the ranks that luck leaves possible."
    )
    columns: Columns = {
        "Judge": "judge",
        "Group": "group",
        "Model": "model",
        "Rank": lambda row: f"{row['rank']} ({row['rank_low']} to {row['rank_high']})",
        "Win rate": lambda row: with_interval(row, "win_rate", share),
        "Raw": lambda row: share(row["raw"]),
        "At equal length and style": lambda row: with_interval(row, "controlled", share, "controlled"),
        "Note": lambda row: (row["controlled_note"] or row["note"]).partition(":")[0],
    }
    varied = {
        name: cell
        for name, cell in columns.items()
        if cell not in ("judge", "group") or board[name.lower()].n_unique() > 1
    }
    add_table(result, "leaderboard", caption, board, varied, MOST_RANKED)


def _numbers(result: Result, board: pl.DataFrame) -> Iterator[tuple[str, str]]:
    def rows(name: str) -> Iterator[Row]:
        return result.tables[name].iter_rows(named=True)

    for row in rows("biases"):
        yield f"{row['judge']} {row['bias'].replace('_', ' ')} edge", points(row["estimate"])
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
        yield (
            "Models were ranked by a Bradley-Terry fit, with Holm's adjustment over all pairs. A lead had to "
            "hold with unread verdicts counted either way, in each order alone and, without labels, "
            "at equal length and style."
        )
    if "controlled" in used:
        yield (
            "Controlled scores add terms, where known, for position, "
            "the gap in length (with a slope for each model, after Dubois et "
            "al., 2024) and Markdown headers, lists and bold (after LMArena, 2024), and set them to zero."
        )
    if "labelled" in used:
        yield (
            "Win rates were corrected with the labels by PPI++ (Angelopoulos et al., 2023), which assumes "
            "that they are a random sample."
        )
