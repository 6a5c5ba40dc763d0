"""Each label of a round, on the answer, pair or item that it was given to, if that is still as it was."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import polars as pl

from benchproof.core.data import ANSWER, DRAWN, ITEM, PERSON, RUN, Data, Rounds, columns_of
from benchproof.core.grouping import by_key
from benchproof.core.records import digest
from benchproof.core.results import MARGIN
from benchproof.core.text import shortened
from benchproof.core.wording import counted, some
from benchproof.sources.frames import MODELS
from benchproof.sources.rounds import Draw, Round, Sheets, read_sheets

TELLING = 60  # characters in two answers. "Yes" and "No" could be any question's.
SCALE = ("scale_low", "scale_high", "higher_is_better")
MODEL_KEYS = ("model", *MODELS)
OUTDATED = (
    "The labels that are left say nothing of the answers that changed, so the corrected intervals are wider "
    "until those are labelled."
)
OF_A_PAIR = ("question", "turn", "model_a", "model_b", "content_a", "content_b")


def digest_of(row: dict[str, Any], results: Path) -> str:
    """Of all that a person sees of an answer, or of an item."""
    texts = [(row.get(name) or "").strip() for name in ("prompt", "target", "answer")]
    return digest(
        [*texts[:2], digest((results / row["picture"]).read_bytes())] if row.get("picture") else texts
    )[:16]


def scores_of(choices: Sequence[str], row: dict[str, Any]) -> dict[str, float]:
    """On the row's scale, which may have changed since the round. A pass comes first, a best rating last."""
    low, high, is_rising = (row[name] for name in SCALE)
    ends = (low, high) if is_rising == (choices[0] != "pass") else (high, low)
    return dict(zip(choices, np.linspace(*ends, len(choices)).tolist(), strict=True))


def identity(pair: dict[str, Any]) -> tuple[Any, ...]:
    """The same whichever model a log lists first, and however its turns are numbered."""
    sides = frozenset((pair[f"model_{side}"], pair[f"content_{side}"]) for side in "ab")
    return pair["question"], sides


def with_rounds(data: Data, files: Sequence[Path], topic: str, results: Path) -> Data:
    topic = "scores" if topic == "grid_twins" else topic  # The twins of a log are among its scored answers.
    return with_sheets(data, read_sheets(files), topic, results)


def with_sheets(data: Data, sheets: Sheets, topic: str, results: Path) -> Data:
    """With each label whose answer is still as it was shown."""
    rounds = [r for r in sheets.rounds if any(d.topic == topic and d.id in sheets.labels for d in r.draws)]
    if not rounds:
        return data
    marked = [
        draw for each in rounds for draw in each.draws if draw.topic == topic and draw.id in sheets.labels
    ]
    marked = _under_new_names(data, marked, results)
    draws, skips = [d for d in marked if sheets.given(d)], [d for d in marked if not sheets.given(d)]
    # A later round may be filled by a new model's pairs, and so reach less far than an earlier one did.
    reach = {
        draw.id: max((later.reach for later in rounds[n:] if later.reach), default=1)
        for n, each in enumerate(rounds)
        for draw in each.draws
    }

    def place(draws: Sequence[Draw]) -> tuple[list[Placed], ...]:
        answers, pairs, items = ([d for d in draws if d.kind == kind] for kind in ("answer", "pair", "item"))
        return (
            [*_answers(data, answers, results)],
            _pairs(data, pairs, reach),
            [*_items(data, items, results)],
        )

    placed = place(draws)
    used = [draw for each in placed for draw, _ in each]
    labels, kept = len({draw.id for draw in used}), {id(draw.about) for draw in used}
    remarks = [*dict.fromkeys(sheets.notes)]
    if skips:
        remarks.append(f"The labellers skipped {counted(len({draw.id for draw in skips}), 'row')}.")
    if lost := [_named(draw) for draw in draws if id(draw.about) not in kept]:
        remarks.append(
            f"Set aside {counted(len(lost), 'label')} whose item, text or scale has changed or gone: "
            f"{some(lost, 3)}."
        )
    outdated = _outdated(data, rounds, draws, kept)
    remarks += [OUTDATED] * bool(outdated)
    skipped = _skipped(chain(*place(skips)), chain(*placed)) if skips else []
    decided = rounds[-1].decided.get(topic, [])
    grades = _labels(sheets, placed[0], "grades", check="label", scorer=PERSON)
    votes = _labels(sheets, placed[1], "battles", is_label=True, tool=DRAWN, repeat=0)
    return replace(
        data,
        grades=pl.concat([data.grades, grades]),
        battles=pl.concat([data.battles, votes.with_columns(pl.col("weight") / pl.mean("weight"))]),
        items=_ruled(data.items, sheets, placed[2]),
        rounds=Rounds(
            len(rounds), rounds[-1].number, labels, len(used) - labels, decided, remarks, outdated, skipped
        ),
    )


