"""The tests on the published scores, against the author's own results and an independent re-analysis."""

import re

import polars as pl
import pytest

from benchproof.report.verdicts import list_verdicts
from grid.inference_steps import Analysis

TERMS = ["animal", "vehicle", "cell"]


@pytest.fixture(scope="module")
def published(shared_data, tmp_path_factory):
    return Analysis(tmp_path_factory.mktemp("published"), shared_data / "pelicanmaxxing/dataset.csv")


@pytest.mark.slow
def test_all_21_effects_are_the_authors(published, shared_data):
    theirs = pl.read_csv(shared_data / "pelicanmaxxing/difficulty_adjusted_effects.csv")
    terms = {"is_pelican": "animal", "is_bicycle": "vehicle", "is_pb": "cell"}
    ours = published["effects"].filter(method="hc3")
    assert len(theirs) == len(ours) == 21
    for name, *numbers in theirs["term", "coef", "ci_low", "ci_high", "p"].rows():
        model, term = name.split(":", 1)
        row = ours.filter(model=model, term=terms[term])["estimate", "ci_low", "ci_high", "p"].row(0)
        assert row == pytest.approx(numbers, abs=1e-4)


def test_the_articles_summary_of_the_effects(published):
    pelican, bicycle, cell = (
        published["effects"].filter(method="hc3", term=term).sort("estimate") for term in TERMS
    )

    def printed(effects, index, places):
        row = effects.row(index, named=True)
        return row["model"], round(row["estimate"], 2), round(row["p"], places)

    assert pelican["estimate"].round(2).gather([0, -1]).to_list() == [-0.11, 0.13]
    assert round(pelican["p"].min(), 2) == 0.25
    assert printed(bicycle, 0, 2) == ("x-ai/grok-4.5", -0.18, 0.11)
    assert printed(bicycle, -1, 3) == ("google/gemini-3.5-flash", 0.27, 0.022)
    assert printed(cell, -1, 2) == ("z-ai/glm-5.2", 0.35, 0.12)
    keys = ["cell half-width", "tests", "expected by chance", "Bonferroni threshold", "passing Bonferroni"]
    assert [published.findings.numbers[f"HC3 {key}"] for key in keys] == ["0.62", "21", "1.05", "0.0024", "0"]


@pytest.mark.parametrize(
    ("term", "se", "df", "detectable"),
    [("animal", 0.157, 36, 0.45), ("vehicle", 0.228, 24, 0.67), ("cell", 0.360, 144, 1.02)],
)
def test_calibrated_errors_and_detectable_boosts(published, term, se, df, detectable):
    effects = published["effects"].filter(method="calibrated", term=term)
    assert effects.select(pl.col("se").round(3), "df").rows() == [(se, df)] * 7
    assert published["bounds"].filter(term=term)["detectable_boost"].round(2).to_list() == [detectable] * 7


def test_the_calibrated_test_keeps_the_estimates_and_clears_gemini(published):
    calibrated, hc3 = published["effects"].partition_by("method")
    assert calibrated["estimate"].to_list() == pytest.approx(hc3["estimate"].to_list(), abs=1e-8)
    assert round(calibrated.filter(model="google/gemini-3.5-flash", term="vehicle")["p"].item(), 2) == 0.26
    assert "fault" not in published.verdicts.values()
    assert published.findings.answers[0].startswith("None of the 7 models shows a boost")
    assert "on the pelican prompts, 1.41 on the bicycle prompts and 1.35" in published.findings.answers[0]


@pytest.mark.parametrize(
    ("method", "rates", "flagged"), [("hc3", [10.7, 19.9, 11.6], 20), ("calibrated", [4.5, 5.7, 5.1], 9)]
)
def test_placebo_rates(published, method, rates, flagged):
    placebo = published["placebo"].filter(method=method)
    assert placebo.select("term", (100 * pl.col("rate")).round(1)).rows() == [*zip(TERMS, rates, strict=True)]
    cells = published["placebo_cells"].filter("flagged", method=method)
    assert (len(cells), len(cells.filter(second_level="plane"))) == (flagged, 8)


def test_the_alarm_finds_plane_alone_and_the_analysis_is_repeated_without_it(published):
    assert set(published["alarms"]["level"]) == {"plane"}
    assert "no vehicle in 25 of 168 drawings, against 0 of 840 elsewhere" in published.text
    assert (
        published["without_alarms/effects"].filter(method="calibrated", term="vehicle")["df"].to_list()
        == [18] * 7
    )
    assert published["without_alarms/placebo"]["tests"].to_list() == [8 * 5 * 7] * 6


def test_each_model_is_told_what_is_ruled_out_and_what_would_settle_the_rest(published):
    verdicts = published.findings.verdicts
    # Every model has a boost whose interval passes the margin, so none is clean on tuning.
    assert published["bounds"].group_by("model").agg(pl.max("boost_high"))["boost_high"].min() > 0.5
    assert not published.verdicts
    drawn = dict(published["overstatement"]["model", "ci_high"].rows())
    assert {each.subject: each.estimate.high for each in verdicts} == drawn
    for verdict in verdicts:
        assert verdict.outcome == ("clean" if drawn[verdict.subject] < 0.5 else "open")
    (step,) = {each.next_step for each in verdicts if each.outcome == "open"}
    assert re.match(r"Get \d+ more samples of the famous prompt .*about \d+ calls.* \d+% to \d+%", step)
    (table,) = (each for each in published.findings.exhibits if each.in_summary)
    assert {row[0]: row[-1] for row in table.rows} == {each.subject: each.outcome for each in verdicts}


def test_the_variance_components_and_what_ten_samples_would_detect(published):
    assert published["variances"]["sd"].round(2).to_list() == [0.06, 0.14, 0.18, 0.46]
    ten = published["planner"].filter(grows="samples", samples=10, term="cell")
    assert round(ten["detectable_boost"].item(), 1) == 0.7


def test_the_summary_gives_the_finding_and_one_table_in_place_of_a_line_for_each_model(published, tmp_path):
    published.findings.save(tmp_path / "grid.json")
    list_verdicts([tmp_path / "grid.json"], tmp_path / "summary.md", {})
    lines = (tmp_path / "summary.md").read_text().splitlines()
    assert lines[0].startswith("### None of the 7 models shows a boost on pelican-bicycle.")
    assert sum(line.endswith("| open |") for line in lines) == 5
    assert not [line for line in lines if line.startswith("  - ")]
