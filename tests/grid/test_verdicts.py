"""Verdicts and alarms on scores whose truth is planted."""

import re

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.stats.multitest import multipletests

from benchproof.checks.leaderboard import LACKING
from benchproof.core.errors import StudyError
from benchproof.core.records import read_json
from benchproof.grid.inference.analysis import analyse
from benchproof.grid.inference.figures import draw_figures
from benchproof.grid.inference.grid import GridSettings
from benchproof.report.figures import Figures
from grid.inference_steps import ON_TARGET, TARGETS, Analysis, made_up_scores, shifted

SETTINGS = GridSettings((1, 5), 0.5, 0.05, 0.8, TARGETS)
STYLE = {"width_in": 5.5, "font": "DejaVu Sans", "font_size": 8, "labels": {}}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("where", "place", "shown"),
    [
        (pl.col("animal") == "pelican", "the pelican prompts", {"animal": "pelican"}),
        (pl.col("vehicle") == "bicycle", "the bicycle prompts", {"vehicle": "bicycle"}),
        (ON_TARGET, "the pelican-bicycle prompt alone", TARGETS),
    ],
)
def test_a_planted_boost_is_found_at_its_size_and_the_others_are_cleared(tmp_path, where, place, shown):
    result = Analysis(tmp_path, shifted(made_up_scores(), 1.5, where, model="m2"))
    assert result.verdicts == {"m2": "fault"} | dict.fromkeys(["m0", "m1", "m3", "m4"], "clean")
    assert result["bounds"].filter("found")["lead"].item() == pytest.approx(1.5, abs=0.25)
    tuned, overstated = (each for each in result.findings.verdicts if each.subject == "m2")
    assert f"a boost of {tuned.estimate.value:.2f} points (scale 1 to 5) on {place}" in tuned.sentence
    assert (tuned.outcome, overstated.outcome) == ("fault", "fault")
    assert (tuned.drawings, overstated.drawings) == ({"model": "m2"} | shown, {"model": "m2"} | TARGETS)
    assert overstated.estimate.low < 1.5 < overstated.estimate.high
    assert {each.outcome for each in result.findings.verdicts if each.subject != "m2"} == {"clean"}
    named = "pelican-bicycle" if shown == TARGETS else place
    assert result.findings.answers[0].startswith(
        f'Of 5 models, one gets an unexplained boost on {named}: "m2".'
    )
    assert "a boost that all of them share" in result.text
    assert result["alarms"].is_empty()
    assert result["variances"]["sd"].to_list() == pytest.approx([0, 0, 0, 0.15], abs=0.04)


def test_one_models_weakness_is_no_boost_for_the_others(tmp_path):
    result = Analysis(tmp_path, shifted(made_up_scores(models=3), -1.8, model="m0", animal="pelican"))
    assert result["effects"].filter(method="calibrated", term="animal")["p_adjusted"].max() < 0.05
    assert "fault" not in result.verdicts.values()
    assert "The famous prompt is one, so the verdicts rest on them" in result.text


@pytest.mark.slow
def test_at_the_ceiling_the_overstatement_is_ruled_out_though_a_boost_cannot_be(tmp_path):
    result = Analysis(tmp_path, made_up_scores(mean=4.98))
    assert {(each.outcome, each.estimate.name) for each in result.findings.verdicts} == {
        ("clean", "overstatement")
    }
    assert "top of the scale could hide" in result.text
    assert result["planner"].filter(grows="nothing")["detectable_lead"].count() == 0


@pytest.mark.slow
def test_a_famous_prompt_harder_than_every_control_accuses_nobody_and_asks_for_harder_controls(tmp_path):
    skill = pl.col("model").replace_strict({"m0": 6.6, "m1": 5.2, "m2": 5.0, "m3": 4.9, "m4": 4.8})
    scores = made_up_scores(samples=10).with_columns(
        score=(pl.col("score") - 3 + skill - 1.5 * ON_TARGET).clip(1, 5)
    )
    result = Analysis(tmp_path, scores)
    assert result["effects"].filter(model="m0", term="cell", method="calibrated")["p_adjusted"].item() < 0.05
    (verdict,) = (each for each in result.findings.verdicts if each.subject == "m0")
    assert verdict.outcome == "open"
    assert verdict.next_step.startswith("Add to grid.factors 1 level of animal at least as hard as pelican")


