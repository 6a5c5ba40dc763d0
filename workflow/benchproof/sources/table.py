"""A user's own table or export, as CSV, xlsx, JSON or Parquet: of verdicts on pairs, or of scores."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from benchproof.core.data import PLAIN_TABLE
from benchproof.files.reader import NoHeaderError, Required, as_cell
from benchproof.files.rows import column_name
from benchproof.files.sheets import Sheet, read_sheet
from benchproof.sources import battle_table, score_table
from benchproof.sources.cells import mapped, sheet_from, unknown_table
from benchproof.sources.columns import OF_PAIRS, OF_SCORES, names_all, renaming
from benchproof.sources.finding import JSON, TABLES, suffix_of
from benchproof.sources.frames import BY_PAIR, MODELS
from benchproof.sources.log import CellError, Format, Log, Record, text_of
from benchproof.sources.ragas import is_ragas

SUFFIXES = frozenset({*TABLES, ".parquet"})
MOST_KEYS = 2_500


def read(log: Log) -> None:
    read_table(log, sheet_in(log))


def read_table(log: Log, sheet: Sheet) -> None:
    log.rows += sheet.frame.height
    sheet = mapped(log, sheet)
    if log.holds_labels or names_all(sheet.frame.columns, MODELS):
        if names_all(sheet.frame.columns, ["response_a"]):  # The text is here, and not where `record` says.
            sheet = sheet._replace(frame=sheet.frame.drop("record", strict=False))
        by_pair = log.holds_labels and not _names_questions(sheet.frame.columns)
        battle_table.read_cells(log, sheet, BY_PAIR if by_pair else PLAIN_TABLE)
    else:
        score_table.read_scores(log, sheet)


def _names_questions(columns: list[str]) -> bool:
    ids = (theirs for theirs, ours in renaming(columns, OF_PAIRS).items() if ours == "question")
    return any(column_name(each).startswith(("question", "prompt")) for each in ids)


def sheet_in(log: Log) -> Sheet:
    if suffix_of(log.path) in JSON:
        return _of_records(log)
    theirs = tuple(name for each in log.state.columns.values() for name in (each, each.partition(".")[0]))
    items = (*OF_SCORES["item"], *OF_SCORES["prompt"], *theirs)
    headers: list[Required] = [[OF_PAIRS[name] for name in MODELS], [items]]
    try:
        return read_sheet(log.path, *headers, *[[OF_PAIRS["question"]]] * log.holds_labels)
    except NoHeaderError as error:
        cause = "it has no column item, and no columns model_a and model_b"
        raise unknown_table(log, cause, error.columns) from None


def _of_records(log: Log) -> Sheet:
    values = log.values()
    if not (first := [*islice(values, 2)]):
        raise NoHeaderError(f"{log.path}: it is empty.")
    if first[1:]:
        return sheet_of_records(log, chain(first, values))
    del log.spans[:]  # The one value is the whole table, and not a row.
    return sheet_of_records(log, _records_in(log, first[0]))


def sheet_of_records(log: Log, records: Iterable[Any]) -> Sheet:
    """A nested value is kept, as JSON, only in the first record and where `columns` leads into it."""
    paths = [each.partition(".") for each in log.state.columns.values()]
    wanted = {"user_input", *(column_name(key) for key, _, _ in paths)}
    entered = {column_name(key) for key, _, inner in paths if inner}

    def cell(key: str, value: Any, is_first: bool) -> str | None:
        if isinstance(value, dict | list) and column_name(key) not in entered:
            if isinstance(value, list) and all(isinstance(each, str) for each in value):
                return text_of(score_table.OR.join(value))
            return as_cell(value) if is_first or column_name(key) in wanted else None
        return None if value is None else as_cell(value)

    def column(key: str, values: list[Any]) -> list[str | None]:
        return [cell(key, value, not number) for number, value in enumerate(values)]

    return sheet_from((each if isinstance(each, dict) else {} for each in records), column, MOST_KEYS)


def _records_in(log: Log, document: Any) -> list[Any]:
    """One JSON object may hold a list of records, a record for each id, or lists of ids."""
    if not isinstance(document, dict):
        return [document]
    if records := _as_pandas_writes(document):
        return records
    if _recognises(document):
        return [document]
    if all(isinstance(each, dict) for each in document.values()) and len(document) > 1:
        keyed = [{"key": key} | each for key, each in document.items()]
        if len({tuple(each) for each in keyed}) <= len(keyed) / 2:
            return keyed
    match document:
        case {"cases": list(cases), "failures": [{"error_message": _}, *_] as crashed}:  # pydantic-evals
            return [*cases, *crashed]
    if lists := [*_lists_in(document, depth=3)]:
        return max(lists, key=len)
    ids = {key: each for key, each in document.items() if _lists_ids(each)}
    if any(ids.values()):
        return _memberships(log, ids)
    return [{"key": key} | (v if isinstance(v, dict) else {"value": v}) for key, v in document.items()]


def _as_pandas_writes(document: Record) -> list[Record]:
    """A mapping of rows for each column, or the columns' names beside the rows' values."""
    match document:
        case {"columns": [str(), *_] as names, "data": [list(), *_] as rows}:
            return [dict(zip(names, row, strict=False)) for row in rows]
    if not all(isinstance(each, dict) for each in document.values()):
        return []
    index, is_known = dict.fromkeys(chain(*document.values())), _recognises(document)
    if not (all(map(str.isdigit, index)) and (is_known or len(index) > len(document))):
        return []
    own = ({name: column.get(row) for name, column in document.items()} for row in index)
    return [each if is_known else {"key": row} | each for row, each in zip(index, own, strict=True)]


def _lists_in(document: Record, depth: int) -> Iterator[list[Any]]:
    for each in document.values():
        if isinstance(each, list) and each and isinstance(each[0], dict):
            yield each
        elif isinstance(each, dict) and depth:
            yield from _lists_in(each, depth - 1)


def _lists_ids(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, str | int) for each in value)


def _memberships(log: Log, lists: dict[str, list[Any]]) -> list[Record]:
    """As SWE-bench reports. A list of those that passed gives no score without a list of the others."""
    members, score = {key: set(each) for key, each in lists.items()}, log.state.columns.get("score", "")
    is_alone = score in members and f"un{score}" not in members
    if is_alone and not any(members[score] < each for each in members.values()):
        raise CellError(
            f"{log.path}: it lists the items in {score}, but not all that were tried, so any score would be "
            "too high. Give the report that has an entry for each item."
        )
    every = dict.fromkeys(chain(*lists.values()))
    return [{"key": key} | {name: key in own for name, own in members.items()} for key in every]


def _recognises(record: Record) -> bool:
    sets = [[name, *grade] for name in ("item", "prompt") for grade in (["score"], ["answer", "target"])]
    return any(names_all(record, each, OF_SCORES) for each in sets) or is_ragas(record)


FORMAT = Format(PLAIN_TABLE, _recognises, read, suffixes=SUFFIXES, shown=battle_table.shown_in_row)
