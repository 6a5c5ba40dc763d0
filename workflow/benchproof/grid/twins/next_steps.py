"""What would settle an open question, and what it costs."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from scipy import special

from benchproof.checks.decide import growth, rounded_up
from benchproof.core.wording import counted, percent
from benchproof.grid.text.config import MAX_ANSWERS, MAX_FAMOUS_SAMPLES, MAX_SAMPLES
from benchproof.grid.twins.compare import FEW_TWINS, FEWEST_MODELS, Gaps, TwinComparison
from benchproof.grid.twins.prompts import AllPrompts, Prompt
from benchproof.grid.twins.settings import TwinSettings
from benchproof.grid.twins.trials import TRIALS, decided
from benchproof.stats.cells import Floats
from benchproof.stats.student import Z

QUOTE = "Quote the score on the twins"
FEWEST_CLUSTERS = 10  # With fewer, more items in the same clusters settle nothing.
# The designs that are tried: `samples` times each factor, and so many times as many of a famous prompt.
FACTORS, FAMOUS_RATIO = (1, 4, 16), 20
# A cheaper design is preferred unless its chance is lower by this much. Below the least, none is advised.
WORTH_PAYING, LEAST_CHANCE = 0.15, 0.25


class TwinDesign(NamedTuple):
    """The study as it was run."""

    famous_samples: int
    samples: int
    famous_items: int
    other_items: int
    models: int

    @classmethod
    def of(cls, scores: pl.DataFrame) -> Self:
        cells = scores.group_by("model", "family", twin=pl.when(~pl.col("famous")).then("item")).len()
        sides = [cells.filter(side) for side in (pl.col("twin").is_null(), pl.col("twin").is_not_null())]
        famous, others = (round(side.select(pl.col("len").median()).item()) for side in sides)
        famous_items, other_items = (side.n_unique(["family", "twin"]) for side in sides)
        return cls(famous, others, famous_items, other_items, scores["model"].n_unique())

    @property
    def answers(self) -> int:
        return self.models * (self.famous_items * self.famous_samples + self.other_items * self.samples)


@dataclass(frozen=True)
class Steps:
    comparison: TwinComparison
    settings: TwinSettings
    design: TwinDesign
    _trials: dict[TwinDesign, Floats] = field(default_factory=dict)

    def references(self) -> str:
        """What would say how hard the twins are."""
        design, count = self.design, self.settings.fewest_ranked
        controls = (
            f"{count} control families, each a prompt like the famous one but unknown, with {FEW_TWINS} "
            f"twins ({self._cost(count * (1 + FEW_TWINS))})"
        )
        if self.comparison.prompt is None:
            controls = (
                f"{len(self.comparison.families):,} control families, each an unpublished item of the same "
                f"kind with twins ({_more(design.answers)})"
            )
        return controls if self.comparison.shared else f"{self._models()}, or {controls}"

    def settle(self, gaps: Gaps, index: int) -> str:
        if isinstance(study := self.comparison.study, Prompt):
            return self._more_samples(study, gaps, index)
        if isinstance(study, AllPrompts):
            return ""
        if study.families.cluster is not None and (count := len({*study.families.cluster})) < FEWEST_CLUSTERS:
            return f"Add famous items from other clusters. Those here fall in only {count}."
        return self._more_families(gaps, index)

    def _more_families(self, gaps: Gaps, index: int) -> str:
        """Sized to clear a model that has no excess. The range is the doubt about the models' scatter."""
        value, low, high = (float(side[index]) for side in gaps.excess.effect)
        scatter = [0, 0] if gaps.excess.scatter is None else gaps.excess.scatter[:, index]
        whole, *fixed = (
            growth(half_width, self.settings.margin, self.settings.power)
            for half_width in (max(high - value, value - low), *scatter)
        )
        count, own = len(self.comparison.families), self.comparison.size(gaps, index)
        sizes = sorted({rounded_up(own * max((whole - 1) / (1 - f), 0.5)) for f in fixed if f < 0.9})
        if not sizes:
            apart = self.settings.points(scatter[0] / Z)
            return (
                f"{QUOTE}. The gap between famous items and twins differs by {apart} or more among the "
                "models, so more items would not help. If several are tuned, none may stand out."
            )
        cost = _more(*(self.design.answers * size / count for size in sizes))
        controls = ", and control families in proportion" if self.comparison.controls else ""
        doubt = " unless the models prove to differ among themselves" if fixed[1] >= 0.9 else ""
        return (
            f"Add {'at least ' * bool(doubt)}{' to '.join(f'{size:,}' for size in sizes)} famous items "
            f"with their twins{controls} ({cost}). That rules out tuning for an honest model "
            f"{percent(self.settings.power)} of the time{doubt}."
        )

    def _more_samples(self, prompt: Prompt, gaps: Gaps, index: int) -> str:
        """The cheapest design that decides it often enough, or else nearly as often as any."""
        now, counts = self.design, {}
        for factor in FACTORS:
            samples = max(min(now.samples * factor, MAX_SAMPLES), now.samples)
            famous = max(min(samples * FAMOUS_RATIO, MAX_FAMOUS_SAMPLES), now.famous_samples)
            design = now._replace(samples=samples, famous_samples=famous)
            if now.answers < design.answers <= MAX_ANSWERS:
                if design not in self._trials:
                    factors = famous / now.famous_samples, samples / now.samples
                    self._trials[design] = decided(prompt, *factors, self.settings)
                counts[design] = self._trials[design][-1 if gaps is self.comparison.shared else index]
                if counts[design] >= self.settings.power * TRIALS:
                    return self._set(design, counts[design])
        by_twins = gaps.against == "models"
        have = prompt.family.share.shape[1] - 1 if by_twins else len(prompt.controls)
        if (lacking := self.settings.fewest_ranked - have) > 0:
            noun, items = (
                ("twins", 1) if by_twins else (f"control families of {FEW_TWINS} twins", 1 + FEW_TWINS)
            )
            return (
                f"Give {prompt.family.name} {have + lacking} {noun}, where it has {have} "
                f"({self._cost(lacking * items)}). With fewer, tuning cannot be told from luck."
            )
        if (best := max(counts.values(), default=0)) >= LEAST_CHANCE * TRIALS:
            return self._set(
                *next(each for each in counts.items() if each[1] >= best - WORTH_PAYING * TRIALS)
            )
        otherwise = "" if self.comparison.shared else f" Or add {self._models()}."
        return f"{QUOTE} of {prompt.family.name}, as more samples would seldom show tuning.{otherwise}"

    def _set(self, design: TwinDesign, count: float) -> str:
        famous, samples, section = design.famous_samples, design.samples, self.settings.section
        step = f"Collect {famous:,} answers in all to each famous prompt and {samples:,} to each other prompt"
        if section:
            step = f"Set `{section}.famous_samples` to {famous} and `{section}.samples` to {samples}"
        low, high = special.betaincinv(count + 0.5, TRIALS - count + 0.5, [0.025, 0.975])
        return (
            f"{step} ({_more(design.answers - self.design.answers)}). That has a chance of "
            f"{percent(round(low * 20) / 20)} to {percent(round(high * 20) / 20)} to show or rule out tuning."
        )

    def _models(self) -> str:
        lacking = FEWEST_MODELS - int(np.isfinite(self.comparison.models.gap.value).sum())
        if lacking <= 0:
            return "models that answer the same families"
        cost = _more(lacking * self.design.answers / self.design.models)
        return f"at least {counted(lacking, 'more model')} ({cost})"

    def _cost(self, items: int) -> str:
        return _more(items * self.design.samples * self.design.models)


def _more(*answers: float) -> str:
    return " to ".join(f"{round(each):,}" for each in answers) + " more answers"
