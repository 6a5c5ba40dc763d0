"""Does the judge favour length, Markdown or its own family? Only labels can tell a bias from quality."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from benchproof.checks.decide import decide
from benchproof.checks.label_plan import LABEL_MORE, LABELS
from benchproof.core.families import Entries, are_related
from benchproof.core.results import Row, Unchecked, Verdict
from benchproof.core.wording import counted, percent
from benchproof.report.wording import points
from benchproof.stats.cells import Floats
from benchproof.stats.grouped import codes, floats
from benchproof.stats.sandwich import Effect, effect
from benchproof.swap.battles.cases import listed
from benchproof.swap.battles.judged import CONTRADICTED, MATCHUP, Judged
from benchproof.swap.battles.questions import FEWEST_LABELLED, STRICT_ALPHA, Asked, columns_of, estimate_of

FEWEST_MODELS = 4
MOSTLY = 0.75  # A judge that agrees with the labels this often may be the better of the two.


class Preference(NamedTuple):
    bias: str
    question: str
    favoured: str
    remedy: str


LENGTH = Preference(
    "length",
    "Does the judge favour longer answers?",
    "the longer answer",
    "Tell the judge in its rubric that length should not count, and audit it again.",
)
STYLE = Preference(
    "style",
    "Does the judge favour Markdown?",
    "the answer with more Markdown",
    "Strip the Markdown from the answers before they are judged, and audit the judge again.",
)
OWN_FAMILY = Preference(
    "own_family",
    "Does the judge favour its own family of models?",
    "its own family's answer",
    "Choose a judge from another family than the models that it compares.",
)


def preferences(judged: Judged, families: Entries, picked: str) -> Iterator[Asked]:
    """One for each preference that some pair could show, or might if its text were known."""
    own = [code for code, model in enumerate(judged.models) if are_related(judged.judge, model, families)]
    sides = {
        LENGTH: pl.col("length").sign(),
        STYLE: pl.col("marks"),
        OWN_FAMILY: pl.col("a").is_in(own).cast(pl.Int8) - pl.col("b").is_in(own).cast(pl.Int8),
    }
    # With one order unread, the other's verdict would bring its position with it.
    whole = ~pl.col("both") | (pl.col("as_first") + pl.col("as_second")).is_not_null()
    kept = ["pair", "cluster", "a", "b", "score", "label", "weight", "winner", "length", "marks"]
    read = judged.pairs.lazy().filter(whole, pl.col("score").is_not_null()).select(kept).collect()
    for preference, side in sides.items():
        sided = read.with_columns(side=side)
        if read.height and not sided["side"].count():
            yield Asked(Unchecked(judged.judge, preference.question, "the text of the answers"), {})
        elif (sided["side"] != 0).any():
            yield _finding(judged, preference, sided.with_columns(pl.col("side").fill_null(0)), picked)


def unexplained(biases: Sequence[Row], margin: float) -> list[str]:
    """A sentence on the strongest preference for length that no labels have tested, if it is large."""
    rows = [row for row in biases if row["bias"] == LENGTH.bias and row.get("basis") == "same models"]
    rows = [row for row in rows if row["excess_low"] > margin and row["win_rate"] > 0.5 + margin]
    return [
        f"{row['judge']} gives {LENGTH.favoured} {percent(row['win_rate'], 1)} of the wins, "
        "and only labels can tell whether that is deserved."
        for row in sorted(rows, key=lambda row: row["win_rate"])[-1:]
    ]


def _finding(judged: Judged, preference: Preference, sided: pl.DataFrame, picked: str) -> Asked:
    judge, (bias, question, favoured, remedy) = judged.judge, preference
    pairs = sided.filter(pl.col("side") != 0)
    labelled = pairs.drop_nulls("label")
    has_labels = not picked and labelled["cluster"].n_unique() >= FEWEST_LABELLED
    beyond = _beyond_labels(sided, preference) if has_labels else None
    pairs = labelled if beyond else pairs
    row: Row = {"judge": judge, "bias": bias, "pairs": len(pairs), "win_rate": _win_rate(pairs, "score")}
    sentence = f"{judge} gives {favoured} {percent(row['win_rate'], 1)} of the wins"
    if beyond:
        edge, p = beyond
        row |= {"basis": "labels", "p": p, "label_win_rate": _win_rate(pairs, "label")}
        sentence += f", where the labels give it {percent(row['label_win_rate'], 1)}"
    else:
        score, side, cluster = 2 * floats(pairs, "score") - 1, floats(pairs, "side"), codes(pairs, "cluster")
        level = effect(score, side, cluster, codes(pairs, MATCHUP), _length_of(pairs, preference))
        if not level or (pairs["winner"] == 0).all():
            return Asked(Unchecked(judge, question, picked or LABELS), row)
        edge, p = level, 1.0  # It may be quality, so it can clear the judge but not accuse it.
        row |= {"basis": "same models", "p": edge.p}
    # The edge is the gap between two win rates, so each of them moves by half of it.
    halved = replace(edge, value=edge.value / 2, error=edge.error / 2)
    estimate = estimate_of(f"Adjusted bias towards {favoured}", halved, judged.margin)
    row |= columns_of(estimate_of("", edge, judged.margin), "estimate", "ci") | columns_of(estimate, "excess")
    looks = judged.rounds.looks if beyond else 1
    outcome = decide(estimate, p * looks < STRICT_ALPHA, looks=looks)
    evidence = ["preferences", "biases"]
    if outcome == "open" and not beyond:
        return Asked(Unchecked(judge, question, picked or LABELS, evidence), row)
    if outcome == "open" and edge.p < STRICT_ALPHA <= p:
        takes = f"labelled pairs in which {favoured} is the worse one as often as the better one"
        return Asked(Unchecked(judge, question, takes, evidence), row)

    # A bias against that answer shows in the pairs that it lost.
    verb, sign = ("rejected", -1) if outcome == "fault" and edge.value < 0 else ("chose", 1)
    shown = pairs.filter(pl.col("winner") == sign * pl.col("side"), CONTRADICTED if beyond else True)["pair"]
    opposed = " and the labels did the opposite" if beyond else ""
    examples = listed(judged, bias, f"Pairs in which {judge} {verb} {favoured}{opposed}", shown)
    held = "Allowing for the models' strength and for random errors" if beyond else "Between the same models"
    may_favour = row["excess_high"] >= min(judged.margin, -row["excess_low"])
    doubt = "tell a bias from real quality" if may_favour else "rule out a bias against that answer"
    ending, step = {
        "fault": (".", remedy),
        "open": (f", but there are too few labels to {doubt}.", LABEL_MORE),
        "clean": (f". {held}, the bias is {points(estimate.value)} points, too small to matter.", ""),
    }[outcome]
    sentence += ending
    sentence += f" In {counted(len(shown), 'pair')} it {verb} that answer{opposed}." * bool(len(shown))
    verdict = Verdict(judge, question, outcome, sentence, step, estimate, evidence)
    return Asked(verdict, row | {"cases": len(shown)}, examples)


def _win_rate(pairs: pl.DataFrame, score: str) -> float:
    """Of the favoured side, with a tie as half."""
    weight = None if pairs["weight"].has_nulls() else floats(pairs, "weight")
    return float(0.5 + np.average((floats(pairs, score) - 0.5) * floats(pairs, "side"), weights=weight))


def _length_of(pairs: pl.DataFrame, preference: Preference) -> list[Floats]:
    """To control for, so that a bias for length is not found again under another name."""
    gap = np.nan_to_num(floats(pairs, "length"))
    if preference is LENGTH or not gap.any():
        return []
    return [np.sign(gap), np.tanh(gap / np.sqrt(np.mean(gap**2)))]


def _strength_of(pairs: pl.DataFrame) -> list[Floats]:
    """To control for, since a judge that is surer than the labellers gives more to every strong model.

    It is a's lead in the labels' win rates on other questions. Two or three models leave nothing to compare.
    """
    won = pl.concat(
        [
            pairs.select("cluster", model="a", won=pl.col("label") - 0.5),
            pairs.select("cluster", model="b", won=0.5 - pl.col("label")),
        ]
    )
    if won["model"].n_unique() < FEWEST_MODELS:
        return []

    def elsewhere(total: pl.Expr) -> pl.Expr:
        return total.over("model") - total.over("model", "cluster")

    of_a, of_b = floats(won, elsewhere(pl.col("won").sum()) / (elsewhere(pl.len()) + 2)).reshape(2, -1)
    return [of_a - of_b]


def _beyond_labels(sided: pl.DataFrame, preference: Preference) -> tuple[Effect, float] | None:
    """The smallest of three measures, and a p-value that is low only if all of them show the bias.

    The judge's edge less the labels' accuses a judge that errs at random, wherever the favoured side is
    mostly wrong, or one that is surer than they are. Its edge among pairs with the same label accuses a
    fair judge wherever the labels err. So a judge that mostly agrees with them may be the better of the
    two, and must also show its bias as the labels' opposite one, among pairs with the same verdict.
    """
    pairs = sided.drop_nulls("label")
    score, label = (2 * floats(pairs, name) - 1 for name in ("score", "label"))
    side, cluster = floats(pairs, "side"), codes(pairs, "cluster")
    length, strength = _length_of(pairs, preference), _strength_of(pairs)
    slope = partial(effect, side=side, cluster=cluster, weight=floats(pairs, "weight"))
    measures = [
        slope(score - label, held=length),
        slope(score - label, held=[*length, *strength]),
        slope(score, held=[label, *length, *strength]),
    ]
    if not (known := [each for each in measures if each]):
        return None
    # If every label is on one side, the last is unknown: the judge's errors can only fall on the other.
    agree = all(each and each.value * known[0].value > 0 for each in measures)
    smallest, both_decided = min(known, key=lambda each: abs(each.value)), score * label
    may_be_better = np.sum(both_decided > 0) >= MOSTLY * np.count_nonzero(both_decided)
    if may_be_better and (opposite := slope(-label, held=[score, *length, *strength])):
        known.append(opposite)
        agree = agree and opposite.value * smallest.value > 0
    return smallest, max(each.p for each in known) if agree else 1.0
