"""The bytes of a log, gzipped or in a ZIP, within stated limits."""

import gzip
import io
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import zstandard

from benchproof.core.errors import CutOffError, StudyError
from benchproof.files.text import MAX_BYTES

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


class _Metered(io.RawIOBase):
    def __init__(self, path: Path, stream: io.BufferedIOBase) -> None:
        self._path, self._stream, self._size = path, stream, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        self._size += count
        check_unpacked(self._path, self._size)
        return count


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
def unpacked(path: Path) -> Iterator[io.BufferedReader]:
    with _naming_damage(path), gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
        check_unpacked(path, path.stat().st_size)
        yield io.BufferedReader(_Metered(path, stream), 2**16)


class Zip:
    def __init__(self, path: Path, packed: zipfile.ZipFile, file: BinaryIO) -> None:
        check_unpacked(path, sum(member.file_size for member in packed.infolist()))
        self._path, self._packed, self._file = path, packed, file
        # A member that was written again replaces the earlier one.
        self.names = list(dict.fromkeys(packed.namelist()))

    def read(self, name: str) -> bytes:
        """Never more than the size that the member declares."""
        member = self._packed.getinfo(name)
        if max(member.file_size, member.compress_size) > MAX_BYTES:
            raise StudyError(f"{self._path}: {name!r} holds more than {MAX_BYTES // 2**20} MiB, the limit.")
        if member.flag_bits & 1 or member.compress_type not in {ZSTANDARD, zipfile.ZIP_DEFLATED, 0}:
            raise zipfile.BadZipFile(f"{name!r} is encrypted, or packed by neither Zstandard nor deflate")
        if member.compress_type != ZSTANDARD:
            with self._packed.open(member) as stream:
                return stream.read(member.file_size)
        self._file.seek(member.header_offset + 26)  # to the lengths of the name and the extra field
        self._file.seek(sum(struct.unpack("<HH", self._file.read(4))), io.SEEK_CUR)
        frames = self._file.read(member.compress_size)
        data = (
            zstandard.ZstdDecompressor().stream_reader(frames, read_across_frames=True).read(member.file_size)
        )
        if zlib.crc32(data) != member.CRC:
            raise zipfile.BadZipFile(f"the checksum of {name!r} is wrong")
        return data


@contextmanager
def unzipped(path: Path) -> Iterator[Zip]:
    with _naming_damage(path), path.open("rb") as file:
        # A ZIP lists its members at its end.
        if b"PK".startswith(file.read(2)) and not zipfile.is_zipfile(file):
            raise EOFError
        with zipfile.ZipFile(file) as packed:
            yield Zip(path, packed, file)
