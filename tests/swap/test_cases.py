"""Each verdict's evidence: its own pairs with their text, and its own numbers."""

import json
import re
import shutil
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.special import expit

from benchproof.core.summary import Summary
from benchproof.sources.read import read_logs
from benchproof.swap.battles.analysis import analyse_logs
from swap.arena import STRENGTHS, audit, simulate, verdict


@pytest.fixture(scope="module")
def logs(shared_data):
    return shared_data / "judge-logs"


def sample_for(result, found):
    (sample,) = [s for s in result.samples if s.name in found.evidence and s.subject == found.subject]
    return sample


def test_a_flipped_pair_shows_the_logs_own_answers_and_judgments(logs):
    log = logs / "fastchat_pairwise/gpt-4_pair.jsonl"
    records = [json.loads(line) for line in log.read_text(encoding="utf-8").splitlines()]
    flipped = {
        (each["g1_judgment"], each["g2_judgment"]): each["g1_user_prompt"]
        for each in records
        if each["g1_winner"] != each["g2_winner"] and "error" not in (each["g1_winner"], each["g2_winner"])
    }
    result = analyse_logs(read_logs([log]))
    sample = sample_for(result, verdict(result, "swapping"))
    assert sample == sample_for(result, verdict(result, "position"))
    assert sample.total == len(sample.cases) == len(flipped)
    for case in sample.cases:
        prompt, a, b, *judgments = case.texts.values()
        assert prompt
        assert re.search(".*".join(map(re.escape, [prompt, a, b])), flipped[*judgments], re.DOTALL)


def test_llmbars_replies_are_shown(logs):
    result = analyse_logs(read_logs([logs / "llmbar/Natural.GPT-4.Vanilla.result.json"]))
    *_, first, second = result.samples[0].cases[0].texts.values()
    assert first == second == "Output (a)"


def test_without_the_logs_the_tables_are_the_same_and_a_case_says_why_it_has_no_text(logs, tmp_path):
    data = read_logs([log := shutil.copy(logs / "fastchat_pairwise/gpt-4_pair.jsonl", tmp_path / "a.jsonl")])
    whole, archived = analyse_logs(data), analyse_logs(replace(data, origin={}))
    log.unlink()
    for result in (archived, analyse_logs(data)):
        assert "not at hand" in result.samples[0].cases[0].texts["Text"]
        for name, table in whole.tables.items():
            assert_frame_equal(result.tables[name], table)


def test_a_sample_counts_as_its_verdict_does_and_says_that_the_log_has_no_text(logs):
    result = analyse_logs(read_logs([logs / "arena_hard/ko"]))
    found = verdict(result, "swapping")
    sample = sample_for(result, found)
    assert "on 474 of" in found.sentence
    assert len(sample.cases) < sample.total == 474 == result.tables["cases"].filter(kind="flipped").height
    assert "does not hold" in sample.cases[0].texts["Text"]


@pytest.mark.parametrize("longer", [2, -2])
def test_each_question_has_its_own_pairs_and_its_numbers_are_in_its_table(longer):
    battles, labels = simulate(
        np.random.default_rng(3), STRENGTHS, 1500, 1, labelled=0.4, own=2, longer=longer
    )
    result = audit(battles, labels)
    wrong = battles.join(labels, "question").filter(pl.col("score_a") != pl.col("score_a_right"))
    winner = 2 * pl.col("score_a") - 1
    expected = {
        "agree": wrong,
        "longer": wrong.filter(longer * winner * (pl.col("length_a") - pl.col("length_b")) > 0),
        "Markdown": wrong.filter(winner * (pl.col("bold_a") - pl.col("bold_b")) > 0),
    }
    for words, pairs in expected.items():
        found = verdict(result, words)
        sample = sample_for(result, found)
        assert set(result.tables["cases"].filter(kind=sample.name)["question"]) == set(pairs["question"])
        assert sample.total == len(pairs)
        assert f"{len(pairs)} pairs" in found.sentence
    for found in (verdict(result, words) for words in [*expected, "win rates"]):
        (table,) = [each for each in result.exhibits if each.name in found.evidence]
        rates = re.findall(r"[\d.]+%", found.sentence)
        assert rates
        assert any(all(rate in " ".join(row) for rate in rates) for row in table.rows)


@pytest.mark.slow
def test_three_judges_and_labels_give_one_answer_and_one_next_step(logs):
    result = analyse_logs(read_logs([logs / "arena_human_3judges/votes.csv"]))
    (answer,), (ranking,) = result.answers, result.rankings
    assert answer.startswith("Judged by the labels, gpt-4 ")
    assert "gpt-4-0125-preview" in answer
    strengths = pl.read_csv(logs / "arena_human_3judges/oracle_bradley_terry.csv").to_numpy()[:, 1]
    best, *rivals = sorted(strengths, reverse=True)
    assert ranking.places[0].score == pytest.approx(expit(best - np.array(rivals)).mean(), abs=1e-5)
    assert Summary([result]).next_step.startswith("Report the win rates that the labels")
