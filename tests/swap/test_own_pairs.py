"""A user's pairs, with their own ids, turns and clusters, are the battles that a log of them gives."""

import polars as pl
import pytest

from benchproof.core.data import BATTLE_CLUSTER
from benchproof.files.tables import table_of
from benchproof.sources.read import read_logs
from benchproof.swap.analysis import analyse
from benchproof.swap.pairs import freeze
from benchproof.swap.sources import given_pairs
from benchproof.swap.study_battles import import_battles

N, PAIRS = pl.int_range(pl.len()), 60
WINNER = pl.when(N % 3 == 0).then(pl.lit("b")).otherwise(pl.lit("a"))


def pairs(**columns):
    table = pl.DataFrame({"pair": range(PAIRS), "model_a": "x", "model_b": "y"})
    texts = {"prompt": pl.format("ask {}", N), "response_a": pl.format("x {}", N), "response_b": pl.lit("y")}
    return table.with_columns(**texts | columns, winner=WINNER)


def tables_of(folder, table, judges=("j",)):
    table.write_csv(folder / "pairs.csv")
    rows = [
        {"pair": str(pair), "judge": judge, "order": order, "status": "ok"}
        | {"verdict": "AB"[(winner == "a") != (order == "original")] if judge == "j" else None}
        for pair, winner in table["pair", "winner"].rows()
        for judge in judges
        for order in ("original", "reversed")
    ]
    frozen = freeze(given_pairs(folder / "pairs.csv", None), folder / "manifest.json")
    return frozen | {"verdicts": table_of("swap/verdicts", rows)}


def agreement(tables, labels):
    result = analyse(tables, import_battles(tables, read_logs([], labels)))
    return result.tables["accuracy"]["labelled", "agreement"].row(0)


@pytest.mark.parametrize("column", ["pair", "question"])
def test_labels_go_by_their_own_heading_where_pairs_and_questions_are_both_numbered(tmp_path, column):
    table = pairs(question=N + 1)
    assert agreement(tables_of(tmp_path, table), table[column, "model_a", "model_b", "winner"]) == (PAIRS, 1)


def test_a_turn_is_the_one_given_whatever_the_order_of_the_rows(tmp_path):
    table = pairs(question=N // 2, turn=N % 2 + 1)
    labels = table["question", "turn", "model_a", "model_b", "winner"]
    assert agreement(tables_of(tmp_path, table.reverse()), labels) == (PAIRS, 1)


@pytest.mark.parametrize(
    ("columns", "clusters"),
    [({"cluster": N // 6}, 10), ({"prompt": N // 2}, 30), ({"prompt": pl.lit("Which is better?")}, PAIRS)],
)
def test_pairs_are_clustered_as_those_of_a_log_are(tmp_path, columns, clusters):
    table = pairs(question=N, **columns)
    for data in (import_battles(tables_of(tmp_path, table)), read_logs([table])):
        assert data.battles.n_unique(BATTLE_CLUSTER) == clusters


def test_a_judge_that_never_answered_changes_no_claim(tmp_path):
    alone, beside = (analyse(tables_of(tmp_path, pairs(), each)) for each in (["j"], ["j", "silent"]))
    assert beside.tables["claims"].equals(alone.tables["claims"])


def test_pairs_with_no_verdict_are_counted(tmp_path):
    tables = tables_of(tmp_path, pairs())
    result = analyse(tables | {"verdicts": tables["verdicts"].head(100)})
    assert "Pairs with no row among the verdicts, which are left out: 10 of 60." in result.limits
