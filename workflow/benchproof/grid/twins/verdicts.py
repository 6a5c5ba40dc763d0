"""One verdict for each model, and one on what the models share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from benchproof.checks.decide import decide
from benchproof.core.results import Unchecked, Verdict
from benchproof.core.wording import listed
from benchproof.grid.twins.compare import Comparison, Gaps
from benchproof.grid.twins.criteria import Criteria
from benchproof.grid.twins.next_steps import Samples, settle, yardstick

QUESTION = "Does the model do better on the famous wording than its skill explains?"
SHARED_QUESTION = "Do the models share a boost on the famous wording?"
ALL_MODELS = "all models"
SCORED_TWIN = "a scored answer to a famous item and to one of its twins"
EVIDENCE = ("twin_gaps", "twin_scores", "twins")
YARDSTICKS = {"models": "the twins and the other models", "controls": "the twins and the control families"}


@dataclass(frozen=True)
class Judgement:
    comparison: Comparison
    criteria: Criteria
    samples: Samples

    def verdicts(self, models: Sequence[str]) -> list[Verdict | Unchecked]:
        found = [
            self._of(model, QUESTION, self.comparison.models, index) for index, model in enumerate(models)
        ]
        shared = self.comparison.shared
        return [*found, self._of(ALL_MODELS, SHARED_QUESTION, shared, 0)] if shared else found

    @property
    def famous(self) -> str:
        count = len(self.comparison.families)
        noun = "item" if self.comparison.is_benchmark else "prompt"
        return f"the famous {noun}" if count == 1 else f"the {count:,} famous {noun}s"

    def _of(self, subject: str, question: str, gaps: Gaps, index: int) -> Verdict | Unchecked:
        """With nothing to say how hard the twins are, a small gap clears, and a large one shows nothing."""
        if np.isnan(gaps.gap.value[index]):
            return Unchecked(subject, question, SCORED_TWIN)
        has_excess, is_shared = np.isfinite(gaps.excess.effect.value[index]), gaps is self.comparison.shared
        effect, points = gaps.excess.effect if has_excess else gaps.gap, self.criteria.points
        estimate = self.criteria.estimate("excess" if has_excess else "gap", effect, index)
        outcome = decide(estimate, bool(gaps.found[index]), at_any_size=True)
        value, low, high = (side[index] for side in effect)
        if outcome == "open" and not has_excess and not low > 0:
            return Unchecked(subject, question, yardstick(self.comparison, self.criteria))
        scores = f"{self._the_rest()} score" if is_shared else f"{subject} scores"
        than = f"on {self.famous} than " + (
            f"{YARDSTICKS[gaps.yardstick]} predict" if has_excess else "on the twins"
        )
        if outcome == "fault":
            who = "they are" if is_shared else "it is"
            sentence = (
                f"{scores} {points(value)} more {than}{self._most_of_all(gaps, index)}, "
                f"so {who} sensitive to the famous wording."
            )
            step = f"Quote the score on the twins, or take {points(value)} off the famous score."
        elif outcome == "clean":
            unless = "" if has_excess else ", which shows no tuning unless the twins are easier"
            sentence, step = f"{scores} {self._at_most(high)} more {than}{unless}.", ""
        elif has_excess:
            doubt = "which may still be luck" if low > 0 else f"but {points(high)} more is not ruled out"
            sentence = f"{scores} {self._change(value)} {than}, {doubt}."
            step = settle(self.comparison, gaps, index, self.samples, self.criteria)
        else:
            sentence = (
                f"{scores} {self._change(value)} {than}, and nothing here tells tuning from twins that are "
                "harder or easier."
            )
            step = f"Add {yardstick(self.comparison, self.criteria)}."
        evidence = ("twins_shared", *EVIDENCE) if is_shared else EVIDENCE
        return Verdict(subject, question, outcome, sentence, step, estimate, evidence)

    def _the_rest(self) -> str:
        return f"On average the {'other ' if self.comparison.models.found.any() else ''}models"

    def _most_of_all(self, gaps: Gaps, index: int) -> str:
        parts = zip(self.comparison.families, gaps.excess.by_family, strict=False)
        names = [family.name for family, effect in parts if effect.low[index] > 0]
        return (
            f", above all on {listed(names)}"
            if 0 < len(names) < min(len(self.comparison.families), 4)
            else ""
        )

    def _at_most(self, bound: float) -> str:
        return f"at most {self.criteria.points(bound)}" if bound > 0 else "no"

    def _change(self, gap: float) -> str:
        return f"{self.criteria.points(abs(gap))} {'more' if gap >= 0 else 'less'}"