RunKey = tuple[str | None, str]  # a task, which pairs do not have, and a model
Placed = tuple[Draw, dict[str, Any]]  # with the key that it now has in the core tables


def _outdated(data: Data, rounds: Sequence[Round], draws: Sequence[Draw], kept: set[int]) -> list[RunKey]:
    """The task and model of each label whose answer changed, where those are many and not yet made up for."""
    asked = [place for draw in draws for _, (place, _) in _sides(draw.about)]
    answers = data.answers.filter(pl.col("item").is_in(asked)).select(*RUN, "item")
    pairs = data.verdicts.filter(pl.col("question").is_in(asked)).select("question", *MODELS)
    # The labels on a log that only lost some rows are still a random sample of it.
    places = {_place_of(row) for rows in (answers, pairs) for row in rows.unique().to_dicts()}
    owed, total = Counter[RunKey](), Counter[RunKey]()
    for ids in ({draw.id for draw in each.draws} for each in rounds):
        used, lost = Counter[RunKey](), Counter[RunKey]()
        for about in (draw.about for draw in draws if draw.id in ids and _place_of(draw.about) in places):
            (used if id(about) in kept else lost).update(_runs_of(about))
        owed = owed - Counter(run for run in used.elements() if lost[run] <= MARGIN * used[run]) + lost
        total += used + lost
    return [run for run in owed.elements() if owed[run] > MARGIN * total[run]]


def _skipped(skips: Iterable[Placed], labels: Iterable[Placed]) -> list[RunKey]:
    """The task and model of each skip, where a model has many."""
    runs = [run for _, key in skips for run in _runs_of(key)]
    skipped = Counter(model for _, model in runs)
    asked = skipped + Counter(model for _, key in labels for _, model in _runs_of(key))
    return [(task, model) for task, model in runs if skipped[model] > max(MARGIN * asked[model], 1)]


def _runs_of(about: dict[str, Any]) -> list[RunKey]:
    return [(about.get("task"), about[key]) for key in MODEL_KEYS if key in about]


def _place_of(about: dict[str, Any]) -> tuple[Any, ...]:
    return *map(about.get, ("task", "item", "question")), frozenset(map(about.get, MODEL_KEYS))


def _under_new_names(data: Data, draws: list[Draw], results: Path) -> list[Draw]:
    """A model that has gone was renamed, if just one new model gave all of its labelled answers."""
    drawn = by_key(side for draw in draws for side in _sides(draw.about))
    if not (gone := drawn.keys() - data.models) or not (come := data.models - drawn.keys()):
        return draws
    items = pl.col("item").is_in([draw.about["item"] for draw in draws if draw.kind == "answer"])
    answers = data.scored.filter(items, pl.col("model").is_in(come)).to_dicts()
    pairs = _verdicts_on(data, [draw for draw in draws if draw.kind == "pair"]).select(OF_A_PAIR).to_dicts()
    rows = [*(row | {"content": digest_of(row, results)} for row in answers), *pairs]
    given = {side for row in rows for side in _sides(row)}
    heirs = {old: [new for new in come if all((new, each) in given for each in drawn[old])] for old in gone}
    names = {old: new[0] for old, new in heirs.items() if len(new) == 1}

    def renamed(about: dict[str, Any]) -> dict[str, Any]:
        return about | {key: names.get(about[key], about[key]) for key in MODEL_KEYS if key in about}

    return [replace(draw, about=renamed(draw.about)) for draw in draws]


