"""swap/verdicts.csv: one row per judge, pair and condition. Every analysis of the audit starts from it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl

from benchproof.files.tables import load_table, write_table
from benchproof.swap.verdicts.reader import read_verdict

SCHEMA: dict[str, type[pl.DataType]] = {
    **dict.fromkeys(["pair", "judge", "order"], pl.String),
    "repeat": pl.Int64,
    **dict.fromkeys(["variant", "status", "verdict", "reply", "detail", "served_model"], pl.String),
    **dict.fromkeys(["evaluation_id", "first_sha256", "second_sha256", "shown_sha256"], pl.String),
}

Record = dict[str, Any]


def reading(reply: str, status: str, shown: str, pattern: str | None) -> Record:
    """The columns that follow from a reply. Whatever text a failed call carries is no verdict."""
    verdict = None
    if status in ("ok", "cut_off"):
        verdict = read_verdict(reply, shown=shown, cut_off=status == "cut_off", pattern=pattern)
    if status == "ok" and not verdict:
        status = "unreadable" if reply.strip() else "empty"
    return {"status": status, "verdict": verdict, "reply": reply}


def write_verdicts(path: Path, records: Iterable[Record]) -> None:
    write_table(path, pl.DataFrame(list(records), schema=SCHEMA))


def load_verdicts(path: Path) -> list[Record]:
    return load_table(path, text=SCHEMA).cast(pl.Schema(SCHEMA)).to_dicts()
