"""Verdicts as a reader meets them: like outcomes of one question together, and faults first."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from benchproof.core.records import slug
from benchproof.core.results import OUTCOMES, Outcome, Result, Verdict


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
    def _axis(self) -> tuple[float, float]:
        estimates = [verdict.estimate for verdict in self.verdicts if verdict.estimate]
        marks = [
            0,
            *(mark for e in estimates for mark in (e.value, e.low, e.high, e.limit) if mark is not None),
        ]
        return min(marks), max(marks)

    def place(self, value: float) -> float:
        """Where a value lies, from 0 to 100, on the one axis that holds zero and all of the estimates."""
        low, high = self._axis
        return round(100 * (value - low) / (high - low or 1), 1)


def findings_in(results: Mapping[str, Result]) -> list[Finding]:
    found: dict[tuple[str, str, Outcome], Finding] = {}
    for topic, result in results.items():
        for verdict in result.verdicts:
            empty = Finding(topic, result.audit, verdict.question, verdict.outcome, [])
            found.setdefault((topic, verdict.question, verdict.outcome), empty).verdicts.append(verdict)
    return sorted(found.values(), key=lambda finding: OUTCOMES.index(finding.outcome))