@pytest.mark.slow
def test_a_verdict_its_table_and_its_figure_give_one_number(tmp_path):
    result = Analysis(tmp_path, shifted(made_up_scores(), 1.5, ON_TARGET, model="m2"))
    draw_figures(result.tables, Figures(tmp_path, STYLE), SETTINGS)
    exhibits = {each.name: each for each in result.findings.exhibits}
    faults = [each for each in result.findings.verdicts if each.outcome == "fault"]
    for verdict, name in zip(faults, ["boost", "overstatement"], strict=True):
        value, low, high = verdict.estimate.value, verdict.estimate.low, verdict.estimate.high
        assert f"{value:+.2f} ({low:+.2f} to {high:+.2f})" in exhibits[verdict.evidence[-1]].rows[0]
        assert pl.read_csv(tmp_path / f"{verdict.evidence[0]}.csv")[name].max() == pytest.approx(value)
    said = [each.sentence for each in faults] + [
        exhibits[name].caption for name in ("bounds", "overstatement")
    ]
    assert not re.search(r"\b(gain|lead)s?\b", str(said))


def test_right_or_wrong_scores_are_worded_as_shares():
    right = made_up_scores(samples=40, sd=1).with_columns(
        status=pl.lit("ok"), score=(pl.col("score") > 3.3) * 1.0
    )
    scores = right.with_columns(pl.when(ON_TARGET, model="m1").then(1.0).otherwise("score").alias("score"))
    verdicts = analyse(
        {"scores": scores}, GridSettings((0, 1), 0.1, 0.05, 0.8, TARGETS, task="text")
    ).verdicts
    tuned, _ = (each for each in verdicts if each.outcome == "fault")
    assert (tuned.subject, tuned.estimate.scale, tuned.drawings) == ("m1", "points", None)
    assert f"{100 * tuned.estimate.value:.1f} percentage points" in tuned.sentence


@pytest.mark.slow
def test_adjustments_are_over_all_of_a_methods_tests(tmp_path):
    result = Analysis(tmp_path, shifted(made_up_scores(), 0.4, ON_TARGET, model="m1"))
    for effects in result["effects"].partition_by("method"):
        for column, method in [("p_adjusted", "holm"), ("p_bonferroni", "bonferroni")]:
            assert effects[column].to_list() == pytest.approx(multipletests(effects["p"], method=method)[1])


@pytest.mark.slow
def test_a_second_judge_who_agrees_adds_no_evidence(tmp_path):
    one = made_up_scores().with_columns(judge=pl.lit("kind"))
    harsh = one.with_columns(judge=pl.lit("harsh"), score=pl.col("score") - 1).filter(
        ~ON_TARGET | (pl.col("model") != "m0")
    )
    alone, panel = (
        Analysis(tmp_path, table)["effects"]["p"].to_list() for table in (one, pl.concat([one, harsh]))
    )
    assert panel == pytest.approx(alone, abs=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "alarm"),
    [
        (
            {"score": pl.when(model="m3", vehicle="v2").then(pl.col("score") - 1).otherwise("score")},
            "one model collapses",
        ),
        ({"score": pl.when(model="m3", vehicle="v2").then(None).otherwise("score")}, "one model fails"),
        (
            {"feat_vehicle": pl.when(vehicle="v2", sample=0).then(pl.lit("none")).otherwise("vehicle")},
            "nothing recognised",
        ),
        ({"feat_vehicle": pl.col("vehicle").replace("v2", "table")}, "taken for something else"),
    ],
)
def test_a_troubled_level_raises_an_alarm_and_is_left_out(tmp_path, change, alarm):
    scores = made_up_scores().with_columns(**change)
    result = Analysis(tmp_path, scores)
    assert result["alarms"]["level", "alarm", "left_out"].rows() == [("v2", alarm, True)]
    assert result["without_alarms/effects"].equals(
        Analysis(tmp_path, scores.filter(pl.col("vehicle") != "v2"))["effects"]
    )


