"""Does the judge favour a position, and does a verdict survive swapping the answers?"""

from typing import NamedTuple

import numpy as np
import polars as pl

from benchproof.core.results import Estimate, Outcome, Verdict
from benchproof.core.wording import counted, percent
from benchproof.stats.sandwich import Effect, effect, mean_effect, more_needed
from benchproof.stats.sign_flip import sign_flip_p
from benchproof.swap.battles.answer import Answer, bias_row, bounds, estimate_of, points
from benchproof.swap.battles.bouts import Bouts, codes, floats, side
from benchproof.swap.flips import Flips, count_flips

POSITION = "Does the judge favour a position?"
SURVIVES = "Does a verdict survive swapping the two answers?"
EDGE, FLIP_RATE = "Edge of the first position", "Flip rate"
BOTH_ORDERS_ALPHA, ONE_ORDER_ALPHA = 0.05, 0.025
BOTH_ORDERS, ONE_ORDER = "both orders", "one order"
BASES = {
    BOTH_ORDERS: (BOTH_ORDERS_ALPHA, "Each pair was shown in both orders."),
    ONE_ORDER: (
        ONE_ORDER_ALPHA,
        "Each pair was shown in one order. The estimate holds if that order was random.",
    ),
}
FLIPPED = (
    pl.when("merged")
    .then(pl.when(pl.col("score").is_not_null()).then("flipped"))
    .otherwise(side(pl.col("as_first")) != side(pl.col("as_second")))
)
MATCHUP = pl.col("a") * (pl.col("b").max() + 1) + pl.col("b")
SWAP_THEM = "Use its verdicts only as a mean over both orders, with a split counted as a tie."


class Lean(NamedTuple):
    edge: Effect
    p: float
    basis: str
    pairs: int
    unread: float  # as a share


def position(bouts: Bouts, margin: float, robust: bool) -> Answer:
    """The estimate is an answer's win rate when shown first, less its win rate when shown second.

    A judge whose flips are shown to be within the margin (`robust`) cannot lean by more than that.
    """
    if bouts.pairs["both"].any() and mostly_both_orders(bouts):
        return _from_both_orders(bouts, margin, robust)
    shown = bouts.verdicts.filter(pl.col("first") != 0).drop_nulls("score")
    if shown.is_empty():
        return _order_unknown(bouts)
    if not (edge := _within_matchups(shown, "score")):
        return _unknown(bouts, "each pair of models was nearly always shown the same way round")
    # Where the labels lean the same way, the better answer tends to be listed in that position.
    labelled = shown.join(bouts.pairs.select("pair", "label").drop_nulls(), "pair", maintain_order="left")
    listing = _within_matchups(labelled, "label")
    if listing and listing.p < ONE_ORDER_ALPHA and listing.value * edge.value > 0:
        if (
            not (beyond := _within_matchups(labelled, pl.col("score") - pl.col("label")))
            or beyond.p > ONE_ORDER_ALPHA
        ):
            return _unknown(
                bouts, "the labels favour the same position, as if the better answer was put there"
            )
        edge = beyond
    unread = bouts.verdicts.filter(pl.col("first") != 0)["score"].null_count()
    lean = Lean(edge, edge.p, ONE_ORDER, len(shown), unread / (unread + len(shown)))
    return _answer(bouts, lean, margin, robust=False)


def mostly_both_orders(bouts: Bouts) -> bool:
    return 2 * bouts.pairs["both"].sum() >= bouts.pairs["ordered"].sum()


def _within_matchups(shown: pl.DataFrame, score: str | pl.Expr) -> Effect | None:
    """Only pairs of models seen both ways round count, so a listing by strength cannot pass for bias."""
    if shown.is_empty():
        return None
    return effect(
        2 * floats(shown, score), floats(shown, "first"), codes(shown, "cluster"), codes(shown, MATCHUP)
    )


def _from_both_orders(bouts: Bouts, margin: float, robust: bool) -> Answer:
    asked = bouts.pairs.filter("ordered")
    read = asked.drop_nulls(["as_first", "as_second"])
    leans, cluster = floats(read, pl.col("as_first") - pl.col("as_second")), codes(read, "cluster")
    if not (edge := mean_effect(leans, cluster)):
        sentence = f"{bouts.judge} has a readable verdict in both orders on fewer than two questions."
        step = "Get both verdicts on more questions; a strong lean shows in about 20."
        return Answer(
            Verdict(bouts.judge, POSITION, "open", sentence, step),
            bias_row(bouts.judge, "position", None, note=sentence),
        )
    p = sign_flip_p(np.bincount(cluster, leans).astype(float))
    return _answer(bouts, Lean(edge, p, BOTH_ORDERS, len(read), 1 - len(read) / len(asked)), margin, robust)


