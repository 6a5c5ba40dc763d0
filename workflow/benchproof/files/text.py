"""Text files that users save, and the templates among them."""

import re
from pathlib import Path

from benchproof.core.errors import StudyError

MAX_BYTES = 256 * 2**20


def check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise StudyError(f"{path}: it holds more than {MAX_BYTES // 2**20} MiB, the limit for one file.")


def read_text(path: Path) -> str:
    """The file's text, with the line ends of any system as newlines."""
    from bs4 import UnicodeDammit  # Slow to import, and most jobs read no user's file.

    check_size(path, path.stat().st_size)
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup
    return re.sub(r"\r\n?", "\n", text or "")
