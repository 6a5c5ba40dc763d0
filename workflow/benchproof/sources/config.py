"""How a config names logs."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator


def _existing(path: Path) -> Path:
    if (path := path.expanduser()).exists():
        return path
    raise ValueError(
        f"there is no file or folder {path} (paths start from the working directory, {Path.cwd()})"
    )


LogPath = Annotated[Path, AfterValidator(_existing)]
# One path may stand for a list of one.
LogPaths = Annotated[
    list[LogPath], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]
