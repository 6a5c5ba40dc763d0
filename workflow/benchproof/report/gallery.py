"""Every scored answer of a study, for the page to filter and show. Any audit may supply one."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from benchproof.core.records import write_atomically
from benchproof.report.pictures import data_uris

MAX_ENTRIES = 20_000
PICTURE_BYTES = 24_000_000


@dataclass
class Entry:
    facets: list[str]  # its model, then whatever names its prompt
    sample: int
    score: float | None
    status: str
    picture: str | None  # from the gallery's folder
    about: dict[str, str] = field(default_factory=dict)
    ratings: list[list[str]] = field(default_factory=list)  # under the gallery's headings


def save_gallery(
    path: Path, topics: list[str], facets: list[str], headings: list[str], entries: list[Entry], total: int
) -> None:
    """The verdicts of `topics` link to it. Without pictures, it is a table of prompts by models."""
    files = {entry.picture: path.parent / entry.picture for entry in entries if entry.picture}
    uris = data_uris(files.values(), PICTURE_BYTES)
    content = {
        "topics": topics,
        "models": sorted({entry.facets[0] for entry in entries}),
        "facets": facets,
        "headings": headings,
        "total": total,
        "entries": [vars(entry) for entry in entries],
        "pictures": {name: uris[file] for name, file in files.items()},
    }
    write_atomically(path, json.dumps(content).encode())
