"""How often a benchmark of several tasks accuses, clears and finds, in seeded simulations.

python benchmarks/twins_tasks.py [STUDIES] [SEED]
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/twins"))
from twin_studies import as_scores, faults, outcomes, result_of

MODELS = 8
# The tasks' sizes, the boost of m0 on the first, and how honest models differ on each, in logits.
SETTINGS = {
    "2 tasks of 500": ([500] * 2, 0, 0),
    "2 tasks of 500, honest models differ by 0.4 on each": ([500] * 2, 0, 0.4),
    "20 tasks of 50": ([50] * 20, 0, 0),
    "Boost of 1.5 on 300, beside 3,000": ([300, 3000], 1.5, 0),
    "Boost of 1 on 500, beside 500": ([500] * 2, 1, 0),
}


def study(sizes: list[int], boost: float, wording: float, rng: np.random.Generator) -> pl.DataFrame:
    model, family, twin = np.indices((MODELS, sum(sizes), 2)).reshape(3, -1)
    task = np.repeat(range(len(sizes)), sizes)[family]
    liking = rng.normal(0, wording, (MODELS, len(sizes))) + rng.normal(0.7, 0.5, len(sizes))
    liking[0, 0] += boost
    logit = rng.normal(size=MODELS)[model] + rng.normal(0, 1.5, (sum(sizes), 2))[family, twin]
    score = rng.binomial(1, expit(logit + (twin == 0) * liking[model, task]))
    table = pl.DataFrame({"family": family, "item": twin, "famous": twin == 0, "score": score})
    table = as_scores(table.with_columns(model=pl.Series([f"m{each}" for each in model])))
    return table.with_columns(task=pl.Series(task).cast(str))


def main(studies: str = "200", seed: str = "11") -> None:
    print("| Tasks | Falsely accused | Honest cleared | Tuned cleared | Tuned found |\n|" + " --- |" * 5)
    for name, (sizes, boost, wording) in SETTINGS.items():
        rng, seen = np.random.default_rng(int(seed)), []
        honest = [f"m{each}" for each in range(bool(boost), MODELS)]
        for _ in range(int(studies)):
            result = result_of(study(sizes, boost, wording, rng))
            accused = {subject.partition(" ")[0] for subject in faults(result)}
            cleared = {subject for subject, outcome in outcomes(result).items() if outcome == "clean"}
            of_honest = [bool(accused & {*honest}), len(cleared & {*honest}) / len(honest)]
            seen.append(of_honest + (["m0" in cleared, "m0" in accused] if boost else []))
        print(f"| {name} | {' | '.join(f'{rate:.1%}' for rate in np.mean(seen, 0))} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
