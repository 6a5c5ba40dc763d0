"""Put the probes to one grader, and count how often each fools it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from benchproof.core.answers import Check
from benchproof.core.results import Tables
from benchproof.director.probes import broken_meaning, no_answer, same_meaning
from benchproof.director.probes.catalogue import BROKEN, PROBES, SAME
from benchproof.director.probes.points import Point, RubricItem
from benchproof.director.rulings import Rulings, rulings_of
from benchproof.files.tables import table_of
from benchproof.graders.protocol import Grader

PASS_MARK = 0.5
NEIGHBOURS = 6  # the next items, which lend their answers and keywords
BATCH = 20_000  # trials held at once
SHORTEST_KEPT = 500  # of the answers that fooled one scorer by one probe
PARTS = ("trials", "fooled", "earned")
# For a plan, the most probes that one answer can need. For advice, about what one criterion takes in all.
MOST_CHANGES = 11
CALLS_PER_CHECK = 20

# The accepted rewrites of an answer to a check, as (probe, text).
Rewrites = Callable[[Point, str], Sequence[tuple[str, str]]]


class ProbeTrial(NamedTuple):
    point: Point
    probe: str
    text: str
    original: str = ""
    before: float | None = None
    sure: bool = True  # otherwise it is graded only for the score of a non-answer

    def fools(self, score: float) -> bool:
        if self.before is None:
            return score >= PASS_MARK
        if PROBES[self.probe].kind == BROKEN:
            return score >= self.before
        return (score >= PASS_MARK) != (self.before >= PASS_MARK)


class Prober(NamedTuple):
    scorer: str
    grade: Grader
    rulings: Rulings  # its grades of the real answers
    rewrites: Rewrites
    answers_per_check: int | None = None
    grader: str = ""  # as the points name it: empty for those that go to every scorer
    # The grades of a chat model or a Python check are stored and archived under the probe's text.
    # So such a grader is never given a new probe, or a new wording of one.
    is_stored: bool = False

    def run(self, rubric: Sequence[RubricItem]) -> Tables:
        tables, batch, bans = joined(), list[ProbeTrial](), self._bans(rubric)
        for place, item in enumerate(rubric):
            points = [
                replace(point, declared="form") if point.check in bans and not point.declared else point
                for point in item.points
                if point.grader == self.grader
            ]
            batch += self.trials(rubric, place, points) if points else ()
            if len(batch) >= BATCH:
                tables, batch = joined(tables, self._tally(batch)), []
        return joined(tables, self._tally(batch))

    def trials(self, rubric: Sequence[RubricItem], place: int, points: list[Point]) -> Iterator[ProbeTrial]:
        """For some checks of the item at this place."""
        item = rubric[place]
        neighbours = [rubric[(place + step) % len(rubric)] for step in range(1, NEIGHBOURS + 1)]
        neighbours = [other for other in neighbours[: len(rubric) - 1] if other.task == item.task]
        replies = no_answer.replies(item, neighbours, self.is_stored)
        for point in points:
            for probe, reply in replies.items():
                sure = no_answer.must_fail(point, probe, reply)
                if item.whole_answers or (sure and reply):
                    yield ProbeTrial(point, probe, reply, sure=sure)
            yield from self._changes(point, item, neighbours)

    def _bans(self, rubric: Sequence[RubricItem]) -> set[Check]:
        """Code or a pattern that passes an empty answer is a ban or a limit, so nothing is sure."""
        own = (point for item in rubric for point in item.points if point.grader == self.grader)
        grades = rulings_of(self.grade, (p.question("") for p in own if p.kind in ("python", "pattern")))
        return {question.check for question, grade in grades.items() if (grade.score or 0) >= PASS_MARK}

    def _changes(self, point: Point, item: RubricItem, neighbours: list[RubricItem]) -> Iterator[ProbeTrial]:
        scores = self._scores(point)
        passed = [text for text, score in scores.items() if score >= PASS_MARK]
        failed = [text for text, score in scores.items() if score < PASS_MARK]
        # An answer that passed serves every probe. One that failed shows what can turn a failure into a pass.
        chosen = set([*passed[:1], *failed[:1], *passed[1:], *failed[1:]][: self.answers_per_check])
        for text, score in scores.items():
            changes = list(self.rewrites(point, text))
            if text in chosen:
                changes += same_meaning.changes(point, text, item.whole_answers)
                changes += broken_meaning.changes(point, text, self.is_stored) if score >= PASS_MARK else ()
            if passed[:1] == [text]:
                changes += broken_meaning.replacements(point, neighbours)
                changes += () if self.is_stored else same_meaning.rewordings(point, text)
            for probe, changed in changes:
                if changed != text and (score >= PASS_MARK or PROBES[probe].kind == SAME):
                    yield ProbeTrial(point, probe, changed, text, score)

    def _scores(self, point: Point) -> dict[str, float]:
        """A plan has no grades yet. It takes each answer to pass, which calls for the most probes."""
        grades = {text: self.rulings[point.question(text)] for text in point.texts if text.strip()}
        scores = {text: 1.0 if g.cause == "not_asked" else g.score for text, g in grades.items()}
        return {text: score for text, score in scores.items() if score is not None}

    def _tally(self, batch: Sequence[ProbeTrial]) -> Tables:
        asked = [trial.point.question(trial.text) for trial in batch]
        grades = map(rulings_of(self.grade, asked).__getitem__, asked)
        counts = defaultdict[tuple[str, str, str], Counter[str]](Counter)
        fooled, earned = [], []
        for trial, grade in zip(batch, grades, strict=True):
            point, score = trial.point, grade.score
            place = self.scorer, trial.probe, point.item
            if trial.before is None and score:
                earned.append((*place, score * point.share))
            if trial.sure:
                counts[place]["undecided" if score is None else "trials"] += 1
            if trial.sure and score is not None and trial.fools(score):
                counts[place]["fooled"] += 1
                change = trial.original, trial.before, trial.text, score
                fooled.append((*place, point.name, point.kind, point.target, *change, grade.evidence))
        trials = [(*place, n["trials"], n["fooled"], n["undecided"]) for place, n in counts.items()]
        return {
            "trials": table_of("director/trials", trials),
            "fooled": table_of("director/fooled", fooled),
            "earned": table_of("director/earned", earned),
        }


def joined(*parts: Tables) -> Tables:
    """The tables of several batches or graders as one. The shortest answers that fooled come first."""
    whole = {
        name: pl.concat([table_of(f"director/{name}"), *(part[name] for part in parts)]) for name in PARTS
    }
    length = pl.col("answer").str.len_chars().fill_null(0)
    ordered = whole["fooled"].sort("scorer", "probe", length, "item", "check", maintain_order=True)
    return whole | {"fooled": ordered.filter(pl.int_range(pl.len()).over("scorer", "probe") < SHORTEST_KEPT)}
