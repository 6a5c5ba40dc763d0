"""What an archive says about itself, and the limits that packing and unpacking share."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel

from benchproof.core.config import Checksum
from benchproof.core.records import digest
from benchproof.paths import published

FORMAT = 2  # In 1, logs were packed as they were. Such an archive is replayed by reading them again.
MANIFEST = "manifest.json"
CONFIG = "config/config.yaml"
STORE = "store"
# Nothing in these folders is read by Python or by Snakemake themselves.
DATA_FOLDERS = ("inputs/", "labels/", "resources/", f"{STORE}/")
MAX_MEMBERS = 2_000_000
RESULT_TYPES = {".csv", ".tex", ".pdf", ".png", ".svg"}


def checksums(folder: Path, outputs: Iterable[Path]) -> dict[str, str]:
    """Of the tables and figures among a study's outputs."""
    files = [file for path in outputs for file in (path.rglob("*") if path.is_dir() else [published(path)])]
    return {
        published(file).relative_to(folder).as_posix(): digest(file.read_bytes())
        for file in sorted(files)
        if file.suffix in RESULT_TYPES and file.is_file() and not file.name.startswith(".")
    }


def is_plain(path: str) -> bool:
    """Whether it is a relative path that stays inside its folder, on every system."""
    return path.isprintable() and not re.search(r"[\\:]", path) and not {"", ".", ".."} & set(path.split("/"))


def _inside(path: str) -> str:
    if not is_plain(path):
        raise ValueError(f"the path {path!r} leads out of the folder")
    return path


def _data(path: str) -> str:
    if path != CONFIG and not path.startswith(DATA_FOLDERS):
        raise ValueError(f"{path!r} is not one of a study's data files")
    return path


def _printable(text: str) -> str:
    if not text.isprintable():
        raise ValueError("a version holds a control character")
    return text


Inside = Annotated[str, AfterValidator(_inside)]
Printable = Annotated[str, AfterValidator(_printable)]


class Manifest(BaseModel):
    format: int = FORMAT
    versions: dict[Printable, Printable]
    downloads: dict[str, str]  # member -> where it came from
    results: dict[Inside, Checksum]  # under results/<study>/
    members: dict[Annotated[Inside, AfterValidator(_data)], Checksum]
