"""FastChat's `<judge>_pair.jsonl`: each row is a pair judged in both orders."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from benchproof.sources.answer_styles import Styles, answer_styles, answers_shown, styles_shown
from benchproof.sources.finding import JUDGMENTS, absolute
from benchproof.sources.frames import BATTLES, Meeting, Shown, frame_of, place_of, shown_in
from benchproof.sources.log import Format, Log, Record, count_of, has, name_in, text_of

TOOL = "FastChat"
# Both games' winners are already mapped back to the models.
SCORES = {"model_1": 1.0, "model_2": 0.0, "tie": 0.5}


def read(log: Log) -> None:
    log.battles = frame_of(log.each(partial(_games, log, answer_styles(log))), BATTLES)


def finish(logs: Sequence[Log]) -> None:
    """Several benchmarks are kept apart, by their folders. FastChat's default one keeps its names."""
    benches = [_bench_of(absolute(log.path).parent) for log in logs]
    if len({*benches} - {""}) < 2:
        return
    for log, bench in zip(logs, benches, strict=True):
        if bench not in ("", "mt_bench"):
            log.battles = log.battles.with_columns(pl.col("judge", "question") + f" on {bench}")
            for run in log.runs:
                run.task += f" on {bench}"


def _bench_of(folder: Path) -> str:
    name = folder.parent.name
    return name if folder.name == JUDGMENTS and name.endswith("bench") else ""


def judge_in(record: Record, stem: str) -> tuple[str, str | None]:
    """The judge, and the name of its prompt, which varies with a question's category and turn in one run."""
    if isinstance(judge := record.get("judge"), list):
        return text_of(judge[0]), text_of(judge[1]) if judge[1:] else None
    return name_in(record, "judge_model", "judge", default=stem.removesuffix("_pair")), None


def _games(log: Log, styles: Styles, record: Record) -> Iterator[tuple[Any, ...]]:
    log.refuse_copy(record, "question_id", "turn", "model_1", "model_2", "judge", "g1_winner", "g2_winner")
    question, turn = name_in(record, "question_id"), count_of(record.get("turn") or 1)
    a, b, text = name_in(record, "model_1"), name_in(record, "model_2"), shown(record)
    judge, prompt = judge_in(record, log.stem)
    beside = styles.get(a, {}).get((question, turn)), styles.get(b, {}).get((question, turn))
    # A rerun overwrites model_answer/, so only the judge's prompt is sure to hold what was judged.
    style_a, style_b = (beside[0], beside[1]) if beside[0] and beside[1] and not text else styles_shown(text)
    pair = Meeting(TOOL, question, a, b, judge, turn, style_a, style_b, prompt, place_of(log.record, text))
    first = SCORES.get(str(record.get("g1_winner")).lower())
    second = SCORES.get(str(record.get("g2_winner")).lower())
    # FastChat drops a pair with any error, and counts orders that disagree as a tie.
    raw = None if first is None or second is None else first if first == second else 0.5
    yield pair.battle(first, "a", raw=(raw,))
    yield pair.battle(second, "b", raw=(raw,))


def shown(record: Record) -> Shown | None:
    replies = [str(record.get("g1_judgment") or ""), str(record.get("g2_judgment") or "")]
    in_fork = shown_in(record.get("question"), record.get("answer_1"), record.get("answer_2"), replies)
    return in_fork or answers_shown(record.get("g1_user_prompt"), *replies)


FORMAT = Format(TOOL, has("model_1", "model_2", "g1_winner"), read, finish, shown=shown)
