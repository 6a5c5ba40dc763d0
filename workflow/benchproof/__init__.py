"""Audits that tell whether an LLM evaluation can be trusted."""

from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from benchproof.core.results import Result

__version__ = "0.2.0"


def audit(
    paths: str | PathLike[str] | Iterable[str | PathLike[str]], labels: str | PathLike[str] | None = None
) -> "Result":
    """Audit other tools' logs, from files or folders. It makes no call and writes no file.

    `labels` is a table or a log of people's votes. The result has `verdicts`, `notes` on what was read, and
    `tables`: polars frames by name, such as "swap/leaderboard". Bad input raises a `StudyError`.
    """
    from benchproof.runtime import audit as front_door  # Importing benchproof itself stays instant.

    return front_door.audit(paths, labels)
