"""One judge's numbers: the rows of summary.csv and variants.csv."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from benchproof.stats.cells import Codes, Floats
from benchproof.stats.intervals import clopper_pearson
from benchproof.stats.sign_flip import sign_flip_p
from benchproof.swap.exact import exceeds_repeats
from benchproof.swap.flips import Flips, count_flips, effective_size
from benchproof.swap.outcomes import CREDIT, OUTCOMES, Judged

Row = dict[str, Any]
# A number for each of some pairs. Pairs that share a prompt are not independent, so each keeps its pair.
Values = Sequence[tuple[Judged, float | None]]


def summarise(judged: Sequence[Judged], longer: Mapping[str, str], margin: float) -> Row:
    """`longer` names the longer response of each pair that has one."""
    outcomes = Counter(pair.outcome for pair in judged)
    changes = [(pair, changed) for pair in judged for changed in pair.repeats_changed]
    flips = _flips([(pair, pair.flipped) for pair in judged], margin)
    return {
        "pairs": len(judged),
        **{outcome: outcomes[outcome] for outcome in OUTCOMES},
        "repeats": len(changes),
        "repeats_agree": sum(not changed for _, changed in changes),
        **_flip_columns(flips),
        "tie_both": sum(pair.winner == "tie" for pair in judged),
        "repeats_unparsed": sum(len(pair.repeats) for pair in judged) - len(changes),
        **_share(changes, "repeat_flip_rate", "repeat_ci"),
        "p_reversal": exceeds_repeats((pair.flipped, pair.repeats_changed) for pair in judged),
        **_positions(judged),
        "repetition_stability": _repetition_stability(judged),
        "position_consistency": outcomes["consistent"] / flips.read if flips.read else None,
        **_lean(judged),
        **_length_preference(judged, longer),
        **_win_rates(judged),
        "margin": margin,
        "pairs_needed": flips.needed,
        "pairs_needed_at_rate": flips.needed_at_rate,
    }


def compare_variant(judged: Sequence[Judged], variant: str, margin: float) -> Row:
    asked = [pair for pair in judged if variant in pair.variants]
    shifts = [
        (pair, CREDIT[verdict] - CREDIT[pair.original])
        for pair in asked
        if (verdict := pair.variants[variant]) and pair.original
    ]
    to_first, to_second = sum(shift > 0 for _, shift in shifts), sum(shift < 0 for _, shift in shifts)
    return {
        "pairs": len(asked),
        "consistent": len(shifts) - to_first - to_second,
        "to_first": to_first,
        "to_second": to_second,
        "unparsed": len(asked) - len(shifts),
        **_flip_columns(_flips([(pair, pair.changed_by(variant)) for pair in asked], margin)),
        "p_position": _first_against_second(shifts),
        "p_variant": exceeds_repeats((pair.changed_by(variant), pair.repeats_changed) for pair in asked),
    }


def _prompts(values: Values) -> Codes:
    found: dict[str, int] = {}
    return np.array([found.setdefault(pair.prompt or pair.pair, len(found)) for pair, _ in values], int)


def _numbers(values: Values) -> Floats:
    return np.array([value for _, value in values], float)


def _flips(values: Values, margin: float) -> Flips:
    return count_flips(_numbers(values), _prompts(values), margin)


def _flip_columns(flips: Flips) -> Row:
    return {"flip_rate": flips.rate, "ci_low": flips.low, "ci_high": flips.high, "within_margin": flips.below}


def _first_against_second(leans: Values) -> float | None:
    return sign_flip_p(np.bincount(_prompts(leans), _numbers(leans)).astype(float)) if leans else None


def _share(values: Values, name: str, interval: str) -> Row:
    """The mean with Clopper and Pearson's interval, in which no pair counts more than once."""
    estimate: Sequence[float | None] = [None] * 3
    if values:
        share, pairs = _numbers(values).mean(), len({pair.pair for pair, _ in values})
        worth = min(effective_size(_numbers(values), _prompts(values)), pairs)
        estimate = [*map(float, [share, *clopper_pearson(share * worth, (1 - share) * worth)])]
    return dict(zip([name, f"{interval}_low", f"{interval}_high"], estimate, strict=True))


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
    leans = [(pair, pair.lean) for pair in judged if pair.lean is not None]
    first, second = sum(lean > 0 for _, lean in leans), sum(lean < 0 for _, lean in leans)
    return {
        "preference_fairness": (second - first) / len(leans) if leans else None,
        "lean_first": first,
        "lean_second": second,
        "p_position": _first_against_second(leans),
    }


def _repetition_stability(judged: Sequence[Judged]) -> float | None:
    runs = [Counter(filter(None, [pair.original, *pair.repeats])) for pair in judged]
    shares = [max(run.values()) / run.total() for run in runs if run.total() > 1]
    return fmean(shares) if shares else None


def _length_preference(judged: Sequence[Judged], longer: Mapping[str, str]) -> Row:
    """Only winners of both orders count, so that a taste for a position is not taken for one for length."""
    won = [
        (pair, pair.winner == longer[pair.pair])
        for pair in judged
        if pair.pair in longer and pair.winner not in (None, "tie")
    ]
    wins = sum(is_longer for _, is_longer in won)
    return {
        "longer_wins": wins if longer else None,
        "shorter_wins": len(won) - wins if longer else None,
        **_share(won, "longer_rate", "longer_ci"),
    }


def _win_rates(judged: Sequence[Judged]) -> Row:
    """The share that response_a wins, with a tie as half."""
    parsed = [
        (pair, CREDIT[pair.original], 1 - CREDIT[pair.reversed])
        for pair in judged
        if pair.original and pair.reversed
    ]
    return {
        "win_rate_original": fmean(first for _, first, _ in parsed) if parsed else None,
        "win_rate_reversed": fmean(second for _, _, second in parsed) if parsed else None,
        **_share([(pair, (first + second) / 2) for pair, first, second in parsed], "win_rate", "win_ci"),
    }