def _sides(about: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each model in an answer or a pair, with what it was asked and the checksum of what it said."""
    asked, keys = about.get("item") or about.get("question"), [key for key in MODEL_KEYS if key in about]
    return ((about[key], (asked, about[key.replace("model", "content")])) for key in keys)


def _answers(data: Data, draws: Sequence[Draw], results: Path) -> Iterator[Placed]:
    """By their text, since samples may be numbered anew as a log grows."""
    if not draws:
        return

    rows = data.scored.filter(pl.col("item").is_in([*{draw.about["item"] for draw in draws}]))
    shown = rows.select(*ANSWER, "prompt", "target", "answer", "picture", *SCALE)
    there = shown.rows_by_key("item", named=True, include_key=True)
    known = {name: set(data.runs[name]) for name in RUN}

    def is_it(now: str, was: str, name: str) -> bool:
        """A run that gains a rival is named anew, by what differs."""
        return now == was or (was not in known[name] and (name == "task" or now.startswith(was)))

    for draw in draws:
        was, others = draw.about, there.get(draw.about["item"], [])
        fitting = [row for row in others if all(is_it(row[name], was[name], name) for name in RUN)]
        fitting = [row for row in fitting if digest_of(row, results) == was["content"]]
        top, ends = max(draw.scores.values()), {}
        if len(draw.scores) > 2 and {f"{each:g}" for each in draw.scores.values()} == {*draw.scores}:
            # The choices are the scale's own points, and "7 of 10" is not 7 of 7.
            fitting = [row for row in fitting if row["scale_high"] == top]
            ends = {"scale_low": min(draw.scores.values())}
        if fitting:
            others.remove(row := min(fitting, key=lambda row: row["sample"] != was["sample"]))
            scores = scores_of([*draw.scores], row | ends)
            yield replace(draw, scores=scores), {name: row[name] for name in ANSWER}


def _verdicts_on(data: Data, pairs: Sequence[Draw]) -> pl.DataFrame:
    """Those that could be on these pairs, going by the first answer."""
    contents = [*{draw.about[f"content_{side}"] for draw in pairs for side in "ab"}]
    return data.verdicts.filter(pl.col("content_a").is_in(contents))


def _pairs(data: Data, draws: Sequence[Draw], reach: dict[str, float]) -> list[Placed]:
    """A question may be named after a row. Its two answers then find it, if they could be no other's."""
    rows = _verdicts_on(data, draws)
    rows = rows.select(*OF_A_PAIR, length=(pl.col("length_a") + pl.col("length_b")).fill_null(TELLING))
    by_answers, placed = by_key((identity(row)[1], row) for row in rows.iter_rows(named=True)), []
    for draw in draws:
        was, same = (draw.about["question"], draw.about["turn"]), by_answers.get(identity(draw.about)[1], [])
        is_telling = len({row["question"] for row in same}) == 1 and same[0]["length"] >= TELLING
        there = [(row["question"], row["turn"]) for row in same if is_telling or row["question"] == was[0]]
        for question, turn in [was] if was in there else there[:1]:
            now = {"question": question, "turn": turn, "weight": 1 / min(draw.size * reach[draw.id], 1)}
            placed.append((draw, draw.about | now))
    return placed


def _items(data: Data, draws: Sequence[Draw], results: Path) -> Iterator[Placed]:
    rows = data.items.filter(pl.col("item").is_in([draw.about["item"] for draw in draws])).to_dicts()
    there = {(row["task"], row["item"], digest_of(row, results)) for row in rows}
    for draw in draws:
        if (draw.about["task"], draw.about["item"], draw.about["content"]) in there:
            yield draw, {name: draw.about[name] for name in ITEM}


def _labels(sheets: Sheets, placed: Sequence[Placed], table: str, **common: object) -> pl.DataFrame:
    """As rows of this core table, one for each rater."""
    column = "score_a" if table == "battles" else "score"
    rows = [
        key | common | {"judge": rater, column: score, "status": "ok"}
        for draw, key in placed
        for rater, score in sheets.given(draw).items()
    ]
    return pl.DataFrame(rows, columns_of(table))


def _ruled(items: pl.DataFrame, sheets: Sheets, placed: Sequence[Placed]) -> pl.DataFrame:
    """An item is broken if half of those who read it say so."""
    rows = [key | {"broken": fmean(sheets.given(draw).values()) <= 0.5} for draw, key in placed]
    return items.update(pl.DataFrame(rows), on=ITEM) if rows else items


def _named(draw: Draw) -> str:
    place = ", ".join(str(draw.about[name]) for name in ("model", "item", "question") if name in draw.about)
    return f"{draw.id} ({shortened(place, 80)})"
