"""LLMBar's `result.json`: pairs with a gold label, judged in both orders. It names no models."""

from collections.abc import Iterator
from typing import Any

from benchproof.sources.finding import EVALUATORS, absolute, folder_above, portable
from benchproof.sources.frames import BATTLES, UNNAMED, Meeting, Shown, frame_of, id_of, place_of, shown_in
from benchproof.sources.log import Format, Log, Record, has
from benchproof.sources.style import style_of

TOOL = "LLMBar"
# Both orders' winners are already mapped back to the outputs.
SCORES = {"1": 1.0, "2": 0.0}
# A judge that rates each output alone sees no order. The two winners then encode a tie, or else a failure.
RATED: dict[tuple[str, ...], float] = {("1", "1"): 1.0, ("2", "2"): 0.0, ("2", "1"): 0.5}


def read(log: Log) -> None:
    judge = _judge(log)

    def games(record: Record) -> Iterator[tuple[Any, ...]]:
        outputs = record["output_1"], record["output_2"]
        question = id_of([record.get("input"), *outputs])
        a, b = map(style_of, outputs)
        pair = Meeting(TOOL, question, *UNNAMED, judge, 1, a, b, place=place_of(log.record, shown(record)))
        winners = tuple(str(game.get("winner")) for game in _games(record))
        if "score_1" in record["results"][-1]:
            yield pair.battle(RATED.get(winners), None)
        else:
            yield from map(pair.battle, map(SCORES.get, winners), "ab")
        if (gold := SCORES.get(str(record.get("label")))) is not None:
            yield pair._replace(judge="gold").battle(gold, None, is_label=True)

    log.battles = frame_of(log.each(games), BATTLES)


def shown(record: Record) -> Shown | None:
    text = shown_in(record.get("input"), record["output_1"], record["output_2"])
    replies = (game.get("completion") or "" for game in _games(record))  # each with the reason that it ended
    return text and text._replace(replies=[str(r[0] if isinstance(r, list) else r) for r in replies])


def _games(record: Record) -> list[Record]:
    return [record["results"][-1].get(f"swap = {swapped}") or {} for swapped in (False, True)]


def _judge(log: Log) -> str:
    """Only the path names it: evaluators/<judge>/<prompt>/result.json."""
    evaluators, parent = folder_above(log.path, EVALUATORS), absolute(log.path).parent
    if evaluators and evaluators != parent:
        return portable(parent.relative_to(evaluators).as_posix())
    folder = log.name.rpartition("/")[0]
    return (folder or "judge") if log.stem == "result" else log.stem.removesuffix(".result")


FORMAT = Format(TOOL, has("output_1", "output_2", "results"), read, shown=shown)
