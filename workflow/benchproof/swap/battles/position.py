"""Does the judge favour a position, and does a verdict survive swapping the answers?"""

from typing import NamedTuple

import numpy as np
import polars as pl

from benchproof.checks.decide import decide, more_needed
from benchproof.checks.raters import Changes, changes
from benchproof.core.results import Row, Unchecked, Verdict
from benchproof.core.wording import counted, percent
from benchproof.stats.grouped import codes, floats
from benchproof.stats.sandwich import Effect, effect, mean_effect
from benchproof.stats.sign_flip import sign_flip_p
from benchproof.swap.battles.cases import listed
from benchproof.swap.battles.judged import MATCHUP, Judged, side
from benchproof.swap.battles.leaderboard import Leaderboard
from benchproof.swap.battles.questions import Asked, columns_of, estimate_of, find_missing
from benchproof.swap.battles.rates import fitted

POSITION = "Does the judge favour a position?"
SURVIVES = "Does a verdict survive swapping the two answers?"
# One order gets a stricter test, since it holds only if that order was random.
ALPHAS = {"both orders": 0.05, "one order": 0.025}
FLIPPED = (
    pl.when("merged")
    .then(pl.when(pl.col("score").is_not_null()).then("flipped"))
    .otherwise(side(pl.col("as_first")) != side(pl.col("as_second")))
)
KEEP_SWAPPING = "Keep judging each pair in both orders."
SWAP_THEM = "Always judge each pair in both orders and average the two verdicts, so that a split is a tie."
AVERAGED = "Both orders were averaged, so these results are not affected."
BALANCED = "The order varied from pair to pair, so no lead here moves by enough to matter."
# What a question would take.
BOTH_ORDERS = "200 pairs judged in both orders, with both verdicts in the log"
MERGED = "the verdict in each order, which this log has merged into one"
CLEAR_PAIRS = "20 or more pairs in which one answer is clearly better"
NEEDLESS = "more pairs, but both orders were averaged, so these results do not depend on it"


class Lean(NamedTuple):
    edge: Effect  # the win rate of the answer shown first, less that of the one shown second
    p: float
    basis: str
    pairs: int
    unread: float  # as a share


def lean_of(judged: Judged) -> Lean | str:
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
        column = "a column `shown_first` (a or b) that says which answer the judge saw first"
        return MERGED if judged.pairs["merged"].any() else f"{column}, or {BOTH_ORDERS}"
    if not (edge := _within_matchups(shown, "score")):
        return f"{BOTH_ORDERS}, since any two models were nearly always shown in the same order"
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
    cluster, matchup = codes(shown, "cluster"), codes(shown, MATCHUP)
    return effect(2 * floats(shown, score), floats(shown, "first"), cluster, matchup)


def _in_both_orders(judged: Judged) -> pl.DataFrame:
    return judged.pairs.filter(pl.col("ordered" if judged.mostly_both_orders else "both") | pl.col("merged"))


def flips_of(judged: Judged) -> Changes | None:
    pairs = _in_both_orders(judged)
    return changes(floats(pairs, FLIPPED), codes(pairs, "cluster"), judged.margin) if pairs.height else None


def why_harmless(judged: Judged, lean: Lean | str, flips: Changes | None, board: Leaderboard | None) -> str:
    """Why a flaw of order would change nothing in these results, or "" if it might."""
    in_one_order = floats(judged.pairs, ~pl.col("both") & ~pl.col("merged")).mean()
    if in_one_order < judged.margin:
        # A judge that flips as often as a coin would has nothing left once its orders are averaged.
        return AVERAGED if flips and flips.estimate and flips.estimate.value < 0.5 else ""
    if not board or isinstance(lean, str):
        return ""
    before = board.methods["fitted"].leads
    after = fitted(board.games, floats(board.rows, "first")[:, None]).leads
    is_moved = np.abs(after.value - before.value) >= judged.margin
    is_reversed = before.shown & (after.value < 0)
    return "" if (is_moved | is_reversed).any() else BALANCED


