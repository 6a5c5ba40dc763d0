"""The core tables. Logs, users' tables and a study's own calls all fill them. See schemas/data.yaml."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, count
from typing import Any, NamedTuple

import polars as pl

from benchproof.core.errors import StudyError
from benchproof.core.schemas import schemas

TABLES = ("runs", "items", "answers", "grades", "battles")
RUN = ("task", "model")
ITEM = ("task", "item")
ANSWER = ("task", "model", "item", "sample")
LABEL = ("question", "turn", "model_a", "model_b", "rater", "score_a", "weight")
PANEL = "panel"  # several judges together
JUDGE = "judge "  # before the name of one of a panel, as its check
UNNAMED_TASK = "the items"
PLAIN_TABLE = "table"  # the tool of a user's own table
EXACT = "exact"  # the judge of a table that came with no scores
PERSON = "person"  # the scorer of a grade that is a label
DRAWN = "benchproof label"  # the tool of a label on a pair that was drawn with a known chance
LOOKS = 5  # rounds of labels, after each of which a question may be decided
OVERALL = "overall"  # the check that stands for all of an answer's checks together
IN_TASK = pl.format("{}/{}", "task", "item")  # an item's name among those of several tasks
FEWEST_OVERRULED, NEARLY_ALL = 10, 0.9
COPIES = "copies of "  # before an item's name, as the cluster of those that ask the same
# The forms of target that benchproof's own graders read with care.
TARGETS = {"number": r"^\s*-?\d[\d,]*(\.\d+)?\s*$", "choice": r"^\s*\(?[A-J]\)?\s*$"}
IS_LETTER = pl.col("target").str.contains(TARGETS["choice"])
SPAN = pl.col("scale_high") - pl.col("scale_low")
CLUSTER = pl.coalesce("cluster", IN_TASK)  # It may span tasks. An item with none is its own.
BATTLE_CLUSTER = pl.coalesce(pl.format("cluster {}", "cluster"), "question")

# These count as wrong. Every other status but `ok` is the harness's failure, and is left out.
MODEL_FAILURES = {
    "empty": "empty",
    "refused": "refused",
    "cut_off": "cut off at the token cap",
    "limit": "stopped by a limit",
    "unreadable": "with no answer that the grader could find",
    **dict.fromkeys(["no_svg", "malformed", "blank", "too_large", "not_rendered"], "with no usable drawing"),
}


def share_of_scale(score: pl.Expr) -> pl.Expr:
    return (score - pl.col("scale_low")) / SPAN


def goodness(score: pl.Expr) -> pl.Expr:
    """A score as a share of the way from the worst grade to the best."""
    return pl.when("higher_is_better").then(share_of_scale(score)).otherwise(1 - share_of_scale(score))


def panel_names(judges: Collection[str]) -> Iterator[str]:
    """Names for several judges together, which no single judge has."""
    return (name for name in chain([PANEL], (f"{PANEL} {n}" for n in count(1))) if name not in judges)


def columns_of(table: str) -> dict[str, type]:
    return schemas()[f"data/{table}"].types()


def _empty(table: str) -> Callable[[], pl.DataFrame]:
    return lambda: pl.DataFrame(schema=columns_of(table))


class Rounds(NamedTuple):
    """What the filled sheets of `benchproof label` came to."""

    filled: int = 0
    latest: int = 0  # the number of the last that was filled
    labels: int = 0  # that people gave
    shared: int = 0  # further answers that those serve, being the same word for word
    decided: Sequence[str] = ()  # the questions that were so already when the last round was drawn
    remarks: Sequence[str] = ()  # on labels that were skipped or set aside
    outdated: Sequence[tuple[str | None, str]] = ()  # the task and model of each label whose answer changed
    skipped: Sequence[tuple[str | None, str]] = ()  # the same for each skip, if skips are many

    def unknown(self, model: str, labels: int, tasks: Collection[str] = ()) -> tuple[float, float]:
        """The changed and the skipped shares of a model's answers, for which its `labels` do not speak."""
        outdated, skipped = (
            sum(each == model and task in (None, *tasks) for task, each in runs)
            for runs in (self.outdated, self.skipped)
        )
        return outdated / max(outdated + labels, 1), skipped / max(skipped + labels, 1)

    @property
    def looks(self) -> int:
        """Among which a test's error rate is shared."""
        return max(self.filled, LOOKS) if self.filled else 1


NO_ROUNDS = Rounds()


