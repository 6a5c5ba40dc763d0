"""grid/scores.csv: one row per drawing and judge. Every analysis of the grid starts from it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from benchproof.files.tables import load_table, write_table
from benchproof.grid import columns


def schema(factors: Sequence[str]) -> dict[str, type[pl.DataType]]:
    return {
        **dict.fromkeys(["model", *factors], pl.String),
        "sample": pl.Int64,
        **dict.fromkeys(["judge", "status"], pl.String),
        "attempts": pl.Int64,
        **dict.fromkeys([*columns.ratings(factors), "score"], pl.Float64),
        **dict.fromkeys([*columns.defects(factors), *columns.features(factors)], pl.String),
        **dict.fromkeys(["feat_status", "renderer_gaps", "prompt", "picture"], pl.String),
    }


def write_scores(path: Path, rows: Iterable[Mapping[str, Any]], factors: Sequence[str]) -> None:
    """A value that a row lacks is null, which differs from "": a list that is known to be empty."""
    write_table(path, pl.DataFrame(list(rows), schema=schema(factors)))


def load_scores(path: Path, factors: Sequence[str]) -> pl.DataFrame:
    types = schema(factors)
    return load_table(path, text=types).cast(pl.Schema(types))
