"""Join the drawings of famous items and twins, with their judges' ratings, into one table of scores."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from benchproof.core.records import read_json
from benchproof.core.results import Tables
from benchproof.files.tables import table_of
from benchproof.grid.cells import load_drawings, picture_name
from benchproof.grid.text.items import read_items


def collect_drawings(items_table: Path, drawings: Sequence[Path], ratings: Sequence[Path]) -> Tables:
    rows = []
    for item, drawn, rated in zip(read_items(items_table, "").items, drawings, ratings, strict=True):
        by_picture = defaultdict(list)
        for rating in read_json(rated):
            by_picture[rating["picture"]].append(rating)
        for drawing in load_drawings(drawn):
            row = item.place._asdict() | {
                "model": drawing.model,
                "sample": drawing.sample,
                "prompt": item.prompt,
            }
            if drawing.status == "ok":
                picture = picture_name(drawing)
                row |= _panel(by_picture[picture]) | {"picture": f"pictures/{drawn.stem}/{picture}"}
            rows.append({"status": drawing.status} | row)
    return {"scores": table_of("grid/twin_scores", rows)}


def _panel(ratings: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Only the whole panel gives a score, since a missing harsh judge would raise it."""
    for rating in ratings:
        if rating["status"] != "ok":
            return {"status": f"judge_{rating['status']}", "detail": rating["judge"]}
    return {"score": fmean(rating["score"] for rating in ratings)}
