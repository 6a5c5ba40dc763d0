"""One source of a comparison as a score for each item, be it graded answers or wins over a baseline."""

import polars as pl

from benchproof.checks.comparison import IS_LOST, IS_PARTIAL
from benchproof.checks.mixed_judges import GRADING
from benchproof.checks.votes import matched
from benchproof.core.data import BATTLE_CLUSTER, COPIES, ITEM, JUDGE, OVERALL, PERSON, RUN, Data
from benchproof.core.errors import StudyError
from benchproof.core.results import Row
from benchproof.core.wording import listed
from benchproof.sources.frames import MODELS
from benchproof.stats.reducers import item_scores

PAIRS = "pairs"  # the tool of scores that are wins
SIDES, ENDS = ["old", "new"], ["", "_new"]  # and how their other columns' names end
KEY = ["model", *ITEM]
HAS_ITEM_SCORES = pl.col("aggregation").is_in(["mean", "groups"])
NAMES_ITS_BASELINE = ("AlpacaEval", "Arena-Hard")  # as model_a
BASELINE = r"(?i)^(base(line)?|reference)$"


def items_of(data: Data, side: str, baseline: pl.Expr | None) -> pl.DataFrame:
    """`low` and `high` are an item's score with its failed calls and grades at either end of the scale.

    `grades` and `labels` list those of its trials. `weight` is how much it counts in its run's score.
    """
    runs = data.runs.filter(pl.col("members").is_null(), HAS_ITEM_SCORES)
    if not runs.height and data.verdicts.height and baseline is None:
        raise StudyError("These verdicts are not against one baseline, so rank them with `benchproof audit`.")
    parts = [_graded(data, runs)] + ([] if baseline is None else [_wins(data, baseline)])
    rows = pl.concat(parts, how="diagonal_relaxed")
    if rows.is_empty():
        raise StudyError(f"The {side} source holds no score for each item, so there is nothing to pair.")
    score = pl.col("score")
    bounds = {end: pl.when(IS_LOST).then(f"scale_{end}").otherwise(score) for end in ("low", "high")}
    scores = pl.concat(
        item_scores(own, own["reducer"][0], score=score, **bounds).with_columns(task=pl.lit(own["task"][0]))
        for own in rows.partition_by("task", "reducer")
    )
    # Of several trials, the old run's best is shown beside the new run's worst.
    order = pl.when(pl.col("higher_is_better") == (side == "new")).then(score).otherwise(-score)
    about = rows.group_by(KEY).agg(
        pl.col("content", "prompt", "target", "higher_is_better", "scale_low", "scale_high").first(),
        pl.col("tool", "check", "scorer", "reducer", "aggregation", "grading", "judges").first(),
        pl.col("weight", "opponent").first(),
        pl.struct(GRADING).alias("trials"),
        pl.col("answer", "detail").sort_by(order, "sample", nulls_last=True).first(),
        is_partial=pl.col("is_partial").any(),
        is_mean=(pl.col("reducer") == "mean").all(),
        grades="score",
        labels="label",
    )
    return scores.join(about, KEY, maintain_order="left").with_columns(pl.col("content").replace("", None))


def baselines_of(*sources: Data) -> list[pl.Expr | None]:
    """As the tool names it, or else the model in every verdict. Of two, the one that all sources have."""
    found = []
    for battles in (data.verdicts for data in sources):
        a, b = battles[MODELS]
        named = [*a.head(1), *([] if _names_it(battles) else b.head(1))]
        found.append([model for model in named if ((a == model) | (b == model)).all()])
    shared = [model for model in found[0] if all(model in each for each in found)]
    return [_baseline(data.verdicts, shared or own) for data, own in zip(sources, found, strict=True)]


def _names_it(battles: pl.DataFrame) -> bool:
    return not battles.is_empty() and battles["tool"].is_in(NAMES_ITS_BASELINE).all()


