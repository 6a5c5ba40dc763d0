"""A row that was never written must not flatter a model, and a planned sample must not be held against it."""

import numpy as np
import polars as pl
import pytest

import benchproof
from benchproof.checks.comparison import boards_in
from benchproof.checks.leaderboard import LACKING
from benchproof.sources.read import read_logs
from scores.studies import missed_judge_rates, run, tenths
from support.logs import inspect_log, write

ITEM, IS_RIGHT = pl.col("item"), pl.col("score") == 1
# Both are right on 70% of 600 items, and each solves what the other fails.
FIRST, SECOND = run(tenths(7, 600)), run(tenths(7, 600)[::-1])


def audited(first, second, **columns):
    rows = pl.concat([first.with_columns(model=pl.lit("a")), second.with_columns(model=pl.lit("b"))])
    return benchproof.audit(rows.with_columns(**columns))


@pytest.mark.parametrize("kept", [IS_RIGHT, ITEM % 10 >= 7], ids=["its own passes", "the other's failures"])
@pytest.mark.parametrize("label", [None, pl.when(ITEM % 7 < 3).then("score")], ids=["graded", "labelled"])
def test_a_lead_that_rests_on_missing_rows_does_not_hold(kept, label):
    result = audited(FIRST, SECOND.filter(kept), label=label)
    assert result.tables["claims"]["model_a", "fate", "under"].row(0) == ("b", "not_shown", LACKING)
    assert [each.subject for each in result.verdicts if "rows that other models have" in each.sentence] == [
        "b"
    ]


@pytest.mark.parametrize("kept", [IS_RIGHT, ITEM % 10 >= 7], ids=["its own passes", "the other's failures"])
def test_missing_rows_make_no_run_better(kept):
    (verdict,) = benchproof.compare(FIRST, SECOND.filter(kept)).verdicts
    assert verdict.estimate.low > 0
    assert "is better" not in verdict.sentence


def test_the_gate_stays_shut_on_a_run_that_lost_the_items_that_broke():
    (verdict,) = benchproof.compare(run([1] * 300), run([1] * 270)).verdicts
    assert (verdict.outcome, "missing could hide a drop" in verdict.sentence) == ("open", True)


def test_a_planned_sample_is_compared_on_the_items_that_both_have():
    better = run(tenths(9, 200))
    result = audited(FIRST, better)
    assert result.tables["claims"]["model_a", "fate"].row(0) == ("b", "holds")
    assert {each.outcome for each in result.verdicts} == {"clean"}
    assert "is better" in benchproof.compare(FIRST, better).answers[0]


def test_items_that_were_replaced_are_not_missing():
    assert benchproof.compare(FIRST, FIRST.with_columns(ITEM + 60)).verdicts[0].outcome == "clean"


@pytest.mark.parametrize(("meant", "outcome"), [(180, "clean"), (200, "open")])
def test_a_log_says_whether_its_rows_are_missing(tmp_path, meant, outcome):
    old, new = inspect_log([1] * 200), inspect_log([1] * 180)
    new["results"]["total_samples"] = meant
    paths = [write(tmp_path / name / "log.json", log) for name, log in [("a", old), ("b", new)]]
    assert benchproof.compare(*paths).verdicts[0].outcome == outcome


def test_with_labels_a_partial_logs_missing_rows_still_count_against_its_lead(tmp_path):
    ahead, behind = inspect_log(tenths(9, 100), model="a"), inspect_log(tenths(5), model="b")
    ahead["results"]["total_samples"] = 200
    paths = [write(tmp_path / f"{n}.json", log) for n, log in enumerate([ahead, behind])]
    rows = [f"{model},{n},{int(n % 10 < right)}" for model, right in [("a", 9), ("b", 5)] for n in range(80)]
    labels = write(tmp_path / "labels.csv", "\n".join(["model,item,label", *rows]))
    claim = benchproof.audit(paths, labels=labels).tables["claims"].row(0, named=True)
    assert (claim["ci_low"] > 0, claim["fate"]) == (True, "not_shown")


def test_a_run_that_never_fails_is_no_planned_sample():
    first, second = run([1, 0] * 20), run([1, 1, 0, 0] * 10).filter(IS_RIGHT)
    assert audited(first, second).tables["claims"]["under"].item() == LACKING
    assert benchproof.compare(first, second).verdicts[0].outcome == "open"