@pytest.mark.slow
def test_unanswered_calls_raise_no_alarm(tmp_path):
    lost = pl.when(model="m3", vehicle="v2").then(pl.lit("over_budget")).otherwise(pl.lit("ok"))
    assert Analysis(tmp_path, made_up_scores().with_columns(status=lost))["alarms"].is_empty()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scores", "reason"),
    [
        (made_up_scores(models=1), "too few models"),
        (made_up_scores(animals=2, vehicles=2, sd=1.5, samples=1), "too few control levels"),
        (made_up_scores(sd=0), "do not vary"),
        (made_up_scores().with_columns(score=None), "too few scored drawings"),
    ],
    ids=["one model", "2 x 2", "constant", "no scores"],
)
def test_a_study_that_cannot_be_tested_says_why_and_gives_no_p_value(tmp_path, scores, reason):
    result = Analysis(tmp_path, scores)
    assert result["effects"].filter(method="calibrated")["p"].count() == 0
    assert {each.subject for each in result.findings.unchecked} == {*scores["model"], "the grader"}
    assert "clean" not in result.verdicts.values()
    assert reason in result.text
    draw_figures(result.tables, Figures(tmp_path / "figures", STYLE), SETTINGS)
    assert ("effects" in read_json(tmp_path / "figures/captions.json")) == bool(
        result["effects"]["estimate"].count()
    )


@pytest.mark.slow
@settings(max_examples=20)
@given(
    st.tuples(*[st.integers(1, 4)] * 3, st.integers(1, 2)), st.sampled_from([0, 0.3, 0.8]), st.integers(0, 99)
)
def test_every_model_gets_a_verdict_or_a_reason_whatever_is_missing(tmp_path_factory, shape, lost, seed):
    scores = made_up_scores(*shape, seed=seed)
    kept = pl.int_range(pl.len()).shuffle(seed) >= lost * pl.len()
    result = Analysis(tmp_path_factory.mktemp("study"), scores.with_columns(pl.when(kept).then("score")))
    asked = [*result.findings.verdicts, *result.findings.unchecked]
    assert sum(each.subject != "the grader" for each in asked) == 2 * shape[0]
    assert all(bool(each.next_step) == (each.outcome != "clean") for each in result.findings.verdicts)
    assert (result["effects"]["p"].is_null() == result["effects"]["note"].is_not_null()).all()
    assert not {"nan", "inf"} & set(result.text.replace(",", " ").replace(".", " ").split())


@pytest.mark.slow
def test_a_grid_past_the_limit_is_refused(tmp_path):
    scores = made_up_scores(models=4, animals=80, vehicles=80, samples=1)
    with pytest.raises(StudyError, match="too large to analyse"):
        Analysis(tmp_path, scores)


def test_a_boost_on_the_row_that_spares_the_famous_prompt_is_no_overstatement(tmp_path):
    scores = shifted(made_up_scores(samples=10), 0.9, ~ON_TARGET, model="m0", animal="pelican")
    found = Analysis(tmp_path, scores).findings
    (table,) = (each for each in found.exhibits if each.name == "overstatement")
    assert [row[-1] for row in table.rows] == ["clean"] * 5
    assert found.answers[0].startswith(
        'Of 5 models, one gets an unexplained boost on the pelican prompts: "m0".'
    )
    assert found.numbers["verdict m0"] == "fault"


