"""Does the judge favour length, Markdown or its own family? Only labels can tell a taste from quality."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from benchproof.core.results import Outcome, Verdict
from benchproof.core.wording import percent
from benchproof.stats.cells import Floats
from benchproof.stats.sandwich import Effect, effect, mean_effect, more_needed
from benchproof.swap.battles.accuracy import GOOD
from benchproof.swap.battles.answer import (
    FEWEST_LABELLED,
    FIRST_LABELS,
    STRICT_ALPHA,
    Answer,
    bias_row,
    bounds,
    estimate_of,
    label_more,
    points,
)
from benchproof.swap.battles.bouts import Bouts, codes, floats
from benchproof.swap.battles.families import family_of
from benchproof.swap.battles.position import MATCHUP

FEWEST_MODELS = 4
NOTES = {
    "labels": "Beyond what the labels give it.",
    "same models": "Between the same two models. Only labels can separate it from quality.",
    "all pairs": "It cannot be separated from the models' quality without labels.",
}


@dataclass(frozen=True)
class Taste:
    bias: str
    question: str
    favoured: str
    other: str
    remedy: str


LENGTH = Taste(
    "length",
    "Does the judge favour longer answers?",
    "the longer answer",
    "the shorter answer",
    "Rank by the controlled win rates, or tell the judge that length is no merit and audit it again.",
)
STYLE = Taste(
    "style",
    "Does the judge favour Markdown?",
    "the answer with more Markdown",
    "the answer with less Markdown",
    "Rank by the controlled win rates, or strip the Markdown before judging.",
)
OWN_FAMILY = Taste(
    "own_family",
    "Does the judge favour its own family of models?",
    "its own family's answer",
    "the other family's answer",
    "Use a judge of another family for those models, or report the rates corrected by labels.",
)


def tastes(bouts: Bouts, families: Mapping[str, str], margin: float) -> Iterator[Answer]:
    """One answer for each taste that some pair could show. `families` overrides what names suggest."""
    family = {name: families.get(name, "").casefold() for name in [bouts.judge, *bouts.models]}
    own = [
        code
        for code, model in enumerate(bouts.models)
        if (
            family[model] == family[bouts.judge]
            if family[model] and family[bouts.judge]
            else family_of(model) == family_of(bouts.judge, is_judge=True)
        )
    ]
    sides = {
        LENGTH: pl.col("length").sign(),
        STYLE: pl.col("marks"),
        OWN_FAMILY: pl.col("a").is_in(own).cast(pl.Int8) - pl.col("b").is_in(own).cast(pl.Int8),
    }
    # With one order unread, the other's verdict would bring its position with it.
    whole = ~pl.col("both") | (pl.col("as_first") + pl.col("as_second")).is_not_null()
    kept = ["cluster", "a", "b", "score", "label", "winner", "length", "marks"]
    read = bouts.pairs.lazy().filter(whole, pl.col("score").is_not_null()).select(kept).collect()
    for taste, side in sides.items():
        sided = read.with_columns(side=side.fill_null(0))
        if (sided["side"] != 0).any():
            # An edge is the gap between two win rates, so twice the margin moves each by the margin.
            yield _answer(bouts, taste, sided, 2 * margin)


def _answer(bouts: Bouts, taste: Taste, sided: pl.DataFrame, matters: float) -> Answer:
    pairs = sided.filter(pl.col("side") != 0)
    labelled, wins = pairs.drop_nulls("label"), _share_won(pairs, pl.col("winner"))
    columns = {"win_rate": wins, "pairs": len(pairs)}
    edge: Effect | None
    if labelled["cluster"].n_unique() >= FEWEST_LABELLED and (found := _beyond_labels(sided, taste)):
        basis, (edge, p) = "labels", found
        outcome, sentence, step = _with_labels(bouts, taste, edge, p, wins, matters)
        label_wins = _share_won(labelled, (pl.col("label") - 0.5).sign())
        columns |= {"pairs": len(labelled), "p": p, "label_win_rate": label_wins}
    else:
        score, side, cluster = 2 * floats(pairs, "score") - 1, floats(pairs, "side"), codes(pairs, "cluster")
        level = effect(score, side, cluster, codes(pairs, MATCHUP), _length_of(pairs, taste))
        basis, edge = ("same models", level) if level else ("all pairs", mean_effect(score * side, cluster))
        outcome, sentence, step = _without_labels(bouts, taste, level, wins, matters)
    estimate = estimate_of(
        f"Edge of {taste.favoured}" + " beyond the labels" * (basis == "labels"), edge, matters
    )
    evidence = ["length", "biases"] if taste is LENGTH else ["biases"]
    return Answer(
        Verdict(bouts.judge, taste.question, outcome, sentence, step, estimate, evidence),
        bias_row(bouts.judge, taste.bias, edge, basis=basis, note=NOTES[basis], **columns),
    )


def _share_won(pairs: pl.DataFrame, winner: pl.Expr) -> float | None:
    """By the favoured side, of the pairs that have a winner."""
    won = floats(pairs, winner * pl.col("side"))
    return float(np.mean(won[won != 0] > 0)) if won.any() else None


def _length_of(pairs: pl.DataFrame, taste: Taste) -> list[Floats]:
    """To hold level, so that a taste for length is not found again under another name."""
    gap = np.nan_to_num(floats(pairs, "length"))
    if taste is LENGTH or not gap.any():
        return []
    return [np.sign(gap), np.tanh(gap / np.sqrt(np.mean(gap**2)))]


def _strength_of(pairs: pl.DataFrame) -> list[Floats]:
    """To hold level, since a judge that is surer than the labellers gives more to every strong model.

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


