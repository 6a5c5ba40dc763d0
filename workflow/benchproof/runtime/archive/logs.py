"""Logs in an archive: those that were read, laid out as their tools wrote them."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from benchproof.core.errors import StudyError
from benchproof.files.text import MAX_BYTES
from benchproof.logs.finding import absolute, all_that_is_read, files_under
from benchproof.logs.recognising import read_all

Members = dict[str, Path | bytes]


def placed(
    paths: Sequence[Path], folder: str, labels: Path | None, are_labels: bool
) -> tuple[list[str], Members]:
    """The paths as the archive's config names them, and the members that they stand for."""
    found = read_all(paths, are_labels, but=labels)
    logs = {absolute(log.path) for log in found.logs}
    kept = logs | {file for log in found.logs for file in log.companions}
    kept |= {absolute(log.path) for log, cause in found.others if cause}
    # A file that is no log may be private. An empty one keeps its place in the account.
    emptied = {absolute(log.path) for log, cause in found.others if not cause}
    places: list[str] = []
    members: Members = {}
    for number, path in enumerate(paths, start=1):
        own = [absolute(file) for file in files_under(path)]
        if logs.isdisjoint(own):
            continue  # It holds only what is read beside another path's logs.
        names = {
            file: PurePosixPath(folder, str(number), name) for file, name in all_that_is_read(path).items()
        }
        members |= {
            str(name): _whole(file) if file in kept else b""
            for file, name in names.items()
            if file in kept | emptied
        }
        depth = len(own[0].relative_to(absolute(path)).parts)
        places.append(str([names[own[0]], *names[own[0]].parents][depth]))
    return places, members


def _whole(file: Path) -> Path:
    if file.stat().st_size > MAX_BYTES:
        raise StudyError(
            f"No archive was made: {file} holds more than {MAX_BYTES // 2**20} MiB, the limit for one of its "
            "files. Gzip it, or split it, and audit that."
        )
    return file
