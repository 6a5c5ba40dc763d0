"""Logs that are easy to misread give the values in ../shared/data/log-cases."""

import json
import re

import pytest

import benchproof
from benchproof.core.errors import StudyError

CASES = 44


def check(case, result):
    board, pairs = (result.tables.get(f"{audit}/leaderboard") for audit in ("scores", "swap"))
    board, pairs = (None if each is None else each.filter(method="raw") for each in (board, pairs))
    columns = {
        "scores": (board, "score"),
        "tool_scores": (board, "tool_score"),
        "win_rates": (pairs, "win_rate"),
    }
    for key, (table, column) in columns.items():
        for value in case.get(key, []):
            assert pytest.approx(value, abs=1e-3) in table[column].drop_nulls().to_list(), table
    for key, table in {"first": board, "first_of_pairs": pairs}.items():
        assert key not in case or [case[key] in name for name in table.filter(rank=1)["model"]] == [True]
    if "answers" in case:
        assert board["answers"].sum() == case["answers"]
    if "judges" in case:
        assert len(set(pairs["judge"]) - {"panel"}) == case["judges"]
    if "widest_at_least" in case:
        assert (board["ci_high"] - board["ci_low"]).max() >= case["widest_at_least"]
    if "fault" in case:
        assert any(verdict.outcome == "fault" for verdict in result.verdicts) == case["fault"]
    if "told" in case:
        told = " ".join(verdict.sentence for verdict in result.verdicts if verdict.outcome != "clean")
        assert re.search(rf"(?<![\d.]){case['told']}(?![\d%]|\.\d)", told), told
    if "never" in case:
        assert case["never"] not in " ".join(
            [*result.headlines, *(each.sentence for each in result.verdicts)]
        )


@pytest.mark.parametrize("number", range(CASES))
def test_a_case_gives_its_right_values(shared_data, number):
    case = json.loads((shared_data / "log-cases/cases.jsonl").read_text().splitlines()[number])
    folder = shared_data / "log-cases" / case["case"]
    if case.get("refused"):
        with pytest.raises(StudyError, match="ambiguous"):
            benchproof.audit(folder)
    else:
        check(case, benchproof.audit(folder))