def bias(judged: Judged, lean: Lean | str, flips: Changes | None, harmless: str) -> Asked:
    judge = judged.judge
    row: Row = {"judge": judge, "bias": "position"}
    if isinstance(lean, str):
        return Asked(Unchecked(judge, POSITION, lean), row | {"note": f"It would take {lean}."})
    edge, p, basis, pairs, unread = lean
    # A judge cannot lean on more pairs than it flips on.
    bound = None
    if flips and flips.estimate and flips.is_below and basis == "both orders":
        bound = flips.estimate.high
    estimate = estimate_of("Bias towards the first position", edge, judged.margin, bound or 1)
    first = (1 + edge.value) / 2
    row |= {"p": p, "pairs": pairs, "basis": basis, "win_rate": first} | columns_of(
        estimate, "estimate", "ci"
    )
    if not (judged.verdicts["score"] != 0.5).any():
        return Asked(Unchecked(judge, POSITION, CLEAR_PAIRS), row)
    may_clear = bool(bound) or max(map(abs, edge.interval())) + unread < judged.margin
    outcome = decide(estimate, p < ALPHAS[basis], bool(harmless), may_clear)
    if outcome == "open" and harmless == AVERAGED:
        return Asked(Unchecked(judge, POSITION, NEEDLESS), row)
    rates = (
        f"the answer shown first wins {percent(first, 1)} of the time, and the other {percent(1 - first, 1)}"
    )
    favours = f"{judge} favours the {'first' if edge.value > 0 else 'second'} position: {rates}."
    more = more_needed(estimate, pairs)
    if flips and flips.estimate and flips.estimate.value < judged.margin / 2:  # Few flips clear it sooner.
        more = min(more, flips.more)
    sentence, step = {
        "fault": (favours, SWAP_THEM),
        "weakness": (f"{favours} {harmless}", KEEP_SWAPPING if harmless == AVERAGED else SWAP_THEM),
        "open": (
            f"It is not yet clear whether {judge} favours a position: {rates}.",
            _judge_more(judge, more),
        ),
        "clean": (f"{judge} favours no position by enough to matter: {rates}.", ""),
    }[outcome]
    evidence = ["biases", "agreement"] + ["flipped"] * bool(flips and flips.changed)
    return Asked(Verdict(judge, POSITION, outcome, sentence, step, estimate, evidence), row)


def survival(judged: Judged, flips: Changes, harmless: str) -> Asked:
    judge, estimate, is_averaged = judged.judge, flips.estimate, harmless == AVERAGED
    row = {"judge": judge, "pairs": flips.cases, "unread": flips.unread, "flips": flips.changed}
    if not estimate:
        return Asked(Unchecked(judge, SURVIVES, "a pair with a readable verdict in both orders"), row)
    row |= columns_of(estimate, "flip_rate", "ci")
    title = f"Pairs on which {judge} changed its verdict when the answers were swapped"
    examples = listed(judged, "flipped", title, _in_both_orders(judged).filter(FLIPPED)["pair"])
    decides = bool((judged.pairs["winner"] != 0).any())
    outcome = decide(estimate, is_harmless=is_averaged, may_clear=flips.is_below and decides)
    if outcome == "open" and (is_averaged or not decides):
        return Asked(Unchecked(judge, SURVIVES, NEEDLESS if is_averaged else CLEAR_PAIRS), row, examples)
    ending, step = {
        "fault": (", so a verdict from one order cannot be relied on.", SWAP_THEM),
        "weakness": (f". {AVERAGED}", KEEP_SWAPPING),
        "open": (". That is too few pairs to say whether it matters.", _judge_more(judge, flips.more)),
        "clean": (". So it is robust to order, which does not show that it is right.", ""),
    }[outcome]
    if outcome == "open" and flips.unread > flips.changed:
        ending = f", but {counted(flips.unread, 'pair')} with no readable verdict could hide more."
        step = find_missing(judge)
    sentence = (
        f"{judge} changed its verdict on {flips.changed:,} of {counted(flips.read, 'pair')} "
        f"({percent(estimate.value, 1)}) when the answers were swapped{ending}"
    )
    return Asked(Verdict(judge, SURVIVES, outcome, sentence, step, estimate, ["flips"]), row, examples)


def _judge_more(judge: str, pairs: int) -> str:
    return f"To settle whether the order matters, give {judge} about {pairs:,} more pairs, on new questions."
