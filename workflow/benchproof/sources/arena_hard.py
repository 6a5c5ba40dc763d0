"""Arena-Hard's `model_judgment/<judge>/<model>.jsonl`, v0.1 and v2.0: a model against the baseline."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import polars as pl

from benchproof.sources.answer_styles import ByTurn, Styles, answer_styles, answers_shown, styles_shown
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


def read(log: Log) -> None:
    log.kept = answer_styles(log)
    log.battles = frame_of(log.each(partial(_games, log)), BATTLES)


def finish(logs: Sequence[Log]) -> None:
    for _, group in groupby(logs, lambda log: folder_above(log.path, JUDGMENTS)):
        together = list(group)
        baseline = _baseline(together)
        for log in together:
            log.battles = log.battles.with_columns(pl.col("model_a").fill_null(baseline))
    # The counts in model_answer/ may be of tokens, so they serve for all of a baseline's pairs or for none.
    counted = [_with_styles(log.battles, log.kept) for log in logs]
    fuller = [*(_measured([log.battles for log in logs]) - _measured(counted))]
    for log, own in zip(logs, counted, strict=True):
        by_prompt = pl.when(pl.col("model_a").is_in(fuller))
        log.battles = log.battles.with_columns(by_prompt.then(name).otherwise(own[name]) for name in STYLES)


def _measured(parts: Sequence[pl.DataFrame]) -> Counter[str]:
    """By baseline, the verdicts whose lengths are known."""
    return Counter(pl.concat(parts).drop_nulls(["length_a", "length_b"])["model_a"])


def _with_styles(battles: pl.DataFrame, styles: Styles) -> pl.DataFrame:
    counts = (
        tuple(count for model in models for count in styles.get(model, {}).get((question, 1), NO_STYLE))
        for question, *models in battles.select("question", "model_a", "model_b").iter_rows()
    )
    return battles.with_columns(frame_of(counts, dict.fromkeys(STYLES, int)))


def _games(log: Log, record: Record) -> Iterator[tuple[Any, ...]]:
    question, model = name_in(record, "question_id", "uid"), name_in(record, "model")
    games, answers = [game or {} for game in record["games"]], shown(record)
    baseline: Any = name_in(record, "baseline", default="") or None  # v0.1 leaves it to `finish`.
    a, b = styles_shown(answers)
    judge, category = name_in(record, "judge", default="judge"), name_in(record, "category", default="")
    # v2.0 has a board for each category, with a baseline of its own.
    condition = category if baseline and category else None
    pair = Meeting(TOOL, question, baseline, model, judge, 1, a, b, condition, place_of(log.record, answers))
    # A game that is missing is a verdict that failed.
    scores = [str(game.get("score") or "").replace(" ", "") for game in [*games, {}, {}][:2]]
    (first, weight_1), (second, weight_2) = (SCORES.get(score, UNREAD) for score in scores)
    for score in scores:
        if score and score not in SCORES and len(log.notes) < 4:
            log.note(f"{log.shown(score)!r} is not one of Arena-Hard's scores, so it counts as unreadable.")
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
    games = pl.concat(log.battles for log in logs).filter(pl.col("model_a").is_null())
    tied = (pl.col("score_a") == 0.5).any().over(pl.int_range(pl.len()) // 2)  # in either game of a row
    games = games.with_columns(alike=pl.coalesce(pl.col("content_a") == pl.col("content_b"), tied))
    models = games.group_by("model_b").agg(pl.mean("alike"), rows=pl.len() // 2)
    alike = models.filter(pl.col("alike") >= MOSTLY, MOSTLY * pl.col("rows") >= 10, pl.len() > 1)["model_b"]
    unjudged = [
        model for model, own in logs[0].kept.items() if model not in models["model_b"] and _may_be(own, games)
    ]
    signs = [
        (alike.to_list(), "was judged against itself, or tied nearly always"),
        (unjudged, "is the only model with no verdicts whose answers fit"),
        ([model for model in unjudged if model == USUAL_BASELINE], "is the usual one"),
    ]
    name, sign = next(((names[0], sign) for names, sign in signs if len(names) == 1), (NO_NAME, ""))
    if games.height:
        taken = f"taken to be {name}, which {sign}" if sign else f'called "{name}" here'
        logs[0].note(f"Arena-Hard's logs do not name the baseline. It is {taken}.")
    return name


def _may_be(styles: ByTurn, games: pl.DataFrame) -> bool:
    """Whether these answers are as long as the baseline's, as far as the judge's prompts show those."""
    shown = games.drop_nulls("length_a").unique("question")
    lengths = pl.Series(
        [styles.get((each, 1), NO_STYLE).length for each in shown["question"]], dtype=pl.Int64
    )
    fit = shown.select(pl.corr("length_a", pl.lit(lengths), method="spearman").fill_nan(None)).item()
    return fit is None or fit >= MOSTLY


FORMAT = Format(TOOL, has("model", "games"), read, finish, shown=shown)