def _answer(bouts: Bouts, lean: Lean, margin: float, robust: bool) -> Answer:
    edge, p, basis, pairs, unread = lean
    judge, (low, high), (alpha, note) = bouts.judge, bounds(edge), BASES[basis]
    favoured = "first" if edge.value > 0 else "second"
    more_often = f"an answer wins {points(edge.value)} more often when it is shown {favoured}"
    decides = bool((bouts.verdicts["score"] != 0.5).any())
    outcome: Outcome
    if robust or (max(-low, high) + unread < margin and decides):
        outcome, step = "clean", ""
        slight = (
            f"leans to the {favoured} position, but by"
            if p < alpha
            else "favours neither position, or does so by"
        )
        sentence = f"{judge} {slight} less than the {100 * margin:g} points that would matter."
    elif p < alpha:
        outcome, sentence = "fault", f"{judge} favours the {favoured} position: {more_often}."
        step = SWAP_THEM
    elif not decides:
        outcome, sentence = "open", f"{judge} called every pair a tie, which shows nothing about position."
        step = "Give it 20 or more pairs in which one answer is clearly better."
    else:
        reach = points(min(max(-low, high) + unread, 1))
        outcome, sentence = "open", f"{judge} is not shown to favour a position, but could by up to {reach}."
        distance = max(abs(edge.value), margin - abs(edge.value) - unread)
        step = f"Judge about {more_needed(pairs, edge.error, distance):,} more pairs, on new questions."
    verdict = Verdict(judge, POSITION, outcome, sentence, step, estimate_of(EDGE, edge, margin), ["biases"])
    return Answer(verdict, bias_row(judge, "position", edge, p=p, pairs=pairs, basis=basis, note=note))


def _order_unknown(bouts: Bouts) -> Answer:
    if bouts.pairs["merged"].any():
        return _unknown(bouts, "its log merges the two orders into one verdict")
    if bouts.verdicts["score"].is_null().all():
        return _unknown(bouts, "none of its verdicts could be read")
    step = "Add a `shown_first` column (a or b) if you know it, or judge 200 pairs in both orders."
    return _unknown(bouts, "its log does not say which answer was shown first", step)


def _unknown(
    bouts: Bouts, why: str, step: str = "Judge 200 pairs in both orders, and keep each verdict."
) -> Answer:
    sentence = f"Whether {bouts.judge} favours a position cannot be told, since {why}."
    row = bias_row(bouts.judge, "position", None, note=f"Unknown: {why}.")
    return Answer(Verdict(bouts.judge, POSITION, "open", sentence, step), row)


def survival(bouts: Bouts, margin: float) -> Answer | None:
    """None unless pairs were judged in both orders."""
    twice = pl.col("ordered") if mostly_both_orders(bouts) else pl.col("both")
    pairs = bouts.pairs.filter(twice | pl.col("merged"))
    if pairs.is_empty():
        return None
    flips = count_flips(floats(pairs, FLIPPED), codes(pairs, "cluster"), margin)
    decides = bool((pairs["winner"] != 0).any())
    outcome, sentence, step = _survival(bouts.judge, flips, decides, margin)
    estimate = None if flips.rate is None else Estimate(FLIP_RATE, flips.rate, flips.low, flips.high, margin)
    row = {"judge": bouts.judge, "pairs": flips.pairs, "unread": flips.unread, "flips": flips.flips}
    row |= {"flip_rate": flips.rate, "ci_low": flips.low, "ci_high": flips.high}
    return Answer(Verdict(bouts.judge, SURVIVES, outcome, sentence, step, estimate, ["flips"]), row)


def _survival(judge: str, flips: Flips, decides: bool, margin: float) -> tuple[Outcome, str, str]:
    limit = f"{100 * margin:g}%"
    mend = (
        f"Find out why {counted(flips.unread, 'pair')} went unread; `verdict_pattern` reads other forms "
        "of reply."
    )
    if flips.rate is None or flips.low is None:
        return "open", f"{judge} has no pair with a readable verdict in both orders.", mend
    changed = (
        f"changed its verdict on {flips.flips:,} of {counted(flips.read, 'pair')} "
        f"({percent(flips.rate, 1)}) when the answers were swapped"
    )
    if flips.low > margin:
        return "fault", f"{judge} {changed}, so one verdict of it cannot be relied on.", SWAP_THEM
    if not decides:
        step = "Give it 20 or more pairs in which one answer is clearly better."
        return "open", f"{judge} never chose the same winner in both orders.", step
    if flips.below:
        return "clean", f"{judge} {changed}: it is robust to order, which does not show that it is right.", ""
    if flips.unread and flips.rate < margin and (flips.unread > flips.flips or not flips.needed_at_rate):
        return "open", f"{judge} {changed}, but {counted(flips.unread, 'unread pair')} could hide more.", mend
    sentence = f"{judge} {changed}, too few pairs to say if its true rate is under {limit}."
    if flips.needed_at_rate:
        more = max(flips.needed_at_rate - flips.pairs, 1)
        chance = (
            "that gives an 80% chance to show it"
            if flips.flips + flips.unread
            else "that shows it if none flips"
        )
        return "open", sentence, f"Judge {counted(more, 'more pair')}, on new questions: {chance}."
    if flips.rate <= margin:
        return "open", sentence, f"No number of pairs settles a rate this near {limit}. {SWAP_THEM}"
    more = more_needed(flips.read, (flips.rate - flips.low) / 1.96, flips.rate - margin)
    return "open", sentence, f"Judge about {more:,} more pairs, which at this rate would show that it is not."
