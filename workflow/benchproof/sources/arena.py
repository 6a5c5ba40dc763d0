"""Arena's battles and MT-bench's votes, and any other JSON records of two models and a winner."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from benchproof.sources.answer_styles import counted_style
from benchproof.sources.battle_table import read_cells, shown_in_row
from benchproof.sources.cells import mapped, sheet_from
from benchproof.sources.columns import names_all
from benchproof.sources.frames import MODELS, PLACE, STYLES, Shown, place_of, shown_in
from benchproof.sources.log import Format, Log, Record, text_of
from benchproof.sources.style import AnswerStyle, style_of

TOOL = "Arena"
VOTERS_ONLY = {"anony", "judge_hash"}  # keys that only the Arena's own records of people's votes have
MAX_KEYS = 200


def read(log: Log) -> None:
    sheet = sheet_from(log.each(partial(_flat, log)), _column, MAX_KEYS)
    if VOTERS_ONLY.intersection((cells := sheet.frame).columns):
        voter = next((pl.col(key) for key in ("judge", "judge_hash") if key in cells), pl.lit(""))
        cells = cells.with_columns(judge="human " + voter.fill_null("")).drop("judge_hash", strict=False)
    read_cells(log, mapped(log, sheet._replace(frame=cells)), TOOL)


def _column(key: str, values: list[object]) -> list[str | None]:
    return [value if type(value) is str and value.isascii() else _cell(value) for value in values]


def _cell(value: object) -> str | None:
    if isinstance(value, float):
        return None if value != value else repr(value).removesuffix(".0")
    if isinstance(value, list):  # FastChat names a judge with its prompt.
        return _cell(value[0]) if value else None
    return None if value is None or isinstance(value, dict) else text_of(value)


def _flat(log: Log, record: Record) -> Iterator[Record]:
    """With counts in place of the conversations, which are most of a log."""
    log.refuse_copy(record, "question_id", "turn", "model_a", "model_b", "judge", "winner")
    if "conversation_a" in record or "conv_metadata" in record:
        metadata, place = record.pop("conv_metadata", None) or {}, place_of(log.record, shown(record))
        counts = [count for side in "ab" for count in _style(record, metadata, side)]
        record = dict(zip(STYLES, counts, strict=True)) | record | dict(zip(PLACE, place, strict=True))
    elif log.skipped or "record" in record:  # Until then, a record's place is its row's.
        record["record"] = log.record
    yield record


def shown(record: Record) -> Shown | None:
    """Of two conversations, the first question, and all that follows it up to the turn that was judged."""
    talks = [record.get(f"conversation_{side}") for side in "ab"]
    if not (isinstance(talks[0], list) and isinstance(talks[1], list) and talks[0]):
        return shown_in_row(record)
    turns = record["turn"] if isinstance(record.get("turn"), int) and record["turn"] else len(talks[0])
    a, b = (
        "\n\n".join("### User\n\n" * (each.get("role") == "user") + str(each.get("content")) for each in talk)
        for talk in (talks[0][1 : 2 * turns], talks[1][1 : 2 * turns])
    )
    return shown_in(talks[0][0].get("content"), a, b)


def _style(record: Record, metadata: Record, side: str) -> AnswerStyle:
    conversation = record.pop(f"conversation_{side}", None)
    if counts := counted_style(metadata, f"sum_assistant_{side}_tokens", f"_{side}"):
        return counts
    if not isinstance(conversation, list):
        return style_of(None)
    answers = [message.get("content") for message in conversation if message.get("role") == "assistant"]
    # MT-bench keeps both turns in every row, and the vote is on the one that `turn` names.
    turn = record.get("turn") if isinstance(record.get("turn"), int) else 0
    return style_of(answers[min(turn or 0, len(answers)) - 1] if answers else None)


def _recognises(record: Record) -> bool:
    return names_all(record, MODELS) or names_all(record, ["question", "winner"])


FORMAT = Format(TOOL, _recognises, read, shown=shown)
