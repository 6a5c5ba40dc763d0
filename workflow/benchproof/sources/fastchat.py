"""FastChat's `<judge>_pair.jsonl`: each row is a pair judged in both orders."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from benchproof.sources.answer_styles import Styles, answer_styles, styles_shown
from benchproof.sources.frames import BATTLES, Meeting, frame_of
from benchproof.sources.log import Format, Log, Record, count_of, has, name_in, text_of
from benchproof.sources.style import AnswerStyle, style_of

TOOL = "FastChat"
# Both games' winners are already mapped back to the models.
SCORES = {"model_1": 1.0, "model_2": 0.0, "tie": 0.5}


def read(log: Log) -> None:
    log.battles = frame_of(log.each(partial(_games, log, answer_styles(log))), BATTLES)


def judge_in(record: Record, stem: str) -> str:
    if isinstance(judge := record.get("judge"), list):
        return text_of(judge[0])
    return name_in(record, "judge_model", "judge", default=stem.removesuffix("_pair"))


def prompt_in(record: Record) -> str | None:
    """The name of the judge's prompt. It varies with a question's category and turn, within one run."""
    judge = record.get("judge")
    return text_of(judge[1]) if isinstance(judge, list) and judge[1:] else None


def _games(log: Log, styles: Styles, record: Record) -> Iterator[tuple[Any, ...]]:
    log.refuse_copy(record, "question_id", "turn", "model_1", "model_2", "judge", "g1_winner", "g2_winner")
    question, turn = name_in(record, "question_id"), count_of(record.get("turn") or 1)
    models = name_in(record, "model_1"), name_in(record, "model_2")
    a, b = (styles.get(model, {}).get((question, turn)) for model in models)
    shown = (a, b) if a and b else _styles(record)
    pair = Meeting(TOOL, question, *models, judge_in(record, log.stem), turn, *shown, prompt_in(record))
    first, second = (SCORES.get(str(record.get(game)).lower()) for game in ("g1_winner", "g2_winner"))
    # FastChat drops a pair with any error, and counts orders that disagree as a tie.
    raw = None if first is None or second is None else first if first == second else 0.5
    yield pair.battle(first, "a", raw=(raw,))
    yield pair.battle(second, "b", raw=(raw,))


def _styles(record: Record) -> tuple[AnswerStyle, AnswerStyle]:
    if "answer_1" in record:
        return style_of(record["answer_1"]), style_of(record.get("answer_2"))
    return styles_shown(record.get("g1_user_prompt"))


FORMAT = Format(TOOL, has("model_1", "model_2", "g1_winner"), read)
