"""The one way from an estimate to an outcome, and from an open question to the size of its next step."""

from dataclasses import replace
from math import ceil, floor, log10

from scipy import special

from benchproof.core.results import OUTCOMES, Estimate, Outcome, Verdict
from benchproof.stats.sequential import POWER
from benchproof.stats.student import Z


def decide(
    estimate: Estimate,
    is_real: bool | None = None,
    is_harmless: bool = False,
    may_clear: bool = True,
    at_any_size: bool = False,
    looks: int = 1,
) -> Outcome:
    """Clean if the interval lies within the margin. A fault if the flaw is real and its estimate is past it.

    is_real: whether the question's own test finds a flaw. By default, whether the whole interval
        is past the margin.
    is_harmless: whether the data show that the flaw changes no number and no claim. That makes it a weakness.
    may_clear: False where something that the interval leaves out, such as unread verdicts, could hide a flaw.
    at_any_size: whether a real flaw counts even with its estimate inside the margin, unless it is ruled out.
    looks: how often the question may be asked as data come in. The looks share the error rate.
    """
    size, least, most, margin = _as_flaw(widened(estimate, looks))
    if most < margin:
        return "clean" if may_clear else "open"
    if (least > margin if is_real is None else is_real) and (size >= margin or at_any_size):
        return "weakness" if is_harmless else "fault"
    return "open"


def urgency(verdict: Verdict) -> tuple[int, float]:
    """A key that sorts the worst first: by outcome, and then by the size of the flaw."""
    return OUTCOMES.index(verdict.outcome), -abs(verdict.estimate.value) if verdict.estimate else 0


def stretch(tests: int) -> float:
    """How much wider than one 95% interval each of these must be, for all to hold at once (Bonferroni)."""
    return float(special.ndtri(1 - 0.025 / tests)) / Z


def widened(estimate: Estimate, looks: int) -> Estimate:
    if looks == 1 or estimate.low is None or estimate.high is None:
        return estimate
    low, high = (
        estimate.value + (end - estimate.value) * stretch(looks) for end in (estimate.low, estimate.high)
    )
    return replace(estimate, low=low, high=high)


def more_needed(
    estimate: Estimate, count: float, precision: float | None = None, power: float = POWER
) -> int:
    """How many more cases decide the question with this power, where `count` cases gave the estimate.

    No number decides a flaw of just the margin's size, so it aims no finer than `precision`: half the margin.
    """
    size, _, most, margin = _as_flaw(estimate)
    distance = max(abs(margin - size), abs(margin) / 2 if precision is None else precision)
    return rounded_up(max(count * (growth(most - size, distance, power) - 1), count / 4, 10))


def growth(half_width: float, distance: float, power: float = POWER) -> float:
    """By what factor a sample must grow for its interval to clear a threshold this far from the truth."""
    return float(((1 + special.ndtri(power) / Z) * half_width / distance) ** 2)


def rounded_up(size: float) -> int:
    """To two figures."""
    step = int(10 ** max(floor(log10(max(size, 1))) - 1, 0))
    return ceil(size / step) * step


def _as_flaw(estimate: Estimate) -> tuple[float, float, float, float]:
    """The estimate, its two ends and the margin, turned so that more is worse."""
    value = estimate.value
    low, high = (value if end is None else end for end in (estimate.low, estimate.high))
    if estimate.flaw == "below":
        return -value, -high, -low, -estimate.margin
    if estimate.flaw == "either":
        return abs(value), max(low, -high), max(-low, high), estimate.margin
    return value, low, high, estimate.margin
