"""FastChat's `<judge>_single.jsonl`: one answer, rated out of 10."""

from collections.abc import Iterator
from functools import partial

from benchproof.logs.fastchat import TOOL, judge_in
from benchproof.logs.frames import ANSWERS, frame_of
from benchproof.logs.graded import failed, scored
from benchproof.logs.log import Format, Log, Record, count_of, has, name_in, one_at_a_time

BEST = 10


def read(log: Log) -> None:
    log.answers = frame_of(log.each(partial(_rating, log)), ANSWERS)
    log.note(f"FastChat's ratings out of {BEST} are given as shares, and a question's turns as its samples.")


def _rating(log: Log, record: Record) -> Iterator[Record]:
    judge, rating = judge_in(record, log.stem), record["score"]
    # For a rating that it could not read, FastChat writes -1.
    is_read = isinstance(rating, int | float) and 0 <= rating <= BEST
    yield {
        "tool": TOOL,
        "task": f"ratings by {judge}",
        "model": name_in(record, "model"),
        "item": name_in(record, "question_id"),
        "sample": count_of(log.rows),
        "scorer": "rating",
        "check": "rating",
        "main": True,
        "judge": judge,
    } | (scored(rating / BEST) if is_read else failed("grader_failed", "no rating could be read", None))


FORMAT = Format(TOOL, has("question_id", "model", "judge", "score"), one_at_a_time(read))
