"""Phrases that the audit's findings share."""

from collections.abc import Mapping
from typing import Any

from benchproof.report.findings import NO_NUMBER, decimal, percent


def score(row: Mapping[str, Any]) -> str:
    if row["score"] is None:
        return NO_NUMBER
    return f"{decimal(row['score'], 3)} ({decimal(row['ci_low'])} to {decimal(row['ci_high'])})"


def share(count: int, total: int, row: Mapping[str, Any]) -> str:
    return (
        f"{count} of {total} ({percent(row['ci_low'])} to {percent(row['ci_high'])})" if total else NO_NUMBER
    )
