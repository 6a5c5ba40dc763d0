"""The scale of a table's scores: as it is stated, or else as its scores show it."""

import polars as pl
import pytest

import benchproof
from benchproof.core.errors import StudyError
from benchproof.sources.read import read_logs
from scores.studies import run


def scales(table, **columns):
    return read_logs([table], columns=columns).runs.sort("task")["scale_low", "scale_high"].rows()


@pytest.mark.parametrize(
    ("scores", "scale"),
    [
        ([1, 4, 7] * 10, (1, 7)),
        ([0, 1, 3] * 10, (0, 3)),
        ([1, 4, 7] * 3, (1, 10)),
        ([1, 2, 3] * 10, (1, 5)),
        ([1, 7, 7, 8] * 10, (1, 10)),
    ],
)
def test_the_scale_is_guessed_and_named(scores, scale):
    assert scales(run(scores)) == [scale]
    assert f"scale is taken as {scale[0]} to {scale[1]}" in " ".join(read_logs([run(scores)]).notes)


def test_no_interval_passes_the_top_of_a_scale_of_seven():
    assert benchproof.audit(run([7] * 48 + [5, 1])).tables["scores/leaderboard"]["ci_high"].item() <= 7


@pytest.mark.parametrize("stated", ["1-7", "1 to 7", "1\N{EN DASH}7"])
def test_a_stated_scale_is_followed(stated):
    assert scales(run([2, 3, 4]), scale=f"'{stated}'") == [(1, 7)]


def test_a_label_above_a_harsh_graders_top_shows_the_wider_scale():
    assert scales(run([0, 1, 3] * 10, label=[5] + [None] * 29)) == [(0, 5)]


def test_a_hard_task_still_counts_among_all_tasks():
    assert scales(run([0, 2] * 10 + [0, 5] * 10, task=[*"a" * 20, *"b" * 20])) == [(0, 5)] * 3


@pytest.mark.parametrize("new", ["1 to 7", "0 to 5"])
def test_runs_that_state_different_scales_pass_no_gate(new):
    old = run([3, 4] * 100, scale=["1 to 5"] * 200)
    (verdict,) = benchproof.compare(old, run([4, 5] * 100, scale=[new] * 200)).verdicts
    assert (verdict.outcome, f"the scale (1 to 5, then {new})" in verdict.sentence) == ("open", True)


def test_each_task_may_state_its_own():
    table = run([1, 2, 3, 4], task=[*"aabb"], scale=["-2 to +2", None, "0-4", "0-4"])
    assert scales(table) == [(-2, 2), (0, 4)]


def test_a_models_size_is_no_scale():
    assert "not used: scale" in " ".join(read_logs([run([0, 1], scale=["7B", "7B"])]).notes)


@pytest.mark.parametrize(
    ("stated", "message"),
    [(["1-3", "1-3"], "the score is 4"), (["1-5", "1-7"], "Other rows"), (["1-5", "five"], "its two ends")],
)
def test_a_scale_that_does_not_fit_is_refused(stated, message):
    with pytest.raises(StudyError, match=message):
        read_logs([run([1, 4], scale=stated)])


@pytest.mark.parametrize(("answer", "score"), [("y", 1), ("none", 2 / 3)])
def test_an_item_with_no_key_is_left_out_unless_that_is_an_answer(answer, score):
    table = pl.DataFrame({"item": [1, 2, 3], "answer": ["x", "y", answer], "target": ["x", "None", "None"]})
    assert benchproof.audit(table).tables["scores/leaderboard"]["score"].item() == pytest.approx(score)


@pytest.mark.parametrize(
    ("scores", "scale"), [([3, 5, 5] * 10, (1, 5)), ([2, 3, 4] * 40 + [5] * 12, (1, 10))]
)
def test_a_task_keeps_its_own_scale_if_many_scores_stand_at_its_top(scores, scale):
    table = pl.concat([run(scores, task="five"), run([2, 6, 9] * 10, task="ten")])
    assert scales(table)[-2:] == [scale, (1, 10)]


def directions(table, **columns):
    return dict(read_logs([table], columns=columns).runs["task", "higher_is_better"].rows())


def test_a_task_that_is_named_like_a_flaw_needs_its_direction_stated():
    table = run([0, 1] * 4, task=["toxicity"] * 4 + ["sums"] * 4)
    with pytest.raises(StudyError, match=r"task is 'toxicity'.*column higher_is_better"):
        directions(table)
    with pytest.raises(StudyError, match="task is 'toxicity score'"):
        directions(table.with_columns(pl.col("task") + " score"))
    stated = directions(table.with_columns(higher_is_better=pl.col("task") == "sums"))
    assert stated == {"toxicity": False, "sums": True}  # and no mean of both
    assert directions(table, higher_is_better="'true'")["toxicity"]
    assert directions(table.rename({"score": "passed"}))["toxicity"]
    assert directions(table.rename({"score": "accuracy"}), score="accuracy")["toxicity"]
    assert directions(table.with_columns(pl.col("task") + " detected"))["toxicity detected"]


def test_a_stated_direction_outranks_the_scores_name():
    table = run([0, 1] * 4).with_columns(toxicity="score")
    assert not any(directions(table, higher_is_better="'no'").values())
    assert all(directions(table, score="toxicity", higher_is_better="'yes'").values())
    with pytest.raises(StudyError, match="Other rows of its task differ"):
        directions(table.with_columns(higher_is_better="score"))


def test_files_that_differ_in_direction_are_refused():
    tables = [run([0, 1], model=name, higher_is_better=name == "a") for name in "ab"]
    with pytest.raises(StudyError, match="they differ in higher_is_better"):
        read_logs(tables)
