"""What an archive says about itself, and the limits that packing and unpacking share."""

import re
from collections.abc import Callable, Iterable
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


def _is_data(path: str) -> bool:
    return path == CONFIG or path.startswith(DATA_FOLDERS)


def _only_if(is_allowed: Callable[[str], bool], fault: str) -> AfterValidator:
    def checked(text: str) -> str:
        if not is_allowed(text):
            raise ValueError(fault.format(text))
        return text

    return AfterValidator(checked)


Inside = Annotated[str, _only_if(is_plain, "the path {!r} leads out of the folder")]
Member = Annotated[Inside, _only_if(_is_data, "{!r} is not one of a study's data files")]
Printable = Annotated[str, _only_if(str.isprintable, "a version holds a control character")]


class Manifest(BaseModel):
    format: int = FORMAT
    versions: dict[Printable, Printable]
    downloads: dict[str, str]  # member -> where it came from
    results: dict[Inside, Checksum]  # under results/<study>/
    members: dict[Member, Checksum]
