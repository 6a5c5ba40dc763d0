"""On a benchmark or a famous prompt: one verdict for each model, and one on what the models share."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchproof.checks.decide import decide
from benchproof.core.results import ALL_MODELS, Unchecked, Verdict
from benchproof.grid.twins.compare import Gaps, TwinComparison
from benchproof.grid.twins.next_steps import QUOTE, Steps, TwinDesign
from benchproof.grid.twins.prompts import AllPrompts, Prompt
from benchproof.grid.twins.settings import TwinSettings

QUESTION = "Does the model do better on the famous wording than its skill explains?"
SHARED_QUESTION = "Do the models share a boost on the famous wording?"
SCORED_TWIN = "a scored answer to a famous item and to one of its twins"
PREDICTORS = {"models": "the twins and the other models", "controls": "the twins and the control families"}


def subject_of(model: str, prompt: str | None) -> str:
    return model if prompt is None else f"{model} on {prompt}"


def questions_in(comparison: TwinComparison, models: Sequence[str]) -> Iterator[tuple[str, Gaps, int]]:
    """Whom each is about, and where its numbers are."""
    yield from ((model, comparison.models, index) for index, model in enumerate(models))
    if comparison.shared:
        yield ALL_MODELS, comparison.shared, 0


def verdicts_on(
    comparisons: Sequence[TwinComparison], models: Sequence[str], settings: TwinSettings, design: TwinDesign
) -> Iterator[Verdict | Unchecked]:
    faulted = set()
    for each in comparisons:
        steps = Steps(each, settings, design)
        for model, gaps, index in questions_in(each, models):
            found = verdict_on(steps, model, gaps, index)
            outcome = found.outcome if isinstance(found, Verdict) else "open"
            # Where all prompts together are undecided, one of them is too, and it says what to do.
            if isinstance(each.study, AllPrompts) and (outcome == "open" or model in faulted):
                continue
            if outcome == "fault":
                faulted.add(model)
            yield found


def verdict_on(steps: Steps, model: str, gaps: Gaps, index: int) -> Verdict | Unchecked:
    """With nothing to say how hard the twins are, a small gap clears, and a large one shows nothing."""
    comparison, points = steps.comparison, steps.settings.points
    subject, is_shared = subject_of(model, comparison.prompt or comparison.task), gaps is comparison.shared
    question = SHARED_QUESTION if is_shared else QUESTION
    if np.isnan(gaps.gap.value[index]):
        return Unchecked(subject, question, SCORED_TWIN)
    has_excess = np.isfinite(gaps.excess.effect.value[index])
    value, low, high = (float(end[index]) for end in (gaps.excess.effect if has_excess else gaps.gap))
    estimate = steps.settings.estimate("Unexplained gap (excess)" if has_excess else "Gap", value, low, high)
    outcome = decide(estimate, bool(gaps.found[index]), at_any_size=True)
    if outcome == "open" and not has_excess and not low > 0:
        return Unchecked(subject, question, steps.references())

    rest = f"On average the {'other ' * bool(comparison.models.found.any())}models"
    scores = f"{rest} score" if is_shared else f"{model} scores"
    famous = _famous(comparison, comparison.size(gaps, index))
    than = f"on {famous} than " + (f"{PREDICTORS[gaps.against]} predict" if has_excess else "on the twins")
    seen, step = f"{scores} {points(abs(value))} {'more' if value >= 0 else 'less'} {than}", ""
    if outcome == "fault":
        sentence = f"{seen}, so {'they are' if is_shared else 'it is'} sensitive to the famous wording."
        step = f"{QUOTE} for {model}, and not the score on {famous}."
    elif outcome == "clean":
        unless = "" if has_excess else ", which shows no tuning unless the twins are easier"
        sentence = f"{scores} {f'at most {points(high)}' if high > 0 else 'no'} more {than}{unless}."
    elif has_excess:
        most = f"but a true excess of up to {points(high)} is not ruled out"
        doubt = "which may be luck" if low >= 0 else most
        sentence, step = f"{seen}, {doubt}.", steps.settle(gaps, index)
    else:
        sentence = f"{seen}. That could be tuning, or the twins could be harder."
        step = f"To tell tuning from harder twins, add {steps.references()}."
    return Verdict(subject, question, outcome, sentence, step, estimate, _evidence(comparison, is_shared))


def _famous(comparison: TwinComparison, size: int) -> str:
    if comparison.prompt is not None:
        return f"the famous prompt ({comparison.prompt})"
    noun = "prompts together" if isinstance(comparison.study, AllPrompts) else "items"
    return f"the {size:,} famous {noun}" + (f" of {comparison.task}" if comparison.task else "")


def _evidence(comparison: TwinComparison, is_shared: bool) -> list[str]:
    if comparison.task:
        return ["twin_tasks", "famous_and_twins"]
    if is_shared:
        return ["twins_shared"]
    if isinstance(study := comparison.study, AllPrompts):
        return ["twins", "famous_and_twins"]  # The figure has a point for each prompt.
    is_one_of_several = isinstance(study, Prompt) and study.tests > 1
    return ["twin_gaps", "twin_families" if is_one_of_several else "twins", "famous_and_twins"]
