"""Audits that tell whether an LLM evaluation can be trusted."""

from collections.abc import Mapping
from typing import Any

from benchproof.core.results import MARGIN, Result

__version__ = "0.2.0"


def audit(paths: Any, labels: Any = None, columns: Mapping[str, str] | None = None) -> Result:
    """Audit logs or tables: a file, a folder, a data frame, or a list of them. It makes no call and no file.

    `labels` holds people's labels, and `columns` gives a table's own names for ours. The result has
    `answers`, `verdicts`, `notes` on what was read, and `tables`: polars frames by name, such as
    "scores/leaderboard". Bad input raises a `StudyError`.
    """
    from benchproof.runtime import audit as front_door  # Importing benchproof itself stays instant.

    return front_door.audit(paths, labels, columns)


def compare(old: Any, new: Any, margin: float = MARGIN, columns: Mapping[str, str] | None = None) -> Result:
    """Pair two runs by item. The verdict is a `fault` if the new one is worse, and `open` if undecided."""
    from benchproof.runtime import audit as front_door

    return front_door.compare(old, new, margin, columns)
