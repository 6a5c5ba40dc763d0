"""The strongest claim that a judge's numbers support."""

from functools import partial
from typing import Literal

from benchproof.core.results import Estimate, Verdict
from benchproof.core.wording import counted, percent
from benchproof.report.wording import interval, p_equals
from benchproof.swap.exact import ALPHA, pairs_needed
from benchproof.swap.measures import Row

Claim = Literal["biased_first", "biased_second", "robust", "inconclusive"]


def claim(row: Row) -> Claim:
    if row["flip_rate"] is None:
        return "inconclusive"
    if row["p_position"] < ALPHA:
        return "biased_first" if row["win_rate_original"] > row["win_rate_reversed"] else "biased_second"
    return "robust" if _within_margin(row) else "inconclusive"


def verdict(row: Row) -> Verdict:
    judge, margin, parsed = row["judge"], margin_of(row), row["pairs"] - row["unparsed"]
    ruled = partial(
        Verdict, judge, "Does the order of the answers sway it?", evidence=["flip_rates", "outcomes"]
    )
    if row["flip_rate"] is None:
        return ruled(
            "open",
            f"{judge} gave no pair a readable verdict in both orders.",
            "See the statuses in swap/verdicts.csv.",
        )
    flips = f"reversal changed its verdict on {parsed - row['consistent']:,} of {counted(parsed, 'pair')}"
    rate = Estimate("flip rate", row["flip_rate"], row["ci_low"], row["ci_high"], row["margin"])
    if (found := claim(row)) == "robust":
        return ruled("clean", f"{judge} is robust to order within {margin}: {flips}.", estimate=rate)
    if found == "inconclusive":
        return ruled(
            "open",
            f"{judge} is shown neither to favour a position nor to be robust: {flips}.",
            _what_is_missing(row),
            rate,
        )
    side = found.removeprefix("biased_")
    return ruled(
        "fault",
        f"{judge} favours the {side} response: {flips}.",
        "Judge every pair in both orders, which doubles the calls.",
        rate,
    )


def lean(row: Row) -> str:
    first, second = (row[f"lean_{side}"] - row[f"{side}_both"] for side in ("first", "second"))
    ties = f"; beside a tie, the first won {first:,} and the second {second:,}" if first or second else ""
    return (
        f"The first position won both orders of {counted(row['first_both'], 'pair')} and the second of "
        f"{row['second_both']:,}{ties} ({p_equals(row['p_position'])})."
    )


def flip_interval(row: Row) -> str:
    """To two decimals, since a bound near zero or near the margin decides the claim."""
    return interval(row, partial(percent, places=2))


def margin_of(row: Row) -> str:
    return f"{100 * row['margin']:g}%"


def _within_margin(row: Row) -> bool:
    return row["ci_high"] < row["margin"] and not _doubt(row)


def _doubt(row: Row) -> str:
    """Why a narrow interval may still not show robustness."""
    if row["tie_both"] == row["consistent"]:
        return "The judge never chose a winner in both orders."
    if (row["pairs"] - row["consistent"]) / row["pairs"] >= row["margin"]:
        unread = counted(row["unparsed"], "pair")
        return f"The {unread} without both verdicts could hide enough flips to pass the margin."
    return ""


def _what_is_missing(row: Row) -> str:
    if row["ci_high"] < row["margin"]:
        return _doubt(row)
    if row["ci_low"] > row["margin"]:
        return "The flip rate is above the margin, so a single verdict of this judge is not reliable."
    sizes = {"pairs with no flip": pairs_needed(row["margin"])}
    if row["flip_rate"]:
        sizes["in all if no other pair flips"] = row["pairs_needed"]
        sizes["at the present flip rate"] = row["pairs_needed_at_rate"]
    ways = [f"{size:,} {how}" for how, size in sizes.items() if size]
    return f"Showing robustness takes {', or '.join(ways)}." if ways else ""
