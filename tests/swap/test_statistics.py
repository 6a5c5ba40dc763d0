"""The audit's numbers and claims, against published figures and independent calculations."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchproof.checks.raters import exceeds_repeats
from benchproof.core.answers import Answer
from benchproof.files.tables import table_of
from benchproof.stats.bounded import share_interval
from benchproof.stats.sequential import cases_needed, cases_needed_at, shown_below
from benchproof.stats.sign_flip import sign_flip_p
from benchproof.swap.analysis import analyse
from benchproof.swap.conditions import by_pair, summary_of, variants_of
from benchproof.swap.pairs import Pair, freeze
from swap.arena import outcome_of, verdict

VERDICTS = {"A": "A", "B": "B", "T": "tie"}
OUTCOMES = ("consistent", "first_both", "second_both", "tie_one_order", "unparsed")


def verdicts_of(words, orders=("original", "reversed", "repeat", "repeat")):
    """ "AB" is a pair judged A, then B when reversed. Further letters are repeats, and X is unread."""
    records = [
        {"pair": str(number), "judge": "j", "order": order, "verdict": VERDICTS.get(letter), "status": "ok"}
        | ({"variant": "v"} if order == "variant" else {})
        for number, word in enumerate(words)
        for order, letter in zip(orders, word, strict=False)
    ]
    return table_of("swap/verdicts", records)


def spelt_out(patterns):
    return [word for word, count in patterns.items() for _ in range(count)]


def summary(pairs=None, **patterns):
    return summary_of(by_pair(verdicts_of(spelt_out(patterns)), pairs or {}), 0.05)


def analysed(**patterns):
    return analyse({"verdicts": verdicts_of(spelt_out(patterns))})


def test_72_pairs_without_a_flip_show_robustness_within_5_percent():
    assert 1 - 0.025 ** (1 / 72) < 0.05 < 1 - 0.025 ** (1 / 71)
    assert cases_needed(0.05) == summary(AB=20)["pairs_needed"] == 72
    assert [outcome_of(analysed(AB=pairs), "swapping") for pairs in (71, 72)] == ["open", "clean"]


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
    def sharing(prompts, flipping):
        pairs = {str(n): Pair(str(n), f"p{n % prompts}", Answer("a"), Answer("b")) for n in range(400)}
        words = ["AA" if n % prompts < flipping else "AB" for n in range(400)]
        return summary_of(by_pair(verdicts_of(words), pairs), 0.05)

    assert sharing(40, 0)["ci_high"] > 0.05 > sharing(80, 0)["ci_high"]
    assert sharing(40, 0)["pairs_needed"] == 720
    # Thirty flips, but on three prompts.
    assert sharing(40, 3)["ci_high"] > stats.binomtest(3, 40).proportion_ci().high - 1e-9


def test_a_flip_rate_has_one_interval_where_prompts_share_a_question(tmp_path):
    pairs = [Pair(str(n), f"p{n}", Answer("a"), Answer("b"), f"q{n // 10}") for n in range(100)]
    tables = analyse(
        freeze(pairs, tmp_path / "manifest.json") | {"verdicts": verdicts_of(["AB"] * 100)}
    ).tables
    of_ten = stats.binomtest(0, 10).proportion_ci().high
    assert [tables[name]["ci_high"].item() for name in ("flips", "summary")] == pytest.approx([of_ten] * 2)


@given(st.integers(1, 300), st.floats(0, 1))
def test_the_interval_is_scipys_exact_one(total, share):
    count = round(total * share)
    expected = stats.binomtest(count, total).proportion_ci(method="exact")
    assert share_interval(np.arange(total) < count)[1:3] == pytest.approx(tuple(expected), abs=1e-9)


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


def test_shis_measures_by_hand():
    row = summary(ABAA=4, BABA=1, TTTT=1, AAAB=2, TBTT=1, AXXX=1)
    assert row["repetition_stability"] == pytest.approx((4 + 2 / 3 + 1 + 2 * 2 / 3 + 1) / 9)
    assert row["position_consistency"] == pytest.approx(6 / 9)
    assert row["preference_fairness"] == pytest.approx((1 - 2) / 9)
    assert (row["repeats"], row["repeats_agree"], row["repeats_unparsed"]) == (18, 15, 2)


def test_a_bias_for_a_position_is_not_taken_for_one_for_length():
    pairs = {str(n): Pair(str(n), str(n), Answer("a long answer"), Answer("short")) for n in range(14)}
    row = summary(pairs, AB=3, BA=1, AA=10)
    assert (row["longer_wins"], row["shorter_wins"]) == (3, 1)


@pytest.mark.parametrize(
    ("patterns", "position", "swapping", "words"),
    [
        ({"AB": 72}, "clean", "clean", "does not show that it is right"),
        ({"AA": 6, "AB": 14}, "fault", "fault", "favours the first"),
        ({"AA": 5, "AB": 15}, "open", "fault", "5 of 20 pairs"),
        ({"BB": 4, "TB": 3, "AB": 13}, "fault", "fault", "favours the second"),
        ({"AA": 8, "AB": 592}, "clean", "clean", "no position by enough to matter"),
        ({"AA": 11, "BB": 10, "AB": 79}, "open", "fault", "cannot be relied on"),
        ({"TT": 100}, "not checked", "not checked", "clearly better"),
        ({"AB": 96, "AX": 4}, "open", "open", "could hide"),
        ({"AB": 80, "AX": 20}, "open", "open", "could hide"),
        ({"AB": 99, "AA": 1}, "clean", "open", "more pairs"),
        ({"XX": 100}, "not checked", "not checked", "a readable verdict"),
    ],
)
def test_the_verdict_is_no_stronger_than_the_numbers(patterns, position, swapping, words):
    result = analysed(**patterns)
    assert [outcome_of(result, "position"), outcome_of(result, "swapping")] == [position, swapping]
    assert words in str([verdict(result, "position"), verdict(result, "swapping")])
    assert result.tables["flips"]["ci_high"].item() == result.tables["summary"]["ci_high"].item()


def test_a_judge_that_never_flips_is_given_one_number_of_further_pairs():
    result = analysed(AB=30)
    (step,) = {verdict(result, question).next_step for question in ("position", "swapping")}
    assert "about 42 more pairs" in step


def test_a_variant_is_compared_with_the_original_and_with_repeats():
    def compared(repeat, copies):
        words = [f"AB{repeat}{letter}" for letter in "BBBBBBTAX" * copies]
        pairs = by_pair(verdicts_of(words, ("original", "reversed", "repeat", "variant")), {})
        return next(variants_of("j", pairs, 0.05))

    row, _ = compared("A", 1)
    assert (row["to_first"], row["to_second"], row["consistent"], row["unparsed"]) == (0, 7, 1, 1)
    assert (row["flip_rate"], row["p_variant"]) == pytest.approx((7 / 8, 0.5**7))
    assert [compared(repeat, 2)[1].outcome for repeat in "AB"] == ["fault", "open"]


@given(st.dictionaries(st.text("ABTX", min_size=2, max_size=2), st.integers(1, 9), min_size=1))
def test_outcomes_add_up_and_do_not_depend_on_which_order_is_called_original(patterns):
    row, mirrored = summary(**patterns), summary(**{word[::-1]: n for word, n in patterns.items()})
    assert sum(row[name] for name in OUTCOMES) == row["pairs"] == sum(patterns.values())
    assert row["unparsed"] == sum(n for word, n in patterns.items() if "X" in word)
    assert all(row.get(name) == mirrored.get(name) for name in (*OUTCOMES, "flip_rate"))


def test_copies_of_a_pair_do_not_make_a_change_more_than_a_repeats():
    words = spelt_out({"AAA": 10, "ABB": 6, "ABA": 44})
    copies = {str(n): Pair(str(n), f"p{n % 60}", Answer("a"), Answer("b")) for n in range(480)}
    often = summary_of(by_pair(verdicts_of(words * 8), copies), 0.05)["p_reversal"]
    assert often == pytest.approx(stats.binomtest(10, 16, alternative="greater").pvalue)
