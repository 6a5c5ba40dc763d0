"""The page on which a person labels a round: one file that needs no network, no other file and no Python."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from benchproof.core.records import digest
from benchproof.files.formulas import NUMBER, RISKY
from benchproof.labelling.entries import Entry
from benchproof.paths import PACKAGE
from benchproof.report.page import policy
from benchproof.report.pictures import data_uris
from benchproof.sources.rounds import SKIP

PICTURE_BYTES = 14_000_000  # With these the page can still go by email.


def page(entries: Sequence[Entry], title: str, name: str) -> str:
    """`name`, such as "round-1", begins the name of the file that the page saves."""
    uris = data_uris((Path(path) for entry in entries for path in entry.pictures), PICTURE_BYTES)
    places = {path: place for place, path in enumerate(uris)}
    shown = [
        entry._asdict() | {"pictures": [places[Path(path)] for path in entry.pictures]} for entry in entries
    ]
    # Ids may recur in another study, and a label must never pass to other answers or another order.
    content = [(entry.id, entry.prompt, *entry.answers, *entry.choices) for entry in entries]
    style = _text("report/templates/page.css", "labelling/templates/label.css")
    script = _text("labelling/templates/markdown.js", "labelling/templates/label.js")
    data = {
        "name": name,
        "key": digest([title, name, content, *uris.values()]),
        "entries": shown,
        "pictures": [*uris.values()],
        "skip": SKIP,
        "formula": f"^(?!{NUMBER}$){RISKY}",
    }
    environment = Environment(autoescape=True, undefined=StrictUndefined)
    template = environment.from_string(_text("labelling/templates/label.html"))
    return template.render(title=title, data=data, style=style, script=script, policy=policy(style, script))


def _text(*files: str) -> str:
    return "".join((PACKAGE / file).read_text(encoding="utf-8") for file in files)
