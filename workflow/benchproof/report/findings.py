"""Verdicts as a reader meets them: like outcomes of one question together, and faults first."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from benchproof.checks.decide import urgency
from benchproof.core.records import slug
from benchproof.core.results import OUTCOMES, Outcome, Ranking, Result, Verdict


class Axis(NamedTuple):
    low: float
    high: float

    def place(self, value: float) -> float:
        """From 0 to 100, for a value that lies on it."""
        return round(100 * (value - self.low) / (self.high - self.low or 1), 1)


@dataclass(frozen=True)
class Finding:
    topic: str
    audit: str
    question: str
    outcome: Outcome
    verdicts: list[Verdict]

    @property
    def name(self) -> str:
        """For a link. It stays the same from run to run."""
        return f"{self.outcome}-{self.topic}-{slug(self.question)}"

    @property
    def subjects(self) -> list[str]:
        return list(dict.fromkeys(verdict.subject for verdict in self.verdicts))

    @property
    def shared_step(self) -> str:
        """The next step, if it is the same for all."""
        first, *others = dict.fromkeys(verdict.next_step for verdict in self.verdicts)
        return "" if others else first

    @cached_property
    def axis(self) -> Axis:
        """It holds zero, each estimate and its nearer limit, with room to show which side is the flaw."""
        marks = [0.0]
        for each in filter(None, (verdict.estimate for verdict in self.verdicts)):
            marks += [mark for mark in (each.value, each.low, each.high, each.limit) if mark is not None]
        room = 0.08 * (max(marks) - min(marks))
        return Axis(min(marks) - room, max(marks) + room)


def findings_in(results: Mapping[str, Result]) -> list[Finding]:
    found: dict[tuple[str, str, Outcome], Finding] = {}
    for topic, result in results.items():
        for verdict in result.verdicts:
            empty = Finding(topic, result.audit, verdict.question, verdict.outcome, [])
            found.setdefault((topic, verdict.question, verdict.outcome), empty).verdicts.append(verdict)
    return sorted(found.values(), key=lambda finding: OUTCOMES.index(finding.outcome))


@dataclass(frozen=True)
class Audit:
    """One audit's topics, as one line of the first screen and one section of findings."""

    name: str
    results: list[Result]
    findings: list[Finding]

    @property
    def title(self) -> str:
        return self.results[0].title

    @property
    def counts(self) -> Counter[Outcome]:
        return Counter(finding.outcome for finding in self.findings for _ in finding.verdicts)

    @property
    def gists(self) -> list[str]:
        """What could stand for it, the best first: its faults, its main answer, doubts, other answers."""
        faults, weaknesses, doubts = (
            [min(each.verdicts, key=urgency).sentence for each in self.findings if each.outcome == outcome]
            for outcome in ("fault", "weakness", "open")
        )
        answers = [answer for result in self.results for answer in result.answers]
        harmless = [f"Harmless here: {each}" for each in weaknesses]
        return [*faults, *answers[:1], *doubts, *answers[1:], *harmless]


def audits_in(results: Mapping[str, Result]) -> list[Audit]:
    findings = findings_in(results)
    telling = [r for r in results.values() if r.answers or r.verdicts or r.unchecked]
    return [
        Audit(name, [r for r in telling if r.audit == name], [f for f in findings if f.audit == name])
        for name in dict.fromkeys(result.audit for result in telling)
    ]


def axis_of(ranking: Ranking, most: int) -> Axis:
    places = ranking.places[:most]
    return Axis(min(place.low for place in places), max(place.high for place in places))
