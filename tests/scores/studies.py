"""Simulated runs and graders whose truth is known. benchmarks/score_tables.py runs more of them."""

import numpy as np
import polars as pl

import benchproof
from benchproof.checks.claims import Leads
from benchproof.checks.comparison import boards_in
from benchproof.core.scale import Scale
from benchproof.scores import changes, compare
from benchproof.sources.read import read_logs
from benchproof.stats.stratified import post_stratified


def gate_rates(rng, studies, items, discordant, drop, margin=0.05):
    """How often the gate passes, and how often it fails."""
    chances = [(discordant + drop) / 2, 1 - discordant, (discordant - drop) / 2]
    counts, outcomes = np.unique(rng.multinomial(items, chances, studies), axis=0, return_counts=True), []
    for count, times in zip(*counts, strict=True):
        gain = np.repeat([-1.0, 0.0, 1.0], count)
        rows = pl.DataFrame(
            {"old": 1.0 * (gain <= 0), "new": 1.0 * (gain >= 0), "worst": gain, "item": range(items)}
        )
        rows = rows.with_columns(sign=1, task=pl.lit("t"), model=pl.lit("m"), cluster=None)
        rows = rows.with_columns(best="worst", weight=1.0, weight_new=1.0)
        outcomes += [compare._verdict(changes.whole(rows, Scale(), 1), Scale(), margin).outcome] * times
    return outcomes.count("clean") / studies, outcomes.count("fault") / studies


def weighted_gate_rates(rng, studies, items, drop):
    """The same where a strong win or loss counts three times. Each run has its own weight on an item."""
    scores, weights, outcomes = np.array([0.0, 0, 1, 1]), np.array([3.0, 1, 1, 3]), []
    # The weights average 1.6, so a share s that moves from strong wins to strong losses costs 3s / 1.6.
    old, new = (np.cumsum([0.15 + moved, 0.35, 0.35]) for moved in (0, drop * 1.6 / 3))
    for _ in range(studies):
        luck = rng.random(items)
        before = np.searchsorted(old, luck)
        after = np.searchsorted(new, np.where(rng.random(items) < 0.8, luck, rng.random(items)))
        rows = pl.DataFrame({"old": scores[before], "new": scores[after], "item": range(items)})
        rows = rows.with_columns(weight=weights[before], weight_new=weights[after], sign=1, cluster=None)
        rows = rows.with_columns(task=pl.lit("t"), model=pl.lit("m"), worst=changes.GAIN, best=changes.GAIN)
        outcomes.append(compare._verdict(changes.whole(rows, Scale(), 1), Scale(), 0.05).outcome)
    return outcomes.count("clean") / studies, outcomes.count("fault") / studies


def labelled_gate_rates(rng, studies, labelled, drop, gift=0.0, items=500):
    """The same where a grader errs on 5% of answers, and also passes `gift` of the new run's bad ones."""
    outcomes = []
    for _ in range(studies):
        luck, runs = rng.random(items), []
        for rate, favour in [(0.7, 0), (0.7 - drop, gift)]:
            good = np.where(rng.random(items) < 0.8, luck, rng.random(items)) < rate
            score = rng.random(items) < np.where(good, 0.95, 0.05 + favour)
            run = pl.DataFrame({"item": range(items), "score": score, "label": good})
            runs.append(run.with_columns(pl.when(pl.col("item") < labelled).then("label")))
        outcomes.append(benchproof.compare(*runs).verdicts[0].outcome)
    return outcomes.count("clean") / studies, outcomes.count("fault") / studies


def run_in_tasks(rng, ease, likeness):
    """`ease` is items by tasks. `likeness` is the share of the run's luck that an item has in every task."""
    own, shared = rng.normal(size=ease.shape), rng.normal(size=(len(ease), 1))
    right = ease + np.sqrt(likeness) * shared + np.sqrt(1 - likeness) * own > 0
    item, task = np.indices(ease.shape).reshape(2, -1)
    return pl.DataFrame({"task": task, "item": item, "score": 1 * right.ravel()})


def shared_item_rates(rng, studies, items, tasks, likeness):
    """For two equal runs, with only ids to go by: coverage, failed gates, and ids taken for the same item."""
    found = []
    for _ in range(studies):
        ease = 0.7 * rng.normal(size=(items, 1 if likeness else tasks)) + np.zeros((items, tasks))
        (verdict,) = benchproof.compare(*(run_in_tasks(rng, ease, likeness) for _ in "ab")).verdicts
        covers = verdict.estimate.low <= 0 <= verdict.estimate.high
        found.append((covers, verdict.outcome == "fault", "clusters" in verdict.sentence))
    return np.mean(found, 0)


def corrected_rates(rng, studies, labelled, rate, gift=0.3, items=1000):
    """Coverage and false leads for two equal models, when `gift` of one's wrong answers are passed."""
    covered = leads = 0
    column, cluster = np.repeat([0, 1], items), np.tile(np.arange(items), 2)
    for _ in range(studies):
        good = rng.random(2 * items) < rate
        score = np.where(good, rng.random(2 * items) < 0.9, rng.random(2 * items) < 0.05 + gift * column)
        label = np.where(cluster < labelled, good, np.nan)
        shares, low, high = post_stratified(
            1.0 * score, label, np.ones(2 * items), cluster, cluster, 0 * column, column, 2
        )
        covered += np.mean((low <= rate) & (rate <= high))
        leads += Leads.between(shares).shown.any()
    return covered / studies, leads / studies


def run(scores, **columns):
    return pl.DataFrame({"item": range(len(scores)), "score": pl.Series(scores, dtype=pl.Float64), **columns})


def tenths(right, items=200):
    return [int(n % 10 < right) for n in range(items)]


def missed_judge_rates(rng, studies, missed, items=500, rate=0.25):
    """How often the score's interval covers, and how often a lead holds, where two models are equal.

    A kind and a harsh judge grade them, and the harsh one missed this share of one model's answers.
    """

    def graded(model, share):
        luck = rng.random(items)
        rows = pl.DataFrame({"model": model, "item": range(items)})
        kind = rows.with_columns(judge=pl.lit("kind"), score=1 * (luck < rate + 0.15))
        harsh = rows.with_columns(judge=pl.lit("harsh"), score=1 * (luck < rate - 0.15))
        return [kind, harsh.filter(rng.random(items) >= share)]

    found = []
    for _ in range(studies):
        (board,) = boards_in(read_logs([pl.concat([*graded("whole", 0), *graded("missed", missed)])]))
        low, high = board.table.filter(model="missed").select("ci_low", "ci_high").row(0)
        found.append((low <= rate <= high, board.standing.holds.any()))
    return np.mean(found, axis=0)
