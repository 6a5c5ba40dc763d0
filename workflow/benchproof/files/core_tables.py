"""The core tables as a folder: an index, and a CSV file for each table that has rows."""

from pathlib import Path
from typing import Any

import polars as pl

from benchproof.core.data import TABLES, Data
from benchproof.core.errors import StudyError
from benchproof.core.records import read_json, write_json
from benchproof.core.schemas import schemas
from benchproof.files.tables import load_table, write_table
from benchproof.paths import DATA_INDEX

# Where the text of each pair is. They hold the user's paths, and an archive leaves out what is hidden.
ORIGIN, SPANS = ".origin.json", ".spans.parquet"


def save_data(folder: Path, data: Data) -> None:
    for name in TABLES:
        if (table := getattr(data, name)).height:
            write_table(folder / f"{name}.csv", table, schemas()[f"data/{name}"], data.simulated)
    write_json(folder / DATA_INDEX, {"notes": data.notes, "gaps": data.gaps, "simulated": data.simulated})
    if data.origin:
        write_json(folder / ORIGIN, data.origin | {"spans": None})
        data.origin["spans"].write_parquet(folder / SPANS)


def load_data(folder: Path) -> Data:
    try:
        index = read_json(folder / DATA_INDEX)
        parts: dict[str, Any] = {key: index[key] for key in ("notes", "gaps", "simulated")}
        for name in TABLES:
            if (file := folder / f"{name}.csv").exists():
                parts[name] = load_table(file, schemas()[f"data/{name}"])
        if (file := folder / SPANS).exists():
            parts["origin"] = read_json(folder / ORIGIN) | {"spans": pl.read_parquet(file, glob=False)}
        return Data(**parts)
    except (ValueError, KeyError, TypeError, pl.exceptions.PolarsError) as error:
        raise StudyError(f"{folder}: its tables are not as benchproof wrote them ({error}).") from None
