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

    Within the strata, the labels are regressed on the score, with one slope from 0 to 1 for each column.
    score, label: from 0 to 1. Labels are NaN outside a sample, which must be random within each column,
    part and stratum, at any rate. So no error of the grader's is carried from one column to another.
    """
    strata = STRATA * (part.max() + 1)  # in a column
    stratum = column * strata + part * STRATA + np.minimum(score * STRATA, STRATA - 1).astype(int)
    labelled, truth = np.isfinite(label), np.nan_to_num(label)
    weight = weight / np.bincount(column, weight, columns)[column]

    def total(values: Floats | Flags) -> Floats:
        return np.bincount(stratum, values, columns * strata).astype(float)

    share, seen, count, rows = total(weight), total(weight * labelled), total(labelled), total(weight > 0)
    graded = divide(total(weight * score), share)
    above = score - divide(total(weight * labelled * score), seen)[stratum]
    moments = [np.bincount(column, weight * labelled * above * each, columns) for each in (truth, above)]
    slope = divide(*np.round(moments, 12)).clip(0, 1)
    within = slope[column] * (score - graded[stratum])
    truth = labelled * (truth - within)
    mean = np.where(count > 0, divide(total(weight * truth), seen), graded)
    value = (share * mean).reshape(columns, strata).sum(1).clip(0, 1)
    pull = labelled * weight * divide(share, seen)[stratum] * (truth - mean[stratum])
    df = degrees_of_freedom(cluster[labelled], column[labelled], columns)
    covariance = covariance_of(weight * (mean[stratum] + within - value[column]) + pull, cluster, column, df)
    # A few labels that all agree do not show that the stratum's other rows would.
    # An item counts once in that, since its samples may be copies of each other.
    cell = np.unique(item * columns * strata + stratum, return_inverse=True)[1]
    labels, truths, pulls = (np.bincount(cell, each).astype(float)[cell] for each in (labelled, truth, pull))
    once, truth = divide(labelled, labels), divide(truths, labels)
    size = total(once) + 2 * PADDING
    padded = (total(once * truth**2) + PADDING) / size - ((total(once * truth) + PADDING) / size) ** 2
    unseen = np.maximum(share**2 * padded / size - total(once * pulls**2), 0) * (1 - divide(count, rows))
    covariance += np.diag(unseen.reshape(columns, strata).sum(1))
    return wilson(Scores(value, covariance, df), rows.reshape(columns, strata).sum(1))