def _baseline(battles: pl.DataFrame, candidates: list[str]) -> pl.Expr | None:
    if (
        not candidates
        and _names_it(battles)
        and {*battles["model_a"].unique()}.isdisjoint(battles["model_b"].unique())
    ):
        return pl.col("model_a")  # Each of Arena-Hard's categories has its own.
    if len(candidates) < 2:
        return pl.lit(candidates[0]) if candidates else None
    names = pl.Series(sorted(candidates))
    if len(named := names.filter(names.str.contains(BASELINE))) == 1:
        return pl.lit(named[0])
    if (battles["tool"] == "FastChat").all() and battles["model_b"].n_unique() == 1:
        return pl.col("model_b")
    raise StudyError(
        f"The verdicts are on {listed(names)}, and either could be the baseline. Call that one `baseline` "
        "in both sources, or give the other a different name in each."
    )


def _graded(data: Data, runs: pl.DataFrame) -> pl.DataFrame:
    """The scored answers, with any `judges` behind each run's score, and the `scorer` that asked them."""
    check, is_member = pl.col("check"), pl.col("check").str.starts_with(JUDGE)
    grades = data.grades.filter(pl.col("scorer").ne_missing(PERSON)).drop_nulls("judge")
    grades = grades.join(runs.select(*RUN, main="check"), RUN)
    is_main = (check == pl.col("main")) | (pl.col("main") == OVERALL)
    counted = grades.filter(pl.when(is_member.any().over(RUN)).then(is_member).otherwise(is_main))
    judges = counted.group_by(RUN).agg(judges=pl.col("judge").unique().sort())
    about = runs.select(*RUN, "tool", "reducer", "grading", "aggregation", is_partial=IS_PARTIAL)
    about = about.join(judges, RUN, "left")
    # One that is named as its check is compared as the metric.
    scorers = counted.filter(pl.col("scorer") != check).group_by(KEY).agg(pl.min("scorer"))
    return data.scored.join(about, RUN).join(scorers, KEY, "left").with_columns(weight=1.0, opponent=None)


def _wins(data: Data, baseline: pl.Expr) -> pl.DataFrame:
    """Verdicts against one baseline are the other model's scores. The judge and the baseline are its task."""
    battles = data.verdicts
    is_second = pl.col("model_a") == baseline
    turn = pl.when(pl.col("turn") > 1).then(pl.format(", turn {}", "turn")).otherwise(pl.lit(""))
    model = pl.when(is_second).then("model_b").otherwise("model_a")
    won = pl.when(is_second).then(1 - pl.col("score_a")).otherwise("score_a")
    pair = ["question", "turn", "model"]
    votes = matched(data.labels, battles)[0].with_columns(model=model).group_by(pair).agg(label=won.mean())
    battles = battles.with_columns(model=model).join(votes, pair, "left", maintain_order="left")
    wins = battles.filter(pl.col("weight") > 0).select(
        "model",
        "label",
        "weight",
        task=pl.format("wins over {} by {}", baseline, "judge"),
        check=pl.format("wins over {}", baseline),
        item=pl.col("question") + turn,
        cluster=COPIES + BATTLE_CLUSTER,
        score=won,
        sample=pl.int_range(pl.len()),
        status="status",
        scorer=pl.lit(None, pl.String),
        # Arena-Hard's baseline is a file of answers, which v0.1 does not name.
        opponent=pl.when(tool="Arena-Hard").then("content_a"),
        grading="condition",  # such as the name of the judge's prompt
        judges=pl.when(~pl.col("judge").is_in(data.unnamed_judges)).then(pl.concat_list("judge")),
    )
    # A strong win may count several times, within its question and among the questions.
    score, weight = pl.col("score"), pl.col("weight")
    read = weight.filter(score.is_not_null()).sum().over(KEY)
    mean = pl.when(score.is_not_null()).then((score * weight).sum().over(KEY) / read)
    wins = wins.with_columns(
        score=mean, weight=pl.when(read > 0).then(read).otherwise(weight.sum().over(KEY))
    )
    about: Row = {"tool": PAIRS, "reducer": "mean", "aggregation": "mean"}
    about |= {"higher_is_better": True, "scale_low": 0.0, "scale_high": 1.0, "is_partial": False}
    return wins.with_columns(pl.lit(value).alias(name) for name, value in about.items())
