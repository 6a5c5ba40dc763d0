"""One judge's numbers: the rows of summary.csv and variants.csv."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from benchproof.stats.intervals import proportion
from benchproof.swap.exact import exceeds_repeats, first_against_second, pairs_needed
from benchproof.swap.outcomes import CREDIT, OUTCOMES, Judged

Row = dict[str, Any]


def summarise(judged: Sequence[Judged], longer: Mapping[str, str], margin: float) -> Row:
    """`longer` names the longer response of each pair that has one."""
    outcomes = Counter(pair.outcome for pair in judged)
    changes = [changed for pair in judged for changed in pair.repeats_changed]
    parsed = len(judged) - outcomes["unparsed"]
    flips = parsed - outcomes["consistent"]
    return {
        "pairs": len(judged),
        **{outcome: outcomes[outcome] for outcome in OUTCOMES},
        "repeats": len(changes),
        "repeats_agree": changes.count(False),
        **_share(flips, parsed, "flip_rate", "ci"),
        "tie_both": sum(pair.winner == "tie" for pair in judged),
        "repeats_unparsed": sum(len(pair.repeats) for pair in judged) - len(changes),
        **_share(sum(changes), len(changes), "repeat_flip_rate", "repeat_ci", units=_repeated(judged)),
        "p_reversal": exceeds_repeats((pair.flipped, pair.repeats_changed) for pair in judged),
        **_positions(judged),
        "repetition_stability": _repetition_stability(judged),
        "position_consistency": outcomes["consistent"] / parsed if parsed else None,
        **_lean(judged),
        **_length_preference(judged, longer),
        **_win_rates(judged),
        "margin": margin,
        "pairs_needed": pairs_needed(margin, flips=flips),
        "pairs_needed_at_rate": pairs_needed(margin, rate=flips / parsed) if parsed else None,
    }


def compare_variant(judged: Sequence[Judged], variant: str) -> Row:
    asked = [pair for pair in judged if variant in pair.variants]
    shifts = [
        CREDIT[verdict] - CREDIT[pair.original]
        for pair in asked
        if (verdict := pair.variants[variant]) and pair.original
    ]
    to_first, to_second = sum(shift > 0 for shift in shifts), sum(shift < 0 for shift in shifts)
    return {
        "pairs": len(asked),
        "consistent": shifts.count(0),
        "to_first": to_first,
        "to_second": to_second,
        "unparsed": len(asked) - len(shifts),
        **_share(to_first + to_second, len(shifts), "flip_rate", "ci"),
        "p_position": first_against_second(shifts),
        "p_variant": exceeds_repeats((pair.changed_by(variant), pair.repeats_changed) for pair in asked),
    }


def _share(count: float, total: int, name: str, interval: str, units: int | None = None) -> Row:
    """A share and its interval, which rests on `units` independent cases where the total has fewer."""
    estimate = proportion(count * units / total, units) if units else proportion(count, total)
    return dict(zip([name, f"{interval}_low", f"{interval}_high"], estimate, strict=True))


def _repeated(judged: Sequence[Judged]) -> int:
    return sum(bool(pair.repeats_changed) for pair in judged)


def _positions(judged: Sequence[Judged]) -> Row:
    original = Counter(pair.original for pair in judged)
    both = original + Counter(pair.reversed for pair in judged)
    return {
        "chose_first": both["A"],
        "chose_second": both["B"],
        "chose_tie": both["tie"],
        "original_first": original["A"],
        "original_second": original["B"],
    }


def _lean(judged: Sequence[Judged]) -> Row:
    leans = [pair.lean for pair in judged if pair.lean is not None]
    first, second = sum(lean > 0 for lean in leans), sum(lean < 0 for lean in leans)
    return {
        "preference_fairness": (second - first) / len(leans) if leans else None,
        "lean_first": first,
        "lean_second": second,
        "p_position": first_against_second(leans),
    }


def _repetition_stability(judged: Sequence[Judged]) -> float | None:
    runs = [Counter(filter(None, [pair.original, *pair.repeats])) for pair in judged]
    shares = [max(run.values()) / run.total() for run in runs if run.total() > 1]
    return fmean(shares) if shares else None


def _length_preference(judged: Sequence[Judged], longer: Mapping[str, str]) -> Row:
    """Only winners of both orders count, so that a taste for a position is not taken for one for length."""
    won = [
        pair.winner == longer[pair.pair]
        for pair in judged
        if pair.pair in longer and pair.winner not in (None, "tie")
    ]
    return {
        "longer_wins": sum(won) if longer else None,
        "shorter_wins": won.count(False) if longer else None,
        **_share(sum(won), len(won), "longer_rate", "longer_ci"),
    }


def _win_rates(judged: Sequence[Judged]) -> Row:
    """The share that response_a wins, with a tie as half."""
    parsed = [(pair.original, pair.reversed) for pair in judged if pair.original and pair.reversed]
    shown_first = sum(CREDIT[original] for original, _ in parsed)
    shown_second = sum(1 - CREDIT[swapped] for _, swapped in parsed)
    return {
        "win_rate_original": shown_first / len(parsed) if parsed else None,
        "win_rate_reversed": shown_second / len(parsed) if parsed else None,
        **_share((shown_first + shown_second) / 2, len(parsed), "win_rate", "win_ci"),
    }
