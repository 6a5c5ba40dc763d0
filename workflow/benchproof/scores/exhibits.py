"""The tables of the scores audit, as people read them."""

from collections.abc import Mapping

import polars as pl

from benchproof.core.results import Result
from benchproof.core.scale import Scale
from benchproof.core.wording import percent
from benchproof.report.leaderboard import MOST_RANKED
from benchproof.report.wording import (
    Columns,
    add_grader_tables,
    add_table,
    cell,
    excerpt,
    share,
)

FLAGS = {
    "broken": "ruled broken",
    "wrong_key": "the key may be wrong",
    "duplicate": "a duplicate",
    "solved_by_none": "solved by none",
}


def add_exhibits(result: Result, scales: Mapping[str, Scale]) -> None:
    add_grader_tables(result)

    caption = "The chance that at least one of k trials of an item passes (pass@k), and that all do (pass^k)."
    columns: Columns = {"Task": "task", "Model": "model", "k": "k", "Items with k trials": "items"}
    passes = {"Any passes": cell("pass_any", share), "All pass": cell("pass_all", share)}
    add_table(result, "trials", caption, result.tables["trials"], {**columns, **passes})

    caption = "Items to review, the most suspect first. A flag is a reason to read an item, not to drop it."
    columns = {
        "Task": "task",
        "Item": excerpt("item"),
        "Mean score": lambda row: scales[row["task"]].score(row["mean_score"]),
        "Flag": lambda row: FLAGS[row["flag"]],
        "Key": excerpt("target"),
        "Commonest wrong answer": excerpt("rival_answer"),
    }
    add_table(
        result, "items", caption, result.tables["items"].filter(pl.col("flag").is_in([*FLAGS])), columns
    )

    caption = "Each task's items. A lead as large as the smallest gap would be detected 80% of the time."
    columns = {
        "Task": "task",
        "Items": "items",
        "Best, from 0% (worst grade) to 100%": cell("best", percent),
        "Solved by all": "solved_by_all",
        "Solved by none": "solved_by_none",
        "Suspect keys": lambda row: share((row["wrong_key"] + row["broken"]) / row["items"]),
        "Duplicates": "duplicate",
        "Commonest key": lambda row: f"{row['letter']}: {percent(row['letter_share'])}" * bool(row["letter"]),
        "Smallest gap, in points": lambda row: scales[row["task"]].change(row["resolution"], signed=False),
    }
    add_table(result, "tasks", caption, result.tables["tasks"], columns, MOST_RANKED)
