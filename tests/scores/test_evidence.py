"""What a verdict links to shows its own claim, and a headline is short."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

from benchproof.checks import failures, grader_verdicts
from benchproof.checks.decide import decide
from benchproof.checks.raters import against_labellers
from benchproof.scores import tasks
from benchproof.scores.analysis import analyse
from benchproof.sources.read import read_logs
from benchproof.stats.bounded import Sampling
from support.logs import inspect_log, write
from support.study import ROOT


def evidence(result, question):
    """The verdict, and the samples that it links to."""
    (verdict,) = (each for each in result.verdicts if each.question == question)
    return verdict, [
        each for each in result.samples if each.name in verdict.evidence and each.subject == verdict.subject
    ]


@pytest.fixture(scope="module")
def example():
    return analyse(read_logs([ROOT / "resources/scores/example.csv"]))


@pytest.mark.parametrize("question", [tasks.KEY, tasks.DUPLICATES])
def test_a_sample_of_items_stands_for_the_count_in_its_verdict(example, question):
    verdict, (sample,) = evidence(example, question)
    assert f"{sample.total} of the" in verdict.sentence
    assert all(case.texts["Prompt"] for case in sample.cases)


@pytest.mark.parametrize("question", [grader_verdicts.MATCHES, grader_verdicts.FAVOURS])
def test_a_favoured_models_verdict_opens_its_own_wrong_passes(example, question):
    verdict, (sample,) = evidence(example, question)
    wrong = example.tables["wrong_grades"].filter(model="flatterer", score=1)
    assert "flatterer" in verdict.sentence
    assert sample.total == wrong.height
    assert all(case.title.startswith("flatterer") and "graded 1" in case.title for case in sample.cases)


@pytest.mark.parametrize("question", [*grader_verdicts.BIASES])
def test_a_bias_is_in_the_table_that_its_verdict_links_to(example, question):
    verdict, _ = evidence(example, question)
    exhibit = next(each for each in example.exhibits if each.name == verdict.evidence[0].removesuffix(".csv"))
    assert any(
        cell.startswith(f"{100 * verdict.estimate.value:+.1f}") for row in exhibit.rows for cell in row
    )


def test_a_wrong_grade_shows_the_graders_words_or_says_that_there_are_none():
    rows = pl.DataFrame({"item": range(20), "score": [1, 0] * 10, "label": [0, 1] + [1, 0] * 9})
    rows = rows.with_columns(answer=pl.lit("Paris"), reason=pl.when(item=0).then(pl.lit("It names a city.")))
    _, samples = evidence(analyse(read_logs([rows])), grader_verdicts.AGREES)
    assert [case.texts["The grader's reason"] for sample in samples for case in sample.cases] == [
        "It names a city.",
        "The log gives no reason.",
    ]


def test_failed_grades_are_counted_shown_and_listed(tmp_path):
    broken = {"value": "I", "reason": "grader_failed", "explanation": "timed out"}
    result = analyse(read_logs([write(tmp_path / "run.json", inspect_log([1] * 20 + [broken] * 12))]))
    verdict, (sample,) = evidence(result, failures.HARNESS)
    assert f"{sample.total} had a failed grading" in verdict.sentence
    assert (sample.total, len(sample.cases), result.tables["failures"].height) == (12, 10, 12)
    assert sample.cases[0].texts["Cause"] == "timed out"


@pytest.mark.parametrize(
    ("second", "headline"),
    [
        (30, "m0 is first at 100.0% (96.4% to 100.0%), and its lead over m1 (30.0%) holds"),
        (99, "m0 does best, at 100.0% (96.4% to 100.0%), but its lead over m1 (99.0%) could be luck"),
        (100, "m0 shares first place, at 100.0% (96.4% to 100.0%), with m1 (100.0%)"),
    ],
)
def test_the_first_sentence_names_one_rival_however_many_there_are(second, headline):
    rights = [100, second, *range(10)]
    rows = [(f"m{model}", item, item < right) for model, right in enumerate(rights) for item in range(100)]
    result = analyse(read_logs([pl.DataFrame(rows, ["model", "item", "score"], orient="row")]))
    first, rest = result.answers[0].split(". ", 1)
    assert first.endswith(headline)
    assert rest.startswith("The lead of m0 over")
    assert "and 7 more holds" in rest
    assert [place.holding for place in result.rankings[0].places[:2]] == [10 + (second == 30), 10]


def test_a_lead_on_every_item_is_not_called_luck():
    rows = [(model, item, 3 + lead) for model, lead in [("a", 0.3), ("b", 0)] for item in range(30)]
    result = analyse(read_logs([pl.DataFrame(rows, ["model", "item", "score"], orient="row")]))
    assert result.tables["claims"]["p_adjusted"].item() == pytest.approx(2 * 0.5**30)
    assert result.answers[0].endswith("rests on too few items to be sure.")


def test_a_rater_is_held_to_the_labellers_own_agreement():
    agreed, peers = np.arange(400) < 280, np.arange(400) < 360
    gap = against_labellers(1.0 * agreed - peers, Sampling(), 0.05)
    exact = stats.binomtest(80, 400).proportion_ci(method="wilson")
    assert (gap.value, gap.low, gap.high) == pytest.approx((-0.2, -exact.high, -exact.low), abs=0.001)
    assert decide(gap) == "fault"
