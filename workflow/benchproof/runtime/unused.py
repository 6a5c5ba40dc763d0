"""Name the columns of a user's tables that nothing reads. A rule gives each table under its config key."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from benchproof.files.reader import NoHeaderError, read_rows
from benchproof.files.rows import ERRORS, unused_columns

SIDES = [f"{name}_{side}" for name in ("response", "picture", "model", "status") for side in "ab"]
ABOUT_A_REPLY = ("repeat", "variant", "status", "served_model", "first_sha256", "second_sha256")
READ = {
    "grid_items": ("item", "prompt"),
    "swap_pairs": ("pair", "question", "prompt", *SIDES),
    "swap_prompts": ("pair", "prompt"),
    "swap_verdicts": ("pair", "judge", "order", "reply", *ABOUT_A_REPLY),
    "director_answers": ("model", "item", "id", "answer", "call_status", *ERRORS),
    "director_labelled_checks": ("id", "check", "target", "text", "expected", "kind"),
}


def notes_on(files: Mapping[str, Path]) -> Iterator[str]:
    for name in filter(files.get, READ):
        with suppress(NoHeaderError):  # Prompts may be plain lines.
            yield from unused_columns(read_rows(files[name], [READ[name]]), READ[name])
