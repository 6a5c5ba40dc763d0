"""Does the judge favour a position, and does a verdict survive swapping the answers?"""

from typing import NamedTuple

import numpy as np
import polars as pl

from benchproof.checks.decide import decide, more_needed
from benchproof.checks.raters import Changes, changes
from benchproof.core.results import Row, Unchecked, Verdict
from benchproof.core.wording import counted, percent
from benchproof.stats.sandwich import Effect, effect, mean_effect
from benchproof.stats.sign_flip import sign_flip_p
from benchproof.swap.battles.judged import Judged, codes, floats, side
from benchproof.swap.battles.questions import CLEAR_PAIRS, Asked, columns_of, estimate_of

POSITION = "Does the judge favour a position?"
SURVIVES = "Does a verdict survive swapping the two answers?"
# One order gets a stricter test, since it holds only if that order was random.
ALPHAS = {"both orders": 0.05, "one order": 0.025}
FLIPPED = (
    pl.when("merged")
    .then(pl.when(pl.col("score").is_not_null()).then("flipped"))
    .otherwise(side(pl.col("as_first")) != side(pl.col("as_second")))
)
MATCHUP = pl.col("a") * (pl.col("b").max() + 1) + pl.col("b")
SWAP_THEM = "Use its verdicts only as a mean over both orders, with a split counted as a tie."
BOTH_ORDERS = "200 pairs judged in both orders, with each verdict kept"
MOOT = "more pairs, though averaging both orders makes it moot here"
AVERAGED = "Both orders were averaged, so these results do not suffer from it."


class Lean(NamedTuple):
    edge: Effect  # the win rate of the answer shown first, less that of the one shown second
    p: float
    basis: str
    pairs: int
    unread: float  # as a share


def flips_of(judged: Judged, margin: float) -> Changes | None:
    """None unless pairs were judged in both orders."""
    pairs = judged.pairs.filter(pl.col("ordered" if judged.mostly_both_orders else "both") | pl.col("merged"))
    return changes(floats(pairs, FLIPPED), codes(pairs, "cluster"), margin) if pairs.height else None


def is_averaged(judged: Judged, flips: Changes | None) -> bool:
    """A judge that flips as often as a coin would has nothing left once its orders are averaged."""
    has_both = judged.mostly_both_orders or judged.pairs["merged"].all()
    return bool(has_both and flips and flips.estimate and flips.estimate.value < 0.5)


def position(judged: Judged, margin: float, flips: Changes | None, harmless: str) -> Asked:
    """`harmless` says why a bias would change nothing here, if it would not."""
    judge, lean = judged.judge, _lean(judged)
    if isinstance(lean, str):
        row: Row = {"judge": judge, "bias": "position", "note": f"It would take {lean}."}
        return Asked(Unchecked(judge, POSITION, lean), row)
    edge, p, basis, pairs, unread = lean
    # A judge cannot lean on more pairs than it flips on.
    bound = (
        flips.estimate.high
        if flips and flips.estimate and flips.is_below and basis == "both orders"
        else None
    )
    estimate = estimate_of("Lead of the first position", edge, margin, bound or 1)
    first = (1 + edge.value) / 2
    row = {"judge": judge, "bias": "position", "p": p, "pairs": pairs, "basis": basis, "win_rate": first}
    row |= columns_of(estimate)
    if not (judged.verdicts["score"] != 0.5).any():
        return Asked(Unchecked(judge, POSITION, CLEAR_PAIRS), row)
    may_clear = bool(bound) or max(map(abs, edge.interval())) + unread < margin
    outcome = decide(estimate, p < ALPHAS[basis], bool(harmless), may_clear)
    rates = (
        f"the answer shown first wins {percent(first, 1)} of the time, and the other {percent(1 - first, 1)}"
    )
    favours = f"{judge} favours the {'first' if edge.value > 0 else 'second'} position: {rates}."
    sentence, step = {
        "fault": (favours, SWAP_THEM),
        "weakness": (f"{favours} {harmless}", SWAP_THEM),
        "open": (
            f"Whether {judge} favours a position is not settled: {rates}.",
            f"Judge about {more_needed(estimate, pairs):,} more pairs, on new questions.",
        ),
        "clean": (f"{judge} favours no position by enough to matter: {rates}.", ""),
    }[outcome]
    if outcome == "open" and harmless == AVERAGED:
        return Asked(Unchecked(judge, POSITION, MOOT), row)
    return Asked(Verdict(judge, POSITION, outcome, sentence, step, estimate, ["biases"]), row)


