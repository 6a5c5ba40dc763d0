"""Text files that users save."""

import re
from pathlib import Path

from benchproof.core.errors import StudyError

MAX_BYTES = 256 * 2**20


def check_size(place: Path | str, size: int) -> None:
    if size > MAX_BYTES:
        raise StudyError(f"{place}: it holds more than {MAX_BYTES // 2**20} MiB, the limit for one file.")


def read_text(path: Path) -> str:
    """The file's text, with the line ends of any system as newlines."""
    from charset_normalizer import from_path

    check_size(path, path.stat().st_size)
    # With so small a sample nothing is guessed from the words, which must always give the same calls.
    encodings = ["utf_8", "utf_16", "utf_32", "cp1252"]
    text = from_path(path, steps=1, chunk_size=1, threshold=99, cp_isolation=encodings).best()
    if text is None:
        raise StudyError(f"{path}: it is not text in a known encoding. Save it as UTF-8.")
    return re.sub(r"\r\n?", "\n", str(text))
