"""A replay runs no Python grader, so the archive holds what each of them decided."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from benchproof.core.errors import StudyError
from benchproof.core.records import read_json
from benchproof.core.text import printable
from benchproof.core.wording import listed
from benchproof.graders.config import ARCHIVE_MARK
from benchproof.graders.python import ARCHIVED_GRADES, Grades, archived_grades
from benchproof.runtime.archive.manifest import STORE

MEMBER = f"{STORE}/{ARCHIVED_GRADES}"
MARK_TEXT = """\
This folder was unpacked from an archive, which may come from anyone. While this file is here, benchproof
runs no Python grader in it, and uses the grades that the author stored.
Delete this file only if you have read the code that the config and the items name, and trust it.
"""


def grades_member(bills: Iterable[Path]) -> dict[str, Path | bytes]:
    merged: dict[str, Grades] = defaultdict(dict)
    for bill in bills:
        for label, grades in read_json(bill).get("grades", {}).items():
            if any(merged[label].setdefault(key, grade) != grade for key, grade in grades.items()):
                raise StudyError(
                    f"No archive was made: {label} gave one answer two different grades. If two files have "
                    "that name, rename one. Otherwise run with --forceall, which repeats no paid call."
                )
    return {MEMBER: json.dumps(merged, sort_keys=True).encode()} if merged else {}


def forbid_code(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ARCHIVE_MARK).write_text(MARK_TEXT)


def graders_not_run(folder: Path) -> list[str]:
    return sorted(map(printable, archived_grades(folder / STORE)))


def not_run_sentence(labels: Collection[str]) -> str:
    return (
        f"Code in an archive is never run: the replay used the author's stored grades for {listed(labels)}."
    )
