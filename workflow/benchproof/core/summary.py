"""A study in brief, as the terminal, summary.md and the report give it: the answer, faults and a step."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from benchproof.core.grouping import by_key
from benchproof.core.results import OUTCOMES, Outcome, Result, Unchecked, Verdict
from benchproof.core.wording import at_most, counted, first_sentence, listed, some

MOST_ANSWERS, MOST_FAULTS, MOST_GAPS = 4, 6, 3


@dataclass(frozen=True)
class Summary:
    results: Sequence[Result]

    def of(self, outcome: Outcome) -> list[tuple[str, Verdict]]:
        """The verdicts with this outcome, each with its audit."""
        return [(each.audit, v) for each in self.results for v in each.verdicts if v.outcome == outcome]

    @cached_property
    def answers(self) -> list[str]:
        return [answer for result in self.results for answer in result.answers]

    @cached_property
    def gaps(self) -> list[str]:
        return [*dict.fromkeys(gap for result in self.results for gap in result.gaps)]

    @cached_property
    def unchecked(self) -> dict[str, Unchecked]:
        """A line for each question and each thing that it would take, with the first that it stands for."""
        alike = by_key(((u.question, u.takes), u) for each in self.results for u in each.unchecked)
        return {
            f"{question} ({some([*dict.fromkeys(u.subject for u in own)], 3)}) It would take {takes}.": own[0]
            for (question, takes), own in alike.items()
        }

    @property
    def lead(self) -> Result | None:
        """The topic that gives the headline."""
        faulted = (each for each in self.results if any(v.outcome == "fault" for v in each.verdicts))
        return next(chain((each for each in self.results if each.answers), faulted), None)

    @property
    def answer(self) -> str:
        """The first answer or, where no models are compared, the first fault."""
        if not self.answers and all(v.outcome == "open" for each in self.results for v in each.verdicts):
            return "These data cannot settle any question."
        return [*self.answers, *(each.sentence for _, each in self.of("fault")), "No fault was found."][0]

    @property
    def marks(self) -> str:
        simulated = any(each.simulated for each in self.results)
        marks = ["simulated data"] * simulated + ["provisional"] * bool(self.gaps)
        return f" ({', '.join(marks).capitalize()})" if marks else ""

    @property
    def headline(self) -> str:
        return first_sentence(self.answer)[0] + self.marks

    @property
    def details(self) -> list[str]:
        """The rest of the first answer, and the other answers."""
        return [*filter(None, [first_sentence(self.answer)[1], *self.answers[1:]])]

    @property
    def tally(self) -> str:
        counts = {outcome: len(self.of(outcome)) for outcome in OUTCOMES}
        nouns = {"fault": "at fault", "weakness": "weak but harmless here", "open": "open", "clean": "clean"}
        parts = [f"{count:,} {nouns[outcome]}" for outcome, count in counts.items() if count]
        sentences = [f"{counted(sum(counts.values()), 'check')}: {listed(parts)}."] if parts else []
        sentences += [f"{counted(len(self.unchecked), 'question')} not checked."] if self.unchecked else []
        return " ".join(sentences)

    @property
    def next_step(self) -> str:
        """The one that would settle most. A fault counts for most, above all one behind the headline."""
        weights = Counter[str]()
        for result in self.results:
            weights[result.next_step] += 3 * (not self.gaps)  # A study is finished before it grows.
            for_a_fault = 10 if result is self.lead else 4
            for verdict in result.verdicts:
                weights[verdict.next_step] += {"fault": for_a_fault, "open": 1}.get(verdict.outcome, 0)
        return next((step for step, weight in weights.most_common() if step and weight), "")

    def _unsaid(self, outcome: Outcome) -> list[tuple[str, Verdict]]:
        said = [self.answer, *self.answers]
        return [(audit, each) for audit, each in self.of(outcome) if each.sentence not in said]

    def lines(self) -> Iterator[str]:
        """As plain text."""
        yield self.headline
        yield from at_most(MOST_ANSWERS, self.details, "the report")
        faults = (f"fault {audit}: {verdict.sentence}" for audit, verdict in self._unsaid("fault"))
        yield from at_most(MOST_FAULTS, faults, "verdicts.csv")
        if self.next_step:
            yield f"Next: {self.next_step}"
        for outcome in ("weakness", "open"):
            if found := self._unsaid(outcome):
                more = f" ({len(found) - 1:,} more in the report)" if found[1:] else ""
                yield f"{outcome} {found[0][0]}: {found[0][1].sentence}{more}"
        if self.tally:
            yield self.tally
        yield from incomplete(self.gaps)


def incomplete(gaps: Sequence[str]) -> list[str]:
    shown = [f"  {gap}" for gap in at_most(MOST_GAPS, gaps, "the report")]
    return ["THE STUDY IS INCOMPLETE, so its results are provisional.", *shown] if gaps else []
