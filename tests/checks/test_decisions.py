"""The one way to decide: its rules, its error rates, and what it makes of real logs."""

from collections import Counter

import numpy as np
import polars as pl
import pytest

import benchproof
from benchproof.checks.decide import decide, more_needed
from benchproof.core.results import Estimate, Result
from checks.studies import SETTINGS, Setting, coverages, false_cleans, false_leads
from support.readback import unread_numbers

REAL_LOGS = [
    *(
        "judge-logs/alpacaeval2/sample",
        "judge-logs/arena_hard/ko",
        "judge-logs/arena_human_3judges/votes.csv",
    ),
    *("judge-logs/fastchat_pairwise/gpt-4_pair.jsonl", "judge-logs/llmbar", "judge-logs/mtbench_human"),
    *("eval-logs/inspect/eval", "eval-logs/lm_eval/out", "eval-logs/promptfoo/results.json"),
]


@pytest.mark.parametrize(
    ("numbers", "flaw", "facts", "outcome"),
    [
        ((0.01, 0, 0.04), "above", {}, "clean"),
        ((0.01, 0, 0.04), "above", {"is_real": True}, "clean"),
        ((0.01, 0, 0.04), "above", {"may_clear": False}, "open"),
        ((0.06, 0.01, 0.2), "above", {}, "open"),
        ((0.1, 0.06, 0.2), "above", {}, "fault"),
        ((0.1, 0.06, 0.2), "above", {"is_harmless": True}, "weakness"),
        ((-0.1, -0.2, -0.06), "either", {}, "fault"),
        ((0, -0.06, 0.01), "either", {}, "open"),
        ((0.1, 0.06, 0.2), "below", {}, "clean"),
    ],
)
def test_the_outcome_follows_the_interval(numbers, flaw, facts, outcome):
    assert decide(Estimate("flaw", *numbers, 0.05, flaw=flaw), **facts) == outcome


def test_the_next_step_is_the_textbooks_sample_size():
    """To rule out 5 points with 80% power, at a standard deviation of 0.5, takes 785 cases."""
    half_width = 1.96 * 0.5 / np.sqrt(100)
    assert 100 + more_needed(Estimate("flaw", 0, -half_width, half_width, 0.05), 100) == 790


@pytest.mark.slow
@pytest.mark.parametrize("setting", SETTINGS, ids=str)
@pytest.mark.exhaustive
def test_intervals_cover_and_a_flaw_of_the_margins_size_is_seldom_clean(setting):
    rng, studies = np.random.default_rng(0), 800
    assert min(min(coverages(setting, rng, studies, skill)) for skill in (0, 3)) >= 0.93
    assert max(false_cleans(setting, rng, studies)) <= 0.05


@pytest.mark.slow
@pytest.mark.parametrize(("setting", "models"), [(Setting(100, True, 1), 30), (Setting(100, False, 4), 5)])
def test_tied_models_seldom_show_a_lead(setting, models):
    assert false_leads(setting, np.random.default_rng(0), 100, models) <= 0.05


@pytest.fixture(scope="module")
def audits(shared_data):
    return [benchproof.audit(shared_data / name) for name in REAL_LOGS]


@pytest.mark.slow
def test_on_real_logs_few_verdicts_are_open_and_every_number_is_in_a_table(audits):
    outcomes = Counter(verdict.outcome for result in audits for verdict in result.verdicts)
    assert 3 * outcomes["open"] <= outcomes.total()
    assert [
        each for result in audits for each in unread_numbers(result.verdicts, result.tables.values())
    ] == []


def test_every_number_in_the_default_studys_verdicts_is_in_a_table(control):
    results = control.folder / "results/control"
    for file in (results / "findings").glob("*.json"):
        result = Result.load(file)
        tables = [
            pl.read_csv(each, infer_schema_length=None) for each in (results / result.audit).glob("*.csv")
        ]
        assert unread_numbers(result.verdicts, tables) == []
