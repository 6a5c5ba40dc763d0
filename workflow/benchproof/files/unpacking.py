"""The bytes of a log, gzipped or in a ZIP, within stated limits."""

import gzip
import io
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import zstandard

from benchproof.core.errors import CutOffError, StudyError
from benchproof.files.text import MAX_BYTES, check_size

MAX_UNPACKED = 16 * 2**30
MAX_SWELLING = 200  # times its packed size, once a file has passed MAX_BYTES
ZSTANDARD = 93  # ZIP's number for the method, which zipfile reads only from Python 3.14
DAMAGE = (OSError, EOFError, zlib.error, struct.error, zipfile.BadZipFile, zstandard.ZstdError)


def check_unpacked(path: Path, size: int) -> None:
    if size > MAX_UNPACKED:
        raise StudyError(f"{path}: it holds more than {MAX_UNPACKED // 2**30} GiB, the limit for one log.")
    if size > MAX_BYTES and size > MAX_SWELLING * path.stat().st_size:
        raise StudyError(
            f"{path}: it unpacks to more than {MAX_BYTES // 2**20} MiB and {MAX_SWELLING} times its size, "
            "the limit for a packed log. If you trust it, unpack it first."
        )


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except EOFError:
        raise CutOffError(f"{path}: it is cut off.") from None
    except DAMAGE as error:
        cause = getattr(error, "strerror", None) or error
        raise StudyError(f"{path}: it cannot be read ({cause}). Copy or save it again.") from None


@contextmanager
def unpacked(path: Path) -> Iterator[Any]:
    """A stream of bytes. Whoever reads it to its end must call `check_unpacked` on the way."""
    with _naming_damage(path), gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
        check_unpacked(path, path.stat().st_size)
        yield stream


@contextmanager
def unzipped(path: Path) -> Iterator[dict[str, Callable[[], bytes]]]:
    """By name, a function that reads each member. One that was written again replaces the earlier one."""
    with _naming_damage(path), path.open("rb") as file:
        # A ZIP lists its members at its end.
        if b"PK".startswith(file.read(2)) and not zipfile.is_zipfile(file):
            raise EOFError
        with zipfile.ZipFile(file) as packed:
            check_unpacked(path, sum(each.file_size for each in packed.infolist()))
            yield {each.filename: partial(_member, path, file, packed, each) for each in packed.infolist()}


def _member(path: Path, file: BinaryIO, packed: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Never more than the size that the member declares."""
    check_size(f"{path}, {member.filename!r}", max(member.file_size, member.compress_size))
    if member.flag_bits & 1 or member.compress_type not in {ZSTANDARD, zipfile.ZIP_DEFLATED, 0}:
        raise zipfile.BadZipFile(f"{member.filename!r} is encrypted, or packed by an unknown method")
    if member.compress_type != ZSTANDARD:
        with packed.open(member) as stream:
            return stream.read(member.file_size)
    file.seek(member.header_offset + 26)  # to the lengths of the name and the extra field
    file.seek(sum(struct.unpack("<HH", file.read(4))), io.SEEK_CUR)
    frames = file.read(member.compress_size)
    data = zstandard.ZstdDecompressor().stream_reader(frames, read_across_frames=True).read(member.file_size)
    if zlib.crc32(data) != member.CRC:
        raise zipfile.BadZipFile(f"the checksum of {member.filename!r} is wrong")
    return data
