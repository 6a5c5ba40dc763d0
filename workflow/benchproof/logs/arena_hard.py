"""Arena-Hard's `model_judgment/<judge>/<model>.jsonl`, v0.1 and v2.0: a model against the baseline."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import polars as pl

from benchproof.logs.answer_styles import Styles, answer_styles, answers_shown, styles_shown
from benchproof.logs.finding import JUDGMENTS, folder_above
from benchproof.logs.frames import BATTLES, Pair, frame_of
from benchproof.logs.log import Format, Log, Record, has, name_in, naming_faults, shown
from benchproof.logs.style import NO_STYLE

TOOL = "Arena-Hard"
NO_NAME, USUAL_BASELINE = "baseline", "gpt-4-0314"
# The score of the answer shown first, and its weight: unlike FastChat's, these are not mapped back.
SCORES = {
    **dict.fromkeys(["A>>B", "B<<A"], (1.0, 3.0)),
    **dict.fromkeys(["A>B", "B<A"], (1.0, 1.0)),
    **dict.fromkeys(["A=B", "B=A"], (0.5, 1.0)),
    **dict.fromkeys(["B>A", "A<B"], (0.0, 1.0)),
    **dict.fromkeys(["B>>A", "A<<B"], (0.0, 3.0)),
}
UNREAD = None, 1.0
MOSTLY = 0.8


def read(logs: Sequence[Log]) -> None:
    styles = answer_styles(logs)
    for _, group in groupby(logs, _benchmark):
        together = list(group)
        baseline = _baseline(together, styles[together[0].path])
        for log in together:
            with naming_faults(log.path):
                log.battles = frame_of(log.each(partial(_games, log, baseline, styles[log.path])), BATTLES)
    for log in logs:
        if log.battles.select((pl.col("model_a") == NO_NAME).any()).item():
            log.note(f'Arena-Hard\'s logs do not name the baseline, which is called "{NO_NAME}" here.')


def _benchmark(log: Log) -> Path | None:
    return folder_above(log.path, JUDGMENTS)


def _games(log: Log, baseline: str, styles: Styles, record: Record) -> Iterator[tuple[Any, ...]]:
    question = name_in(record, "question_id", "uid")
    models = name_in(record, "baseline", default=baseline), name_in(record, "model")
    games = [game or {} for game in record["games"]]
    if models[0] in styles:
        a, b = (styles.get(model, {}).get((question, 1), NO_STYLE) for model in models)
    else:
        a, b = styles_shown(_prompt(record))
    pair = Pair(TOOL, question, *models, name_in(record, "judge", default="judge"), 1, a, b)
    # A game that is missing is a verdict that failed.
    scores = [game.get("score") for game in [*games, {}, {}][:2]]
    (first, weight_1), (second, weight_2) = (
        SCORES.get(str(score).replace(" ", ""), UNREAD) for score in scores
    )
    for score in scores:
        if score and str(score).replace(" ", "") not in SCORES and len(log.notes) < 4:
            log.note(f"The score {shown(score)!r} is none of Arena-Hard's, and so counts as unread.")
    dropped = (None,) if "uid" in record and None in (first, second) else None  # as v2.0 does
    yield pair.battle(first, "a", weight_1, dropped)
    yield pair.battle(None if second is None else 1 - second, "b", weight_2, dropped)


def _prompt(record: Record) -> object:
    """Of the first game, which shows the baseline first."""
    game = (record["games"] or [None])[0] or {}
    prompt = game.get("user_prompt") or game.get("prompt")
    return prompt[-1]["content"] if isinstance(prompt, list) else prompt


def _baseline(logs: Sequence[Log], styles: Styles) -> str:
    """v0.1 does not name it. It was judged against itself, or else has answers and no verdicts."""
    rows, selves = Counter[str](), Counter[str]()
    for log in logs:
        with naming_faults(log.path):
            for model, is_named, meets_itself in Log(log.path, log.name).each(_signs):
                if is_named:
                    break
                rows[model] += 1
                selves[model] += meets_itself
    if not rows:
        return NO_NAME
    unjudged = [model for model in styles if model not in rows]
    alike = [model for model in rows if selves[model] >= MOSTLY * rows[model] >= 10 and len(rows) > 1]
    for names, sign in [
        (alike, "was judged against itself, or tied nearly always"),
        (unjudged, "alone has answers and no verdicts"),
        ([model for model in unjudged if model == USUAL_BASELINE], "is the usual one"),
    ]:
        if len(names) == 1:
            logs[0].note(
                f"Arena-Hard's logs do not name the baseline. It is taken to be {names[0]}, which {sign}."
            )
            return names[0]
    return NO_NAME


def _signs(record: Record) -> Iterator[tuple[str, bool, bool]]:
    answers = answers_shown(_prompt(record))
    tied = any((game or {}).get("score") == "A=B" for game in record["games"])
    yield name_in(record, "model"), "baseline" in record, answers[0] == answers[1] if answers else tied


FORMAT = Format(TOOL, has("model", "games"), read)
