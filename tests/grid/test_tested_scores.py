"""Which scores a grid's tests rest on, where answers were not read or people gave labels."""

import numpy as np
import polars as pl
import pytest

from benchproof.grid.drawings.table import import_grid
from benchproof.grid.inference.analysis import analyse
from benchproof.grid.inference.grid import GridSettings
from benchproof.grid.inference.questions import TUNED
from grid.inference_steps import ON_TARGET, TARGETS, Analysis, made_up_scores, shifted

SETTINGS = GridSettings((1, 5), 0.5, 0.05, 0.8, TARGETS)


def text_study(unread, boosted=False, status="unreadable"):
    """Every model is right 80% of the time. Most of the answers in `unread` cannot be read."""
    scores = made_up_scores(samples=100)
    right, lost = (pl.Series(each) for each in np.random.default_rng(0).random((2, len(scores))))
    unread &= lost < 0.7
    scores = scores.with_columns(
        score=pl.when(~unread).then((pl.lit(right < 0.8) | boosted) * 1.0),
        status=pl.when(unread).then(pl.lit(status)).otherwise(pl.lit("ok")),
    )
    result = analyse({"scores": scores}, GridSettings((0, 1), 0.125, 0.05, 0.8, TARGETS, task="text"))
    return scores, result, {each.subject: each.outcome for each in result.verdicts if each.question == TUNED}


def test_unreadable_answers_count_as_wrong_but_accuse_nobody_of_tuning():
    scores, result, tuned = text_study(~ON_TARGET & (pl.col("model") == "m0"))
    controls = scores.filter(pl.col("animal") != "pelican", pl.col("vehicle") != "bicycle", model="m0")
    row = result.tables["overstatement"].row(0, named=True)
    assert row["control_score"] == pytest.approx(controls["score"].sum() / len(controls))
    assert row["overstatement"] == pytest.approx(0.8 * 0.7, abs=0.1)
    assert tuned["m0"] == "open"
    assert not result.tables["bounds"]["found"].any()


def test_a_real_boost_is_found_beside_unreadable_answers():
    _, _, tuned = text_study(pl.col("sample") < 10, ON_TARGET & (pl.col("model") == "m0"))
    assert [model for model in tuned if tuned[model] != "clean"] == ["m0"]
    assert tuned["m0"] == "fault"


def test_a_drawing_that_did_not_render_gets_the_lowest_score_in_the_ranking(tmp_path):
    scores = made_up_scores().with_columns(rendered=(pl.col("model") != "m0") | (pl.col("sample") > 0))
    expected = scores.filter(model="m0").select(pl.when("rendered").then("score").otherwise(1).mean()).item()
    assert Analysis(tmp_path, scores)["leaderboard"].filter(model="m0")["score"].item() == pytest.approx(
        expected
    )


@pytest.mark.parametrize("unlabelled", [0, 1])
def test_the_tests_follow_labels_on_every_drawing_or_say_that_they_rest_on_the_judges(tmp_path, unlabelled):
    truth = made_up_scores()
    labels = truth.select("model", "sample", item=pl.format("{}/{}", "animal", "vehicle"), label="score")
    labels[unlabelled:].write_csv(tmp_path / "labels.csv")
    judged = shifted(truth, 1.5, ON_TARGET, model="m0").with_columns(status=pl.lit("ok"), judge=pl.lit("j"))
    tables = {"scores": judged}
    result = analyse(tables, SETTINGS, import_grid(tables, TARGETS, (1, 5), [tmp_path / "labels.csv"]))
    famous = (judged if unlabelled else truth).filter(ON_TARGET, model="m0")["score"].mean()
    assert result.tables["overstatement"]["famous_score"][0] == pytest.approx(famous)
    assert result.numbers["models boosted"] == str(unlabelled)
    assert sum("rest on the judges' scores" in each for each in result.limits) == unlabelled


def test_a_model_with_no_readable_answer_is_no_reference():
    scores = made_up_scores().with_columns(score=(pl.col("score") > 4) | ON_TARGET).cast({"score": float})
    scores = scores.with_columns(status=pl.lit("ok"))
    silent = scores.filter(model="m0").with_columns(model=pl.lit("z"), score=None, status=pl.lit("empty"))
    settings = GridSettings((0, 1), 0.125, 0.05, 0.8, TARGETS, task="text")
    alone, beside = (
        analyse({"scores": each}, settings).tables["overstatement"]["overstatement"].drop_nulls()
        for each in (scores, pl.concat([scores, silent], how="vertical_relaxed"))
    )
    assert beside.to_list() == pytest.approx(alone.to_list())


def test_the_ranking_says_when_answers_were_cut_off():
    _, result, _ = text_study(pl.col("model") == "m0", status="cut_off")
    assert result.answers[-1].endswith("were cut off at the token cap.")
    assert "Of the 3,000 answers of m0" in result.answers[-1]