def _beyond_labels(sided: pl.DataFrame, taste: Taste) -> tuple[Effect, float] | None:
    """The smallest of three measures, and a p-value that is low only if all of them show the taste.

    The judge's edge less the labels' accuses a judge that errs at random, wherever the favoured side is
    mostly wrong, or one that is surer than they are. Its edge among pairs with the same label accuses a
    fair judge wherever the labels err. So a judge that mostly agrees with them may be the better of the
    two, and must also show its taste as the labels' opposite one, among pairs with the same verdict.
    """
    pairs = sided.drop_nulls("label")
    score, label = (2 * floats(pairs, name) - 1 for name in ("score", "label"))
    side, cluster = floats(pairs, "side"), codes(pairs, "cluster")
    length, strength = _length_of(pairs, taste), _strength_of(pairs)
    measures = [
        effect(score - label, side, cluster, held=length),
        effect(score - label, side, cluster, held=[*length, *strength]),
        effect(score, side, cluster, held=[label, *length, *strength]),
    ]
    if not (known := [each for each in measures if each]):
        return None
    # If every label is on one side, the last is unknown: the judge's errors can only fall on the other.
    agree = all(each and each.value * known[0].value > 0 for each in measures)
    smallest, both_decided = min(known, key=lambda each: abs(each.value)), score * label
    may_be_better = np.sum(both_decided > 0) >= GOOD * np.count_nonzero(both_decided)
    if may_be_better and (opposite := effect(-label, side, cluster, held=[score, *length, *strength])):
        known.append(opposite)
        agree = agree and opposite.value * smallest.value > 0
    return smallest, max(each.p for each in known) if agree else 1.0


def _with_labels(
    bouts: Bouts, taste: Taste, edge: Effect, p: float, wins: float | None, matters: float
) -> tuple[Outcome, str, str]:
    judge, (low, high) = bouts.judge, bounds(edge)
    plain = "" if wins is None else f"picks {taste.favoured} {percent(wins)} of the time, and "
    if max(-low, high) < matters:
        return "clean", f"{judge} {plain}favours it little or no more than the labels do.", ""
    if p < STRICT_ALPHA:
        liked = taste.favoured if edge.value > 0 else taste.other
        liked = "it" if plain and edge.value > 0 else liked
        return (
            "fault",
            f"{judge} {plain}gives {liked} an edge of {points(edge.value)} that the labels do not.",
            taste.remedy,
        )
    if edge.p < STRICT_ALPHA:
        step = (
            f"Audit it on about {FIRST_LABELS} labelled pairs in which {taste.other} is as often the "
            "better one."
        )
        return (
            "open",
            f"{judge} {plain}its errors could be taste or chance, since the labels are so one-sided.",
            step,
        )
    size = abs(edge.value)
    labelled = len(bouts.pairs) - bouts.pairs["label"].null_count()
    more = min(
        more_needed(labelled, edge.error, matters - size),
        more_needed(labelled, edge.error, size, STRICT_ALPHA),
    )
    sentence = f"{judge} {plain}the labels are too few to say if that is taste or quality."
    return (
        "open",
        sentence if plain else f"{judge} named no winner where it could pick {taste.favoured}.",
        f"{label_more(bouts, more)}.",
    )


def _without_labels(
    bouts: Bouts, taste: Taste, level: Effect | None, wins: float | None, matters: float
) -> tuple[Outcome, str, str]:
    judge = bouts.judge
    if wins is None:
        step = "Give it 20 or more pairs in which one answer is clearly better."
        return "open", f"{judge} named no winner where it could pick {taste.favoured}.", step
    plain = f"{judge} picks {taste.favoured} {percent(wins)} of the time"
    if level and max(map(abs, bounds(level))) < matters:
        held = "" if taste is LENGTH else " and at the same length"
        return (
            "clean",
            f"{plain}, and between the same two models{held} it makes little or no difference.",
            "",
        )
    # A pair's edge varies by about 1, and half of the edge that is seen may well be quality.
    sought = max(abs(wins - 0.5), 2 * matters)
    step = (
        f"{label_more(bouts, more_needed(1, 1, sought, STRICT_ALPHA))}: that would show a taste of "
        f"{100 * sought:.0f} points."
    )
    return "open", f"{plain}, and only labels can say if that is taste or quality.", step
