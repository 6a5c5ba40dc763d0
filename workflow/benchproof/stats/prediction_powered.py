"""Means that a few labels and many predictions give together: PPI++ (Angelopoulos et al., 2023)."""

from typing import NamedTuple

import numpy as np

from benchproof.stats.cells import Codes, Floats
from benchproof.stats.sandwich import Scores, averages, covariance_of, degrees_of_freedom, wilson

# With this many wins and losses the published, symmetric interval holds. With fewer, Wilson's is safer.
SYMMETRIC_FROM = 50
LEAST_LAMBDA = 0.01  # so that every row has some weight in a fit


class Corrected(NamedTuple):
    shares: Scores
    low: Floats
    high: Floats
    miss: Scores  # the predictions' own mean, less the corrected one


def corrected(
    predicted: Floats, label: Floats, cluster: Codes, column: Codes, columns: int, weight: Floats
) -> Corrected:
    """Each column's mean label, from 0 to 1.

    label: NaN outside a random sample. weight: for a labelled row, in inverse proportion to its chance.
    """
    labelled = np.isfinite(label).astype(float)
    truth = np.nan_to_num(label)

    def mean(values: Floats, rows: Floats) -> tuple[Floats, Floats]:
        return averages(values, column, columns, rows)

    everything = np.ones(len(label))
    count, total = np.bincount(column, labelled, columns), np.bincount(column, minlength=columns)
    weight = np.nan_to_num(weight / mean(np.nan_to_num(weight), labelled)[0][column]) * labelled
    overall, overall_influence = mean(predicted, everything)
    apart = predicted - np.nan_to_num(overall)[column]
    variance = mean(apart**2, everything)[0]
    covariance = mean(apart * (truth - np.nan_to_num(mean(truth, weight)[0])[column]), weight)[0]
    # Lambda, the weight on the predictions that makes the error least: none if they say nothing, or all are
    # labelled.
    lam = np.clip(np.nan_to_num(covariance * (1 - count / np.maximum(total, 1)) / (variance + 1e-12)), 0, 1)

    rest, rest_influence = mean(lam[column] * predicted, (1 - weight) * (count < total)[column])
    fix, fix_influence = mean(truth - lam[column] * predicted, weight)
    # A weight that was tuned on the labels fits them a little too well.
    influence = rest_influence + fix_influence * np.sqrt(1 + (lam > 0) / np.maximum(count - 2, 1))[column]
    df = degrees_of_freedom(cluster[labelled > 0], column[labelled > 0], columns)
    value = np.clip(np.nan_to_num(rest) + fix, 0, 1)
    plain = Scores(value, covariance_of(influence, cluster, column, df), df)
    shares, low, high = wilson(plain, count.astype(float))
    ample = np.minimum(plain.value, 1 - plain.value) * count >= SYMMETRIC_FROM
    ample &= plain.half_width > 0
    miss = covariance_of(overall_influence - influence, cluster, column, df)
    return Corrected(
        shares,
        np.where(ample, np.maximum(plain.value - plain.half_width, 0), low),
        np.where(ample, np.minimum(plain.value + plain.half_width, 1), high),
        Scores(overall - plain.value, miss + np.diag(1 / np.maximum(count, 1) ** 2), df),
    )


def corrected_rows(predicted: Floats, label: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """Outcomes and weights of games, on which a logistic fit gives the PPI++ estimate and its sandwich.

    Either side may be listed first, so outcomes vary about a half. The weights add up to the labels' number.
    """
    labelled = np.isfinite(label)
    truth, weight = np.nan_to_num(label), np.where(labelled, weight, 0)
    weight /= weight.mean()
    covariance = np.mean(weight * (predicted - 0.5) * (truth - 0.5))
    lam = np.clip(covariance / (np.mean((predicted - 0.5) ** 2) + 1e-12), LEAST_LAMBDA, 1)
    total = lam + weight * (1 - lam)
    return (lam * predicted + weight * (truth - lam * predicted)) / total, total * labelled.mean()
