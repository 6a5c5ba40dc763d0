"""Arena-Hard's `model_judgment/<judge>/<model>.jsonl`, v0.1 and v2.0: a model against the baseline."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from benchproof.sources.answer_styles import Styles, answer_styles, answers_shown, styles_shown
from benchproof.sources.finding import JUDGMENTS, folder_above
from benchproof.sources.frames import BATTLES, STYLES, Meeting, Shown, frame_of, place_of
from benchproof.sources.log import Format, Log, Record, has, name_in
from benchproof.sources.style import NO_STYLE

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


class Signs(NamedTuple):
    """What shows which model is the baseline, where the rows do not say."""

    styles: Styles
    rows: Counter[str]
    against_itself: Counter[str]


def read(log: Log) -> None:
    log.kept = Signs(answer_styles(log), Counter(), Counter())
    log.battles = frame_of(log.each(partial(_games, log)), BATTLES)


def finish(logs: Sequence[Log]) -> None:
    for _, group in groupby(logs, _benchmark):
        together = list(group)
        baseline = _baseline(together)
        for log in together:
            log.battles = _with_styles(log.battles.with_columns(pl.col("model_a").fill_null(baseline)), log)
            if baseline == NO_NAME and log.kept.rows:
                log.note(f'Arena-Hard\'s logs do not name the baseline, which is called "{NO_NAME}" here.')


def _with_styles(battles: pl.DataFrame, log: Log) -> pl.DataFrame:
    """The counts in model_answer/ replace those from the judge's prompt, if the baseline has them too."""
    styles: Styles = log.kept.styles
    if battles.is_empty() or not set(battles["model_a"]) <= styles.keys():
        return battles
    counts = (
        tuple(count for model in models for count in styles.get(model, {}).get((question, 1), NO_STYLE))
        for question, *models in battles.select("question", "model_a", "model_b").iter_rows()
    )
    return battles.with_columns(frame_of(counts, dict.fromkeys(STYLES, int)))


def _benchmark(log: Log) -> Path | None:
    return folder_above(log.path, JUDGMENTS)


def _games(log: Log, record: Record) -> Iterator[tuple[Any, ...]]:
    question, model = name_in(record, "question_id", "uid"), name_in(record, "model")
    games, answers = [game or {} for game in record["games"]], shown(record)
    baseline: Any = name_in(record, "baseline", default="") or None  # v0.1 leaves it to `finish`.
    if not baseline:
        tied = any(game.get("score") == "A=B" for game in games)
        log.kept.rows[model] += 1
        log.kept.against_itself[model] += answers.a == answers.b if answers else tied
    a, b = styles_shown(answers)
    judge, category = name_in(record, "judge", default="judge"), name_in(record, "category", default="")
    # v2.0 has a board for each category, with a baseline of its own.
    condition = category if baseline and category else None
    pair = Meeting(TOOL, question, baseline, model, judge, 1, a, b, condition, place_of(log.rows, answers))
    # A game that is missing is a verdict that failed.
    scores = [game.get("score") for game in [*games, {}, {}][:2]]
    (first, weight_1), (second, weight_2) = (
        SCORES.get(str(score).replace(" ", ""), UNREAD) for score in scores
    )
    for score in scores:
        if score and str(score).replace(" ", "") not in SCORES and len(log.notes) < 4:
            log.note(f"The score {log.shown(score)!r} is none of Arena-Hard's, and so counts as unread.")
    dropped = (None,) if "uid" in record and None in (first, second) else None  # as v2.0 does
    yield pair.battle(first, "a", weight_1, dropped)
    yield pair.battle(None if second is None else 1 - second, "b", weight_2, dropped)


def shown(record: Record) -> Shown | None:
    """As the first game has it, with the baseline first."""
    games = [game or {} for game in record["games"] or [None]]
    prompt = games[0].get("user_prompt") or games[0].get("prompt")
    replies = (game.get("judgment") for game in games)
    return answers_shown(
        prompt[-1]["content"] if isinstance(prompt, list) else prompt,
        *(reply.get("answer") if isinstance(reply, dict) else reply for reply in replies),
    )


def _baseline(logs: Sequence[Log]) -> str:
    """v0.1 does not name it. It was judged against itself, or else has answers and no verdicts."""
    styles: Styles = logs[0].kept.styles
    rows = sum((log.kept.rows for log in logs), Counter[str]())
    selves = sum((log.kept.against_itself for log in logs), Counter[str]())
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


FORMAT = Format(TOOL, has("model", "games"), read, finish, shown=shown)
