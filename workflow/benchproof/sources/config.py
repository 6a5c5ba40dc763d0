"""How a config names logs."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from benchproof.paths import ROOT
from benchproof.sources.columns import checked_columns


def _existing(path: Path) -> Path:
    if (path := path.expanduser()).exists():
        return path
    if path.parts[:1] == ("resources",) and (ROOT / path).exists():
        return ROOT / path
    raise ValueError(
        f"there is no file or folder {path} (paths start from the working directory, {Path.cwd()})"
    )


LogPath = Annotated[Path, AfterValidator(_existing)]
# One path may stand for a list of one.
LogPaths = Annotated[
    list[LogPath], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


Columns = Annotated[dict[str, str], AfterValidator(checked_columns)]
