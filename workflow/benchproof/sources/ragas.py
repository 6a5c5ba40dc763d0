"""Ragas's results, saved as a table with a column for each metric."""

import re
from collections.abc import Iterable

import polars as pl

from benchproof.files.rows import column_name
from benchproof.files.sheets import Sheet
from benchproof.sources.cells import number_of
from benchproof.sources.score_columns import BOOKKEEPING, holds_scores

RAGAS_METRIC = re.compile(
    r"faithful|relevan|correctness|similarity|context_(?!ids)|noise_|_score$|_accuracy$|\(mode="
    r"|rubrics|groundedness|adherence|equivalence|exact_match|string_present|spans_alignment"
    r"|tool_call_f1|harmfulness|maliciousness"
)
# Those that call a judge, and so are empty where all its calls failed
JUDGED_METRIC = re.compile(r"faithfulness|answer_(?:relevancy|correctness)|context_(?:precision|recall)")
# One of the user's turns in a conversation, as JSON or as Python prints it
HUMAN_TURN = (
    r"""['"]content['"]: ?('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
    r"""(?:[^{}]|\{[^{}]*\})*['"]type['"]: ?['"]human['"]"""
)


def is_ragas(columns: Iterable[str]) -> bool:
    names = {*map(column_name, columns)}
    has_samples = "user_input" in names or {"question", "contexts"} <= names
    return has_samples and "score" not in names and any(map(RAGAS_METRIC.search, names))


def with_metrics(sheet: Sheet, table: pl.DataFrame, others: list[str]) -> tuple[pl.DataFrame, list[str]]:
    """The table, and those of its columns that are metrics."""
    failed = [name for name in sheet.frame.columns if JUDGED_METRIC.fullmatch(name) and name not in table]
    found = [name for name in others if _is_metric(table, name)]
    table = _by_human_turns(table).with_columns(**dict.fromkeys(failed, pl.lit(None, pl.String)))
    return table.drop("task", strict=False), found + failed


def _is_metric(table: pl.DataFrame, name: str) -> bool:
    """One of Ragas's own is, even with slips in most of its cells, which are then named."""
    is_own = RAGAS_METRIC.search(column_name(name)) and table.select(number_of(name).count()).item()
    return bool(is_own) or (not BOOKKEEPING.search(name) and holds_scores(table, name))


def _by_human_turns(table: pl.DataFrame) -> pl.DataFrame:
    """Ragas puts a whole conversation in `user_input`. The model's part must not name the item."""
    if "prompt" not in table or "answer" in table:
        return table
    said = pl.element().str.extract(HUMAN_TURN).str.slice(1).str.head(-1)
    asked = pl.col("prompt").str.extract_all(HUMAN_TURN).list.eval(said).list.join("\n\n").replace("", None)
    if not table.select(asked.count()).item():
        return table
    return table.with_columns(prompt=pl.coalesce(asked, "prompt"), answer="prompt")