def test_an_overstatement_without_a_verdict_of_tuning_is_not_announced_as_a_boost(tmp_path):
    scores = made_up_scores(samples=10)
    luck = np.random.default_rng(5).normal(0, 0.25, len(scores) // 10).repeat(10)
    scores = scores.with_columns(pl.col("score") + luck)
    for where in (pl.col("animal") == "pelican", pl.col("vehicle") == "bicycle", ON_TARGET):
        scores = shifted(scores, 0.37, where, model="m0")
    result = Analysis(tmp_path, scores)
    assert "m0" not in result.verdicts
    assert result.findings.answers[0].startswith(
        "None of the 5 models is shown to be tuned, but the prompt pelican-bicycle overstates m0."
    )
    assert result.findings.numbers["models boosted"] == "0"


def test_each_verdict_that_a_misread_level_changes_is_named(tmp_path):
    scores = made_up_scores(samples=30, sd=0.1).filter(ON_TARGET | (pl.col("sample") < 3))
    scores = shifted(shifted(scores, -2, model="m0", animal="a1"), 0.38, ON_TARGET, model="m0")
    whole, without = (
        Analysis(tmp_path, each).findings for each in (scores, scores.filter(pl.col("animal") != "a1"))
    )
    outcomes = [[v.outcome for v in each.verdicts if v.subject == "m0"] for each in (whole, without)]
    assert outcomes == [["fault", "fault"], ["fault", "clean"]]
    assert whole.headlines[0].count("m0") == 1
    assert "the verdict on overstatement is clean for m0" in whole.headlines[0]


def test_a_model_with_no_score_on_the_famous_prompt_is_not_cleared_with_the_others(tmp_path):
    study = Analysis(tmp_path, made_up_scores().filter(~(ON_TARGET & (pl.col("model") == "m0"))))
    assert study.findings.answers[0].startswith("None of the 4 models that could be tested")
    assert study.findings.answers[0].endswith("There is no test on that prompt for m0.")


@pytest.mark.parametrize("unrated_rows", [[], [19]])
def test_a_model_that_fails_less_often_on_the_famous_prompt_is_not_cleared(tmp_path, unrated_rows):
    fails = (pl.col("model") == "m0") & ~ON_TARGET & (pl.col("sample") < 4)
    scores = made_up_scores(samples=10).with_columns(rendered=~fails, score=pl.when(~fails).then("score"))
    study = Analysis(tmp_path, unrated(scores, pl.int_range(pl.len()).is_in(unrated_rows)))
    assert study["overstatement"]["note"].is_null().all()
    assert [each.subject for each in study.findings.verdicts if each.outcome != "clean"] == ["m0", "m0"]
    # Four tenths of its other drawings fall from 3 to 1.
    assert study["overstatement"].filter(model="m0")["overstatement"].item() == pytest.approx(0.8, abs=0.1)


def unrated(scores, lost):
    return scores.with_columns(
        score=pl.when(~lost).then("score"), status=pl.when(lost).then(pl.lit("judge_refused"))
    )


@pytest.mark.parametrize(("lost", "boost"), [(~ON_TARGET, 0), (ON_TARGET, 1.3)])
def test_no_verdict_rests_on_leaving_out_what_the_judge_could_not_rate(tmp_path, lost, boost):
    """With four tenths at the worst score, m0's famous prompt would be 0.8 ahead, or else level."""
    lost &= (pl.col("model") == "m0") & (pl.col("sample") < 4)
    study = Analysis(
        tmp_path, unrated(shifted(made_up_scores(samples=10), boost, ON_TARGET, model="m0"), lost)
    )
    doubted = [each for each in study.findings.verdicts if each.outcome != "clean"]
    assert [(each.subject, each.outcome) for each in doubted] == [("m0", "open")] * 2
    assert all("could not be graded" in each.sentence for each in doubted)
    assert not study["bounds"]["found"].any()


def test_a_few_drawings_that_the_judge_could_not_rate_change_no_verdict(tmp_path):
    scores = shifted(made_up_scores(samples=10), 1.3, ON_TARGET, model="m0")
    study = Analysis(tmp_path, unrated(scores, pl.int_range(pl.len()) % 23 == 0))
    assert [(v.subject, v.outcome) for v in study.findings.verdicts if v.outcome != "clean"] == [
        ("m0", "fault")
    ] * 2


def test_one_models_failures_on_the_famous_prompt_cast_no_doubt_on_the_others(tmp_path):
    fails = (pl.col("model") == "m0") & ON_TARGET
    scores = made_up_scores().with_columns(rendered=~fails, score=pl.when(~fails).then("score"))
    assert {each.outcome for each in Analysis(tmp_path, scores).findings.verdicts} == {"clean"}


def test_a_lead_on_the_grid_does_not_rest_on_rows_that_were_never_written(tmp_path):
    failed = (pl.col("sample") == 0) & (pl.col("vehicle") != "v1")
    scores = shifted(made_up_scores(animals=12, vehicles=10), -2, failed).remove(failed, model="m3")
    leads = Analysis(tmp_path, scores)["claims"].filter(model_a="m3")
    assert leads["under"].to_list() == [LACKING] * 4


def test_fewer_samples_of_all_but_the_famous_prompt_are_no_lost_rows(tmp_path):
    scores = shifted(made_up_scores(animals=12, vehicles=10), 0.8, model="m3")
    scores = scores.remove(~ON_TARGET, pl.col("sample") > 0, model="m3")
    assert Analysis(tmp_path, scores)["claims"].filter(model_a="m3")["fate"].to_list() == ["holds"] * 4
