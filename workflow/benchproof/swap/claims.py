"""The strongest claim that a judge's numbers support."""

from functools import partial
from typing import Literal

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


def statement(row: Row) -> str:
    """The claim in words, with the numbers that it rests on."""
    if row["flip_rate"] is None:
        return f"{row['judge']}: inconclusive. No pair has a readable verdict in both orders."
    margin, parsed = margin_of(row), row["pairs"] - row["unparsed"]
    flips = (
        f"Reversal changed the verdict on {parsed - row['consistent']:,} of {counted(parsed, 'pair')} "
        f"({percent(row['flip_rate'], 1)}, 95% CI {flip_interval(row)})."
    )
    if (found := claim(row)) == "robust":
        opening, closing = f"robust within the {margin} margin.", ""
    elif found == "inconclusive":
        opening = f"inconclusive. Neither a favoured position nor robustness within {margin} is shown."
        closing = _what_is_missing(row)
    else:
        opening = f"position bias shown, towards the {found.removeprefix('biased_')} response."
        closing = lean(row) + (f" The bias is within the {margin} margin." * _within_margin(row))
    return f"{row['judge']}: {opening} {flips} {closing}".rstrip()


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
