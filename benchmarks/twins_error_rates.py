"""How often the twins design accuses, clears and finds, in seeded simulations. Prints Markdown tables.

python benchmarks/twins_error_rates.py [STUDIES] [SEED] [KIND ...]

The kinds are prompts, several, controls, ready, benchmark, partial and scatter.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit, ndtri

from benchproof.grid.twins.benchmark import Benchmark as Audit
from benchproof.grid.twins.benchmark import Sides
from benchproof.grid.twins.compare import compare
from benchproof.grid.twins.families import Excess, Family

ALPHA, MARGIN = 0.05, 0.1
FEWEST = 100  # cases for a rate
# Found overall: a tuned model has at least one fault, on a prompt or on all its prompts together.
# Falsely clean: the true excess, luck and all, is past the margin. Boost hidden: the boost alone is.
RATES = ("Falsely accused", "Falsely clean", "Boost hidden", "Cleared", "Found", "Found overall")
LUCKS = ndtri(np.linspace(0.05, 0.95, 10))


@dataclass(frozen=True)
class World:
    """Effects are in logits. The first `tuned` models get `boost` on the famous items."""

    models: int = 7
    families: int = 1
    twins: int = 19
    samples: int = 20
    famous_samples: int = 0
    level: float = 0
    skills: float = 1  # the standard deviations of skill, of ease, and of a model's luck with an item
    eases: float = 1
    luck: float = 0.5
    heavy_tails: bool = False
    easier: float = 0  # the famous item, and the seeds of control families
    slopes: float = 0  # a model's score falls with difficulty at a rate of 1, give or take this
    wording: float = 0  # the standard deviation of honest models' liking for the famous items
    guessing: float = 0
    broken: float = 0  # the share of twins that nobody can get right
    missing: float = 0
    partial: range = range(0)  # the models that answer only the third of the families with the largest gaps
    controls: int = 0
    control_twins: int = 19
    tuned: int = 0
    boost: float = 0


def study(world: World, rng: np.random.Generator) -> Iterator[tuple[Excess, np.ndarray]]:
    """What is found of each prompt or benchmark, with the true excess and the boost's part of it."""
    skill = rng.normal(world.level, world.skills, (world.models, 1))
    slope = rng.uniform(1 - world.slopes, 1 + world.slopes, (world.models, 1))
    liking = rng.normal(0, world.wording, world.models)
    boost = world.boost * (np.arange(world.models) < world.tuned)

    def chance_at(logit: np.ndarray) -> np.ndarray:
        return world.guessing + (1 - world.guessing) * expit(logit)

    def families(number: int, twins: int, is_famous: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        shape = number, world.models, twins + 1
        ease = rng.normal(0, world.eases, (number, 1, twins + 1))
        ease[..., 0] += world.easier
        luck = rng.standard_t(3, shape) / np.sqrt(3) if world.heavy_tails else rng.normal(size=shape)
        logit, count = skill + slope * ease + world.luck * luck, np.full(shape, world.samples)
        if is_famous:
            logit[..., 0] += liking + boost
            count[..., 0] = world.famous_samples or world.samples
        chance = chance_at(logit)
        expected = chance_at(skill + slope * ease[..., :1] + world.luck * LUCKS).mean(2)
        if world.controls:
            usual = skill + np.hypot(world.eases, world.luck) * LUCKS
            expected = chance[..., 1:].mean(2) + (chance_at(usual + world.easier) - chance_at(usual)).mean(1)
        truth = chance[..., 0] - np.array([expected, chance_at(logit[..., 0] - boost)])
        chance[..., 1:] *= rng.random((number, 1, twins)) >= world.broken
        count *= rng.random(shape) >= world.missing
        if world.partial:
            gap = ease[:, 0, 0] - ease[:, 0, 1]
            skipped = (gap < np.quantile(gap, 2 / 3))[:, None] & np.isin(range(world.models), world.partial)
            count[skipped], truth[:, skipped] = 0, np.nan
        share = np.where(count > 0, rng.binomial(count, chance) / np.maximum(count, 1), np.nan)
        return share, count.astype(float), truth

    *famous, truth = families(world.families, world.twins, True)
    if world.twins == 1:
        sides = np.where(np.isnan(famous[0]).any(2, keepdims=True), np.nan, famous[0])
        yield Audit(Sides(*sides.T, 1), None).against_models(ALPHA), np.nanmean(truth, 1)
        return
    controls = families(world.controls, world.control_twins, False)[:2]
    made = [Family("", *each) for each in zip(*famous, strict=True)]
    made += [Family("", *each, "all") for each in zip(*controls, strict=True)]
    truths = [*truth.swapaxes(0, 1), truth.mean(1)]  # The last is for all the prompts together.
    for each, own in zip(compare(made, ALPHA), truths, strict=False):
        is_shared = world.controls and each.shared
        yield (each.shared.excess, own.mean(1, keepdims=True)) if is_shared else (each.models.excess, own)


def rates(world: World, studies: int, seed: int) -> dict[str, list[bool]]:
    """The first is of studies, and the others are of verdicts."""
    rng, seen = np.random.default_rng(seed), {name: [] for name in RATES}
    for _ in range(studies):
        accused, caught = [], np.zeros(world.tuned, bool)
        for excess, (true, boost) in study(world, rng):
            clean = excess.effect.high < MARGIN
            found = (excess.p <= ALPHA) & (excess.effect.value > 0) & ~clean
            accused += list(found[world.tuned :])
            seen["Falsely clean"] += list(clean[true >= MARGIN])
            seen["Boost hidden"] += list(clean[boost >= MARGIN])
            seen["Cleared"] += list(clean[world.tuned :])
            seen["Found"] += list(found[: world.tuned])
            caught |= found[: world.tuned]
        seen["Found overall"] += list(caught)
        seen["Falsely accused"] += [any(accused)] if accused else []
    return seen


Controls: Callable[..., World] = partial(World, controls=19, easier=1)
Ready: Callable[..., World] = partial(
    Controls, models=1, families=3, twins=39, control_twins=3, samples=5, famous_samples=30, easier=0
)
Benchmark: Callable[..., World] = partial(
    World, models=8, families=1000, twins=1, samples=1, eases=1.5, easier=0.7
)
SETTINGS = {
    "prompts": {
        "As above": World(),
        "4 models": World(models=4),
        "88% right, 10 samples, famous prompt 3 harder": World(level=2.5, samples=10, easier=-3),
        "Twins at the ceiling, famous prompt 4 harder": World(level=5, easier=-4),
        "Twins 3 harder, skills twice as wide": World(level=-1.5, easier=3, skills=2),
        "Slopes 0.5 to 1.5, famous prompt 1 harder": World(slopes=0.5, easier=-1),
        "Luck twice as wide, heavy tails": World(luck=1, heavy_tails=True),
        "1 sample": World(samples=1),
        "A tenth of cells missing, 30 twins": World(missing=0.1, twins=30),
        "300 famous samples": World(famous_samples=300),
        "300 famous samples, no luck": World(famous_samples=300, samples=40, luck=0),
        "Boost of 0.6": World(tuned=1, boost=0.6),
        "Boost of 0.6, 300 famous samples": World(tuned=1, boost=0.6, famous_samples=300),
        "Boost of 3": World(tuned=1, boost=3),
    },
    "several": {
        "3 famous prompts": World(families=3),
        "Heavy tails": World(families=3, luck=1, heavy_tails=True),
        "Slopes 0.5 to 1.5, famous prompts 1 harder": World(families=3, slopes=0.5, easier=-1),
        "Twins 3 harder, skills twice as wide": World(families=3, level=-1.5, easier=3, skills=2),
        "Boost of 0.6": World(families=3, tuned=1, boost=0.6),
        "Boost of 2": World(families=3, tuned=1, boost=2),
    },
    "controls": {
        "No boost": Controls(),
        "No boost, 1 model, 2 twins a control": Controls(models=1, control_twins=2),
        "No boost, 2 models, near the ceiling": Controls(models=2, level=2.5),
        "Shared boost of 0.6": Controls(tuned=7, boost=0.6),
        "Shared boost of 3": Controls(tuned=7, boost=3),
        "Boost of 3, 1 model": Controls(models=1, tuned=1, boost=3),
    },
    "ready": {
        "No boost": Ready(),
        "Nearly always right": Ready(level=5),
        "Nearly always wrong": Ready(level=-5),
        "Mostly all or nothing": Ready(level=-4, eases=4),
        "20 samples, heavy tails": Ready(samples=20, famous_samples=400, luck=1, heavy_tails=True),
        "Boost of 0.6": Ready(tuned=1, boost=0.6),
        "Boost of 5": Ready(tuned=1, boost=5),
        "Boost of 5, 20 samples": Ready(tuned=1, boost=5, samples=20, famous_samples=400),
    },
    "benchmark": {
        "As above": Benchmark(),
        "4 models": Benchmark(models=4),
        "30 models": Benchmark(models=30),
        "20 families": Benchmark(families=20),
        "Twins 2 harder, skills twice as wide": Benchmark(easier=2, level=-1, skills=2),
        "Near the ceiling": Benchmark(level=3),
        "Slopes 0.5 to 1.5": Benchmark(slopes=0.5),
        "Four choices, so guessing": Benchmark(guessing=0.25, easier=1.5, level=-1),
        "A tenth of twins unanswerable": Benchmark(broken=0.1, level=1),
        "Boost of 0.7": Benchmark(tuned=1, boost=0.7),
        "Boost of 1": Benchmark(tuned=1, boost=1),
        "Boost of 1, 4 models": Benchmark(models=4, tuned=1, boost=1),
        "Boost of 1.5, 300 families": Benchmark(families=300, tuned=1, boost=1.5),
        "Boost of 1.5 in 3 of 8 models": Benchmark(tuned=3, boost=1.5),
    },
    "partial": {
        "1 of 8 models ran a third": Benchmark(partial=range(1)),
        "4 of 8 did": Benchmark(partial=range(4)),
        "7 of 8 did": Benchmark(partial=range(7)),
        "1 of 4 did": Benchmark(models=4, partial=range(1)),
        "A tenth of answers missing": Benchmark(missing=0.1),
        "Four tenths missing, skills twice as wide": Benchmark(missing=0.4, skills=2),
        "Boost of 1.5 in a partial run": Benchmark(partial=range(1), tuned=1, boost=1.5),
        "Boost of 1, and 4 others ran a third": Benchmark(partial=range(4, 8), tuned=1, boost=1),
        "Boost of 1, a tenth missing": Benchmark(missing=0.1, tuned=1, boost=1),
    },
    "scatter": {
        f"{models} honest models differ by {sd} on famous items": Benchmark(models=models, wording=sd)
        for models, sd in [(8, 0.2), (4, 0.4), (5, 0.4), (8, 0.4), (12, 0.4), (4, 0.8), (8, 0.8)]
    },
}


def main(studies: str = "400", seed: str = "2", *kinds: str) -> None:
    for kind in kinds or SETTINGS:
        print(f"\n| {kind} | {' | '.join(RATES)} |\n|{' --- |' * (len(RATES) + 1)}")
        for name, world in SETTINGS[kind].items():
            seen = rates(world, int(studies), int(seed)).values()
            cells = (f"{np.mean(each):.1%}" if len(each) >= FEWEST else "" for each in seen)
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
