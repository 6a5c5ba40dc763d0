"""Each model's score on a task, and each two models compared on the items that they share."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np
import polars as pl

from benchproof.checks.claims import OTHER_JUDGES, Leads, Standing, leads_on_items, paired_leads
from benchproof.checks.lost_rows import MAY_LOSE_ROWS, share_lost
from benchproof.checks.mixed_judges import Judging
from benchproof.core.data import CLUSTER, PLAIN_TABLE, RUN, UNNAMED_TASK, Data
from benchproof.core.errors import StudyError
from benchproof.core.results import Ranking
from benchproof.core.scale import Scale
from benchproof.sources.own import TOOL
from benchproof.sources.run import agree
from benchproof.stats.bounded import Interval, Sampling, bounded_mean
from benchproof.stats.cells import Codes, Flags, Floats
from benchproof.stats.grouped import codes
from benchproof.stats.reducers import item_scores

MOST_MODELS = 2_000
FAILURES = "failed calls and grades counted either way"
UNEXPLAINED = "a score that its log's own rows do not give"
IS_PARTIAL = pl.col("rows_found") < pl.col("rows_expected")
IS_HARNESS = pl.col("failure").eq_missing("harness")
# A further reply that was never meant to be graded is no failure.
IS_LOST = pl.col("score").is_null() & (
    (pl.col("status") != "ungraded") | (pl.count("score").over(*RUN, "item") == 0)
)


def boards_in(data: Data) -> Iterator["Board"]:
    """The groups of tasks come first, since theirs is the figure that people quote. Then the largest task."""
    groups = data.runs.filter(pl.col("members").is_not_null())
    for runs in groups.partition_by("task"):
        yield Board(runs, data.scored_in(runs))
    answers = data.scored.partition_by("task", as_dict=True)
    tasks = data.runs.filter(pl.col("members").is_null()).partition_by("task")
    sizes = {task: own["score"].count() for (task,), own in answers.items()}
    largest = max(tasks, key=lambda runs: (runs.height > 1, sizes.get(runs["task"][0], 0)), default=None)
    for runs in sorted(tasks, key=lambda runs: runs is not largest):
        yield Board(runs, answers.get((runs["task"][0],), data.scored.clear()))


@dataclass(frozen=True)
class Board:
    runs: pl.DataFrame  # of one task
    answers: pl.DataFrame  # as `Data.scored` has them

    def __post_init__(self) -> None:
        if (models := self.runs.height) > MOST_MODELS:
            raise StudyError(f"{self.task} has {models:,} models, and the limit is {MOST_MODELS:,}.")

    @property
    def task(self) -> str:
        return str(self.runs["task"][0])

    @property
    def aggregation(self) -> str:
        return str(self.runs["aggregation"][0])

    @cached_property
    def grade_scale(self) -> Scale:
        return Scale(*self.runs.select("scale_low", "scale_high").row(0))

    @cached_property
    def scale(self) -> Scale:
        """Of a run's score."""
        if self.aggregation == "corpus":
            figures = self.runs["tool_score"].drop_nulls().to_list() or [0, 1]
            return Scale.holding(min(figures), max(figures))
        if self.aggregation == "perplexity":
            return Scale(*sorted(self._on_scale(np.array(self.grade_scale))))
        return self.grade_scale

    @cached_property
    def unexplained(self) -> Flags:
        """Whether a whole log's rows fail to give its own figure."""
        figures = self.runs.select("tool_score", "recomputed").rows()
        differs = np.array([None not in pair and not agree(*pair) for pair in figures])
        return np.asarray(differs & ~self._is_partial)

    @cached_property
    def lost(self) -> Floats:
        """Models by items: the share of the rows that a table seems to have lost. A log says so itself."""
        if self.answers.is_empty() or not self.runs["tool"].is_in([*MAY_LOSE_ROWS, TOOL]).all():
            return np.zeros((self.runs.height, 1))
        counts = self.answers.group_by("model", "item").len()
        rows = self._matrix(self._items.join(counts, ["model", "item"], maintain_order="left")["len"])
        if self.runs["tool"][0] not in (PLAIN_TABLE, TOOL):
            rows = rows.clip(max=1)  # A log's reruns are pooled, so it has no usual number of trials.
        good = (self._sign * self._matrices["score"] - self._floor) / self.grade_scale.span
        return share_lost(np.nan_to_num(rows), good, self._strata, self._design.cluster, self.is_famous)

    @cached_property
    def is_famous(self) -> Flags:
        famous = self.answers.filter("famous")["item"].implode()
        return np.resize(self._columns["item"].is_in(famous).to_numpy(), self._width)

    @cached_property
    def table(self) -> pl.DataFrame:
        """The runs, each with its score, its failures and its rank."""
        score, low, high = self._score
        counts = self.answers.group_by("model").agg(
            items=pl.col("item").filter(pl.col("score").is_not_null()).n_unique(),
            answers=pl.col("score").count(),
            unanswered=pl.col("failure").eq_missing("model").sum(),
            left_out=IS_HARNESS.sum() if self.aggregation != "corpus" else 0,
            skipped_by_tool=(pl.col("failure").eq_missing("model") & pl.col("tool_score").is_null()).sum(),
            counted_by_tool=(IS_HARNESS & pl.col("tool_score").is_not_null()).sum(),
        )
        return (
            self.runs.join(counts, "model", how="left", maintain_order="left")
            .with_columns(
                pl.col(*counts.columns[1:]).fill_null(0).cast(pl.Int64),
                score=score,
                ci_low=np.minimum(low, high),
                ci_high=np.maximum(low, high),
                score_answered=self._estimate("answered").value,
                unexplained=self.unexplained,
                is_partial=self._is_partial,
                lacking=self.lost.mean(1),
            )
            .fill_nan(None)
            .hstack(self.standing.ranks())
        )

    @cached_property
    def standing(self) -> Standing:
        scores = self._sign * self._matrices["score"]
        leads = leads_on_items(scores, self.grade_scale.span, self._design)
        doubted, judging = self.unexplained | self.unexplained[:, None], self._judging
        readings = {
            FAILURES: self.at_worst(leads, self, self),
            UNEXPLAINED: leads._replace(low=np.where(doubted, -np.inf, leads.low)),
            OTHER_JUDGES: judging.doubted(leads, scores, self._sign, self._design) if judging else leads,
        }
        better = 1 if self.runs["higher_is_better"][0] else -1
        ours, tools = better * self._score.value, better * self.runs["tool_score"].to_numpy()
        merit = tools if self.aggregation == "corpus" else ours
        known = np.isfinite(scores).astype(np.float32)
        return Standing(
            self.task,
            self.runs["model"].to_list(),
            merit,
            np.where(np.isnan(tools), merit, tools),
            (known @ known.T).astype(int),
            self._in_perplexity(leads) if self.aggregation == "perplexity" else leads,
            readings,
        )

    def sentence(self, standing: Standing, scores: Interval | None = None) -> str:
        """Who is first or could be, by this board's standing and scores, or by corrected ones."""
        value, low, high = scores or self._score
        best, shown = np.nanargmax(standing.merit), self.scale.score
        ends = " to ".join(map(shown, sorted([low[best], high[best]])))
        return standing.sentence([*map(shown, value)], f"{shown(value[best])} ({ends})")

    def ranking(self, standing: Standing, scores: Interval | None = None) -> Ranking:
        title = "Score" + f" on {self.task}" * (self.task != UNNAMED_TASK)
        title += ", corrected by the labels" * bool(scores)
        title += ", famous prompts included" * bool(self.answers["famous"].any())
        title += "" if self.runs["higher_is_better"][0] else " (lower is better)"
        return standing.ranking(title, scores or self._score, self.scale.score)

    def above_worst(self, merit: Floats) -> Floats:
        """How far each score lies from the bad end of the scale."""
        return merit - (self.scale.low if self.runs["higher_is_better"][0] else -self.scale.high)

    @property
    def _sign(self) -> int:
        """Of a better grade. A perplexity's grades are log-likelihoods."""
        return 1 if self.runs["higher_is_better"][0] or self.aggregation == "perplexity" else -1

    @property
    def _floor(self) -> float:
        """The worst grade, with its sign."""
        return min(self._sign * end for end in self.grade_scale)

    @cached_property
    def _is_partial(self) -> Flags:
        return self.runs.select(IS_PARTIAL).to_series().to_numpy()

    @cached_property
    def _items(self) -> pl.DataFrame:
        score, (low, high) = pl.col("score"), self.grade_scale
        return item_scores(
            self.answers,
            self.runs["reducer"][0],
            score=score,
            answered=pl.when(pl.col("failure").is_null()).then(score),
            lowest=pl.when(IS_LOST).then(low).otherwise(score),
            highest=pl.when(IS_LOST).then(high).otherwise(score),
        ).with_columns(**self._place)

    @property
    def _place(self) -> dict[str, pl.Expr]:
        """In a matrix of models by items."""
        row = pl.col("model").cast(pl.Enum(self.runs["model"])).to_physical()
        return {"row": row, "column": pl.col("item").rank("dense") - 1}

    @cached_property
    def _width(self) -> int:
        """The items, with any that only the count of a partial log's rows tells of."""
        seen = self._items.group_by("model").len().join(self.runs, "model")
        in_full = pl.col("len") * pl.col("rows_expected") / pl.col("rows_found").clip(1)
        known, meant = self._items["item"].n_unique(), seen.select(in_full.max()).item()
        return int(max(known, min(ceil(meant or 0), 100 * known), 1))

    @cached_property
    def _matrices(self) -> dict[str, Floats]:
        """Models by items."""
        names = "score", "answered", "lowest", "highest"
        matrices = {name: self._matrix(self._items[name]) for name in names}
        for name, end in zip(("lowest", "highest"), self.grade_scale, strict=True):
            matrices[name][self._is_partial[:, None] & np.isnan(matrices[name])] = end
        return matrices

    def _matrix(self, values: pl.Series) -> Floats:
        """From a value for each row of `_items`."""
        matrix = np.full((self.runs.height, self._width), np.nan)
        matrix[self._items["row"].to_numpy(), self._items["column"].to_numpy()] = values.to_numpy()
        return matrix

    @cached_property
    def _columns(self) -> pl.DataFrame:
        return self._items.unique("column", keep="first").sort("column")

    @cached_property
    def _design(self) -> Sampling:
        items, cluster = self._columns, None
        if items["cluster"].count() and items["cluster"].is_duplicated().any():
            known = codes(items.with_columns(task=pl.lit(self.task)), CLUSTER)
            cluster = np.concatenate([known, known.max() + 1 + np.arange(self._width - items.height)])
        return Sampling(cluster, self._strata if self.aggregation == "groups" else None)

    @cached_property
    def _strata(self) -> Codes:
        return np.resize(codes(self._columns, pl.col("stratum").fill_null("")), self._width)

    @cached_property
    def _score(self) -> Interval:
        score, judging = self._estimate("score"), self._judging
        if not judging:
            return score
        return judging.widened(score, self._matrices["score"], self.grade_scale, self._design)

    def _estimate(self, name: str) -> Interval:
        mean = bounded_mean(self._matrices[name], self.grade_scale, self._design)
        return Interval(*map(self._on_scale, mean))

    def _on_scale(self, mean: Floats) -> Floats:
        return np.exp(-np.maximum(mean, -700)) if self.aggregation == "perplexity" else mean

    def at_worst(self, leads: Leads, lowest: "Board", highest: "Board") -> Leads:
        """Each lead, had all that is unknown gone against it. The two boards hold the bounds."""
        ends = [self._sign * lowest._matrices["lowest"], self._sign * highest._matrices["highest"]]
        worst, best = ends[:: self._sign]
        has_failures = np.asarray((worst < best).any(1))
        a, b = np.nonzero((leads.low > 0) & (has_failures | has_failures[:, None]))
        low = leads.low.copy()
        low[a, b] = paired_leads(worst, best, a, b, self.grade_scale.span, self._design)[0].low
        return leads._replace(low=low)

    def with_lost_rows(self, leads: Leads) -> Leads:
        """Each lead, by the grades or the labels, had the leader failed in the rows that it lost."""
        scores = self._sign * self._matrices["score"]
        filled = np.where(self.lost == 1, self._floor, scores + self.lost * (self._floor - scores))
        a, b = np.nonzero((leads.low > 0) & self.lost.any(1, keepdims=True))
        low = leads.low.copy()
        low[a, b] += paired_leads(filled, scores, a, b, self.grade_scale.span, self._design)[0].low
        low[a, b] -= self.standing.leads.low[a, b]
        return leads._replace(low=low)

    @cached_property
    def _judging(self) -> Judging | None:
        if self.answers["judge"].drop_nulls().n_unique() < 2 and not self.answers["panel"].count():
            return None
        shape = self.runs.height, self._width
        return Judging(self.answers.with_columns(**self._place), shape, self.grade_scale.span)

    def _in_perplexity(self, leads: Leads) -> Leads:
        """A lead in log-likelihood is a ratio of perplexities. It is put as their difference."""
        perplexity = self._score.value
        middle = np.sqrt(perplexity * perplexity[:, None])
        return Leads(2 * middle * np.sinh(leads.value / 2), 2 * middle * np.sinh(leads.low / 2), leads.p)
