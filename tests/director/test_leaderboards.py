"""Leaderboards and the rubric audit, against scipy and against sums done by hand."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchproof.core.results import Result
from benchproof.director import leaderboard, rubric
from benchproof.director.findings.caveats import add_missing
from benchproof.stats.bounded import paired_mean, share_interval
from benchproof.stats.sign_flip import sign_flip_p


def mean_interval(scores):
    return share_interval(np.array(scores))[1:3]


def paired_interval(differences):
    (_, low, high), p = paired_mean(np.array([differences]), 1)
    return low[0], high[0], p[0]


def claims(table):
    return leaderboard.ranked(leaderboard.item_scores(table))[1].claims


def checks(scorer="rules", **models):
    """Each model is a list of items, and each item a list of scores, or None for a failed call."""
    rows = [
        (model, f"i{i}", f"c{c}", score, "missing" if not item else "abstained" if score is None else "ok")
        for model, items in models.items()
        for i, item in enumerate(items)
        for c, score in enumerate(item or [None])
    ]
    schema = {"model": str, "item": str, "check": str, "score": float, "status": str}
    table = pl.DataFrame(rows, schema=schema, orient="row")
    return table.with_columns(task=pl.lit("shotlist"), scorer=pl.lit(scorer), weight=1.0)


@given(st.integers(0, 30), st.integers(1, 30))
def test_on_right_or_wrong_items_the_interval_is_clopper_pearsons(right, wrong):
    exact = stats.binomtest(right, right + wrong).proportion_ci()
    assert mean_interval([1.0] * right + [0.0] * wrong) == pytest.approx(exact, abs=1e-8)


@pytest.mark.parametrize("items", [6, 20])
def test_the_interval_covers_a_skewed_mean(items):
    values, chances = np.array([0, 4 / 6, 5 / 6, 1]), [0.05, 0.1, 0.25, 0.6]
    samples = np.random.default_rng(1).choice(values, (400, items), p=chances)
    covered = [low <= values @ chances <= high for low, high in map(mean_interval, samples)]
    assert np.mean(covered) >= 0.95


@given(st.lists(st.integers(-6, 6), min_size=2, max_size=8))
def test_the_paired_test_is_scipys(sixths):
    exact = stats.permutation_test([sixths], np.sum, permutation_type="samples", n_resamples=np.inf)
    assert sign_flip_p(np.array(sixths) / 6) == pytest.approx(exact.pvalue)


def summary(table, prompts=()):
    suite = pl.DataFrame([*prompts], {"item": str, "prompt": str}, orient="row")
    return leaderboard.summary(table, suite)


def test_the_copies_of_an_item_narrow_no_interval():
    scores = [[int(n % 3 > 0)] for n in range(24)]
    once, twice = checks(a=scores), checks(a=scores * 2)
    prompts = [(item, f"ask {n % 24}") for n, item in enumerate(twice["item"])]
    assert summary(twice, prompts)["ci_low"].item() == pytest.approx(summary(once)["ci_low"].item(), abs=0.02)


def test_failed_calls_and_abstentions_are_neither_zero_nor_one():
    table = summary(checks(a=[[1, 0, None, None], None, [1, 1]], b=[None, None, None]))
    columns = "items", "score", "missing", "abstained", "score_min", "score_max"
    assert table.select(columns).rows() == [(2, 0.75, 1, 2, 0.625, 0.875), (0, None, 3, 0, None, None)]


def test_an_item_on_which_the_judges_call_failed_has_no_score():
    table = checks(a=[[1, None], [1, 0]], b=[[0, 0], [1, 0]]).with_columns(
        pl.col("status").replace("abstained", "scorer_failed")
    )
    assert summary(table).select("items", "score", "missing").row(0) == (1, 0.5, 1)
    assert claims(table).select("items", "difference").row(0) == (1, 0)


@given(st.lists(st.none() | st.lists(st.sampled_from([0, 1, None]), min_size=1, max_size=6), max_size=8))
def test_the_points_lost_add_up_to_the_score(items):
    table = checks(a=[[1, 0], *items])
    lost = leaderboard.points_lost(table)["points_lost"].sum()
    assert lost == pytest.approx(100 * (1 - summary(table)["score"].item()))


@pytest.mark.parametrize(
    ("wins", "losses", "fate"),
    [(0, 0, "not_shown"), (5, 0, "not_shown"), (6, 0, "holds"), (0, 6, "holds"), (7, 3, "not_shown")],
)
def test_two_models_are_separated_only_when_the_items_can_do_it(wins, losses, fate):
    a = [[1]] * wins + [[0]] * losses + [[1]] * 4
    b = [[0]] * wins + [[1]] * losses + [[1]] * 4
    assert claims(checks(a=a, b=b))["model_a", "fate"].row(0) == ("b" if losses > wins else "a", fate)


def test_more_models_raise_the_bar():
    table = claims(checks(a=[[1]] * 6, b=[[0]] * 6, c=[[0]] * 6))
    assert table.select("p_adjusted", "fate").row(0) == (pytest.approx(6 / 64), "not_shown")


def test_a_lead_that_undecided_checks_could_undo_is_not_shown():
    table = claims(checks(a=[[1, None, None]] * 30, b=[[0, 1, 1]] * 30))
    assert table["model_a", "fate", "under"].row(0) == ("a", "not_shown", leaderboard.UNDECIDED)


def under_both(lead, other):
    _, standing = leaderboard.ranked(leaderboard.item_scores(lead), [leaderboard.item_scores(other)])
    return standing.claims["fate", "under"].row(0)


@pytest.mark.parametrize(
    ("items", "fate"), [(3, ("not_shown", "luck")), (8, ("reversed", "rules as the scorer"))]
)
def test_a_ranking_that_depends_on_the_scorer_is_found(items, fate):
    high, low = [[1]] * items, [[0]] * items
    assert under_both(checks("keyword", a=low, b=high), checks("rules", a=high, b=low)) == fate


def test_abstaining_on_the_hard_check_does_not_reverse_a_ranking():
    keyword = checks("keyword", a=[[1, 0, 0]] * 30, b=[[0, 1, 1]] * 30)
    rules = checks("rules", a=[[1, None, None]] * 30, b=[[0, 1, 1]] * 30)
    assert under_both(keyword, rules) == ("holds", None)


def test_abstaining_cannot_raise_accuracy_and_a_failed_call_cannot_lower_it():
    rulings = pl.DataFrame(
        {
            "scorer": "judge",
            "expected": [1.0, 1.0, 0.0, 1.0, 1.0],
            "score": [1.0, 0.0, 0.0, None, None],
            "status": ["ok", "ok", "ok", "abstained", "scorer_failed"],
        }
    )
    columns = "rows", "correct", "abstained", "false_fails", "scorer_failed", "accuracy"
    assert rubric.accuracy(rulings, ["scorer"]).select(columns).row(0) == (4, 2, 1, 1, 1, 0.5)


@given(st.lists(st.integers(-6, 6), min_size=1, max_size=12))
def test_the_interval_of_a_difference_holds_it_and_holds_zero_where_the_test_fails(sixths):
    differences = [sixth / 6 for sixth in sixths]
    low, high, p = paired_interval(differences)
    assert low - 1e-9 <= np.mean(differences) <= high + 1e-9
    assert p < 0.05 or low <= 0 <= high


def test_the_interval_of_a_rare_difference_covers_it():
    def covers(wins):
        differences = [1.0] * wins + [0.0] * (40 - wins)
        low, high, _ = paired_interval(differences)
        return low <= 0.1 <= high

    assert sum(stats.binom.pmf(wins, 40, 0.1) for wins in range(20) if covers(wins)) >= 0.95


@pytest.mark.parametrize(("wins", "losses"), [(30, 0), (60, 15), (420, 330)])
def test_p_has_no_floor_above_a_large_leaderboards_threshold(wins, losses):
    exact = stats.binomtest(wins, wins + losses).pvalue
    assert sign_flip_p(np.array([0.5] * wins + [-0.5] * losses)) == pytest.approx(exact, rel=0.02, abs=0)


def test_many_items_have_the_same_interval():
    exact = stats.binomtest(30, 3000).proportion_ci()
    assert mean_interval([1.0] * 30 + [0.0] * 2970) == pytest.approx(exact)


@pytest.mark.parametrize(("errors", "outcomes"), [(0, []), (1, []), (60, ["open"])])
def test_many_missing_answers_leave_the_scores_open(errors, outcomes):
    result = Result("director", "")
    add_missing(result, pl.DataFrame({"call_status": ["error"] * errors + ["ok"] * (200 - errors)}))
    assert [each.outcome for each in result.verdicts] == outcomes
    told = [*result.headlines, *(each.sentence for each in result.verdicts)]
    assert [f"the {errors} of 200 answers" in each for each in told] == [True] * bool(errors)


@pytest.mark.parametrize(("status", "outcomes"), [("cut_off", ["open"]), ("refused", [])])
def test_many_answers_that_were_cut_off_leave_the_scores_open(status, outcomes):
    result = Result("director", "")
    add_missing(result, pl.DataFrame({"call_status": [status, "ok"] * 20}))
    assert [each.outcome for each in result.verdicts] == outcomes
