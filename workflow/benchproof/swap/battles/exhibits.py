"""The battles' tables as short exhibits, numbers for LaTeX, and sentences for a paper."""

from collections.abc import Callable, Iterator, Sequence

import polars as pl

from benchproof.checks.claims import Standing
from benchproof.core.data import BATTLE_CLUSTER, PANEL
from benchproof.core.results import Result, Row
from benchproof.core.wording import counted, decimal, listed, p_value
from benchproof.report.wording import Columns, add_claims, add_table, cell, points, ranged, share
from benchproof.swap.battles.leaderboard import NOT_RANDOM

BIASES = {"position": "shown first", "length": "longer", "style": "more Markdown", "own_family": "own family"}
METHODS = {
    "fitted": "As judged",
    "labelled": "Corrected by the labels",
    "controlled": "Position, length and style made equal",
}
IS_PANEL = pl.col("judge").str.contains(rf"^{PANEL}( \d+)?$")
IS_SOUND = ~pl.col("note").str.contains(NOT_RANDOM)
MOST_RANKED = 100


def describe(result: Result, errors: pl.DataFrame, margin: float, standings: Sequence[Standing]) -> None:
    """`errors` has the win rate that is most clearly off for each judge."""
    tables, board = result.tables, side_by_side(result.tables["leaderboard"])

    def add(name: str, caption: str, rows: pl.DataFrame, columns: Columns) -> None:
        """With every row, since each bears out a verdict."""
        add_table(result, name, caption, rows, {"Judge": "judge", **columns}, len(rows))

    _add_ranking(result, board)
    add_claims(result, {})
    caption = (
        "How often each kind of answer wins, with a tie as half. The bias is in points, with a 95% interval. "
        "For position it is the first answer's win rate minus the second's. For the others it is the extra "
        "wins beyond those that the labels give, allowing for the models' strength; or, without labels, the "
        "extra wins between the same two models, which may be deserved. The p-value is 1 if the measures of "
        "a bias differ in sign."
    )
    of_position = ranged("estimate", points, "ci")
    columns: dict[str, str | Callable[[Row], str]] = {
        "Answer": lambda row: BIASES[row["bias"]],
        "Wins by the judge": cell("win_rate", share),
        "Wins by the labels": cell("label_win_rate", share),
        "Bias": lambda row: (of_position if row["bias"] == "position" else ranged("excess", points))(row),
        "p": cell("p", p_value),
        "Measured from": "basis",
    }
    add("biases", caption, tables["biases"].drop_nulls("win_rate"), columns)

    caption = "Pairs whose verdict changed when the two answers were swapped, with a 95% interval."
    columns = {"Pairs": "pairs", "No verdict": "unread", "Changed": "flips"}
    add("flips", caption, tables["flips"], {**columns, "Share changed": ranged("flip_rate", share, "ci")})

    caption = (
        "Each judge against the labels, with 95% intervals. The same winner is counted where the label names "
        "one, with a judge's tie as half. Always giving the commonest verdict is the score to beat, which "
        "is high if the log lists the stronger model first. Accuracy includes ties. Kappa is agreement "
        "beyond chance, up to 1."
    )
    columns = {
        "Labels": "labelled",
        "Same winner": ranged("agreement", share),
        "Always the commonest verdict": cell("commonest", share),
        "Accuracy": ranged("accuracy", share, "ci"),
        "Kappa": cell("kappa", decimal),
    }
    if tables["accuracy"]["rare_agreement"].count():
        columns["Same winner where the commonest is wrong"] = ranged("rare_agreement", share, "rare")
    if tables["accuracy"]["overlapping"].sum():
        columns["Same winner between labellers"] = cell("labellers_agreement", share)
        columns["Judge minus labellers, on the same pairs"] = ranged("gap", points)
        columns["Kappa between labellers"] = cell("labellers_kappa", decimal)
    add("accuracy", caption, tables["accuracy"], columns)

    caption = (
        "For each judge, the win rate that is most clearly off, with the error in points and its 95% "
        "interval. These are plain shares of the pairs that the judge decided, so they may differ from the "
        "leaderboard's win rates, which allow for the opponents. leaderboard.csv has every model's error."
    )
    columns = {"Share by the judge": cell("raw", share), "Share by the labels": cell("labelled", share)}
    add("errors", caption, errors, {"Model": "model", **columns, "Error": ranged("error", points)})
    result.numbers |= {"margin": f"{100 * margin:g}%"} | dict(_numbers(result))
    result.methods += dict.fromkeys(_methods(result, margin, standings))


def one_correction(board: pl.DataFrame) -> pl.DataFrame:
    """Where the corrected rates were fitted, those stand in for the corrected shares of wins."""
    is_replaced = (pl.col("method") == "labelled") & (pl.col("method") == "labelled_fit").any().over("judge")
    return board.filter(~is_replaced).with_columns(pl.col("method").replace("labelled_fit", "labelled"))


