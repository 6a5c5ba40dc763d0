"""Each kind of next step is followed to the letter, on models whose true chances stay as they were."""

import re

import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from twin_studies import as_scores, outcomes, result_of, simulated

from benchproof.grid.twins.analysis import analyse
from benchproof.grid.twins.compare import compare
from benchproof.grid.twins.families import Family
from benchproof.grid.twins.next_steps import Steps, TwinDesign
from benchproof.grid.twins.settings import TwinSettings
from benchproof.runtime.config import validate


def numbers(step):
    return [int(each.replace(",", "")) for each in re.findall(r"\d[\d,]*", step)]


def is_decided(gaps):
    return gaps.found | (gaps.excess.effect.high < 0.1)


def follow_samples(models, controls, boost, studies, seed):
    """For each verdict that was told to set the samples: the promised range, and whether it was decided."""
    rng, seen = np.random.default_rng(seed), []
    seeds = 40 + 4 * np.arange(controls)
    is_famous = np.arange(40 + 4 * controls) == 0

    def compared(right, size):
        parts = zip(
            np.hsplit(right / size, seeds), np.hsplit(size * np.ones_like(right, float), seeds), strict=True
        )
        return compare([Family(str(n), *part, "all" if n else None) for n, part in enumerate(parts)], 0.05)[0]

    for _ in range(studies):
        logit = rng.normal(0, 0.7, (models, 1)) + rng.normal(0, 0.5, len(is_famous))
        logit += rng.normal(0, 0.3, logit.shape)
        logit[0, 0] += boost
        size = np.where(is_famous, 30, 5)
        right = rng.binomial(size, expit(logit))
        pilot = compared(right, size)
        steps = Steps(pilot, TwinSettings(section="grid"), TwinDesign(30, 5, 1, len(size) - 1, models))
        for model in np.flatnonzero(~is_decided(pilot.models)):
            if (step := steps.settle(pilot.models, model)).startswith("Set"):
                famous, samples, cost, low, high = numbers(step)
                more = np.where(is_famous, famous, samples) - size
                assert cost == more.sum() * models
                after = compared(right + rng.binomial(more, expit(logit)), size + more)
                seen.append((low / 100, high / 100, is_decided(after.models)[model]))
    return np.array(seen)


def follow_families(families, studies, seed):
    """Whether each open verdict on honest models was decided by the fewest items that it asked for."""
    rng, seen = np.random.default_rng(seed), []

    def answered(skill, count):
        right = 1.0 * (rng.random((count, 8, 2)) < expit(skill + rng.normal([0.7, 0], 1.5, (count, 1, 2))))
        return [Family("f", each, np.ones((8, 2))) for each in right]

    for _ in range(studies):
        first = answered(skill := rng.normal(size=(8, 1)), families)
        (pilot,) = compare(first, 0.05)
        steps = Steps(pilot, TwinSettings(), TwinDesign(1, 1, families, families, 8))
        for model in np.flatnonzero(~is_decided(pilot.models))[:2]:
            if (step := steps.settle(pilot.models, model)).startswith("Add"):
                assert f"({16 * numbers(step)[0]:,} " in step
                seen.append(
                    is_decided(compare(first + answered(skill, numbers(step)[0]), 0.05)[0].models)[model]
                )
    return np.array(seen)


@pytest.mark.slow
@pytest.mark.parametrize("worlds", [[(5, 0, 0, 5)], [(1, 19, 0, 10), (1, 19, 2.5, 10)]])
@pytest.mark.exhaustive
def test_more_samples_decide_about_as_often_as_promised(worlds):
    seen = np.vstack([follow_samples(*world, seed=0) for world in worlds])
    low, high, decided = seen.mean(0)
    assert len(seen) >= 8
    assert low - 0.1 <= decided <= high + 0.1


@pytest.mark.slow
@pytest.mark.exhaustive
def test_more_items_of_a_benchmark_decide_as_often_as_promised():
    seen = follow_families(100, studies=15, seed=0)
    assert len(seen) >= 20
    assert seen.mean() >= 0.7


def test_the_step_is_a_config_that_is_accepted_and_costs_what_it_says():
    grid = {"design": "twins", "task": "text", "items": "resources/twins/letters.csv", "grader": "number"}
    grid |= {"models": [f"simulated:m{n}" for n in range(6)], "samples": 5}
    verdicts = analyse({"scores": simulated(samples=5)}, TwinSettings(section="grid")).verdicts
    step = next(each.next_step for each in verdicts if each.next_step.startswith("Set"))
    changed = {key: int(value) for key, value in re.findall(r"`grid\.(\w+)` to (\d+)", step)}
    before, after = (validate({"grid": grid | each}).grid.answer_count for each in ({}, changed))
    assert f"({after - before:,} more answers)" in step


def test_imported_scores_are_not_told_to_set_a_key():
    steps = [each.next_step for each in result_of(simulated(4, samples=5)).verdicts]
    assert any(step.startswith("Collect") for step in steps)
    assert not any("`" in step for step in steps)


@pytest.mark.parametrize(
    ("pilot", "words", "followed"),
    [
        ({"models": 4, "twins": 8}, "19 twins, where it has 8", {"twins": 19}),
        (
            {"models": 1, "twins": 3, "controls": 5},
            "19 control families of 3 twins, where it has 5",
            {"controls": 19},
        ),
        (
            {"models": 1, "twins": 3},
            "19 control families, each a prompt like the famous one but unknown, with 3 twins",
            {"controls": 19},
        ),
        ({"models": 1, "twins": 19}, "at least 3 more models", {"models": 4}),
    ],
)
def test_what_is_lacking_shows_a_plain_boost_once_it_is_added(pilot, words, followed):
    before, after = (simulated(**pilot | each, boosts=[8], samples=40) for each in ({}, followed))
    verdict = result_of(before).verdicts[0]
    assert verdict.outcome == "open"
    assert f"{words} ({len(after) - len(before):,} more answers)" in verdict.next_step
    assert outcomes(result_of(after))["m0 on f0"] == "fault"


def test_no_samples_are_asked_for_where_only_luck_is_in_doubt():
    """Each prompt is always right or always wrong, and the famous one is among the third that are right."""
    family, item, _ = np.indices((20, 4, 20)).reshape(3, -1)
    rows = pl.DataFrame(
        {
            "family": family,
            "item": item,
            "score": 1.0 * ((family % 3 == 0) & (item == 0) | (family % 3 > 0) & (item == 1)),
        }
    )
    is_first, is_seed = pl.col("family") == 0, pl.col("item") == 0
    scores = rows.with_columns(
        model=pl.lit("m"),
        famous=is_first & is_seed,
        control_for=pl.when(~is_first & is_seed).then(pl.lit("all")),
    )
    (verdict,) = result_of(as_scores(scores)).verdicts
    assert (verdict.outcome, verdict.estimate.low) == ("open", 0)
    assert verdict.estimate.value > 0.5
    assert verdict.next_step.startswith("Quote the score on the twins")
