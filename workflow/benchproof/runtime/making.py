"""making.json: when, with what and from what the study was made, for the report to say."""

import platform
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

import yaml

from benchproof import __version__
from benchproof.core.records import digest, read_json, write_json
from benchproof.core.secrets import Secrets
from benchproof.core.text import is_url, public_address
from benchproof.paths import PACKAGE

ARCHIVED_MAKING = "inputs/making.json"
ORIGIN = ".origin"  # Beside an archive's copy of a download, a file with this ending has its address.
SHOWN_VERSIONS = ("snakemake", "polars", "scipy", "matplotlib", "resvg-py")
# Those that can change a table or a figure.
LIBRARIES = (
    *("fonttools", "kiwisolver", "matplotlib", "numpy", "pillow", "polars", "resvg-py", "scipy"),
    *("snakemake", "snowballstemmer", "cssselect2", "tinycss2"),
)
LOCAL_LIBRARIES = ("torch", "transformers")


def origin(source: str | Path) -> str:
    """What a report may say of where a file came from."""
    if not isinstance(source, Path):
        return public_address(source)
    noted = source.with_name(source.name + ORIGIN)
    return noted.read_text(encoding="utf-8") if noted.is_file() else source.name


def public(value: Any, key: str = "") -> Any:
    """Settings with no path of the author's and no key."""
    if isinstance(value, dict):
        return {name: public(inner, name) for name, inner in value.items() if inner not in (None, [], "", {})}
    if isinstance(value, list | tuple):
        return [public(each, key) for each in value]
    if isinstance(value, Path) or key in ("logs", "labels", "old", "new"):
        return Secrets().text(Path(value).name)
    return public_address(value) if isinstance(value, str) and is_url(value) else value


def record_making(making: Path, findings: Sequence[Path], audits: dict[str, Any], offline: bool) -> None:
    """A replay keeps the author's date and settings, so that it gives the same page."""
    settings = yaml.safe_dump(audits, sort_keys=False, allow_unicode=True, default_flow_style=None, width=90)
    made = {"date": datetime.now(UTC).date().isoformat(), "settings": settings}
    if offline and Path(ARCHIVED_MAKING).exists():
        made = {key: str(read_json(Path(ARCHIVED_MAKING))[key]) for key in made}
    write_json(making, made | {"versions": versions(SHOWN_VERSIONS), "topics": [f.stem for f in findings]})


def topics_in(results: Path) -> list[str]:
    """Those of the study as it was last made. An earlier config may have left the files of others."""
    return read_json(making).get("topics", []) if (making := results / "making.json").exists() else []


def where_to_look(results: Path) -> Iterator[str]:
    report, archive = results / "report.html", results / "archive.zip"
    if archive.exists() and archive.stat().st_mtime < report.stat().st_mtime:
        yield f"Warning: {archive} holds earlier results. Run the target `archive` to make it anew."
    elif archive.exists():
        yield f"Archive: {archive}"
    yield f"Report: {report}"


def versions(libraries: Collection[str]) -> dict[str, str]:
    """The hash tells apart two checkouts between the same releases."""
    code = digest([digest(path.read_bytes()) for path in sorted(PACKAGE.rglob("*.py"))])
    found = {
        "benchproof": f"{__version__} (code {code[:12]})",
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
    }
    for name in libraries:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found
