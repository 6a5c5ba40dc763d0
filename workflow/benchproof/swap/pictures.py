"""The SVG and PNG files that a table of pairs names. The Snakefile uses this, so it imports little."""

import re
import zlib
from contextlib import suppress
from pathlib import Path

from benchproof.core.answers import Answer
from benchproof.core.errors import StudyError, UnreadableError
from benchproof.files.rows import Row
from benchproof.files.text import read_text
from benchproof.sources.given import rows_of
from benchproof.svg.renderer import Renderer

FILE_NAME = re.compile(r"[^\n\0]{1,250}\.(?:svg|png|jpe?g|gif|webp)", re.IGNORECASE)
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
# These parts of a PNG draw nothing, and may name its maker.
METADATA = (b"tEXt", b"iTXt", b"zTXt", b"eXIf", b"tIME", b"caBX")
SIZE, MOST_BYTES = 800, 20 * 2**20


def pair_rows(table: Path) -> list[Row]:
    """The table's rows, with the names of picture files moved from response_a to picture_a, and so for b.

    An answer may be a file's name and no more. So names are pictures only if a file is there, or all are.
    """
    rows = rows_of("swap_pairs", table)
    cells = [(row, side, text) for row in rows for side in "ab" if (text := row[f"response_{side}"].strip())]
    names = [
        (row, side, text)
        for row, side, text in cells
        if FILE_NAME.fullmatch(text) and len(text.encode()) < 256
    ]
    if len(names) == len(cells) or any((table.parent / name).is_file() for _, _, name in names):
        for row, side, name in names:
            if not row[f"picture_{side}"].strip():
                row.cells |= {f"picture_{side}": name, f"response_{side}": ""}
    return rows


def picture_files(table: Path) -> list[Path]:
    """None if the table has a mistake, which the job that reads it will name."""
    with suppress(StudyError):
        return sorted(
            {file for row in pair_rows(table) for side in "ab" if (file := picture_file(row, side))}
        )
    return []


def picture_file(row: Row, side: str) -> Path | None:
    if not (name := row[f"picture_{side}"].strip()):
        return None
    file = row.path.parent / name
    if file.suffix.lower() not in (".svg", ".png"):
        raise row.error(f"{name[:200]} is neither an SVG nor a PNG file. Convert it.")
    if not file.is_file():
        raise row.error(f"there is no picture {file}. Paths start from the table's folder.")
    if file.stat().st_size > MOST_BYTES:
        raise row.error(f"{file} is larger than {MOST_BYTES // 2**20} MB, which is the limit.")
    return file


def as_shown(file: Path, renderer: Renderer, copy: Path) -> Answer:
    """The picture as pixels alone, saved at `copy`. A drawing that does not render is a failed answer."""
    gaps: list[str] = []
    if file.suffix.lower() == ".png":
        png = _without_metadata(file)
    else:
        try:
            png, gaps = renderer.render(read_text(file), SIZE)
        except UnreadableError as error:
            return Answer(status=error.status)
    copy.write_bytes(png)
    return Answer(status="given", picture=copy, flags=gaps)


def _without_metadata(file: Path) -> bytes:
    """Chunks are copied and not encoded anew, so the bytes, and a call's key, never depend on a library."""
    data, kept, start = file.read_bytes(), [PNG_SIGNATURE], len(PNG_SIGNATURE)
    while data.startswith(PNG_SIGNATURE) and start < len(data):
        end = start + 12 + int.from_bytes(data[start : start + 4])
        chunk, start = data[start:end], end
        if zlib.crc32(chunk[4:-4]) != int.from_bytes(chunk[-4:]):
            break
        if chunk[4:8] not in METADATA:
            kept.append(chunk)
        if chunk[4:8] == b"IEND":
            return b"".join(kept)
    raise StudyError(f"{file}: it is not a PNG picture, or is damaged. Save it again.")