@dataclass(frozen=True)
class Data:
    runs: pl.DataFrame = field(default_factory=_empty("runs"))
    items: pl.DataFrame = field(default_factory=_empty("items"))
    answers: pl.DataFrame = field(default_factory=_empty("answers"))
    grades: pl.DataFrame = field(default_factory=_empty("grades"))
    battles: pl.DataFrame = field(default_factory=_empty("battles"))
    notes: list[str] = field(default_factory=list)  # what was recognised, used and skipped
    gaps: list[str] = field(default_factory=list)  # a sentence on each log that is cut off or partial
    simulated: bool = False
    origin: dict[str, Any] = field(default_factory=dict)  # where in the logs each pair's text lies
    rounds: Rounds = NO_ROUNDS
    unnamed_judges: Sequence[str] = ()  # which go by the name of their file

    @cached_property
    def verdicts(self) -> pl.DataFrame:
        """The judges' battles."""
        return self.battles.filter(~pl.col("is_label")) if self.battles["is_label"].any() else self.battles

    @cached_property
    def models(self) -> set[str]:
        return {*self.runs["model"], *self.verdicts["model_a"].unique(), *self.verdicts["model_b"].unique()}

    @cached_property
    def labels(self) -> pl.DataFrame:
        """Only one that was drawn has a weight: how many pairs it stands for, with a mean of 1."""
        labels = self.battles.filter("is_label").rename({"judge": "rater"})
        return labels.with_columns(weight=pl.when(tool=DRAWN).then("weight")).select(LABEL)

    @cached_property
    def graded(self) -> pl.DataFrame:
        """Every grade, beside its answer and its item. `main` marks those that give a run's score."""
        runs = self.runs.select(*RUN, "tool", main="check")
        return (
            self.grades.filter(pl.col("scorer").ne_missing(PERSON))
            .join(self._answers.drop("status"), ANSWER, maintain_order="left")
            .join(runs, RUN, maintain_order="left")
            .with_columns(main=pl.col("check").eq_missing(pl.col("main")))
        )

    @cached_property
    def scored(self) -> pl.DataFrame:
        """Every answer to a task, with its score."""
        return self._scored(self.runs.filter(pl.col("members").is_null()))

    def scored_in(self, groups: pl.DataFrame) -> pl.DataFrame:
        """The same for runs that are groups of tasks. Each task is a stratum."""
        members = [
            run | {"task": task, "model": model, "group": run["task"], "as": run["model"]}
            for run in groups.iter_rows(named=True)
            for task, model in json.loads(run["members"])
        ]
        runs = pl.DataFrame(members, columns_of("runs") | {"group": str, "as": str})
        rows = self._scored(runs, "group", "as")
        return rows.with_columns(item=IN_TASK, stratum="task", task="group", model="as").drop("group", "as")

    @cached_property
    def _answers(self) -> pl.DataFrame:
        rows = self.answers.join(self.items, ITEM, suffix="_usual", maintain_order="left")
        labels = self.grades.filter(scorer=PERSON).group_by(ANSWER).agg(label=pl.mean("score"))
        rows = rows.join(labels, ANSWER, "left", maintain_order="left")
        return rows.with_columns(pl.coalesce("prompt", "prompt_usual")).drop("prompt_usual")

    def _scored(self, runs: pl.DataFrame, *carried: str) -> pl.DataFrame:
        """`failure` says whose it is. The model's keeps the grade that it got, or else gets the worst."""
        about = runs.select(*RUN, "check", "higher_is_better", "scale_low", "scale_high", *carried)
        by_rule = pl.col("rule").is_not_null() | pl.col("judge").eq_missing(EXACT)
        grades = self.grades.select(
            *ANSWER, "check", "score", "tool_score", "reason", "judge", by_rule=by_rule, grade="status"
        )
        members = self.grades.filter(pl.col("check").str.starts_with(JUDGE)).drop_nulls("score")
        panels = members.group_by(ANSWER).agg(panel=pl.struct("judge", grade="score"))
        rows = (  # Unlike an inner join, a left one shares the answers' columns.
            self._answers.join(about.with_columns(is_asked=True), RUN, "left", maintain_order="left")
            .filter("is_asked")
            .join(grades, [*ANSWER, "check"], "left", maintain_order="left")
            .join(panels, ANSWER, "left", maintain_order="left")
        )
        answer, grade, failures = pl.col("status"), pl.col("grade").fill_null("ungraded"), [*MODEL_FAILURES]
        # A refusal may be the right answer, and a reply that was cut off may have given it first.
        # Where lower is better, silence gets the best grade and must not win by it.
        is_silent = ~pl.col("higher_is_better") & (answer == "empty")
        best = pl.when("higher_is_better").then("scale_high").otherwise("scale_low")
        passed = pl.col("score").eq_missing(best) & ~is_silent
        overruled = answer.is_in(failures) & (passed | grade.is_in(["ungraded", "out_of_range"]))
        status = pl.when((answer == "ok") | overruled).then(grade).otherwise(answer)
        worst = pl.when("higher_is_better").then("scale_low").otherwise("scale_high")
        is_models = status.is_in(failures)
        return rows.with_columns(
            status=status,
            detail=pl.coalesce("detail", "reason"),
            failure=pl.when(is_models).then(pl.lit("model")).when(status != "ok").then(pl.lit("harness")),
            score=pl.when(is_models)
            .then(pl.coalesce(pl.when(~is_silent).then("score"), worst))
            .when(status == "ok")
            .then("score"),
        ).drop("grade", "reason", "is_asked")


def only_overrule(span: pl.Expr | float = 1) -> pl.Expr:
    """Whether the labels may be a reviewer's corrections: on under half the rows, and against the scores."""
    apart = (pl.col("label") - pl.col("score")).abs().truediv(span).drop_nulls()
    # A real grader that passes nearly everything may be wrong on nearly everything.
    least = pl.when(pl.col("score").truediv(span).std() > 0.25).then(NEARLY_ALL).otherwise(1)
    overruled, are_few = apart > 0.5, apart.len() < pl.len() / 2
    return (overruled.mean() >= least) & (overruled.sum() >= FEWEST_OVERRULED) & are_few


def refuse_corrections(rows: pl.DataFrame, by: str, span: pl.Expr | float) -> None:
    """Corrections and a random sample give opposite rankings, and neither is the grader's."""
    for name in rows.group_by(by, maintain_order=True).agg(only_overrule(span)).filter("label")[by]:
        raise StudyError(
            f"All or nearly all of the labels on {name} overrule the grader. If they are a reviewer's "
            "corrections, put them in place of the scores, and leave out the labels. If they are a random "
            "sample, correct the grader, which is broken or reversed, or label half of the answers or more."
        )
