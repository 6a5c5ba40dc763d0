"""Put an output that is kept apart in the place where a user, or a user's rule, looks for it."""

import shutil
from pathlib import Path

from benchproof.core.errors import StudyError
from benchproof.core.records import write_atomically


def copy_table(kept: Path, wanted: Path) -> None:
    """For a table that is asked for by name, even if it is empty."""
    write_atomically(wanted, kept.read_bytes())


def copy_member(kept: Path, wanted: Path) -> None:
    """One file of a folder. Which files it holds depends on the data, so only now can that be known."""
    if not (kept / wanted.name).is_file():
        made = ", ".join(file.name for file in sorted(kept.glob(f"*{wanted.suffix}"))) or "none of this kind"
        raise StudyError(f"{wanted}: this study does not make it. Ask for one that it makes: {made}.")
    copy_table(kept / wanted.name, wanted)


def copy_folder(kept: Path, wanted: Path) -> None:
    """Nothing of an earlier run stays."""
    if wanted.exists():
        shutil.rmtree(wanted)
    shutil.copytree(kept, wanted, ignore=shutil.ignore_patterns(".*"))
