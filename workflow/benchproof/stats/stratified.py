"""Mean labels, from a few labels and a grader's score on every row, with the scores as strata."""

import numpy as np

from benchproof.stats.cells import Codes, Flags, Floats, divide
from benchproof.stats.sandwich import Scores, covariance_of, degrees_of_freedom, wilson

STRATA = 3  # low, middling and high scores
PADDING = 1.0  # imagined labels at each end of the scale, in each stratum (Price and Bonett, 2004)


def post_stratified(
    score: Floats,
    label: Floats,
    weight: Floats,
    item: Codes,
    cluster: Codes,
    part: Codes,
    column: Codes,
    columns: int,
) -> tuple[Scores, Floats, Floats]:
    """Each column's weighted mean label, with the ends of its interval (Cochran, 1977, section 5A.9).

    A stratum's mean is its mean score plus the mean error of its labelled rows: the difference estimator.
    score, label: from 0 to 1. Labels are NaN outside a sample, which must be random within each column,
    part and stratum, at any rate. So no error of the grader's is carried from one column to another.
    """
    strata = STRATA * (part.max() + 1)  # in a column
    stratum = column * strata + part * STRATA + np.minimum(score * STRATA, STRATA - 1).astype(int)
    labelled, error = np.isfinite(label), np.nan_to_num(label - score)
    weight = weight / np.bincount(column, weight, columns)[column]

    def total(values: Floats | Flags) -> Floats:
        return np.bincount(stratum, values, columns * strata).astype(float)

    share, seen, count, rows = total(weight), total(weight * labelled), total(labelled), total(weight > 0)
    graded, bias = divide(total(weight * score), share), divide(total(weight * error), seen)
    value = (share * (graded + bias)).reshape(columns, strata).sum(1).clip(0, 1)
    pull = labelled * weight * divide(share, seen)[stratum] * (error - bias[stratum])
    df = degrees_of_freedom(cluster[labelled], column[labelled], columns)
    covariance = covariance_of(weight * (score + bias[stratum] - value[column]) + pull, cluster, column, df)
    # A few labels that all agree do not show that the stratum's other rows would.
    # An item counts once in that, since its samples may be copies of each other.
    cell = np.unique(item * columns * strata + stratum, return_inverse=True)[1]
    labels, errors, pulls = (np.bincount(cell, each).astype(float)[cell] for each in (labelled, error, pull))
    once, truth = divide(labelled, labels), graded[stratum] + divide(errors, labels)
    size = total(once) + 2 * PADDING
    padded = (total(once * truth**2) + PADDING) / size - ((total(once * truth) + PADDING) / size) ** 2
    unseen = np.maximum(share**2 * padded / size - total(once * pulls**2), 0) * (1 - divide(count, rows))
    covariance += np.diag(unseen.reshape(columns, strata).sum(1))
    return wilson(Scores(value, covariance, df), rows.reshape(columns, strata).sum(1))
