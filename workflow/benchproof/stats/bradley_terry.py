"""Bradley-Terry strengths by Newton's method, with errors clustered by question.

The log-odds that a beats b are a's strength less b's, plus a slope for each covariate. Where every model
meets one baseline on the same questions, each question also has an effect, as in Dubois et al. (2024).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse, special
from scipy.sparse.csgraph import connected_components

from benchproof.stats.cells import Codes, Flags, Floats
from benchproof.stats.sandwich import Scores, degrees_of_freedom

# Penalties are the precisions of normal priors. This one keeps finite what the data would send to infinity.
RIDGE = 0.25
QUESTION_RIDGE = 1.0
# A question's effect needs several models' battles on it: this many, and this share of all the models.
SHARED_BY, SHARED_SHARE = 2, 0.25
# The standard deviations that the models' own slopes may have, and the scale of their half-normal prior.
SLOPE_SDS, USUAL_SLOPE_SD = np.linspace(0.01, 2, 200), 0.5
GAMES_AT_ONCE = 100_000
EVEN_ALPHA = 0.01  # Opponents drawn at random are called uneven this often.
MOST_STEPS, LONGEST_STEP = 100, 2.0


@dataclass(frozen=True)
class Games:
    """Models and questions are codes from 0, and each of them has a game."""

    a: Codes
    b: Codes
    score: Floats  # a's, from 0 to 1, or beyond where it carries a correction
    weight: Floats
    question: Codes
    models: int

    @cached_property
    def played(self) -> Codes:
        return np.bincount(np.concatenate([self.a, self.b]))

    def only(self, kept: Flags) -> "Games":
        question = np.unique(self.question[kept], return_inverse=True)[1]
        return Games(self.a[kept], self.b[kept], self.score[kept], self.weight[kept], question, self.models)

    def mean(self, of_a: Floats | Flags, of_b: Floats | Flags) -> Floats:
        """For each model, the mean over its games of a value that each side of a game has."""
        return np.bincount(np.concatenate([self.a, self.b]), np.concatenate([of_a, of_b])) / self.played

    @property
    def baseline(self) -> int | None:
        """The model that is in every game, where there are three or more."""
        return int(self.played.argmax()) if self.models > 2 and self.played.max() == len(self.a) else None

    def shares_questions(self) -> bool:
        """Whether enough models meet a baseline on each question to give the question an effect."""
        if self.baseline is None:
            return False
        meetings = len(np.unique(self.question * 2 * self.models + self.a + self.b))
        return bool(meetings / (self.question.max() + 1) >= max(SHARED_BY, SHARED_SHARE * self.models))

    def is_even(self) -> bool:
        """Whether any two models of a group met, and about as often by Pearson's test."""
        met = np.zeros((self.models, self.models))
        np.add.at(met, (np.minimum(self.a, self.b), np.maximum(self.a, self.b)), 1)
        counts = [met[np.ix_(each, each)][np.triu_indices(len(each), 1)] for each in self.groups]
        if not all(each.all() for each in counts):
            return False
        statistic = sum(np.sum((each - each.mean()) ** 2) / each.mean() for each in counts)
        return bool(special.chdtrc(max(sum(len(each) - 1 for each in counts), 1), statistic) > EVEN_ALPHA)

    def has_finite_strengths(self) -> bool:
        """Whether each model took points from every other of its group, itself or through others."""
        if np.abs(self.score - 0.5).max() > 0.5 + 1e-9:
            return False
        took = np.zeros((self.models, self.models), bool)
        took[self.a[self.score > 0], self.b[self.score > 0]] = True
        took[self.b[self.score < 1], self.a[self.score < 1]] = True
        return bool(connected_components(took, connection="strong")[0] == len(self.groups))

    @cached_property
    def group(self) -> Codes:
        """Models that never meet, even through others, are in different groups. The largest is 0."""
        met = np.zeros((self.models, self.models), bool)
        met[self.a, self.b] = True
        group: Codes = connected_components(met, directed=False)[1]
        return np.argsort(np.argsort(-np.bincount(group), kind="stable"))[group]

    @property
    def groups(self) -> list[Codes]:
        """The models of each."""
        return [np.flatnonzero(self.group == code) for code in range(self.group.max() + 1)]


