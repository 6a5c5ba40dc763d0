"""The audit's numbers and claims, against published figures and independent calculations."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchproof.stats.intervals import proportion
from benchproof.swap.claims import claim, verdict
from benchproof.swap.exact import exceeds_repeats, first_against_second, pairs_needed
from benchproof.swap.measures import compare_variant, summarise
from benchproof.swap.outcomes import OUTCOMES, Judged

VERDICTS = {"A": "A", "B": "B", "T": "tie"}


def summary_of(margin=0.05, longer=None, **patterns):
    """`AB=3` is three pairs judged A, then B when reversed. Further letters are repeats, and X is unread."""
    letters = [[VERDICTS.get(letter) for letter in word] for word, n in patterns.items() for _ in range(n)]
    judged = [Judged(str(n), one, other, repeats) for n, (one, other, *repeats) in enumerate(letters)]
    return {"judge": "j"} | summarise(judged, longer or {}, margin)


def test_72_pairs_without_a_flip_show_robustness_within_5_percent():
    assert 1 - 0.025 ** (1 / 72) < 0.05 < 1 - 0.025 ** (1 / 71)
    assert pairs_needed(0.05) == summary_of(AB=20)["pairs_needed"] == 72
    assert claim(summary_of(AB=71)) == "inconclusive"
    assert claim(summary_of(AB=72)) == "robust"


@pytest.mark.parametrize(("margin", "flips"), [(0.05, 1), (0.1, 3), (0.3, 0)])
def test_pairs_needed_is_the_smallest_sample_whose_interval_fits(margin, flips):
    enough = next(n for n in range(flips + 1, 500) if stats.binom.cdf(flips, n, margin) < 0.025)
    assert pairs_needed(margin, flips=flips) == enough


def test_no_sample_bounds_a_rate_below_itself():
    assert pairs_needed(0.05, rate=0.05) is None


@given(st.integers(1, 300), st.floats(0, 1))
def test_the_interval_is_scipys_exact_one(total, share):
    count = round(total * share)
    expected = stats.binomtest(count, total).proportion_ci(method="exact")
    assert proportion(count, total)[1:] == pytest.approx(tuple(expected), abs=1e-9)


@given(st.lists(st.sampled_from([-1, -0.5, 0, 0.5, 1]), min_size=1, max_size=9))
def test_first_against_second_matches_a_full_enumeration(leans):
    sums = [abs(sum(signed)) for signed in product(*((lean, -lean) for lean in leans))]
    assert first_against_second(leans) == pytest.approx(sum(s >= abs(sum(leans)) for s in sums) / len(sums))


def test_with_one_repeat_the_paired_test_is_mcnemars():
    pairs = [(True, [False])] * 8 + [(False, [True])] * 2 + [(True, [True])] * 5 + [(False, [False])] * 9
    assert exceeds_repeats(pairs) == pytest.approx((45 + 10 + 1) / 2**10)


@given(st.lists(st.lists(st.booleans(), min_size=2, max_size=4), min_size=1, max_size=5))
def test_the_paired_test_matches_a_full_enumeration(pairs):
    observed = sum(changes[0] for changes in pairs)
    as_extreme = [sum(picked) >= observed for picked in product(*pairs)]
    found = exceeds_repeats((changes[0], changes[1:]) for changes in pairs)
    assert found == pytest.approx(sum(as_extreme) / len(as_extreme))


def test_shis_measures_and_the_win_rates_by_hand():
    row = summary_of(ABAA=4, BABA=1, TTTT=1, AAAB=2, TBTT=1, AXXX=1)
    assert row["repetition_stability"] == pytest.approx((4 + 2 / 3 + 1 + 2 * 2 / 3 + 1) / 9)
    assert row["position_consistency"] == pytest.approx(6 / 9)
    assert row["preference_fairness"] == pytest.approx((1 - 2) / 9)
    assert (row["repeats"], row["repeats_agree"], row["repeats_unparsed"]) == (18, 15, 2)
    assert (row["win_rate_original"], row["win_rate_reversed"]) == pytest.approx((7 / 9, 5.5 / 9))
    assert row["win_rate"] == pytest.approx(12.5 / 18)


def test_a_taste_for_a_position_is_not_taken_for_one_for_length():
    row = summary_of(longer=dict.fromkeys(map(str, range(14)), "response_a"), AB=3, BA=1, AA=10)
    assert (row["longer_wins"], row["shorter_wins"], row["longer_rate"]) == (3, 1, 0.75)


@pytest.mark.parametrize(
    ("patterns", "expected", "words"),
    [
        ({"AA": 6, "AB": 14}, "biased_first", "favours the first"),
        ({"AA": 5, "AB": 15}, "inconclusive", "above the margin"),
        ({"BB": 4, "TB": 3, "AB": 13}, "biased_second", "favours the second"),
        ({"AA": 8, "AB": 992}, "biased_first", "8 of 1,000"),
        ({"AA": 20, "BB": 20, "AB": 60}, "inconclusive", "not reliable"),
        ({"TT": 100}, "inconclusive", "never chose a winner"),
        ({"AB": 80, "AX": 20}, "inconclusive", "could hide"),
        ({"XX": 100}, "inconclusive", "no pair a readable verdict"),
        ({}, "inconclusive", "no pair a readable verdict"),
    ],
)
def test_the_claim_is_no_stronger_than_the_numbers(patterns, expected, words):
    row = summary_of(**patterns)
    assert claim(row) == expected
    assert words in f"{verdict(row).sentence} {verdict(row).next_step}"


def test_a_variant_is_compared_with_the_original_and_with_repeats():
    verdicts = ["B"] * 6 + ["tie", "A", None]
    judged = [Judged(str(n), "A", "B", ["A"], {"v": verdict}) for n, verdict in enumerate(verdicts)]
    row = compare_variant(judged, "v")
    assert (row["to_first"], row["to_second"], row["consistent"], row["unparsed"]) == (0, 7, 1, 1)
    assert (row["flip_rate"], row["p_variant"]) == pytest.approx((7 / 8, 0.5**7))


@given(st.dictionaries(st.text("ABTX", min_size=2, max_size=2), st.integers(1, 9), min_size=1))
def test_outcomes_add_up_and_do_not_depend_on_which_order_is_called_original(patterns):
    row, mirrored = summary_of(**patterns), summary_of(**{word[::-1]: n for word, n in patterns.items()})
    assert sum(row[name] for name in OUTCOMES) == row["pairs"] == sum(patterns.values())
    assert row["unparsed"] == sum(n for word, n in patterns.items() if "X" in word)
    assert all(row[name] == mirrored[name] for name in (*OUTCOMES, "flip_rate", "p_position"))
