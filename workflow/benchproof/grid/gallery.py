"""The report's gallery: grid/scores.csv as one entry for each drawing."""

from pathlib import Path
from typing import Any

from benchproof.core.results import Row, Tables
from benchproof.core.wording import decimal
from benchproof.grid import columns
from benchproof.grid.drawings.table import DRAWING, DrawingTable
from benchproof.report.gallery import MAX_ENTRIES, Tile, save_gallery


def gather_drawings(tables: Tables, gallery: Path, factors: list[str]) -> None:
    every = DrawingTable.of(tables["scores"], dict.fromkeys(factors, "")).rows
    # Past the limit the later samples go, so that every model and cell is still there.
    kept = every.sort("sample", maintain_order=True).head(MAX_ENTRIES).sort(DRAWING)
    facets = ["model", *(name for name in factors if tables["scores"][name].count())]
    rated = tables["scores"].rows_by_key([*facets, "sample"], named=True)
    entries = [
        _entry(key, score, rated[tuple(key)], factors)
        for *key, score in kept.select(*DRAWING[: len(facets)], "sample", "score").rows()
    ]
    headings = ["Judge", "Score", *columns.aspects(factors)]
    save_gallery(gallery, facets, headings, entries, len(every))


def _entry(key: list[Any], score: float | None, rows: list[Row], factors: list[str]) -> Tile:
    """`rows` holds one row for each judge."""
    first = rows[0]
    seen = {f"Seen: {name.removeprefix('feat_')}": first[name] for name in columns.features(factors)}
    if first["feat_status"] not in {"ok", None}:
        seen = {"Extractor failed": first["feat_status"]}
    about = {"Prompt": first["prompt"], **seen, "Drawn unlike a browser": first["renderer_gaps"]}

    return Tile(
        facets=key[:-1],
        sample=key[-1],
        score=score and round(score, 6),
        status="ok" if score is not None else first["status"],
        picture=first["picture"],
        attempts=first["attempts"] or 1,
        about={name: text for name, text in about.items() if text},
        ratings=[_ratings(row, factors) for row in rows],
    )


def _ratings(row: Row, factors: list[str]) -> list[str]:
    aspects = [
        ": ".join(filter(None, ["" if row[rating] is None else f"{row[rating]:g}", row[defects]]))
        for rating, defects in zip(columns.ratings(factors), columns.defects(factors), strict=True)
    ]
    return [
        row["judge"],
        decimal(row["score"]) if row["status"] == "ok" else row["status"].replace("_", " "),
        *aspects,
    ]