def test_lost_trials_count_but_fewer_trials_throughout_do_not():
    trials = pl.concat(run(np.roll(tenths(6, 100), 2 * n)).with_columns(sample=n) for n in range(5))
    lost = trials.filter(IS_RIGHT | (pl.col("sample") < 2))
    assert audited(trials, lost).tables["claims"]["under"].item() == LACKING
    assert "is better" not in benchproof.compare(trials, lost).answers[0]
    once = run(tenths(9, 100)).with_columns(sample=0)
    assert audited(trials, once).tables["claims"]["fate"].item() == "holds"
    assert "is better" in benchproof.compare(trials, once).answers[0]


def test_every_model_that_lost_rows_is_named():
    result = audited(FIRST.filter(IS_RIGHT), SECOND.filter(IS_RIGHT))
    assert [each.subject for each in result.verdicts if each.outcome == "open"] == ["a", "b"]


def test_the_answer_names_a_model_that_lacks_a_task_and_a_winner_with_fewer_items():
    tasks = FIRST.with_columns(task=ITEM // 300)
    assert "This leaves out b, for lack" in audited(tasks, tasks.filter(task=0)).answers[0]
    assert audited(FIRST, run(tenths(9))).answers[0].endswith("b has only 200 of the 600 items.")


def test_a_famous_items_lost_trials_are_found_though_its_twin_has_fewer():
    rows = pl.DataFrame({"item": range(60)}).join(pl.DataFrame({"sample": range(6)}), how="cross")
    rows = rows.with_columns(family=ITEM // 2, famous=ITEM % 2 == 0, score=(ITEM % 3 > 0).cast(int))
    rows = rows.filter(pl.col("famous") | (pl.col("sample") < 2))
    result = audited(rows, rows.filter(IS_RIGHT | (pl.col("sample") < 2)))
    assert any(each.sentence.startswith("b lacks 11% of the rows") for each in result.verdicts)


@pytest.mark.parametrize(("are_written", "outcome"), [(False, "open"), (True, "fault")])
def test_a_model_is_not_called_tuned_for_famous_failures_that_were_never_written(are_written, outcome):
    rows = pl.DataFrame({"item": range(400)}).join(pl.DataFrame({"model": [*"abcde"]}), how="cross")
    rows = rows.join(pl.DataFrame({"sample": range(4)}), how="cross")
    rows = rows.with_columns(family=ITEM // 2, famous=ITEM % 2 == 0)
    rows = rows.with_columns(score=np.random.default_rng(0).integers(2, size=rows.height))
    is_lost = (pl.col("model") == "a") & pl.col("famous") & ~IS_RIGHT & (pl.col("sample") > 0)
    rows = rows.with_columns(score=pl.col("score") + is_lost) if are_written else rows.remove(is_lost)
    verdicts = benchproof.audit(rows).verdicts
    assert [v.outcome for v in verdicts if v.subject == "a" and "famous wording" in v.question] == [outcome]


def test_a_score_allows_for_the_judge_that_missed_it():
    covered, false_leads = missed_judge_rates(np.random.default_rng(0), 40, 0.9)
    assert (covered >= 0.9, false_leads <= 0.1) == (True, True)


def test_a_judge_of_one_answer_moves_no_score():
    whole = pl.concat(run(tenths(7), judge=name) for name in "jk")
    (row,) = (
        benchproof.audit(pl.concat([whole, run([0], judge="stray")])).tables["scores/leaderboard"].to_dicts()
    )
    assert (row["score"], row["ci_low"], row["ci_high"]) == pytest.approx((0.7, 0.63, 0.76), abs=0.02)


def test_a_lead_between_separate_crowds_must_exceed_what_their_raters_explain():
    rng = np.random.default_rng(0)

    def holds(gain):
        rater = rng.integers(30, size=(2, 3000)) + np.array([[0], [30]])
        ratings = 3 + rng.normal(0, 0.5, 60)[rater] + rng.normal([[gain], [0]], 0.8, rater.shape)
        rows = pl.concat(run(ratings[n].round().clip(1, 5), model=n, judge=rater[n]) for n in range(2))
        return next(boards_in(read_logs([rows]))).standing.holds.any()

    assert (sum(holds(0) for _ in range(20)) <= 3, holds(1)) == (True, True)
