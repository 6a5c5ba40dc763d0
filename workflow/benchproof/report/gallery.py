"""Every scored answer of a study, for the page to filter and show. Any audit may supply one."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from benchproof.core.records import write_atomically
from benchproof.report.pictures import data_uris

MAX_ENTRIES = 20_000
# Each picture must be decoded to be shrunk, and more than these would be too small to judge.
MAX_PICTURES, PICTURE_BYTES = 4_000, 24_000_000


@dataclass
class Tile:
    facets: list[str]  # its model, then whatever names its prompt
    sample: int
    score: float | None
    status: str
    picture: str | None  # from the gallery's folder
    attempts: int = 1
    about: dict[str, str] = field(default_factory=dict)
    ratings: list[list[str]] = field(default_factory=list)  # under the gallery's headings


def save_gallery(path: Path, facets: list[str], headings: list[str], entries: list[Tile], total: int) -> None:
    """Without pictures, it is a table of prompts by models."""
    pictured = [each.picture for each in sorted(entries, key=lambda each: each.sample) if each.picture]
    uris = data_uris((path.parent / name for name in pictured[:MAX_PICTURES]), PICTURE_BYTES)
    content = {
        "facets": facets,
        "headings": headings,
        "total": total,
        "folder": path.parent.name,
        "pictured": len(set(pictured)),
        "entries": [vars(entry) for entry in entries],
        "pictures": {name: uris[path.parent / name] for name in pictured[:MAX_PICTURES]},
    }
    write_atomically(path, json.dumps(content).encode())