def _lean(judged: Judged) -> Lean | str:
    """Or else what it would take to measure one."""
    if judged.mostly_both_orders:
        asked = judged.pairs.filter("ordered")
        read = asked.drop_nulls(["as_first", "as_second"])
        leans, cluster = floats(read, pl.col("as_first") - pl.col("as_second")), codes(read, "cluster")
        if not (edge := mean_effect(leans, cluster)):
            return "a readable verdict in both orders on two questions or more"
        p = sign_flip_p(np.bincount(cluster, leans).astype(float))
        return Lean(edge, p, "both orders", len(read), 1 - len(read) / len(asked))
    ordered = judged.verdicts.filter(pl.col("first") != 0)
    if (shown := ordered.drop_nulls("score")).is_empty():
        return (
            BOTH_ORDERS
            if judged.pairs["merged"].any()
            else f"a column `shown_first` (a or b), or {BOTH_ORDERS}"
        )
    if not (edge := _within_matchups(shown, "score")):
        return f"{BOTH_ORDERS}, since each two models were nearly always shown the same way round"
    # Where the labels lean the same way, the better answer tends to be listed in that position.
    labelled = shown.join(judged.pairs.select("pair", "label").drop_nulls(), "pair", maintain_order="left")
    listing = _within_matchups(labelled, "label")
    if listing and listing.p < ALPHAS["one order"] and listing.value * edge.value > 0:
        edge = _within_matchups(labelled, pl.col("score") - pl.col("label"))
        if not edge or edge.p > ALPHAS["one order"]:
            return f"{BOTH_ORDERS}, since the labels favour the same position"
    return Lean(edge, edge.p, "one order", len(shown), 1 - len(shown) / len(ordered))


def _within_matchups(shown: pl.DataFrame, score: str | pl.Expr) -> Effect | None:
    """Only pairs of models seen both ways round count, so a listing by strength cannot pass for bias."""
    if shown.is_empty():
        return None
    return effect(
        2 * floats(shown, score), floats(shown, "first"), codes(shown, "cluster"), codes(shown, MATCHUP)
    )


def survival(judged: Judged, flips: Changes, harmless: str) -> Asked:
    judge, estimate = judged.judge, flips.estimate
    row = {"judge": judge, "pairs": flips.cases, "unread": flips.unread, "flips": flips.changed}
    if not estimate:
        return Asked(Unchecked(judge, SURVIVES, "a pair with a readable verdict in both orders"), row)
    row |= columns_of(estimate, "flip_rate ci_low ci_high")
    decides = bool((judged.pairs["winner"] != 0).any())
    outcome = decide(estimate, is_harmless=bool(harmless), may_clear=flips.is_below and decides)
    if outcome == "open" and harmless:
        return Asked(Unchecked(judge, SURVIVES, MOOT), row)
    if outcome == "open" and not decides:
        return Asked(Unchecked(judge, SURVIVES, CLEAR_PAIRS), row)
    changed = (
        f"{judge} changed its verdict on {flips.changed:,} of {counted(flips.read, 'pair')} "
        f"({percent(estimate.value, 1)}) when the answers were swapped"
    )
    sentence, step = {
        "fault": (f"{changed}, so one verdict of it cannot be relied on.", SWAP_THEM),
        "weakness": (f"{changed}. {harmless}", SWAP_THEM),
        "open": (
            f"{changed}, too few to settle its true rate.",
            f"Judge about {flips.more:,} more pairs, on new questions.",
        ),
        "clean": (f"{changed}: it is robust to order, which does not show that it is right.", ""),
    }[outcome]
    if outcome == "open" and flips.unread > flips.changed:
        sentence = f"{changed}, but {counted(flips.unread, 'unread pair')} could hide more."
        step = "Find out why those pairs went unread; `verdict_pattern` reads other forms of reply."
    return Asked(Verdict(judge, SURVIVES, outcome, sentence, step, estimate, ["flips"]), row)
