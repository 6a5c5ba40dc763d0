"""The audit's numbers and claims, against published figures and independent calculations."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchproof.files.tables import table_of
from benchproof.stats.intervals import proportion
from benchproof.stats.sequential import cases_needed, cases_needed_at, shown_below
from benchproof.stats.sign_flip import sign_flip_p
from benchproof.swap.analysis import Settings, analyse
from benchproof.swap.claims import claim, variants_verdict
from benchproof.swap.exact import exceeds_repeats
from benchproof.swap.measures import compare_variant, summarise
from benchproof.swap.outcomes import OUTCOMES, Judged
from swap.arena import verdict

VERDICTS = {"A": "A", "B": "B", "T": "tie"}


def summary_of(margin=0.05, longer=None, **patterns):
    """`AB=3` is three pairs judged A, then B when reversed. Further letters are repeats, and X is unread."""
    letters = [[VERDICTS.get(letter) for letter in word] for word, n in patterns.items() for _ in range(n)]
    judged = [Judged(str(n), one, other, repeats) for n, (one, other, *repeats) in enumerate(letters)]
    return {"judge": "j"} | summarise(judged, longer or {}, margin)


def test_72_pairs_without_a_flip_show_robustness_within_5_percent():
    assert 1 - 0.025 ** (1 / 72) < 0.05 < 1 - 0.025 ** (1 / 71)
    assert cases_needed(0.05) == summary_of(AB=20)["pairs_needed"] == 72
    assert claim(summary_of(AB=71)) == "inconclusive"
    assert claim(summary_of(AB=72)) == "robust"


def test_adding_pairs_until_robust_keeps_the_error_rate():
    """For a judge at the margin that is looked at after every pair. A fixed interval errs 13% or more."""
    enough = np.array([cases_needed(0.05, flips) for flips in range(150)])
    undecided, false_claims = np.eye(len(enough))[0], 0
    for pairs in range(1, 2001):
        undecided = np.convolve(undecided, [0.95, 0.05])[:-1]
        false_claims += undecided[enough <= pairs].sum()
        undecided[enough <= pairs] = 0
    assert 0.025 < false_claims < 0.04


@pytest.mark.parametrize("rate", [0.002, 0.01, 0.03])
def test_the_planned_pairs_are_enough_four_times_in_five(rate):
    pairs = cases_needed_at(0.05, rate)
    most = max(flips for flips in range(pairs) if shown_below(flips, pairs, 0.05))
    assert 0.8 <= stats.binom.cdf(most, pairs, rate) < 0.9


def test_no_sample_bounds_a_rate_below_itself():
    assert cases_needed_at(0.05, 0.05) is None


def test_pairs_that_share_a_prompt_count_for_less():
    def summary(prompts, flipping):
        judged = [
            Judged(str(n), "A", "A" if n % prompts < flipping else "B", prompt=f"p{n % prompts}")
            for n in range(400)
        ]
        return summarise(judged, {}, 0.05)

    assert [claim(summary(prompts, 0)) for prompts in (40, 80)] == ["inconclusive", "robust"]
    assert summary(40, 0)["pairs_needed"] == 720
    # Thirty flips, but on three prompts: a sign test of three.
    assert summary(40, 3)["p_position"] == pytest.approx(0.25)
    assert summary(40, 3)["ci_high"] > stats.binomtest(3, 40).proportion_ci().high - 1e-9


@given(st.integers(1, 300), st.floats(0, 1))
def test_the_interval_is_scipys_exact_one(total, share):
    count = round(total * share)
    expected = stats.binomtest(count, total).proportion_ci(method="exact")
    assert proportion(count, total)[1:] == pytest.approx(tuple(expected), abs=1e-9)


@given(st.lists(st.sampled_from([-3, -1, -0.5, 0, 0.5, 1, 1.5]), min_size=1, max_size=9))
def test_first_against_second_matches_a_full_enumeration(leans):
    sums = [abs(sum(signed)) for signed in product(*((lean, -lean) for lean in leans))]
    assert sign_flip_p(np.array(leans)) == pytest.approx(sum(s >= abs(sum(leans)) for s in sums) / len(sums))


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
    ("patterns", "expected", "position", "swapping", "words"),
    [
        ({"AB": 72}, "robust", "clean", "clean", "does not show that it is right"),
        ({"AA": 6, "AB": 14}, "biased_first", "fault", "fault", "favours the first"),
        ({"AA": 5, "AB": 15}, "inconclusive", "open", "fault", "5 of 20 pairs"),
        ({"BB": 4, "TB": 3, "AB": 13}, "biased_second", "fault", "fault", "favours the second"),
        ({"AA": 8, "AB": 992}, "biased_first", "clean", "clean", "leans to the first position, but"),
        ({"AA": 11, "BB": 10, "AB": 79}, "inconclusive", "open", "fault", "cannot be relied on"),
        ({"TT": 100}, "inconclusive", "open", "open", "never chose"),
        ({"AB": 96, "AX": 4}, "inconclusive", "open", "open", "could hide"),
        ({"AB": 80, "AX": 20}, "inconclusive", "open", "open", "could hide"),
        ({"AB": 99, "AA": 1}, "inconclusive", "clean", "open", "80% chance"),
        ({"XX": 100}, "inconclusive", "open", "open", "no pair with a readable verdict"),
    ],
)
def test_the_claim_is_no_stronger_than_the_numbers(patterns, expected, position, swapping, words):
    pairs = [word for word, count in patterns.items() for _ in range(count)]
    records = [
        {"pair": str(number), "judge": "j", "order": order, "verdict": VERDICTS.get(letter), "status": "ok"}
        for number, word in enumerate(pairs)
        for order, letter in zip(["original", "reversed"], word, strict=True)
    ]
    result = analyse({"verdicts": table_of("swap/verdicts", records)}, Settings([], [], [], 0.05))
    found = [verdict(result, "position"), verdict(result, "swapping")]
    assert result.tables["summary"]["claim"].item() == expected
    assert [each.outcome for each in found] == [position, swapping]
    assert any(words in each.sentence + each.next_step for each in found)
    assert result.tables["flips"]["ci_high"].item() == result.tables["summary"]["ci_high"].item()


def test_a_variant_is_compared_with_the_original_and_with_repeats():
    verdicts = ["B"] * 6 + ["tie", "A", None]
    judged = [Judged(str(n), "A", "B", ["A"], {"v": verdict}) for n, verdict in enumerate(verdicts)]
    row = compare_variant(judged, "v", 0.05)
    assert (row["to_first"], row["to_second"], row["consistent"], row["unparsed"]) == (0, 7, 1, 1)
    assert (row["flip_rate"], row["p_variant"]) == pytest.approx((7 / 8, 0.5**7))
    doubled = [
        Judged(f"{n}{copy}", "A", "B", ["A"], pair.variants) for n, pair in enumerate(judged) for copy in "ab"
    ]
    noisy = [Judged(pair.pair, "A", "B", ["B"], pair.variants) for pair in doubled]
    rows = [{"judge": "j", "variant": "v", **compare_variant(pairs, "v", 0.05)} for pairs in (doubled, noisy)]
    assert [variants_verdict([row], 0.05).outcome for row in rows] == ["fault", "open"]


@given(st.dictionaries(st.text("ABTX", min_size=2, max_size=2), st.integers(1, 9), min_size=1))
def test_outcomes_add_up_and_do_not_depend_on_which_order_is_called_original(patterns):
    row, mirrored = summary_of(**patterns), summary_of(**{word[::-1]: n for word, n in patterns.items()})
    assert sum(row[name] for name in OUTCOMES) == row["pairs"] == sum(patterns.values())
    assert row["unparsed"] == sum(n for word, n in patterns.items() if "X" in word)
    assert all(row[name] == mirrored[name] for name in (*OUTCOMES, "flip_rate", "p_position"))
