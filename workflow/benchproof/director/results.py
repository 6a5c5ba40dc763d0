"""The audit's tables, as the figures and findings read them."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from benchproof.files.tables import load_table

Tables = dict[str, pl.DataFrame]
# The columns that name one check of one answer.
PLACE = ["task", "model", "item", "check"]
TEXT = (
    *("model", "model_a", "model_b", "scorer", "scorer_other", "item", "id"),
    *("kind", "evidence", "cause", "target", "text", "answer"),
)


def load(tables: Iterable[Path]) -> Tables:
    return {path.stem: load_table(path, TEXT) for path in tables}
