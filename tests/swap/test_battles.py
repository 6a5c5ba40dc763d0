"""What holds for any battles and labels, however they are listed."""

import json
from dataclasses import asdict, replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from swap.arena import (
    STRENGTHS,
    audit,
    battles_of,
    games,
    labels_of,
    simulate,
    verdict,
)


def test_labels_join_in_either_order_and_the_rest_are_named():
    battles = games("AB", "BC", repeat=1)
    labels = {
        "question": ["0", "1", "1", "7"],
        "model_a": ["b", None, "A", "A"],
        "model_b": ["a", None, "C", "B"],
    }
    result = audit(battles, labels_of(labels | {"score_a": [0, 1, 1, 1]}))
    assert result.tables["accuracy"]["labelled", "accuracy"].row(0) == (2, 1)
    assert "2 of 4 labels did not name one judged pair" in result.limits[0]
    result = audit(battles, labels_of(labels | {"question": ["9", "1", "8", "7"], "score_a": [1] * 4}))
    assert "3 of 4 labels did not name one judged pair" in " ".join(result.answers)


def test_how_a_pair_is_listed_changes_nothing():
    battles, labels = simulate(np.random.default_rng(8), STRENGTHS, 60, first=1, labelled=0.5, both=True)
    turned = battles.rename(
        {
            name: name[:-1] + "ba"[name[-1] == "b"]
            for name in battles.columns
            if name[-2:] in ("_a", "_b") and "score" not in name
        }
    )
    turned = turned.with_columns(
        pl.col("shown_first").replace({"a": "b", "b": "a"}),
        (1 - pl.col("score_a", "raw_score_a")).name.keep(),
    )
    one, other = audit(battles, labels), audit(turned, labels)
    for name in ("leaderboard", "biases", "flips", "accuracy", "lengths", "cases"):
        assert_frame_equal(one.tables[name], other.tables[name])


ROWS = st.fixed_dictionaries(
    {
        "question": st.sampled_from("0123456789abcde"),
        "model_a": st.sampled_from(["gpt-4", "x", "y"]),
        "model_b": st.sampled_from(["x", "y", "z"]),
        "judge": st.just("gpt-4"),
        "score_a": st.sampled_from([0.0, 0.3, 0.5, 1.0, None]),
        "shown_first": st.sampled_from(["a", "b", None]),
        "weight": st.sampled_from([0, 1, 1, 3]),
        "length_a": st.sampled_from([0, 5, 900, None]),
        "length_b": st.just(5),
    }
)


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(ROWS, min_size=1, max_size=40), st.integers(1, 3))
def test_any_battles_give_whole_verdicts_and_ordered_intervals(rows, one_in):
    battles = battles_of(rows)
    result = audit(battles, labels_of(battles.gather_every(one_in).with_columns(score_a=1.0)))
    assert "nan" not in json.dumps(asdict(replace(result, tables={})), allow_nan=False)
    assert all(bool(each.next_step) == (each.outcome != "clean") for each in result.verdicts)
    for row in result.tables["leaderboard"].to_dicts():
        assert row["rank_low"] <= row["rank"] <= row["rank_high"]
        assert row["ci_low"] is None or 0 <= row["ci_low"] <= row["win_rate"] <= row["ci_high"] <= 1
    assert verdict(result, "position")
