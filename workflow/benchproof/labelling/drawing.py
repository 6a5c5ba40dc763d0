"""One topic's part of a round: what is drawn, and what a person is shown of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from benchproof.core.data import ANSWER, IS_LETTER, ITEM, RUN, Data
from benchproof.core.records import digest
from benchproof.core.results import Row
from benchproof.labelling.entries import KEY, PAIR, PASS_OR_FAIL, Entry
from benchproof.labelling.sampling import answers_in_order, pairs_in_order
from benchproof.scores.items import items_table
from benchproof.sources.drawn_labels import OF_A_PAIR, digest_of, identity, scores_of
from benchproof.sources.rounds import Draw

ITEMS_SHARE = 0.2  # of a round, at most, beside answers
MOST_POINTS = 10
# For each of these battles, its prompt with its two answers or pictures, if they can be found.
Texts = Callable[[pl.DataFrame], Sequence[Entry | None]]


@dataclass
class Sampler:
    """It fills `draws` and `entries`. Nothing that an `earlier` round drew is drawn again."""

    study: str
    number: int
    results: Path
    earlier: Sequence[Draw]
    draws: list[Draw] = field(default_factory=list)
    entries: dict[str, Entry] = field(default_factory=dict)
    reach: float | None = None

    @property
    def _seed(self) -> int:
        return int(digest(self.study)[:8], 16)

    def add_pairs(self, topic: str, data: Data, size: int, texts: Texts) -> None:
        earlier = {identity(draw.about) for draw in self.earlier if draw.kind == "pair"}
        pairs = pairs_in_order(data, self._seed).head(size + len(earlier))
        pairs = pairs.filter([identity(row) not in earlier for row in pairs.iter_rows(named=True)]).head(size)
        for row, shown in zip(pairs.iter_rows(named=True), texts(pairs), strict=True):
            if not shown:
                continue
            about = {name: row[name] for name in OF_A_PAIR}
            order = 1 if int(digest([self.study, about]), 16) % 2 else -1
            scores = dict(zip(PAIR, [*(1.0, 0.0)[::order], 0.5], strict=True))
            entry = shown._replace(answers=shown.answers[::order], pictures=shown.pictures[::order])
            self._add(Draw(self._id(about), topic, "pair", about, scores, row["size"]), entry)
            self.reach = row["reach"]

    def add_answers(self, topic: str, data: Data, size: int) -> None:
        """Suspect items come first. Where the targets are letters, they are the likelier fault by far."""
        are_letters = data.items.select(IS_LETTER.fill_null(False).all()).item()
        full, earlier = len(self.entries) + size, {repr(draw.about) for draw in self.earlier}
        items = (each for each in self._items(topic, data) if repr(each[0].about) not in earlier)
        suspects = [*islice(items, size if are_letters else int(ITEMS_SHARE * size))]
        for draw, entry in suspects:
            self._add(draw, entry)
        for draw, entry in [] if are_letters and suspects else self._answers(topic, data):
            if len(self.entries) >= full and draw.id not in self.entries:
                break
            if repr(draw.about) not in earlier:
                self._add(draw, entry)

    def _items(self, topic: str, data: Data) -> Iterator[tuple[Draw, Entry]]:
        suspects = items_table(data).filter(flag="wrong_key").select(*ITEM, "rival_answer")
        rows = suspects.join(data.items, ITEM, maintain_order="left").drop_nulls(["prompt", "target"])
        for row in rows.iter_rows(named=True):
            about = {name: row[name] for name in ITEM} | {"content": digest_of(row, self.results)}
            ask = "Is the target right? Most models gave the answer below instead."
            entry = Entry("", ask, KEY, row["prompt"], [row["rival_answer"]], target=row["target"])
            yield Draw(self._id(about), topic, "item", about, dict(zip(KEY, (1, 0), strict=True))), entry

    def _answers(self, topic: str, data: Data) -> Iterator[tuple[Draw, Entry]]:
        is_at_an_end = (pl.col("score") == pl.col("scale_low")) | (pl.col("score") == pl.col("scale_high"))
        rubrics = (
            data.grades.drop_nulls(["judge", "expected"])
            .group_by(ANSWER)
            .agg(rubric=pl.col("expected").unique(maintain_order=True).str.join("\n"))
        )
        rows = (
            answers_in_order(data, self._seed)
            .with_columns(is_binary=is_at_an_end.all().over("task"))
            # Were missing answers never drawn, they would be given the rate of the other failed ones.
            .filter(pl.coalesce("answer", "picture").is_not_null().mean().over(RUN) > 0.1)
            .join(rubrics, ANSWER, "left", maintain_order="left")
            .join(data.runs.select(*RUN, "metric"), RUN, maintain_order="left")
        )
        for row in rows.iter_rows(named=True):
            about = {name: row[name] for name in ANSWER} | {"content": digest_of(row, self.results)}
            ask, scores = _question(row)
            pictures = [str(self.results / row["picture"])] if row["picture"] else []
            texts = [] if pictures else [row["answer"] or ""]

            rubric = "" if row["rubric"] in (None, row["target"]) else row["rubric"]
            entry = Entry(
                "", ask, [*scores], row["prompt"] or "", texts, pictures, row["target"] or "", rubric
            )
            label = self._id([row["task"], row["item"], about["content"]])
            yield Draw(label, topic, "answer", about, scores), entry

    def _id(self, about: Any) -> str:
        """It starts with a letter, so that no spreadsheet takes it for a number."""
        return f"r{self.number}-{digest([self.study, about])[:10]}"

    def _add(self, draw: Draw, entry: Entry) -> None:
        self.draws.append(draw)
        self.entries[draw.id] = entry._replace(id=draw.id)


def _question(row: Row) -> tuple[str, dict[str, float]]:
    """With the score that each choice stands for."""
    low, high, thing = row["scale_low"], row["scale_high"], "drawing" if row["picture"] else "answer"
    measure = "" if row["higher_is_better"] else f" It fails if it has any {row['metric'] or 'of the flaw'}."
    if row["is_binary"]:
        return f"Does this {thing} pass?{measure}", scores_of(PASS_OR_FAIL, row)
    is_whole = low.is_integer() and high.is_integer() and 0 <= low < high - 1 < MOST_POINTS
    points = range(int(low), int(high) + 1) if is_whole else range(MOST_POINTS + 1)
    scores = scores_of([*map(str, points)], row)
    return f"How good is this {thing}, from {points[0]} (worst) to {points[-1]} (best)?", scores
