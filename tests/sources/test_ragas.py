"""Ragas's results, as pandas saves them."""

import polars as pl
import pytest

import benchproof
from support.logs import read, write

RIGHT = {"old": 50, "new": 20}


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_conversations_are_paired_by_the_users_turns(tmp_path, suffix):
    for name, right in RIGHT.items():
        turns = [
            [{"content": f"What's {n}?", "type": "human"}, {"content": f"{name} says {n}", "type": "ai"}]
            for n in range(60)
        ]
        rows = [{"user_input": each, "tool_call_f1": float(n < right)} for n, each in enumerate(turns)]
        printed = pl.DataFrame([row | {"user_input": repr(row["user_input"])} for row in rows]).write_csv()
        write(tmp_path / f"{name}.{suffix}", printed if suffix == "csv" else rows)
    result = benchproof.compare(*(tmp_path / f"{name}.{suffix}" for name in RIGHT))
    assert result.tables["compare/changes"]["items", "difference"].rows() == [(60, -0.5)]
    assert "What's 20?" in result.tables["compare/items"]["prompt"]


def test_a_critics_name_gives_its_direction(tmp_path):
    text = "user_input,response,maliciousness,hallucination,timeliness\nWhy?,So.,1,1,1\nHow?,Thus.,0,0,0\n"
    directions = dict(read(tmp_path / "t.csv", text).runs["task", "higher_is_better"].rows())
    assert directions == {"maliciousness": False, "hallucination": False, "timeliness": True}


def test_a_pass_is_good_whatever_the_metric_is_called(tmp_path):
    text = "user_input,faithfulness,hallucination\nWhy?,1,pass\nHow?,0,fail\n"
    assert read(tmp_path / "t.csv", text).runs["higher_is_better"].to_list() == [True, True]


def test_one_cell_that_says_failed_turns_no_scale_round(tmp_path):
    text = "user_input,noise_sensitivity\nWhy?,0.2\nHow?,0.1\nWho?,failed\n"
    assert read(tmp_path / "t.csv", text).runs["higher_is_better"].to_list() == [False]


def test_a_column_of_scores_comes_before_a_metrics_name(tmp_path):
    text = "user_input,correct,faithfulness\nWhy?,1,0\nHow?,1,0\n"
    assert read(tmp_path / "t.csv", text).scored["score"].to_list() == [1, 1]


def test_a_metric_that_always_failed_is_not_dropped(tmp_path):
    text = "user_input,response,faithfulness,context_recall,human_score\nWhy?,So.,,1,\nHow?,Thus.,,0,\n"
    failed = read(tmp_path / "t.csv", text).scored.filter(failure="harness")
    assert failed["task"].to_list() == ["faithfulness"] * 2


def test_json_may_have_a_mapping_for_each_column(tmp_path):
    columns = {"user_input": {"0": "Why?", "1": "How?"}, "faithfulness": {"0": 1, "1": 0.5}}
    assert dict(read(tmp_path / "t.json", columns).scored["prompt", "score"].rows()) == {
        "Why?": 1,
        "How?": 0.5,
    }
