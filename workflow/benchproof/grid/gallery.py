"""The report's gallery: grid/scores.csv as one record per drawing, each with its picture inside."""

from pathlib import Path
from statistics import fmean
from typing import Any

from benchproof.core.records import write_json
from benchproof.core.results import Tables
from benchproof.grid import columns
from benchproof.report.pictures import data_uris

MAX_DRAWINGS = 20_000
PICTURE_BYTES = 28_000_000

Row = dict[str, Any]


def gather_drawings(tables: Tables, scores: Path, gallery: Path, factors: list[str]) -> None:
    key = ["model", *factors, "sample"]
    table = tables["scores"]
    every = table.select(key).unique(maintain_order=True)
    # Past the limit the later samples go, so that every model and cell is still there.
    kept = every.sort("sample", maintain_order=True).head(MAX_DRAWINGS)
    table = table.join(kept, on=key, how="semi", nulls_equal=True, maintain_order="left")

    by_drawing: dict[tuple[Any, ...], list[Row]] = {}
    for row in table.iter_rows(named=True):
        by_drawing.setdefault(tuple(row[name] for name in key), []).append(row)
    drawings = [_drawing(rows, factors) for rows in by_drawing.values()]
    files = {each["file"]: scores.parent / each["file"] for each in drawings if each["file"]}
    uris = data_uris(files.values(), PICTURE_BYTES)
    content = {
        "factors": factors,
        "aspects": columns.aspects(factors),
        "total": every.height,
        "folder": scores.parent.name,
        "drawings": drawings,
        "pictures": {name: uris[path] for name, path in files.items()},
    }
    write_json(gallery, content)


def _drawing(rows: list[Row], factors: list[str]) -> Row:
    """`rows` holds one row for each judge."""
    first = rows[0]
    scores = [row["score"] for row in rows if row["status"] == "ok" and row["score"] is not None]
    features = {name.removeprefix("feat_"): first[name] for name in columns.features(factors)}
    if first["feat_status"] not in {"ok", None}:
        features = {"extractor failed": first["feat_status"]}
    features["renderer gaps"] = first["renderer_gaps"]
    return {
        **{name: first[name] for name in ("model", "sample", "prompt", "attempts")},
        "levels": [first[factor] for factor in factors],
        "file": first["picture"],
        "score": round(fmean(scores), 6) if scores else None,
        "features": [[name, value] for name, value in features.items() if value],
        "judges": [_ruling(row, factors) for row in rows],
    }


def _ruling(row: Row, factors: list[str]) -> Row:
    return {
        **{name: row[name] for name in ("judge", "status", "score")},
        "ratings": [row[name] for name in columns.ratings(factors)],
        "defects": [row[name] for name in columns.defects(factors)],
    }