def side_by_side(board: pl.DataFrame) -> pl.DataFrame:
    """A row for each judge and model, with the rate that the answer rests on and each method's beside it."""
    board, method = one_correction(board), pl.col("method")
    is_labelled = (method == "labelled") & IS_SOUND
    group = "judge", "group"
    follows_labels = is_labelled.sum().over(group) == (method == "fitted").sum().over(group)
    rows = board.filter(pl.when(follows_labels).then(is_labelled).otherwise(method == "fitted"))
    for name in ("raw", "controlled"):
        beside = board.filter(method=name).select("judge", "model", "win_rate", "ci_low", "ci_high", "note")
        rows = rows.join(beside, ["judge", "model"], "left", suffix=f"_{name}", maintain_order="left")
    rows = rows.rename({"ci_low_controlled": "controlled_low", "ci_high_controlled": "controlled_high"})
    judges = board["judge"].unique(maintain_order=True)
    return rows.sort(~IS_PANEL, pl.col("judge").cast(pl.Enum(judges)), "group", maintain_order=True)


def _add_ranking(result: Result, board: pl.DataFrame) -> None:
    caption = (
        "Win rates against the baseline or else a random opponent, corrected by the labels if they are a "
        "random sample that reaches every model. Brackets hold the 95% interval, and the ranks that are "
        "possible, given the leads that hold. The raw share is a plain count, by the tool's own rule."
    )
    heading = "Win rate by the labels" if (board["method"] == "labelled").all() else "Win rate"
    columns: Columns = {
        **{name.capitalize(): name for name in ("judge", "group") if board[name].n_unique() > 1},
        "Model": "model",
        "Rank": lambda row: f"{row['rank']} ({row['rank_low']} to {row['rank_high']})",
        heading: ranged("win_rate", share, "ci"),
        "Raw share of wins": cell("win_rate_raw", share),
        "At equal length and style": ranged("win_rate_controlled", share, "controlled"),
        "Note": lambda row: (row["note_controlled"] or row["note"]).partition(":")[0],
    }
    add_table(result, "leaderboard", caption, board, columns, MOST_RANKED)


def _numbers(result: Result) -> Iterator[tuple[str, str]]:
    for row in result.tables["biases"].to_dicts():
        name = f"{row['judge']} {row['bias'].replace('_', ' ')}"
        yield f"{name} edge", points(row["estimate"])
        yield f"{name} bias", points(row["estimate" if row["bias"] == "position" else "excess"])
    for row in result.tables["flips"].to_dicts():
        yield f"{row['judge']} flip rate", share(row["flip_rate"])
    for row in result.tables["accuracy"].to_dicts():
        yield from ((f"{row['judge']} {name}", share(row[name])) for name in ("accuracy", "agreement"))
        yield f"{row['judge']} kappa", decimal(row["kappa"])
    board = one_correction(result.tables["leaderboard"]).filter(IS_SOUND)
    for method, kind in {"fitted": "", "controlled": " controlled", "labelled": " corrected"}.items():
        for row in board.filter(pl.col("rank") <= MOST_RANKED, method=method).iter_rows(named=True):
            yield f"{row['judge']}{kind} rank of {row['model']}", str(row["rank"])
            yield f"{row['judge']}{kind} win rate of {row['model']}", share(row["win_rate"])


def _methods(result: Result, margin: float, standings: Sequence[Standing]) -> Iterator[str]:
    battles = result.tables["battles"]
    used = {*result.tables["leaderboard"].filter(IS_SOUND)["method"]}
    questions, lost = battles.n_unique(BATTLE_CLUSTER), battles["score_a"].null_count()
    yield (
        f"We audited {counted(len(battles) - lost, 'pairwise verdict')} by "
        f"{counted(battles['judge'].n_unique(), 'judge')} on "
        f"{counted(questions, 'question')}, with 95% intervals clustered by question "
        f"and a margin of {100 * margin:g} points."
        + f" Another {lost:,} could not be had or read, and never counted as ties."
        * bool(lost)
    )
    for each in standings:
        basis = "their win rates, corrected by the labels" if each.before else "a Bradley-Terry fit"
        yield (
            f"Models were ranked by {basis}, with Holm's adjustment over all pairs. A lead had to hold with "
            f"{listed(each.readings)}."
        )
    if "controlled" in used:
        yield (
            "Controlled win rates add terms, where known, for position, the gap in length (after Dubois et "
            "al., 2024) and Markdown headers, lists and bold (after LMArena, 2024), and set them to zero."
        )
    if "labelled" in used:
        yield (
            "Win rates were corrected with the labels by PPI++ (Angelopoulos et al., 2023), which assumes "
            "that they are a random sample, overall or for each two models."
        )
