"""One verdict for each model, and one on what the models share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from benchproof.core.results import Verdict
from benchproof.core.wording import listed
from benchproof.grid.twins.compare import Comparison, Gaps
from benchproof.grid.twins.criteria import Criteria
from benchproof.grid.twins.next_steps import Samples, add_yardstick, settle

QUESTION = "Does the model do better on the famous wording than its skill explains?"
SHARED_QUESTION = "Do the models share a boost on the famous wording?"
ALL_MODELS = "all models"
EVIDENCE = ("twin_gaps", "twin_scores", "twins")
YARDSTICKS = {"models": "the twins and the other models", "controls": "the twins and the control families"}


@dataclass(frozen=True)
class Judgement:
    comparison: Comparison
    criteria: Criteria
    samples: Samples

    def verdicts(self, models: Sequence[str]) -> list[Verdict]:
        own = [self._of_model(model, index) for index, model in enumerate(models)]
        return [*own, self._shared(self.comparison.shared)] if self.comparison.shared else own

    @property
    def famous(self) -> str:
        count = len(self.comparison.families)
        noun = "item" if self.comparison.is_benchmark else "prompt"
        return f"the famous {noun}" if count == 1 else f"the {count:,} famous {noun}s"

    def _of_model(self, model: str, index: int) -> Verdict:
        gaps = self.comparison.models
        if np.isnan(gaps.gap.value[index]):
            return unscored(model)
        if np.isnan(gaps.excess.effect.value[index]):
            return self._by_gap(model, index)
        return self._by_excess(model, QUESTION, gaps, index)

    def _by_excess(self, subject: str, question: str, gaps: Gaps, index: int) -> Verdict:
        points, (value, low, high) = self.criteria.points, (side[index] for side in gaps.excess.effect)
        estimate = self.criteria.estimate("excess", gaps.excess.effect, index)
        shared = gaps is self.comparison.shared
        evidence = ("twins_shared", *EVIDENCE) if shared else EVIDENCE
        verdict = partial(Verdict, subject, question, estimate=estimate, evidence=evidence)
        scores = f"{self._the_rest()} score" if shared else f"{subject} scores"
        than = f"on {self.famous} than {YARDSTICKS[gaps.yardstick]} predict"
        if gaps.found[index]:
            return verdict(
                "fault",
                f"{scores} {points(value)} more {than}{self._most_of_all(gaps, index)}, "
                f"so {'they are' if shared else 'it is'} sensitive to the famous wording.",
                f"Quote the score on the twins, or take {points(value)} off the famous score.",
            )
        if high < self.criteria.margin:
            return verdict("clean", f"{scores} {self._at_most(high)} more {than}.")
        step = settle(self.comparison, gaps, index, self.samples, self.criteria)
        if low > 0:
            return verdict("open", f"{scores} {points(value)} more {than}, which may still be luck.", step)
        return verdict(
            "open", f"{scores} {self._change(value)} {than}, but {points(high)} more is not ruled out.", step
        )

    def _by_gap(self, model: str, index: int) -> Verdict:
        gap = self.comparison.models.gap
        estimate = self.criteria.estimate("gap", gap, index)
        verdict = partial(Verdict, model, QUESTION, estimate=estimate, evidence=EVIDENCE)
        than = f"on {self.famous} than on the twins"
        if gap.high[index] < self.criteria.margin:
            sentence = (
                f"{model} scores {self._at_most(gap.high[index])} more {than}, which clears it unless the "
                "twins are easier."
            )
            return verdict("clean", sentence)
        return verdict(
            "open",
            f"{model} scores {self._change(gap.value[index])} {than}, "
            "and too few models were compared to tell tuning from twins that are harder or easier.",
            add_yardstick(self.comparison, self.criteria),
        )

    def _shared(self, gaps: Gaps) -> Verdict:
        if gaps.yardstick == "controls":
            return self._by_excess(ALL_MODELS, SHARED_QUESTION, gaps, 0)
        value, low, high = (side[0] for side in gaps.gap)
        estimate = self.criteria.estimate("shared gap", gaps.gap, 0)
        verdict = partial(
            Verdict, ALL_MODELS, SHARED_QUESTION, estimate=estimate, evidence=("twins_shared", *EVIDENCE)
        )
        scores, than = f"{self._the_rest()} score", f"on {self.famous} than on the twins"
        if high < self.criteria.margin:
            return verdict(
                "clean",
                f"{scores} {self._at_most(high)} more {than}, which clears them unless the twins are easier.",
            )
        doubt = (
            "so they are sensitive to the wording, but the twins may just be harder"
            if low > 0
            else f"and a gap of {self.criteria.points(high)} is not ruled out"
        )
        step = add_yardstick(self.comparison, self.criteria)
        return verdict("open", f"{scores} {self._change(value)} {than}, {doubt}.", step)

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


def unscored(model: str) -> Verdict:
    sentence = f"{model} has no famous item that was scored along with a twin, so nothing can be said of it."
    step = (
        "Get at least 1 scored answer on each side of a family. The table of scores says why each is missing."
    )
    return Verdict(model, QUESTION, "open", sentence, step)
