"""On a benchmark or a famous prompt: one verdict for each model, and one on what the models share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from benchproof.checks.decide import decide
from benchproof.core.results import Unchecked, Verdict
from benchproof.grid.twins.compare import Comparison, Gaps
from benchproof.grid.twins.criteria import Criteria
from benchproof.grid.twins.next_steps import QUOTE, Steps

QUESTION = "Does the model do better on the famous wording than its skill explains?"
SHARED_QUESTION = "Do the models share a boost on the famous wording?"
ALL_MODELS = "all models"
SCORED_TWIN = "a scored answer to a famous item and to one of its twins"
EVIDENCE = ("twin_gaps", "twin_scores", "twins")
YARDSTICKS = {"models": "the twins and the other models", "controls": "the twins and the control families"}


def subject_of(model: str, prompt: str | None) -> str:
    return model if prompt is None else f"{model} on {prompt}"


@dataclass(frozen=True)
class Judgement:
    comparison: Comparison
    criteria: Criteria
    steps: Steps

    def verdicts(self, models: Sequence[str]) -> list[Verdict | Unchecked]:
        found = [
            self._of(model, QUESTION, self.comparison.models, index) for index, model in enumerate(models)
        ]
        shared = self.comparison.shared
        return [*found, self._of(ALL_MODELS, SHARED_QUESTION, shared, 0)] if shared else found

    @property
    def famous(self) -> str:
        if self.comparison.prompt is None:
            return f"the {len(self.comparison.families):,} famous items"
        return f"the famous prompt ({self.comparison.prompt})"

    def _of(self, model: str, question: str, gaps: Gaps, index: int) -> Verdict | Unchecked:
        """With nothing to say how hard the twins are, a small gap clears, and a large one shows nothing."""
        subject = subject_of(model, self.comparison.prompt)
        if np.isnan(gaps.gap.value[index]):
            return Unchecked(subject, question, SCORED_TWIN)
        has_excess, is_shared = np.isfinite(gaps.excess.effect.value[index]), gaps is self.comparison.shared
        effect, points = gaps.excess.effect if has_excess else gaps.gap, self.criteria.points
        estimate = self.criteria.estimate("excess" if has_excess else "gap", effect, index)
        outcome = decide(estimate, bool(gaps.found[index]), at_any_size=True)
        value, low, high = (side[index] for side in effect)
        if outcome == "open" and not has_excess and not low > 0:
            return Unchecked(subject, question, self.steps.yardstick())
        scores = f"{self._the_rest()} score" if is_shared else f"{model} scores"
        than = f"on {self.famous} than " + (
            f"{YARDSTICKS[gaps.yardstick]} predict" if has_excess else "on the twins"
        )
        if outcome == "fault":
            who = "they are" if is_shared else "it is"
            sentence = f"{scores} {points(value)} more {than}, so {who} sensitive to the famous wording."
            step = f"{QUOTE}, or take {points(value)} off the famous score."
        elif outcome == "clean":
            unless = "" if has_excess else ", which shows no tuning unless the twins are easier"
            sentence, step = f"{scores} {self._at_most(high)} more {than}{unless}.", ""
        elif has_excess:
            doubt = "which may be luck" if low >= 0 else f"but {points(high)} more is not ruled out"
            sentence = f"{scores} {self._change(value)} {than}, {doubt}."
            step = self.steps.settle(gaps, index)
        else:
            sentence = (
                f"{scores} {self._change(value)} {than}, and nothing here tells tuning from twins that are "
                "harder or easier."
            )
            step = f"Add {self.steps.yardstick()}."
        evidence = ("twins_shared", *EVIDENCE) if is_shared else EVIDENCE
        return Verdict(subject, question, outcome, sentence, step, estimate, evidence)

    def _the_rest(self) -> str:
        return f"On average the {'other ' if self.comparison.models.found.any() else ''}models"

    def _at_most(self, bound: float) -> str:
        return f"at most {self.criteria.points(bound)}" if bound > 0 else "no"

    def _change(self, gap: float) -> str:
        return f"{self.criteria.points(abs(gap))} {'more' if gap >= 0 else 'less'}"
