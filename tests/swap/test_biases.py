"""The questions put to a judge, on battles with a known truth. benchmarks/judge_simulations.py has more."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from scipy.stats import binomtest

from benchproof.core.families import family_of
from swap.arena import STRENGTHS, audit, battles_of, duel, labels_of, outcome_of, simulate, verdict


def flaws(result):
    return [each.question for each in result.verdicts if each.outcome in ("fault", "weakness")]


@pytest.mark.slow
@pytest.mark.exhaustive
def test_intervals_cover_and_a_fair_judge_is_seldom_accused():
    rng, setting = np.random.default_rng(1), {"each": 5, "knack": 1, "labelled": 0.4}
    truth = (
        audit(*simulate(rng, STRENGTHS, 20_000, **setting))
        .tables["leaderboard"]
        .select("model", "method", truth="win_rate")
    )
    results = [audit(*simulate(rng, STRENGTHS, 120, **setting)) for _ in range(80)]
    rows = pl.concat(each.tables["leaderboard"] for each in results).join(truth, ["model", "method"])
    assert 0.93 <= rows.select(pl.col("truth").is_between("ci_low", "ci_high").mean()).item() <= 0.97
    assert binomtest(sum(bool(flaws(each)) for each in results), 80, 0.05, "greater").pvalue > 0.05


@pytest.mark.slow
@pytest.mark.parametrize(
    ("planted", "words"),
    [({"first": 0.6}, "position"), ({"longer": 2}, "longer"), ({"own": 2}, "own family")],
)
def test_a_planted_bias_is_found_and_only_position_without_labels(planted, words):
    battles, labels = simulate(np.random.default_rng(3), STRENGTHS, 3000, 1, labelled=0.4, **planted)
    result = audit(battles, labels)
    assert [each for each in flaws(result) if "favour" in each] == [verdict(result, words).question]
    assert bool(flaws(audit(battles))) == (words == "position")


def test_a_bias_in_one_order_is_a_fault_only_where_it_changes_the_ranking():
    def judged(weaker_first):
        rng = np.random.default_rng(10)
        first = rng.random(2000) < weaker_first
        won = rng.random(2000) < expit(-0.3 + np.where(first, 1, -1))
        pairs = {"model_a": "weaker", "model_b": "stronger", "shown_first": np.where(first, "a", "b")}
        return audit(battles_of(pairs | {"score_a": won}))

    balanced, skewed = judged(0.5), judged(0.85)
    assert [verdict(each, "position").outcome for each in (balanced, skewed)] == ["weakness", "fault"]
    assert balanced.tables["claims"]["model_a", "fate"].row(0) == ("stronger", "holds")
    assert skewed.tables["claims"]["model_a", "fate", "under"].row(0) == (
        "weaker",
        "reversed",
        "the position bias removed",
    )


@pytest.mark.parametrize(("finds_the_rest", "outcome"), [(True, "clean"), (False, "fault")])
def test_where_one_verdict_is_nearly_always_right_the_rarer_labels_decide(finds_the_rest, outcome):
    truth, errs = np.arange(1000) >= 50, np.arange(1000) % 20 == 0
    said = (truth ^ errs) | (not finds_the_rest)
    assert outcome_of(audit(battles_of(duel(said)), labels_of(duel(truth))), "agree") == outcome


def test_a_bias_that_both_orders_average_out_is_a_weakness():
    result = audit(simulate(np.random.default_rng(11), STRENGTHS, 300, first=0.8, both=True)[0])
    assert [verdict(result, words).outcome for words in ("position", "swapping")] == ["weakness"] * 2


@pytest.mark.parametrize("longer_is_right", [0.1, 0.9])
@pytest.mark.parametrize("errs", ["judge", "labels"])
def test_random_errors_are_no_bias_for_length(longer_is_right, errs):
    rng = np.random.default_rng(5)
    truth = rng.random(2000) < 0.5
    noisy, longer = truth ^ (rng.random(2000) < 0.15), truth == (rng.random(2000) < longer_is_right)
    judged, labelled = (noisy, truth) if errs == "judge" else (truth, noisy)
    pairs = {"question": np.arange(2000), "model_a": "x", "model_b": "y"}
    battles = battles_of(pairs | {"score_a": judged, "length_a": 100 + 100 * longer, "length_b": 150})
    outcome = outcome_of(audit(battles, labels_of(pairs | {"score_a": labelled})), "longer")
    assert outcome == "clean" if errs == "judge" else outcome in ("clean", "open", "not checked")


def test_a_better_answer_that_is_listed_first_is_not_called_bias():
    rng = np.random.default_rng(6)
    pairs = {
        "question": np.arange(400),
        "model_a": "x",
        "model_b": "y",
        "score_a": (better := rng.random(400) < 0.5),
    }
    battles = battles_of(pairs | {"shown_first": np.where(better ^ (rng.random(400) < 0.2), "a", "b")})
    assert (
        "the labels favour the same position" in verdict(audit(battles, labels_of(pairs)), "position").takes
    )


@pytest.mark.parametrize(
    ("judge", "own", "others"),
    [
        (
            "weighted_alpaca_eval_gpt4_turbo",
            ["gpt4_1106_preview", "openai/o3-mini"],
            ["gpt4all-13b", "alpaca-7b", "gpt-j-6b"],
        ),
        ("lab:google/gemini-2.0", ["gemma-3-27b-it"], ["FuseChat-Gemma-2-9B"]),
        ("acme-large", ["Acme-small"], ["zenith"]),
        ("model-1", ["model-1"], ["model-2"]),
    ],
)
def test_families(judge, own, others):
    assert [name for name in own + others if family_of(name) == family_of(judge, is_judge=True)] == own


def judged_beside_three_labellers(rng, judge_errs, labellers_err=0.3, pairs=400):
    truth = rng.random(pairs) < 0.5
    said, *labels = (truth ^ (rng.random(pairs) < errs) for errs in [judge_errs, *[labellers_err] * 3])
    votes = pl.concat(labels_of(duel(each, rater=f"rater {n}")) for n, each in enumerate(labels))
    return verdict(audit(battles_of(duel(said)), votes), "agree")


def test_a_judge_is_held_to_the_labellers_and_not_to_the_truth():
    rng = np.random.default_rng(0)
    better = judged_beside_three_labellers(rng, 0.1)
    worse = judged_beside_three_labellers(rng, 0.25, labellers_err=0.02)
    assert (better.outcome, worse.outcome) == ("clean", "fault")
    # Two raters who err at the rates a and b agree with the chance ab + (1 - a)(1 - b).
    assert better.estimate.low < 0.66 - 0.58 < better.estimate.high
    assert worse.estimate.low < 0.74 - 0.9608 < worse.estimate.high


def test_orders_are_not_called_averaged_where_many_pairs_have_only_one():
    rng = np.random.default_rng(2)
    luck, first = rng.logistic(size=1000), {"shown_first": "a"}
    one = battles_of(duel(luck + 0.8 > 0) | first)
    other = battles_of(duel(luck - 0.8 > 0, shown_first="b"))
    outcomes = [outcome_of(audit(pl.concat([one, other.head(both)])), "position") for both in (1000, 550)]
    assert outcomes == ["weakness", "fault"]
