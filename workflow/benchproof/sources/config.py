"""How a config names logs."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

from benchproof.core.config import ONE_OR_MORE, found_at
from benchproof.sources.columns import checked_columns

LogPath = Annotated[Path, AfterValidator(lambda path: found_at(path, Path.exists, "file or folder"))]
LogPaths = Annotated[list[LogPath], ONE_OR_MORE]


Columns = Annotated[dict[str, str], AfterValidator(checked_columns)]
