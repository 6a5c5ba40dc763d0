"""Read a user's table of replies that were recorded elsewhere."""

import re
from collections import Counter
from pathlib import Path

from benchproof.core.answers import GAPS
from benchproof.core.errors import StudyError
from benchproof.core.results import Tables
from benchproof.core.text import one_spelling
from benchproof.files.rows import Row, column_name
from benchproof.files.tables import table_of
from benchproof.sources.given import rows_of
from benchproof.swap.pairs import Pair, load_pairs, sha256
from benchproof.swap.verdicts.reader import reading

MAX_JUDGES = 200
ORDERS = {name: name for name in ("original", "repeat", "reversed", "variant")} | {
    "repeated": "repeat",
    "reverse": "reversed",
    "swapped": "reversed",
}
KEPT_STATUSES = ("cut_off", "refused", "rejected", "error", *GAPS)


def import_verdicts(
    table: Path, pattern: str | None, pairs: Path | None = None, manifest: Path | None = None
) -> Tables:
    known = {pair.name: pair for pair in load_pairs(pairs, manifest)} if pairs and manifest else {}
    rows = rows_of("swap_verdicts", table)
    judges = one_spelling([row.name("judge") for row in rows])
    names = one_spelling([row.name("pair") for row in rows], known)
    if len(set(judges)) > MAX_JUDGES:
        raise StudyError(f"{table}: the table names more than {MAX_JUDGES} judges, which is the limit.")
    repeats = Counter[tuple[str, str]]()
    first_seen: dict[tuple[object, ...], Row] = {}
    records = []
    for row, judge, name in zip(rows, judges, names, strict=True):
        order, number = _order(row)
        repeats[judge, name] += order == "repeat"
        key = {
            "pair": name,
            "judge": judge,
            "order": order,
            "repeat": (repeats[judge, name] if number is None else number) if order == "repeat" else None,
            "variant": row.name("variant") if order == "variant" else None,
        }
        if (earlier := first_seen.setdefault(tuple(key.values()), row)) is not row:
            raise row.error(
                f"it is a duplicate of {earlier.place} (pair {name!r}, judge {judge!r}, order {order!r}). "
                "Delete one of them, or mark a second pass in the original order as a further repeat."
            )
        status = column_name(row["status"])
        shown = _shown(row, order, known.get(name)) if known else ""
        read = reading(row["reply"].strip(), status if status in KEPT_STATUSES else "ok", shown, pattern)
        records.append(key | read | {"served_model": row["served_model"].strip() or None})
    simulated = any(row.simulated for row in rows)
    return {"verdicts": table_of("swap/verdicts", records).with_columns(simulated=simulated)}


def _order(row: Row) -> tuple[str, int | None]:
    """A repeat may have its number in the same cell ("repeat 2") or in a column of its own."""
    written = re.fullmatch(r"([a-z]+)(?:(?<=repeat)_?(\d{1,4}))?", column_name(row.name("order")))
    if not written or written[1] not in ORDERS:
        raise row.error(f"order is {row.name('order')[:60]!r}. Write original, repeat, reversed or variant.")
    order = ORDERS[written[1]]
    number = written[2] or (row.number("repeat", 0, 10_000) if order == "repeat" else None)
    return order, None if number is None else int(number)


def _shown(row: Row, order: str, pair: Pair | None) -> str:
    """The text that the judge saw, where swap.pairs gives it. Hashes in the row must be that text's."""
    if not pair:
        raise row.error(f"the pair {row.name('pair')!r} is not in swap.pairs.")
    first, second = (pair.b, pair.a) if order == "reversed" else (pair.a, pair.b)
    for column, response in {"first_sha256": first, "second_sha256": second}.items():
        if row[column].strip().lower() not in ("", sha256(response)):
            raise row.error(f"by its {column}, the judge saw another response than swap.pairs gives.")
    return pair.material