class Fit(NamedTuple):
    strength: Scores  # centred in each group
    # The log-odds of beating the baseline or else a random rival, with every covariate at zero.
    log_odds: Scores


def fit(games: Games, covariates: Floats | None = None, varying: Floats | None = None) -> Fit:
    """Bradley and Terry's model (1952).

    covariates: games x terms, each with one slope. varying: one of those terms, whose slope also varies by
    model, as far as the games support. What they leave unknown of those slopes is in the covariance.
    """
    size, group, baseline = games.models, games.group, games.baseline
    together = group[:, None] == group
    centring = together / together.sum(1)
    design = _indicator(games.a, size) - _indicator(games.b, size)
    if covariates is not None:
        design = sparse.hstack([design, sparse.csr_array(covariates)], "csr")
    finite = covariates is None and games.has_finite_strengths()
    precisions = np.full(design.shape[1], 0.0 if finite else RIDGE)
    by_question = covariates is not None and games.shares_questions()
    challenger = np.where(games.b == baseline, 1.0, -1.0) * by_question

    def solve(precisions: Floats) -> _Solved:
        penalty = np.diag(precisions)
        penalty[:size, :size] += centring  # Only differences are known, so this pins each group's mean.
        return _solve(games, design, penalty, challenger)

    if varying is not None:
        # A baseline is in every game, so its own slope would be the common one again.
        has_slope = sparse.diags_array(1.0 * (np.arange(size) != baseline))
        players = (_indicator(games.a, size) + _indicator(games.b, size)) @ has_slope
        design = sparse.hstack([design, sparse.diags_array(varying) @ players], "csr")
        del players
        loose = solve(np.concatenate([precisions, np.ones(size)]))
        precisions = np.concatenate([precisions, np.full(size, 1 / _slope_variance(loose, size))])
    solved, prior = solve(precisions), np.diag(precisions)

    df = degrees_of_freedom(np.tile(games.question, 2), np.concatenate([games.a, games.b]), size)
    small_sample = np.ones(len(prior))
    small_sample[:size] = np.sqrt(1 + 1 / np.nan_to_num(df, nan=1))
    residuals = (sparse.diags_array(solved.residual) @ _indicator(games.question)).T.tocsr()
    scores = residuals @ design @ sparse.diags_array(small_sample)
    # Residuals vanish for a model that always wins or always ties. One even game's worth of doubt remains.
    doubt = prior + np.diag(np.arange(len(prior)) < size) / 4
    bread = np.linalg.inv(solved.curvature)
    if baseline is not None and by_question:
        return _over_questions(solved, scores @ bread, bread @ doubt @ bread, baseline, df)
    covariance = (bread @ ((scores.T @ scores).toarray() + doubt) @ bread)[:size, :size]
    strength = _mapped(Scores(solved.slopes[:size], covariance, df), np.eye(size) - centring)
    rivals = together & ~np.eye(size, dtype=bool) if baseline is None else np.eye(size)[[baseline] * size]
    return Fit(strength, _against(strength, rivals / rivals.sum(1, keepdims=True)))


class _Solved(NamedTuple):
    slopes: Floats
    ease: Floats  # of each question, for whoever meets the baseline
    residual: Floats
    curvature: Floats  # with the questions' effects profiled out
    pull: sparse.csr_array  # how far each question's effect falls as each slope rises


def _solve(games: Games, design: sparse.csr_array, penalty: Floats, challenger: Floats) -> _Solved:
    """`challenger` is the side that a question's effect helps, or all zero to fit none."""
    helped = np.flatnonzero(challenger)
    count = games.question[helped].max(initial=0) + 1
    sides = sparse.csr_array((challenger[helped], (helped, games.question[helped])), (len(challenger), count))
    slopes, ease = np.zeros(len(penalty)), np.zeros(count)
    for _ in range(MOST_STEPS):
        chance = special.expit(design @ slopes + sides @ ease)
        residual, information = games.weight * (games.score - chance), games.weight * chance * (1 - chance)
        products, cross = _weighted_products(design, information, sides)
        own = abs(sides).T @ information + QUESTION_RIDGE
        pull = sparse.diags_array(1 / own) @ cross
        curvature = products - (cross.T @ pull).toarray() + penalty
        ease_gradient = sides.T @ residual - QUESTION_RIDGE * ease
        step = np.linalg.solve(curvature, design.T @ residual - penalty @ slopes - pull.T @ ease_gradient)
        ease_step = ease_gradient / own - pull @ step
        longest = max(np.abs(step).max(), np.abs(ease_step).max())
        if longest < 1e-10:
            break
        shortened = min(1, LONGEST_STEP / longest)
        slopes, ease = slopes + shortened * step, ease + shortened * ease_step
    return _Solved(slopes, ease, residual, curvature, pull)


