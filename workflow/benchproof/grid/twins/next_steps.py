"""What would settle an open question, and how much of it."""

from math import ceil, sqrt

import numpy as np

from benchproof.checks import decide
from benchproof.core.wording import counted
from benchproof.grid.twins.compare import FEWEST_MODELS, Comparison, Gaps
from benchproof.grid.twins.criteria import Criteria
from benchproof.grid.twins.places import ALL_FAMILIES

USEFUL_SAMPLES = 10
ADD_TWINS = (
    "a twin for each item, which needs the same skill in other words, with the same `family` and with "
    "`famous` true for the original. Some 300 pairs on 6 models show an excess of 20 points"
)

# How many answers a model usually gave to a famous item, and to a twin.
Samples = tuple[float, float]


def fewest_ranked(criteria: Criteria) -> int:
    """To be the first of so many more is unlikely enough."""
    return ceil(round(1 / criteria.alpha, 9)) - 1


def yardstick(comparison: Comparison, criteria: Criteria) -> str:
    """What would say how hard the twins are."""
    lacking = FEWEST_MODELS - int(np.isfinite(comparison.models.gap.value).sum())
    models = (
        f"at least {counted(lacking, 'more model')}"
        if lacking > 0
        else "models that answer the same families"
    )
    controls = _controls(comparison, criteria)
    return controls if comparison.shared else f"{models}, or {controls}"


def settle(comparison: Comparison, gaps: Gaps, index: int, samples: Samples, criteria: Criteria) -> str:
    """Sized to clear a model that has no excess, with the power that was asked for."""
    value, low, high = (float(side[index]) for side in gaps.excess.effect)
    growth = decide.growth(max(high - value, value - low), criteria.margin, criteria.power)
    reducible = float(gaps.excess.reducible[index])
    fixed = growth * (1 - reducible)
    factor = max(growth * reducible / max(1 - fixed, 0.5), 2)
    if comparison.is_benchmark:
        if fixed >= 1:
            return (
                "The models differ among themselves by about "
                f"{criteria.points(max(high - value, value - low) * sqrt(1 - reducible) / decide.Z)}, "
                "which more "
                f"items cannot cure. Quote the score on the twins, or add {len(gaps.found)} models of like "
                "skill."
            )
        kind = "famous families" + (", and as many control families" if gaps.yardstick == "controls" else "")
        return f"Use about {decide.rounded_up(len(comparison.families) * factor):,} {kind}."

    famous, each = samples
    if low > 0:
        return _tell_luck(comparison, gaps, each, criteria)
    step = f"Set `famous_samples` to about {decide.rounded_up(famous * factor):,}"
    if fixed > 0.5:
        step += f" and `samples` to about {decide.rounded_up(each * fixed * 2):,}"
        if gaps.yardstick == "controls":
            step += (
                f", with {decide.rounded_up(len(comparison.controls) * fixed * 2):,} control families in all"
            )
    return f"{step}."


def _tell_luck(comparison: Comparison, gaps: Gaps, samples: float, criteria: Criteria) -> str:
    """The excess is there, so what is missing is how far a model's luck with a prompt can go."""
    if gaps.yardstick == "controls":
        noun = "control families"
        have = min(
            sum(control.control_for in (family.name, ALL_FAMILIES) for control in comparison.controls)
            for family in comparison.families
        )
    else:
        noun, have = "twins", min(family.share.shape[1] - 1 for family in comparison.families)
    fewest = fewest_ranked(criteria)
    if have >= fewest and samples < USEFUL_SAMPLES:
        return f"Set `samples` to {2 * USEFUL_SAMPLES}, so that luck with a prompt can be measured."
    return (
        f"Give each famous prompt {fewest if have < fewest else 2 * have + 1} {noun}, where one has {have}, "
        "and until then quote the score on the twins."
    )


def _controls(comparison: Comparison, criteria: Criteria) -> str:
    if comparison.is_benchmark:
        return (
            f"{decide.rounded_up(len(comparison.families)):,} control families: "
            "unpublished items of the same kind, "
            "with twins"
        )
    return (
        f"{fewest_ranked(criteria)} control families for each famous prompt: prompts like it but not "
        "famous, with twins"
    )
