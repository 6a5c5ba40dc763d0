"""The names that `--columns` may give to a table's own. The config checks them too, so this is light."""

from collections.abc import Mapping

from benchproof.core.errors import StudyError
from benchproof.files.rows import column_name

COLUMNS = (
    *("item", "score", "model", "task", "sample", "cluster", "prompt", "answer", "target", "judge", "reason"),
    *("label", "question", "turn", "model_a", "model_b", "winner", "shown_first", "response_a", "response_b"),
)


def checked_columns(columns: Mapping[str, str]) -> dict[str, str]:
    named = {column_name(ours): theirs.strip() for ours, theirs in columns.items()}
    for ours in named.keys() - set(COLUMNS):
        raise StudyError(
            f"columns: {ours!r} is unknown. Write OURS=THEIRS, with one of: {', '.join(COLUMNS)}."
        )
    return named
