"""report.html: every topic's findings and figures in one file that needs no network and no other file."""

from base64 import b64encode
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image

from benchproof.core.records import read_json, slug
from benchproof.core.results import Ranking, Result, Unchecked, Verdict
from benchproof.core.summary import Summary
from benchproof.core.wording import first_sentence
from benchproof.paths import PACKAGE
from benchproof.report.cases import marked_texts
from benchproof.report.findings import audits_in, axis_of
from benchproof.report.glossary import Glossary
from benchproof.report.latex import tabular
from benchproof.report.pictures import data_uri, data_uris
from benchproof.report.spreadsheet import delimited
from benchproof.report.wording import ON_FIRST_SCREEN

TEMPLATES = PACKAGE / "report/templates"
CASE_PICTURE_BYTES = 6_000_000
LARGEST_DOWNLOAD = 300_000
DOWNLOADS = {"pdf": "application/pdf", "csv": "text/csv"}
# Contact sheets repeat the gallery, for print.
CONTACT_SHEET = "sheet_"
# Shows a figure's 8 pt text at the size of the page's small print.
FIGURE_SCALE = 0.6


@dataclass
class Figure:
    name: str
    caption: str
    uri: str
    width: int
    height: int
    downloads: dict[str, str]  # by suffix


@dataclass
class Topic:
    name: str
    result: Result
    figures: list[Figure]

    def evidence_for(self, verdict: Verdict | Unchecked) -> dict[str, str]:
        """Where the first figure, the first table and the samples that the verdict names lie in the page."""
        samples = (each for each in self.result.samples if each.subject in ("", verdict.subject))
        tables = {each.name: self.place("table", each.name) for each in self.result.exhibits}
        places = {
            "figure": {each.name: self.place("figure", each.name) for each in self.figures},
            "table": tables | {f"{name}.csv": place for name, place in tables.items()},  # and not its figure
            "examples": {each.name: self.place("cases", each.name, each.subject) for each in samples},
        }
        named = {
            kind: [own[name] for name in verdict.evidence if name in own] for kind, own in places.items()
        }
        named["other examples"] = named["examples"][1:]
        return {kind: own[0] for kind, own in named.items() if own} or {"details": self.name}

    def lists_leads_of(self, ranking: Ranking) -> bool:
        """The table of claims is cut short, and starts with those of the first ranking."""
        return self.result.rankings[:1] == [ranking] and any(t.name == "claims" for t in self.result.exhibits)

    def place(self, kind: str, *names: str) -> str:
        return "-".join([kind, self.name, *map(slug, filter(None, names))])


def write_report(
    findings: list[Path],
    folders: list[Path],
    making: Path,
    report: Path,
    study: str,
    gallery: Path | None = None,
) -> None:
    results = {path.stem: Result.load(path) for path in findings}
    figures = {folder.name: _figures(folder) for folder in folders}
    cases = (case for result in results.values() for sample in result.samples for case in sample.cases)
    shown = (path for case in cases for path in case.pictures.values())
    pictures = data_uris((report.parent / path for path in shown), CASE_PICTURE_BYTES)
    style = (TEMPLATES / "page.css").read_text(encoding="utf-8")
    script = "".join((TEMPLATES / name).read_text(encoding="utf-8") for name in ("page.js", "gallery.js"))

    summary = Summary([*results.values()])

    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "first_sentence": first_sentence,
        "marked": marked_texts,
        "picture": lambda path: pictures[report.parent / path],
    }
    environment.globals |= {"glossary": Glossary(), "gaps": summary.gaps, "Summary": Summary}
    environment.globals |= {each.__name__: each for each in (axis_of, delimited, tabular)}
    page = environment.get_template("page.html").stream(
        study=study,
        summary=summary,
        on_first_screen=ON_FIRST_SCREEN,
        audits=audits_in(results),
        topics={name: Topic(name, result, figures.get(name, [])) for name, result in results.items()},
        making=read_json(making),
        gallery=read_json(gallery) if gallery else None,
        style=style,
        script=script,
        policy=policy(style, script),
    )
    # A model may send half of a surrogate pair, which UTF-8 cannot hold.
    page.dump(str(report), encoding="utf-8", errors="replace")


def _figures(folder: Path) -> list[Figure]:
    captions = read_json(folder / "captions.json")
    return [
        _figure(folder, name, caption)
        for name, caption in captions.items()
        if not name.startswith(CONTACT_SHEET)
    ]


def _figure(folder: Path, name: str, caption: str) -> Figure:
    png, svg = folder / f"{name}.png", (folder / f"{name}.svg").read_bytes()
    with Image.open(png) as image:
        width, height = (round(side * FIGURE_SCALE) for side in image.size)
    # An SVG holds text, not outlines, only if no font here had its letters. The reader's may.
    uri = data_uri(svg, "image/svg+xml") if b"<text" in svg else data_uri(png.read_bytes(), "image/png")
    files = {suffix: (folder / f"{name}.{suffix}").read_bytes() for suffix in DOWNLOADS}
    downloads = {
        suffix: data_uri(data, DOWNLOADS[suffix])
        for suffix, data in files.items()
        if len(data) <= LARGEST_DOWNLOAD
    }
    return Figure(name, caption, uri, width, height, downloads)


def policy(style: str, script: str) -> str:
    """A Content-Security-Policy under which a page makes no request and runs only its own script."""
    return (
        f"default-src 'none'; img-src data:; style-src {_source(style)}; script-src {_source(script)}; "
        "base-uri 'none'; form-action 'none'"
    )


def _source(text: str) -> str:
    """How a Content-Security-Policy names the one inline script or style that it allows."""
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
