"""Rows of answers or items, as cases for a person to read."""

from collections.abc import Callable, Iterator, Mapping

import polars as pl

from benchproof.core.data import UNNAMED_TASK
from benchproof.core.results import Case, Row
from benchproof.core.text import shortened

TEXTS = {"Prompt": "prompt", "Target": "target", "Answer": "answer"}
NO_REASON = "The log gives no reason."
IF_EMPTY = dict.fromkeys(["reason", "detail"], NO_REASON)
SHOWN, MOST_CASES = 10, 300


def each_gets(subjects: int) -> int:
    """How many cases to show of each of so many models, so that the report stays small."""
    return max(min(SHOWN, MOST_CASES // subjects), 1)


def cases_in(
    rows: pl.DataFrame, texts: Mapping[str, str], remark: Callable[[Row], str], most: int = SHOWN
) -> Iterator[Case]:
    """Of the first rows. `texts` names a column for each heading. The remark ends the title."""
    for row in rows.head(most).iter_rows(named=True):
        names = [row[name] for name in ("model", "task") if row.get(name, UNNAMED_TASK) != UNNAMED_TASK]
        item = f"{' on '.join(names)}, item" if names else "Item"
        yield Case.of(
            f"{item} {shortened(row['item'], 80)}: {remark(row)}",
            {heading: row[column] or IF_EMPTY.get(column) for heading, column in texts.items()},
            {"Answer": row.get("picture")},
        )
