"""FastChat's `<judge>_pair.jsonl`: each row is a pair judged in both orders."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from benchproof.sources.answer_styles import Styles, answer_styles, answers_shown, styles_shown
from benchproof.sources.frames import BATTLES, Meeting, Shown, frame_of, place_of, shown_in
from benchproof.sources.log import Format, Log, Record, count_of, has, name_in, text_of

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
    text, judge = shown(record), judge_in(record, log.stem)
    a, b = (a, b) if a and b else styles_shown(text)
    pair = Meeting(TOOL, question, *models, judge, turn, a, b, prompt_in(record), place_of(log.rows, text))
    first, second = (SCORES.get(str(record.get(game)).lower()) for game in ("g1_winner", "g2_winner"))
    # FastChat drops a pair with any error, and counts orders that disagree as a tie.
    raw = None if first is None or second is None else first if first == second else 0.5
    yield pair.battle(first, "a", raw=(raw,))
    yield pair.battle(second, "b", raw=(raw,))


def shown(record: Record) -> Shown | None:
    replies = [str(record.get(game) or "") for game in ("g1_judgment", "g2_judgment")]
    if text := shown_in(record.get("question"), record.get("answer_1"), record.get("answer_2")):
        return text._replace(replies=replies)
    return answers_shown(record.get("g1_user_prompt"), *replies)


FORMAT = Format(TOOL, has("model_1", "model_2", "g1_winner"), read, shown=shown)
