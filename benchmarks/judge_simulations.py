"""Coverage, false accusations and power of the swap audit, in seeded simulations.

python benchmarks/judge_simulations.py [studies per setting] [seed]
"""

import sys
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
from scipy.special import expit

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from benchproof.stats.sequential import cases_needed, cases_needed_at, shown_below
from swap.arena import audit, battles_of, bias, board, labels_of, outcome_of, simulate

STRENGTHS = np.linspace(1, -1, 6)
FAIR = {
    "80 questions, one order": {"questions": 80, "each": 6, "knack": 1, "labelled": 0.3},
    "300 questions, both orders": {"questions": 300, "each": 3, "knack": 1, "labelled": 0.2, "both": True},
    "1,000 lone battles": {"questions": 1000, "each": 1, "labelled": 0.2},
    "30 questions, all labelled": {"questions": 30, "each": 10, "knack": 1, "labelled": 1},
}
FLAWS = ("fault", "weakness")
PLANTED = {"position": {"first": 0.4}, "longer": {"longer": 1.5}, "own family": {"own": 1.5}}


def fair_judge(rng, studies, setting):
    huge = audit(*simulate(rng, STRENGTHS, **setting | {"questions": 400_000 // setting["each"]}))
    seen = defaultdict(list)
    for _ in range(studies):
        result = audit(*simulate(rng, STRENGTHS, **setting))
        for outcome in FLAWS:
            seen[outcome].append(any(each.outcome == outcome for each in result.verdicts))
        seen["sample doubted"].append(any("no random sample" in limit for limit in result.limits))
        for method in ("raw", "fitted", "controlled", "labelled"):
            truth = board(huge, method)
            for model, row in board(result, method).items():
                seen[method].append(row["ci_low"] <= truth[model]["win_rate"] <= row["ci_high"])
                seen["ranks"].append(row["rank_low"] <= truth[model]["rank"] <= row["rank_high"])
        for name in ("position", "length", "style", "own_family"):
            if (row := bias(result, name))["ci_low"] is not None:
                seen[name].append(row["ci_low"] <= 0 <= row["ci_high"])
        row = result.tables["accuracy"].row(0, named=True)
        seen["accuracy"].append(row["ci_low"] <= huge.tables["accuracy"]["accuracy"][0] <= row["ci_high"])
    return ", ".join(f"{name} {np.mean(values):.1%}" for name, values in seen.items())


def uneven_schedule(rng, studies, labels, favour):
    """Two pairs of equal models, and two others. Neighbours meet most, and the judge may favour one model."""
    strength, names = np.array([1, 1, 0.3, -0.3, -1, -1]), np.array([*"uvwxyz"])
    truth = dict(zip(names, (expit(strength[:, None] - strength).sum(1) - 0.5) / 5, strict=True))
    first, second = np.triu_indices(6, 1)
    chance, covered, false = (second - first) ** -2.0, [], []
    for _ in range(studies):
        met = rng.choice(15, 2000, p=chance / chance.sum())
        a, b = first[met], second[met]
        opinion = strength[a] - strength[b] + rng.logistic(size=2000)
        said = opinion + rng.normal(size=2000) + favour * (1 * (a == 1) - (b == 1))
        pairs = {"question": np.arange(2000), "model_a": names[a], "model_b": names[b]}
        votes = labels_of(pairs | {"score_a": opinion > 0}).head(labels)
        result = audit(battles_of(pairs | {"score_a": said > 0}), votes)
        rows = board(result, "labelled_fit")
        covered += [row["ci_low"] <= truth[model] <= row["ci_high"] for model, row in rows.items()]
        shown = result.tables["claims"].filter(fate="holds")["model_a", "model_b"].rows()
        false.append(any(truth[a] <= truth[b] + 1e-9 for a, b in shown))
    return f"labelled_fit {np.mean(covered):.1%}, a false lead {np.mean(false):.1%}"


def uneven_labels(rng, studies):
    """A judge favours long answers, and one model's pairs are labelled three times as often as the others."""
    strength, setting = STRENGTHS[::2], {"each": 1, "longer": 1.5, "labelled": 1}
    truth, covered, used = board(audit(*simulate(rng, strength, 200_000, **setting)), "labelled"), [], []
    for _ in range(studies):
        battles, labels = simulate(rng, strength, 1500, **setting)
        is_favoured = ((labels["model_a"] == "m1") | (labels["model_b"] == "m1")).to_numpy()
        rows = board(audit(battles, labels.filter(rng.random(1500) < 0.15 + 0.3 * is_favoured)), "labelled")
        used.append(not rows["m1"]["note"])
        covered += [row["ci_low"] <= truth[m]["win_rate"] <= row["ci_high"] for m, row in rows.items()]
    return f"labels used {np.mean(used):.1%}, labelled {np.mean(covered):.1%}"


def added_until_robust(rng, studies, margin=0.05, most=5000):
    """A judge right at the margin, looked at after every pair."""
    enough = np.array([cases_needed(margin, flips) for flips in range(int(most * margin) * 2)])
    flips = np.cumsum(rng.random((studies, most)) < margin, axis=1)
    return np.mean(np.any(np.arange(1, most + 1) >= enough[flips], axis=1))


def main(studies=1000, seed=0):
    rng = np.random.default_rng(seed)
    for name, setting in FAIR.items():
        print(f"A fair judge, {name}: {fair_judge(rng, studies, setting)}", flush=True)
    for labels, favour in product((40, 200, 2000), (0, 1)):
        found = uneven_schedule(rng, studies, labels, favour)
        print(f"An uneven schedule, {labels} labels, a favour of {favour}: {found}", flush=True)
    print(f"Labels that favour some matchups: {uneven_labels(rng, studies)}", flush=True)
    for words, planted in PLANTED.items():
        results = (
            audit(*simulate(rng, STRENGTHS, 1000, 1, labelled=0.3, **planted)) for _ in range(studies // 5)
        )
        print(f"Found, {planted}: {np.mean([outcome_of(each, words) in FLAWS for each in results]):.0%}")
    print(f"Falsely robust when pairs are added, up to 5,000: {added_until_robust(rng, 5 * studies):.1%}")
    for rate in (0.005, 0.01, 0.03):
        pairs = cases_needed_at(0.05, rate)
        reached = np.mean(
            [shown_below(flips, pairs, 0.05) for flips in rng.binomial(pairs, rate, 5 * studies)]
        )
        print(f"At a flip rate of {rate:.1%}, the planned {pairs:,} pairs are enough in {reached:.0%}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