def _weighted_products(
    design: sparse.csr_array, weight: Floats, sides: sparse.csr_array
) -> tuple[Floats, sparse.csr_array]:
    """X'WX and S'WX, a block of rows at a time, so that a million games are never copied whole."""
    products, cross = np.zeros((design.shape[1],) * 2), sparse.csr_array((sides.shape[1], design.shape[1]))
    for start in range(0, len(weight), GAMES_AT_ONCE):
        rows = slice(start, start + GAMES_AT_ONCE)
        weighted = sparse.diags_array(weight[rows]) @ (block := design[rows])
        products += (block.T @ weighted).toarray()
        cross += sides[rows].T @ weighted
    return products, cross


def _slope_variance(loose: _Solved, size: int) -> float:
    """The posterior mean of the variance among the models' slopes, from a fit that took it to be 1."""
    precision = np.linalg.inv(np.linalg.inv(loose.curvature)[-size:, -size:])
    information, axes = np.linalg.eigh(precision - np.eye(size))
    information, pull = np.maximum(information, 0), axes.T @ precision @ loose.slopes[-size:]
    variance = SLOPE_SDS[:, None] ** 2
    gain = variance * information
    evidence = (pull**2 * variance / (1 + gain) - np.log1p(gain)).sum(1) / 2
    return float(special.softmax(evidence - (SLOPE_SDS / USUAL_SLOPE_SD) ** 2 / 2) @ SLOPE_SDS**2)


def _over_questions(solved: _Solved, influence: Floats, doubt: Floats, baseline: int, df: Floats) -> Fit:
    """Each model's chance against the baseline, averaged over the questions."""
    size, count = len(df), len(solved.ease)
    chance = special.expit(solved.slopes[:size] - solved.slopes[baseline] + solved.ease[:, None])
    chance[:, baseline] = 0.5
    rate, change = chance.mean(0), chance * (1 - chance) / count
    change[:, baseline] = 0
    lead = np.eye(size, len(solved.slopes)) - np.eye(len(solved.slopes))[baseline]
    gradient = change.sum(0)[:, None] * lead - (solved.pull.T @ change).T
    moved = (chance - rate) / count + influence @ gradient.T
    covariance = moved.T @ moved + gradient @ doubt @ gradient.T
    log_odds = _as_log_odds(rate, covariance, df)
    return Fit(_mapped(log_odds, np.eye(size) - 1 / size), log_odds)


def _against(strength: Scores, rivals: Floats) -> Scores:
    """`rivals` gives each row's model the share of its games to play against each column's."""
    chance = special.expit(strength.value[:, None] - strength.value)
    change = rivals * chance * (1 - chance)
    gradient = np.diag(change.sum(1)) - change
    return _as_log_odds((rivals * chance).sum(1), gradient @ strength.covariance @ gradient.T, strength.df)


def _as_log_odds(rate: Floats, covariance: Floats, df: Floats) -> Scores:
    rate = np.clip(rate, 1e-12, 1 - 1e-12)
    return Scores(special.logit(rate), covariance / np.outer(rate * (1 - rate), rate * (1 - rate)), df)


def _mapped(scores: Scores, matrix: Floats) -> Scores:
    return Scores(matrix @ scores.value, matrix @ scores.covariance @ matrix.T, scores.df)


def _indicator(codes: Codes, count: int | None = None) -> sparse.csr_array:
    shape = (len(codes), count or codes.max() + 1)
    starts = np.arange(len(codes) + 1, dtype=np.int32)
    return sparse.csr_array((np.ones(len(codes)), codes.astype(np.int32), starts), shape)
