"""report.html: every topic's findings and figures in one file that needs no network."""

from base64 import b64encode
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image

from benchproof.core.records import read_json
from benchproof.core.results import Result
from benchproof.paths import PACKAGE
from benchproof.report.pictures import data_uri, data_uris

TEMPLATES = PACKAGE / "report/templates"
CASE_PICTURE_BYTES = 6_000_000
# Contact sheets repeat the gallery and grow with the study, so the page only links to them.
CONTACT_SHEET = "sheet_"
# Shows a figure's 8 pt text at the size of the page's small print.
FIGURE_SCALE = 0.6


@dataclass
class Figure:
    stem: str  # its files' path from the report, with no suffix
    caption: str
    uri: str
    width: int
    height: int


@dataclass
class Topic:
    name: str
    findings: Result
    figures: list[Figure]
    sheets: dict[str, str]


def write_report(
    findings: list[Path], folders: list[Path], report: Path, study: str, gallery: Path | None = None
) -> None:
    by_topic = {folder.name: folder for folder in folders}
    topics = [_topic(path, by_topic.get(path.stem), report.parent) for path in findings]
    cases = [case for topic in topics for case in topic.findings.cases]
    pictures = data_uris(
        (report.parent / path for case in cases for path in case.pictures.values()), CASE_PICTURE_BYTES
    )
    style, script = ((TEMPLATES / name).read_text(encoding="utf-8") for name in ("page.css", "gallery.js"))

    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"picture": lambda path: pictures[report.parent / path]}
    page = environment.get_template("page.html").stream(
        study=study,
        topics=topics,
        gaps=[gap for topic in topics for gap in topic.findings.gaps],
        gallery=read_json(gallery) if gallery else None,
        style=style,
        script=script,
        policy=(
            f"default-src 'none'; img-src data:; style-src {_source(style)}; script-src {_source(script)}; "
            "base-uri 'none'; form-action 'none'"
        ),
    )
    # A model may send half of a surrogate pair, which UTF-8 cannot hold.
    page.dump(str(report), encoding="utf-8", errors="replace")


def _topic(findings: Path, folder: Path | None, results: Path) -> Topic:
    topic = Topic(findings.stem, Result.load(findings), [], {})
    if folder is None:
        return topic
    for name, caption in read_json(folder / "captions.json").items():
        stem, png = (folder / name).relative_to(results).as_posix(), folder / f"{name}.png"
        if name.startswith(CONTACT_SHEET):
            topic.sheets[stem] = caption
            continue
        with Image.open(png) as image:
            width, height = (round(side * FIGURE_SCALE) for side in image.size)
        topic.figures.append(Figure(stem, caption, data_uri(png.read_bytes(), "png"), width, height))
    return topic


def _source(text: str) -> str:
    """How a Content-Security-Policy names the one inline script or style that it allows."""
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
