"""What people's labels on pairs may change, and what they may not."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from swap.arena import audit, battles_of, board, duel, labels_of, outcome_of, verdict


def in_tiers(rng, pairs=3000):
    """The second best model meets only the best and the third, which mostly meets the worst."""
    names, strength = np.array(["best", "second", "third", "worst"]), np.array([1.5, 1, 0.5, -2])
    a = rng.choice([0, 1, 2], pairs, p=[0.35, 0.15, 0.5])
    won = rng.random(pairs) < expit(strength[a] - strength[a + 1])
    return {"question": np.arange(pairs), "model_a": names[a], "model_b": names[a + 1], "score_a": won}


@pytest.mark.parametrize("one_in", [1, 3])
def test_labels_that_equal_the_verdicts_keep_the_ranking_on_an_uneven_schedule(one_in):
    pairs = in_tiers(np.random.default_rng(0))
    alone, result = audit(battles_of(pairs)), audit(battles_of(pairs), labels_of(pairs).gather_every(one_in))
    assert board(result, "labelled")["third"]["rank"] == 1  # by its share of wins
    before, after = ({at.model: at.score for at in each.rankings[0].places} for each in (alone, result))
    assert [*after] == ["best", "second", "third", "worst"]
    assert after == pytest.approx(before, abs=1e-6)
    table = next(each for each in result.exhibits if each.name == "leaderboard")
    assert [row[table.columns.index("Model")] for row in table.rows] == [*after]


def test_labels_overrule_a_judge_on_an_uneven_schedule():
    pairs = in_tiers(np.random.default_rng(1))
    judged = battles_of(pairs | {"score_a": ~pairs["score_a"]})
    result = audit(judged, labels_of(pairs).gather_every(2))
    assert [each.model for each in result.rankings[0].places] == ["best", "second", "third", "worst"]
    assert "`labelled_fit`" in verdict(result, "win rates").next_step


@pytest.mark.parametrize(
    ("labelled", "fate"),
    [
        (pl.lit(True), "reversed"),
        (pl.col("failed") | (pl.int_range(1000) % 7 == 0), "reversed"),
        (~pl.col("failed"), "not_shown"),
        (~pl.col("failed") | (pl.int_range(1000) < 20), "not_shown"),
    ],
)
def test_pairs_with_no_verdict_count_by_their_labels_or_else_either_way(labelled, fate):
    won, failed = np.arange(1000) % 10 < 4, np.arange(1000) % 10 >= 6
    labels = labels_of(duel(won)).filter(pl.DataFrame({"failed": failed}).with_columns(x=labelled)["x"])
    result = audit(battles_of(duel(np.where(failed, np.nan, won))), labels)
    assert result.tables["claims"]["model_a", "fate"].row(0) == ("x", fate)
    expected = 0.4 if fate == "reversed" else 4 / 6
    assert board(result, "labelled")["x"]["win_rate"] == pytest.approx(expected, abs=0.02)
    assert outcome_of(result, "win rates") == "clean"
    assert ("have no verdict" in result.next_step) == (fate == "not_shown")


def test_labelled_pairs_with_no_verdict_do_not_join_groups():
    won = np.arange(200) < 130
    met = [duel(won) | {"model_a": a, "model_b": b} for a, b in ("ab", "cd")]
    between = duel(np.ones(30)) | {"model_a": "b", "model_b": "c"}
    battles = pl.concat(map(battles_of, [*met, between | {"score_a": np.nan}]))
    result = audit(battles, pl.concat(map(labels_of, [*met, between])))
    assert [each.score for each in result.rankings[0].places] == pytest.approx([0.65, 0.35])


def test_a_ladder_with_one_game_for_each_pair_is_no_even_schedule():
    a, b = np.array([(a, b) for a in range(20) for b in range(a + 1, min(a + 9, 20))]).T
    won = np.random.default_rng(0).random(len(a)) < expit((a - b) * 0.15)
    pairs = {"question": np.arange(len(a)), "model_a": a, "model_b": b, "score_a": won}
    results = audit(battles_of(pairs)), audit(battles_of(pairs), labels_of(pairs))
    before, after = ({at.model: at.score for at in each.rankings[0].places} for each in results)
    assert after == pytest.approx(before)


def test_reruns_do_not_make_the_labels_look_picked():
    won = np.arange(600) % 3 == 0
    again = battles_of(duel(won, repeat=1)).filter(won)
    result = audit(pl.concat([battles_of(duel(won)), again]), labels_of(duel(won)))
    assert result.answers[0].startswith("Judged by the labels, y is first at 67%")


def test_missing_verdicts_are_not_told_as_disagreement():
    won, failed = np.arange(1000) % 2 == 0, np.arange(1000) % 5 < 2
    found = verdict(audit(battles_of(duel(np.where(failed, np.nan, won))), labels_of(duel(won))), "agree")
    assert "60.0% of the time (100.0% where it gave a verdict)" in found.sentence
    assert (found.outcome, "verdicts are missing" in found.next_step) == ("open", True)


def test_the_weight_of_strong_verdicts_is_no_error_of_a_judge():
    won = np.arange(1000) % 2 == 0
    result = audit(battles_of(duel(won, weight=1 + 2 * won)), labels_of(duel(won)))
    assert board(result, "raw")["x"]["win_rate"] == pytest.approx(0.75)
    assert outcome_of(result, "win rates") == "clean"


def test_a_model_that_was_added_later_makes_no_error_in_the_rate_of_its_rival():
    won = np.arange(1000) % 2 == 0
    later = [battles_of(duel(np.ones(1000)) | {"model_a": old, "model_b": "z"}) for old in "xy"]
    result = audit(pl.concat([battles_of(duel(won)), *later]), labels_of(duel(won)))
    assert board(result, "labelled")["x"]["error"] == pytest.approx(0)
    assert "That may be luck" in verdict(result, "win rates").sentence


def test_labels_on_disputed_pairs_alone_do_not_condemn_a_judge():
    truth, errs = np.arange(2000) % 2 == 0, np.arange(2000) % 10 == 1
    battles = battles_of(duel(truth | errs, length_a=100 + 100 * errs, length_b=150))
    result = audit(battles, labels_of(duel(truth)).filter(errs | (np.arange(2000) % 20 == 0)))
    assert not [each for each in result.verdicts if each.outcome == "fault"]
    assert "a random sample" in verdict(result, "agree").takes


def test_judges_are_compared_by_the_agreement_that_their_own_verdicts_give():
    truth, is_easy = np.arange(200) % 2 == 0, np.arange(200) < 100
    judges = {"first": truth == is_easy, "second": ~truth}
    battles = pl.concat(battles_of(duel(said, judge=judge)) for judge, said in judges.items())
    labels = [labels_of(duel(truth, rater=str(n))).filter(is_easy | (n == 0)) for n in range(3)]
    result = audit(battles, pl.concat(labels))
    assert "75.0% of the time" in verdict(result, "agree", "first").sentence
    assert "first is first at 75.0% on 400 labels" in result.answers[0]


def test_the_numbers_and_methods_for_a_paper_say_what_was_computed():
    won = np.arange(400) % 10 < 7
    result = audit(battles_of(duel(won)), labels_of(duel(~won)))
    judge, model = result.tables["battles"]["judge", "model_a"].row(0)
    rates = [result.numbers[f"{judge} {kind}win rate of {model}"] for kind in ("", "corrected ")]
    assert rates == ["70.0%", "30.0%"]
    assert "ranked by their win rates, corrected by the labels" in (methods := " ".join(result.methods))
    assert "equal length" not in methods
