from dataclasses import replace

import polars as pl
import pytest
from scipy import stats
from twin_studies import faults, simulated

from benchproof.grid.logged import audit_logs
from benchproof.logs.frames import ANSWERS
from benchproof.logs.read import read_logs
from benchproof.paths import ROOT


@pytest.fixture
def logged(shared_data):
    """Audits these scores as if a tool had logged them."""
    logs = read_logs([shared_data / "eval-logs/inspect/json"])

    def audit(scores):
        rows = scores.with_columns(main=True, tool_score=pl.col("score").fill_null(0))
        answers = pl.concat([pl.DataFrame(schema=ANSWERS), rows], how="diagonal_relaxed")
        return audit_logs(replace(logs, answers=answers))

    return audit


def without_families(**design):
    return simulated(twins=0, **design).with_columns(
        task=pl.lit("t"), item="family", family=None, famous=None
    )


def test_a_log_with_no_families_accuses_nobody_and_says_how_to_add_twins():
    twins, _ = audit_logs(read_logs([ROOT / "examples/logs/promptfoo"]))
    assert [verdict.outcome for verdict in twins.verdicts] == ["open"]
    assert "`family`" in twins.verdicts[0].next_step


@pytest.mark.slow
def test_a_real_log_hides_failures_in_its_scores(shared_data):
    _, scores = audit_logs(read_logs([shared_data / "eval-logs/promptfoo"]))
    table = scores.tables["logged_scores"]
    assert (table["errors"] + table["grader_failures"]).sum() > 0
    # Of its 8 answers, 2 passed and 4 were never graded.
    assert table.filter(model="model-c / prompt 2").select("score", "tool_score").row(0) == (2 / 4, 2 / 8)
    assert not faults(scores)


def test_failures_are_counted_apart_and_the_difference_is_shown(logged):
    rows = without_families(models=1, families=10, samples=1).with_columns(
        score=pl.Series([1.0] * 6 + [0.0] * 2 + [None] * 2),
        status=pl.Series(["ok"] * 8 + ["error", "grader_failed"]),
    )
    result = logged(rows)[1]
    row = result.tables["logged_scores"].row(0, named=True)
    assert (row["score"], row["tool_score"], row["difference"]) == pytest.approx((0.75, 0.6, 0.15))
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(tuple(stats.binomtest(6, 8).proportion_ci()))
    assert "60.0% becomes 75.0%" in result.verdicts[0].sentence


@pytest.mark.slow
def test_repeats_that_agree_do_not_narrow_the_interval(logged):
    once = without_families(models=2, families=300, samples=1)
    first, repeated = (logged(rows)[1].tables for rows in (once, pl.concat([once] * 5)))
    assert repeated["logged_scores"]["ci_low"].to_list() == pytest.approx(
        first["logged_scores"]["ci_low"].to_list()
    )
    expected = stats.ttest_rel(
        *(once.filter(model=model)["score"] for model in ("m1", "m0"))
    ).confidence_interval()
    assert repeated["differences"].select("ci_low", "ci_high").row(0) == pytest.approx(
        tuple(expected), abs=0.001
    )


@pytest.mark.slow
def test_twins_may_be_a_task_of_their_own_on_a_scale_of_its_own(logged):
    rows = simulated(6, 400, 1, 1, easier=0.5, boosts=[2.5])
    rows = rows.with_columns(task=pl.col("famous").cast(str), item="family", score=10 * pl.col("score"))
    assert faults(logged(rows)[0]) == ["m0"]
