"""Checks that serve any rater, be it a judge of pairs, a judge of drawings or a rubric's scorer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil

import numpy as np
import polars as pl

from benchproof.checks.claims import Standing, leads_on_items
from benchproof.checks.decide import more_needed
from benchproof.core.results import Estimate
from benchproof.core.wording import counted, first_sentence, percent
from benchproof.stats.bounded import ALPHA, Sampling, bounded_mean, paired_mean, share_interval
from benchproof.stats.cells import Codes, Floats
from benchproof.stats.grouped import codes, floats
from benchproof.stats.sequential import cases_needed, cases_needed_at, shown_below
from benchproof.stats.sign_flip import binomial

# A rater is worth having if it wins back this share of what always giving the commonest verdict gets wrong.
LEAST_GAIN = 0.2
LOPSIDED = 0.8  # If the commonest verdict has more of the labels, a rater is tested on the others too.


def least_agreement(commonest: float) -> float:
    return commonest + LEAST_GAIN * (1 - commonest)


def agreement_estimate(
    agreed: Floats, cluster: Codes | None, commonest: float, weight: Floats | None = None
) -> Estimate:
    """How often a rater agrees with the labels, beside what it must beat.

    agreed: 1, 0 or a part for each label. commonest: how often the commonest verdict alone would agree.
    """
    share, low, high, _ = share_interval(agreed, cluster, weight=weight)
    return Estimate("Agreement with the labels", share, low, high, least_agreement(commonest), flaw="below")


def against_labellers(gaps: Floats, design: Sampling, margin: float, alpha: float = ALPHA) -> Estimate:
    """A rater's agreement minus the labellers' with each other, which is the most that it could be asked for.

    gaps: for each case with several labels, the rater's agreement with one, less another labeller's.
    """
    gap, low, high = np.ravel(paired_mean(gaps[None], 1, design, alpha)[0]).tolist()
    name = "The judge's agreement minus the labellers'"
    return Estimate(name, gap, low, high, -margin, "points", "below")


def kappa(first: Floats, second: Floats, weight: Floats | None = None) -> float | None:
    """Cohen's (1960): the agreement of two raters' categories beyond chance. None if both always give one."""
    if not len(first):
        return None
    mean = partial(np.average, weights=weight)
    chance = sum(mean(first == each) * mean(second == each) for each in np.unique(first))
    return float((mean(first == second) - chance) / (1 - chance)) if chance < 1 - 1e-12 else None


@dataclass(frozen=True)
class Changes:
    """How often a rater's verdict changes with something that should not matter, such as the order."""

    cases: int
    unread: int
    changed: int
    estimate: Estimate | None  # of the cases that were read
    # Whether the rate is below the margin even if every unread case changed, however often cases are added.
    is_below: bool
    needed: int | None  # cases in all to show that, if no other changes
    more: int  # further cases that would probably decide

    @property
    def read(self) -> int:
        return self.cases - self.unread


def changes(changed: Floats, cluster: Codes, margin: float) -> Changes:
    """Each case is 1 if its verdict changed, 0 if it did not, and NaN if a verdict is missing."""
    read, cases, clusters = np.isfinite(changed), len(changed), len(np.unique(cluster))
    if not read.any():
        return Changes(cases, cases, 0, None, False, cases_needed(margin), 0)
    estimate = Estimate("Verdicts changed", *share_interval(changed[read], cluster[read])[:3], margin)
    share, _, _, size = share_interval(np.nan_to_num(changed, nan=1), cluster)
    # However many cases they have, too few clusters cannot rule out that some of them always change.
    is_below = shown_below(share * size, size, margin) and shown_below(0, clusters, margin)

    def cases_for(effective: int | None) -> int | None:
        fewest = (cases_needed(margin) or 0) / clusters
        return effective and ceil(round(cases * max(effective / size, fewest), 6))

    likely = cases_for(cases_needed_at(margin, share)) if share < margin / 2 else None
    more = max(likely - cases, 1) if likely else more_needed(estimate, cases)
    needed = cases_for(cases_needed(margin, share * size))
    return Changes(cases, int(np.sum(~read)), int(np.nansum(changed)), estimate, is_below, needed, more)


def exceeds_repeats(cases: Iterable[tuple[bool | None, Sequence[bool]]]) -> float | None:
    """One-sided p that a condition changes more verdicts than a repeat does; None without repeats.

    Each case gives whether the condition changed its verdict, and whether each repeat did. If the condition
    is one more repeat, any of them is as likely as another to be among those that changed. With one repeat
    this is McNemar's exact test (1947).
    """
    compared = [(changed, repeats) for changed, repeats in cases if changed is not None and repeats]
    if not compared:
        return None
    chances = np.array([np.mean([changed, *repeats]) for changed, repeats in compared])
    observed = sum(changed for changed, _ in compared) - int(np.sum(chances == 1))
    # Cases with the same chance add up to one binomial, which keeps the tail exact where it is tiny.
    density = np.ones(1)
    for chance, count in zip(*np.unique(chances[chances % 1 > 0], return_counts=True), strict=True):
        density = np.convolve(density, binomial(count, chance))
    return min(1.0, float(density[observed:].sum()))


def best_judge(agreed: pl.DataFrame, noun: str, which: str = "") -> list[str]:
    """Of two judges or more, which agrees best with the labels, and whether that lead is real.

    agreed: judge, case, cluster, weight, and a `value` from 0 to 1 for how far it agreed.
    """
    if len(judges := agreed["judge"].unique(maintain_order=True).to_list()) < 2:
        return []
    # A judge may have the name of a column.
    rows = agreed.with_columns(pl.mean("weight").over("case"), judge=pl.format("by {}", "judge"))
    wide = rows.pivot("judge", index=["cluster", "case", "weight"], values="value", aggregate_function="mean")
    wide = wide.sort("cluster", "case")
    scores, design = wide[:, 3:].to_numpy().T, Sampling(codes(wide, "cluster"), weight=floats(wide, "weight"))
    rates, known = bounded_mean(scores, (0, 1), design).value, np.isfinite(scores).astype(int)
    standing = Standing("", judges, rates, rates, known @ known.T, leads_on_items(scores, 1, design), {})
    shown, best = [percent(rate, 1) for rate in rates], rates.argmax()
    on = f"{shown[best]} on {counted(int(known[best].sum()), noun)}{which}"
    told = f"Comparing the judges by their agreement with the labels, {standing.sentence(shown, on)}."
    return [first_sentence(told)[0]]  # Further leads would read as the models'.
