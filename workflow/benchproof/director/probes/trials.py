"""Put the probes to one grader, and count how often each fools it."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from benchproof.core.answers import Check, Grade
from benchproof.core.results import Tables
from benchproof.director.probes import broken_meaning, no_answer, same_meaning
from benchproof.director.probes.catalogue import PROBES
from benchproof.director.probes.points import Entry, Point
from benchproof.files.tables import table_of
from benchproof.graders.protocol import Grader, Question

PASS_MARK = 0.5
NEIGHBOURS = 6  # the next items, which lend their answers and keywords
BATCH = 20_000  # trials held at once
SHORTEST_KEPT = 3
PARTS = ("trials", "fooled", "earned")
# For a plan, the most probes that one answer can need. For advice, about what one criterion takes in all.
MOST_CHANGES = 11
CALLS_PER_CHECK = 20
# The grader worked, and found no single answer to grade. That is no pass.
FOUND_NO_ANSWER = ("no_answer", "several_answers")

# The accepted rewrites of an answer to a check, as (probe, text).
Rewrites = Callable[[Point, str], Sequence[tuple[str, str]]]


class Trial(NamedTuple):
    point: Point
    probe: str
    text: str
    original: str = ""
    before: float | None = None
    sure: bool = True  # otherwise it is graded only for the score of a non-answer


def score_of(grade: Grade) -> float | None:
    return 0.0 if grade.cause in FOUND_NO_ANSWER else grade.score


def is_fooled(trial: Trial, score: float) -> bool:
    if trial.before is None:
        return score >= PASS_MARK
    if PROBES[trial.probe].kind == "broken_meaning":
        return score >= trial.before
    return (score >= PASS_MARK) != (trial.before >= PASS_MARK)


class Prober(NamedTuple):
    scorer: str
    grade: Grader
    rulings: Mapping[Question, Grade]  # its grades of the real answers
    grader: str = ""  # as the points name it: empty for those that go to every scorer
    answers_per_check: int | None = None
    rewrites: Rewrites = lambda point, text: ()
    # The grades of a chat model or a Python check are stored and archived under the probe's text.
    # So such a grader is never given a new probe, or a new wording of one.
    is_stored: bool = False

    def run(self, rubric: Sequence[Entry]) -> Tables:
        counts, fooled, earned = [], [], []
        for batch in self._batches(rubric):
            questions = [trial.point.question(trial.text) for trial in batch]
            distinct = list(dict.fromkeys(questions))
            grades = dict(zip(distinct, self.grade(distinct), strict=True))
            graded = [(trial, grades[asked]) for trial, asked in zip(batch, questions, strict=True)]
            counts.append(self._counts(graded))
            fooled.append(self._fooled(graded))
            earned.append(self._earned(graded))
        return {
            "trials": pl.concat(counts),
            "fooled": shortest(pl.concat(fooled)),
            "earned": pl.concat(earned),
        }

    def _batches(self, rubric: Sequence[Entry]) -> Iterator[list[Trial]]:
        """An item is never split between two."""
        batch: list[Trial] = []
        lenient = self._passing_nothing(rubric)
        for place, entry in enumerate(rubric):
            points = [
                replace(point, declared="form") if point.check in lenient and not point.declared else point
                for point in entry.points
                if point.grader == self.grader
            ]
            batch += self.trials(rubric, place, points) if points else ()
            if len(batch) >= BATCH:
                yield batch
                batch = []
        yield batch

    def trials(self, rubric: Sequence[Entry], place: int, points: Sequence[Point]) -> Iterator[Trial]:
        """For some checks of the item at this place."""
        entry = rubric[place]
        neighbours = [rubric[(place + step) % len(rubric)] for step in range(1, NEIGHBOURS + 1)]
        neighbours = [other for other in neighbours[: len(rubric) - 1] if other.task == entry.task]
        replies = no_answer.replies(entry, neighbours)
        for point in points:
            for probe, reply in replies.items():
                sure = no_answer.must_fail(point, probe, reply)
                if entry.whole_answers or (sure and reply):
                    yield Trial(point, probe, reply, sure=sure)
            yield from self._changes(point, entry, neighbours)

    def _passing_nothing(self, rubric: Sequence[Entry]) -> set[Check]:
        """Code or a pattern that passes an empty answer is a ban or a limit, so nothing is sure."""
        own = (point for entry in rubric for point in entry.points if point.grader == self.grader)
        asked = [point.question("") for point in own if point.kind in ("python", "pattern")]
        grades = zip(asked, self.grade(asked), strict=True)
        return {question.check for question, grade in grades if (grade.score or 0) >= PASS_MARK}

    def _changes(self, point: Point, entry: Entry, neighbours: Sequence[Entry]) -> Iterator[Trial]:
        scores = self._scores(point)
        passed = [text for text, score in scores.items() if score >= PASS_MARK]
        failed = [text for text, score in scores.items() if score < PASS_MARK]
        # An answer that passed serves every probe. One that failed shows what can turn a failure into a pass.
        chosen = set([*passed[:1], *failed[:1], *passed[1:], *failed[1:]][: self.answers_per_check])
        for text, score in scores.items():
            changes = list(self.rewrites(point, text))
            if text in chosen:
                changes += same_meaning.changes(point, text, entry.whole_answers)
                changes += broken_meaning.changes(point, text, self.is_stored) if score >= PASS_MARK else ()
            if passed[:1] == [text]:
                changes += broken_meaning.replacements(point, neighbours)
                changes += () if self.is_stored else same_meaning.rewordings(point, text)
            for probe, changed in changes:
                if changed != text and (score >= PASS_MARK or PROBES[probe].kind == "same_meaning"):
                    yield Trial(point, probe, changed, text, score)

    def _scores(self, point: Point) -> dict[str, float]:
        """A plan has no grades yet. It takes each answer to pass, which calls for the most probes."""
        grades = {text: self.rulings[point.question(text)] for text in point.texts if text.strip()}
        scores = {text: 1.0 if g.cause == "not_asked" else score_of(g) for text, g in grades.items()}
        return {text: score for text, score in scores.items() if score is not None}

    def _counts(self, graded: Sequence[tuple[Trial, Grade]]) -> pl.DataFrame:
        made, decided, fooled = (Counter[tuple[str, str]]() for _ in range(3))
        for trial, grade in graded:
            if trial.sure:
                made[place := (trial.probe, trial.point.item)] += 1
                if (score := score_of(grade)) is not None:
                    decided[place] += 1
                    fooled[place] += is_fooled(trial, score)
        rows = [
            (self.scorer, *at, decided[at], fooled[at], count - decided[at]) for at, count in made.items()
        ]
        return table_of("director/trials", rows)

    def _fooled(self, graded: Sequence[tuple[Trial, Grade]]) -> pl.DataFrame:
        rows = [
            (
                *(self.scorer, trial.probe, trial.point.item, trial.point.name, trial.point.kind),
                *(trial.point.target, trial.original, trial.before, trial.text, score, grade.evidence),
            )
            for trial, grade in graded
            if trial.sure and (score := score_of(grade)) is not None and is_fooled(trial, score)
        ]
        return shortest(table_of("director/fooled", rows))

    def _earned(self, graded: Sequence[tuple[Trial, Grade]]) -> pl.DataFrame:
        rows = [
            (self.scorer, trial.probe, trial.point.item, score * trial.point.share)
            for trial, grade in graded
            if trial.before is None and (score := score_of(grade))
        ]
        return table_of("director/earned", rows)


def shortest(fooled: pl.DataFrame) -> pl.DataFrame:
    """The shortest answers that fooled each scorer by each probe, from different items."""
    length = pl.col("answer").str.len_chars().fill_null(0)
    ordered = fooled.sort("scorer", "probe", length, "item", "check", maintain_order=True)
    firsts = ordered.unique(["scorer", "probe", "item"], keep="first", maintain_order=True)
    return firsts.filter(pl.int_range(pl.len()).over("scorer", "probe") < SHORTEST_KEPT)
