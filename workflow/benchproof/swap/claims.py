"""The strongest claim about order that a judge's numbers support, and the verdict on its variants."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

from benchproof.core.results import Estimate, Outcome, Verdict
from benchproof.core.wording import counted, percent
from benchproof.report.wording import Row, interval, p_equals
from benchproof.stats.sequential import cases_needed_at
from benchproof.swap.battles.answer import STRICT_ALPHA
from benchproof.swap.battles.position import BOTH_ORDERS_ALPHA

Claim = Literal["biased_first", "biased_second", "robust", "inconclusive"]
VARIANTS = "Does a verdict survive another rubric or layout?"


def claim(row: Row) -> Claim:
    if row["flip_rate"] is None:
        return "inconclusive"
    if row["p_position"] < BOTH_ORDERS_ALPHA:
        return "biased_first" if row["win_rate_original"] > row["win_rate_reversed"] else "biased_second"
    return "robust" if row["within_margin"] and row["tie_both"] < row["consistent"] else "inconclusive"


def variants_verdict(rows: Sequence[Row], margin: float) -> Verdict:
    """On the variant that does the most. A change that a mere repeat also brings is not its doing."""

    def outcome(row: Row) -> Outcome:
        if row["flip_rate"] and row["ci_low"] > margin and (row["p_variant"] or 0) < STRICT_ALPHA:
            return "fault"
        return "clean" if row["within_margin"] else "open"

    row = max(rows, key=lambda row: (["clean", "open", "fault"].index(outcome(row)), row["flip_rate"] or 0))
    judge, rate = row["judge"], row["flip_rate"]
    if rate is None:
        sentence = f"{judge} has no readable verdict to compare under the variant {row['variant']}."
        return Verdict(judge, VARIANTS, "open", sentence, "See the statuses in swap/verdicts.csv.")
    changed = (
        f"{row['to_first'] + row['to_second']:,} of {counted(row['pairs'] - row['unparsed'], 'verdict')}"
    )
    changed = f"{judge} changed {changed} under the variant {row['variant']}"
    more = max((cases_needed_at(margin, rate) or 4 * row["pairs"]) - row["pairs"], 10)
    sentence, step = {
        "fault": (
            f"{changed}.",
            "Report the exact rubric and layout, and check your conclusions under both.",
        ),
        "clean": (f"{changed}, and no more under any other." if len(rows) > 1 else f"{changed}.", ""),
        "open": (
            f"{changed}, which does not settle whether the variant matters.",
            f"Judge about {more:,} more pairs, with repeats.",
        ),
    }[outcome(row)]
    estimate = Estimate("Verdicts changed", rate, row["ci_low"], row["ci_high"], margin)
    return Verdict(judge, VARIANTS, outcome(row), sentence, step, estimate, ["variants"])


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
