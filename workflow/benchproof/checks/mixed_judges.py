"""Answers that had different judges: how much of a score or a lead could come from that."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.linalg import spsolve

from benchproof.checks.claims import Leads
from benchproof.core.data import PANEL
from benchproof.core.results import MARGIN
from benchproof.core.scale import Scale
from benchproof.stats.bounded import Interval, Sampling, bounded_mean, paired_mean
from benchproof.stats.cells import Codes, Floats, divide
from benchproof.stats.grouped import codes, floats
from benchproof.stats.panel import fitted_leniency, leniency_information
from benchproof.stats.student import Z

# Any other word before a judge's name may tell two judges apart, as in strict/gpt-4o.
PROVIDER = (
    r"^((openai|anthropic|google|gemini|azure|vertex|bedrock|openrouter|together|fireworks|gro[kq]|ollama"
    r"|vllm|hf|local|chat|messages|models|meta-llama|mistral|deepseek|qwen|moonshot|cohere|[xz])([-_]?ai)?[:/])+"
)
NO_JUDGE = rf"^(exact($|[^a-z])|{PANEL}( \d+)?$)"  # An exact match has no leniency.
GRADING = ("score", "judge", "panel")  # of an answer

IS_BUSY = pl.col("busy").any().over("judge")  # with more than the margin of some model's grades
Links = dict[int, tuple[Floats, sparse.csr_array]]


def bare_name(judge: pl.Expr) -> pl.Expr:
    return judge.str.to_lowercase().str.replace(PROVIDER, "")


class JudgeCells(NamedTuple):
    """A cell is one judge on one item."""

    given: sparse.csr_array  # models by cells: 1 where there is a grade
    excess: sparse.csr_array  # that grade, less the model's mean score on the item
    items: sparse.csr_array  # cells by items


class Judging:
    """Who graded what. Each answer has its `row` and `column` in a matrix of models by items."""

    def __init__(self, answers: pl.DataFrame, shape: tuple[int, int], span: float) -> None:
        alone = pl.concat_list(pl.struct("judge", grade="score"))
        rows = answers.select("row", "column", "score", "stratum", pl.coalesce("panel", alone))
        rows = rows.drop_nulls("score").with_row_index("answer").explode("panel").unnest("panel")
        rows = rows.with_columns(bare_name(pl.col("judge"))).filter(~pl.col("judge").str.contains(NO_JUDGE))
        busy = pl.len().over("row", "judge") / pl.len().over("row") > MARGIN
        self._rows = rows.with_columns(judge=codes(rows, "judge"), busy=busy)
        self._shape, self._span = shape, span
        self.has_panels = bool(rows["answer"].is_duplicated().any())
        self._known = np.zeros(shape)
        self._known[rows["row"], rows["column"]] = 1

    @cached_property
    def apart(self) -> Floats:
        """For each two models: the share of their shared items that must change judge to even them out.

        It is 0 where a random choice of judges could explain it.
        """
        rows, known = self._rows.with_columns(weight=1 / pl.len().over("row", "column")), self._known
        shared = known @ known.T
        apart = np.zeros_like(shared)
        for own in rows.filter(IS_BUSY).partition_by("judge"):
            shares = sparse.csr_array((own["weight"], (own["row"], own["column"])), self._shape)
            graded, squares = shares @ known.T, shares**2 @ known.T
            error = np.sqrt((squares + squares.T - 2 * (shares @ shares.T)).clip(0))
            luck = np.clip(3.5 * error, MARGIN * shared, 0.9 * shared)
            apart += np.where(graded - graded.T > luck, graded - graded.T, 0)
        return divide(np.maximum(apart, apart.T), shared)

    def doubted(self, leads: Leads, scores: Floats, sign: int, design: Sampling) -> Leads:
        """Each lead by the judges that both models had, less what their other judges could explain.

        `scores` have the `sign` of a better grade.
        """
        luck, span = leads.value - leads.low, self._span
        by_crowd = np.hypot(luck, Z * np.sqrt(self._crowd_variance())) - luck
        low = leads.low - self.apart * span - by_crowd
        for a, others in enumerate(map(np.flatnonzero, self.apart * (leads.low > 0))):
            if self.has_panels and len(others):
                own, theirs, doubt = self.matched(a, others)
                gaps = np.clip(scores[a] + sign * own - scores[others] - sign * theirs, -span, span)
                low[a, others] = paired_mean(gaps, span, design)[0].low - doubt
        return leads._replace(low=low)

    def _crowd_variance(self) -> Floats:
        """For each two models: what their lead's variance gains from raters who each graded a small share.

        It is the variance clustered by rater, less that of independent grades, where luck cannot explain it.
        """
        pull = (pl.col("score") - pl.mean("score").over("row")) / pl.len().over("row")
        rows = self._rows.with_columns(pull=pull).filter(~IS_BUSY)
        shape = self._shape[0], self._rows["judge"].n_unique()
        totals = sparse.csr_array((rows["pull"], (rows["row"], rows["judge"])), shape)
        products, alone = (totals @ totals.T).toarray(), np.bincount(rows["row"], rows["pull"] ** 2, shape[0])
        clustered = np.diag(products) + np.diag(products)[:, None] - 2 * products
        plain = alone + alone[:, None]
        return np.where(clustered > 1.5 * plain, clustered - plain, 0)

    def matched(self, model: int, others: Codes) -> tuple[Floats, Floats, Floats]:
        """How this model's item scores move, and the others', if only the judges that both had count.

        And how much of each lead the judges could still explain, on the items with none in common.
        """
        given, excess, items = self._cells
        is_its, its_excess = (items.multiply(each[[model]].T) for each in (given, excess))
        in_common, both = (given[others] @ is_its).toarray(), self._known[others] * self._known[model]
        doubt = np.minimum(self.apart[model, others], divide((both > in_common).sum(1), both.sum(1)))
        for n in np.flatnonzero(doubt):
            doubt[n] = min(doubt[n], Z * self._error(model, others[n]))
        own, theirs = (each.toarray() for each in (given[others] @ its_excess, excess[others] @ is_its))
        return divide(own, in_common), divide(theirs, in_common), doubt * self._span

    def widened(self, interval: Interval, scores: Floats, scale: Scale, design: Sampling) -> Interval:
        """Each model's interval, with the doubt about the leniency of judges that missed some of its answers.

        Allowing for leniency shrinks the spread of the `scores`, so the spread of the grades sets a floor.
        """
        if not (self.has_panels and self._rows["busy"].any()):  # In a crowd, leniency evens out.
            return interval
        variance = self._leniency_variance()
        variance *= (Z * self._span * divide(self._known.sum(1), np.isfinite(scores).sum(1))) ** 2
        if not (is_missed := variance > 1e-12).any():
            return interval
        means, grades = self._rows.group_by("row", "column").agg(pl.mean("grade")), scores.copy()
        grades[means["row"], means["column"]] = means["grade"]
        graded = bounded_mean(grades, scale, design)
        spread = np.fmax(*((np.array(each[1:]) - each.value) ** 2 for each in (interval, graded)))
        ends = np.clip(interval.value + [[-1], [1]] * np.sqrt(spread + variance), *scale)
        return Interval(interval.value, *np.where(is_missed, ends, interval[1:]))

    def _leniency_variance(self) -> Floats:
        """Of what the fit takes off each model's grades, as a share of the scale."""
        judge = codes(self._rows, pl.struct("judge", "stratum"))  # Each task has a fit of its own.
        links, grades = self._links_of(self._rows.with_columns(judge=judge)), np.bincount(judge)
        information, variance = sum(precision for _, precision in links.values()), np.zeros(self._shape[0])
        for model, (shares, _) in links.items():
            variance[model] = shares @ fitted_leniency(information, shares, grades)
        return variance

    @cached_property
    def _cells(self) -> JudgeCells:
        excess = pl.col("grade") - pl.mean("score").over("row", "column")
        rows = self._rows.with_columns(excess).group_by("row", "column", "judge").agg(pl.mean("grade"))
        (models, items), size = self._shape, len(rows)
        cell, ones = codes(rows, pl.struct("column", "judge")), np.ones(size)
        return JudgeCells(
            sparse.csr_array((ones, (rows["row"], cell)), (models, size)),
            sparse.csr_array((rows["grade"], (rows["row"], cell)), (models, size)),
            sparse.csr_array((ones, (cell, rows["column"])), (size, items)).sign(),
        )

    def _error(self, *models: int) -> float:
        """The standard error that their judges' leniency adds to a lead, as a share of the scale.

        Only their own answers count, since a judge may be as harsh as another on a weak model alone.
        """
        (first, its), (second, theirs) = (self._links[model] for model in models)
        # Before any shared answer, a judge's leniency has a standard deviation of half the scale.
        precision = its + theirs + 4 * sparse.eye_array(len(first))
        return float(np.sqrt((first - second) @ spsolve(precision, first - second)))

    @cached_property
    def _links(self) -> Links:
        return self._links_of(self._rows)

    def _links_of(self, rows: pl.DataFrame) -> Links:
        """For each model: its judges' shares, and how precisely its answers show their leniency."""
        grade, count = pl.col("grade") / self._span, pl.len().over("answer")
        rows = rows.with_columns(share=1 / count, apart=(grade - grade.mean().over("answer")) ** 2)
        variance = (floats(rows, "apart").sum() + 1) / (len(rows) - rows["answer"].n_unique() + 4)
        links, judges = {}, rows["judge"].n_unique()
        for (model,), own in rows.partition_by("row", as_dict=True).items():
            places = own["judge"], codes(own, "answer")
            shares = sparse.csr_array((own["share"], places), (judges, len(own)))
            links[model] = shares.sum(1) / shares.sum(), leniency_information(shares) / variance
        return links
