"""AlpacaEval's `annotations.json`: a model against the baseline, in one order, which is not saved."""

import math
import random
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

import polars as pl

from benchproof.sources.finding import absolute, portable
from benchproof.sources.frames import BATTLES, UNNAMED, Meeting, Shown, frame_of, id_of, place_of, shown_in
from benchproof.sources.log import MISSHAPEN, Format, Log, Record, has, name_in, text_of
from benchproof.sources.style import style_of

TOOL = "AlpacaEval"
# The judge's words for the answers shown first and second.
TOKENS = [("m", "M"), ("A", "B")]
BASELINES = {"gpt4_1106_preview", "text_davinci_003"}
UNSHUFFLED = {"lmsys_gpt4", "aviary_gpt4"}
AGREEMENT, ENOUGH = 0.98, 20  # of the completions, for a way of recovering the order to count as checked
ORDERS = {
    "assumed": "Its default shuffle is assumed, since the logs have too few completions to check it by.",
    "recovered": "The order was worked out from the judge's completions.",
}


def read(log: Log) -> None:
    log.battles = frame_of(log.each(partial(_battle, log)), BATTLES | {"seeded": str, "asked": bool})


def finish(logs: Sequence[Log]) -> None:
    known = pl.concat(log.battles for log in logs).drop_nulls("shown_first")
    first, revealed = pl.col("shown_first"), pl.coalesce("shown_first", "seen")
    # An instruction has one order for all models: the default seed's, unless completions deny it.
    seen = known.group_by("judge", "question").agg(seen=first.first(), alike=first.n_unique() == 1)
    seen = seen.filter(pl.col("alike").mean().over("judge") >= AGREEMENT, "alike")
    checks = known.group_by("judge").agg(agreed=(first == pl.col("seeded")).mean(), checks=pl.len())
    seeded = pl.when(pl.col("agreed").fill_null(1) >= AGREEMENT).then("seeded")
    shown_first = pl.when("asked").then(pl.coalesce(revealed, seeded))
    is_checked = revealed.is_not_null() | (pl.col("checks") >= ENOUGH)
    how = pl.when(is_checked).then(pl.lit("recovered")).otherwise(pl.lit("assumed"))
    order = pl.when(shown_first.is_null()).then(pl.lit("unknown")).otherwise(how)
    for log in logs:
        battles = log.battles.join(seen, ["judge", "question"], "left", maintain_order="left")
        battles = battles.join(checks, "judge", "left", maintain_order="left")
        log.battles = battles.with_columns(shown_first=shown_first, order=order).select(*BATTLES)
        for kind, sentence in ORDERS.items():
            if kind in log.battles["order"]:
                log.note(f"AlpacaEval does not save which answer came first. {sentence}")


def _battle(log: Log, record: Record) -> Iterator[tuple[Any, ...]]:
    instruction, judge = text_of(record["instruction"]), name_in(record, "annotator", default=log.stem)
    a, b = (name_in(record, f"generator_{n}", default=UNNAMED[n - 1]) for n in (1, 2))
    if (a, b) == UNNAMED and (named := name_in(record, "generator", default="")) in BASELINES:
        model = _folder_of(log, judge)  # Its outputs had no name.
        a, b = (named, model) if model != named else UNNAMED
    first, second = record.get("output_1"), record.get("output_2")
    question, seeded = _question(instruction)
    score_a = _score_a(record.get("preference"))
    place = place_of(log.record, shown(record))
    pair = Meeting(TOOL, question, a, b, judge, 1, style_of(first), style_of(second), place=place)
    asked = not (first is not None and first == second and score_a == 0.5)  # Identical answers are not sent.
    completion = record.get("raw_completion") or record.get("preference_raw_completion")
    battle = pair.battle(score_a, _revealed(completion, score_a))
    yield *battle, None if judge in UNSHUFFLED else seeded, asked


def _folder_of(log: Log, judge: str) -> str:
    """Annotations are saved under <model>/ or <model>/<judge>/."""
    folder = absolute(log.path).parent
    return portable((folder.parent if folder.name == judge else folder).name)


def shown(record: Record) -> Shown | None:
    return shown_in(record["instruction"], record.get("output_1"), record.get("output_2"))


@lru_cache(maxsize=4096)
def _question(instruction: str) -> tuple[str, str]:
    """Its id, and the side that AlpacaEval's default seed shows first."""
    return id_of(instruction.strip()), random.Random(f"is_switched_outputs{instruction}0").choices("ab")[0]


def _score_a(preference: Any) -> float | None:
    """From 1 for the baseline to 2 for the model. Old logs write a tie as 0."""
    try:
        value = float(preference)
    except (TypeError, ValueError):
        return None
    return 0.5 if value == 0 else 2 - value if 1 <= value <= 2 else None


def _revealed(completion: Any, score_a: float | None) -> str | None:
    """The judge's word is about positions and the score about models, so together they give the order."""
    try:
        for_first = _chance_of_first(completion)
    except MISSHAPEN:
        return None
    if for_first is None or score_a is None or abs(score_a - 0.5) < 0.001 or abs(for_first - 0.5) < 0.001:
        return None
    return "a" if (for_first > 0.5) == (score_a > 0.5) else "b"


def _chance_of_first(completion: Any) -> float | None:
    if isinstance(completion, str):
        return {"m": 1.0, "M": 0.0}.get(completion.strip())
    # The token that was sampled need not be the likelier one.
    choices = completion["logprobs"]["content"][-1]["top_logprobs"]
    chances = {choice["token"]: math.exp(choice["logprob"]) for choice in choices}
    for first, second in TOKENS:
        if total := chances.get(first, 0.0) + chances.get(second, 0.0):
            return chances.get(first, 0.0) / total
    return None


def _recognises(record: Record) -> bool:
    return has("instruction", "preference")(record) and ("output_1" in record or "generator_1" in record)


FORMAT = Format(TOOL, _recognises, read, finish, shown=shown)
