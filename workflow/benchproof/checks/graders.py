"""A grader of single answers against people's labels: how often it agrees, and whom its errors help."""

import numpy as np
import polars as pl

from benchproof.checks.corrected import is_left_out, part_of
from benchproof.checks.raters import against_labellers, least_agreement
from benchproof.core.data import ANSWER, CLUSTER, JUDGE, PERSON, RUN, SPAN, Data, goodness, share_of_scale
from benchproof.core.results import Row
from benchproof.stats.bounded import Sampling, bounded_mean, paired_mean
from benchproof.stats.cells import Codes
from benchproof.stats.grouped import codes, floats
from benchproof.stats.holm import holm
from benchproof.stats.sandwich import effect
from benchproof.stats.stratified import STRATA

UNNAMED = "the grader"
FEWEST = 10  # labelled items, below which nothing is decided
PASSED, IS_GOOD, IS_BAD = pl.col("passed"), pl.col("good") > 0.5, pl.col("good") < 0.5
AGREED = pl.when(PASSED).then("good").otherwise(1 - pl.col("good"))  # with a labeller chosen at random
ERROR = pl.col("score") - pl.col("label")
IS_WRONG = (AGREED < 0.5) | (pl.col("rated") & (ERROR.abs() > 1e-9))


def stratum_of(share: pl.Expr) -> pl.Expr:
    """Labels may be drawn at another rate for low, middling and high grades."""
    return (share * STRATA).floor().clip(0, STRATA - 1)


def labelled_grades(data: Data) -> pl.DataFrame:
    """Each judge's grades of the labelled answers, and those labels, as shares of the scale.

    `good` is the share of an answer's `raters` who put it in the better half of the scale.
    `weight` is how many answers one stands for: labels may be drawn at a rate that depends on the model, the
    task and the main grade. If they leave out a grade altogether, the sample `is_one_sided`.
    `main` marks the grades that give the scores.
    """
    scale = data.runs.select(*RUN, "scale_low", "scale_high", "higher_is_better", span=SPAN)
    rows = data.graded.filter(pl.col("main") | pl.col("check").str.starts_with(JUDGE), status="ok")
    rows = rows.join(scale, RUN, maintain_order="left").with_columns(
        share_of_scale(pl.col("score", "label")), given="score", truth="label"
    )
    by_answer = data.grades.filter(scorer=PERSON).join(scale, RUN).group_by(ANSWER)
    good = (goodness(pl.col("score")) > 0.5).mean()
    rated = share_of_scale(pl.col("score")).is_between(0, 1, "none").any()  # and not just passed or failed
    votes = by_answer.agg(good=good, rated=rated, raters=pl.n_unique("judge"))
    rows = rows.join(votes, ANSWER, "left", maintain_order="left")
    main = pl.col("score").filter("main").first().over(ANSWER)
    rows = rows.with_columns(stratum=stratum_of(main), length=pl.col("answer").str.len_chars())
    named = pl.when(pl.col("check") != "score").then("check")
    rows = rows.with_columns(
        judge=pl.coalesce("judge", named, pl.lit(UNNAMED)),
        passed=goodness(pl.col("given")) > 0.5,
        is_long=pl.col("length") > pl.col("length").median().over("task", "check"),
        cluster=CLUSTER.rank("dense"),
    )
    rows = rows.with_columns(part=part_of("task").over("judge"))
    labels, stratum = pl.col("label").count(), ("model", "judge", "part", "stratum")
    is_reached = labels.over("model", "judge", "part") > 0
    return (
        rows.with_columns(in_all_tasks=is_reached.all().over("model"))
        .filter(is_reached)
        .with_columns(
            weight=pl.len().over(stratum) / labels.over(stratum),
            is_one_sided=is_left_out("stratum").any().over("judge")
            | is_left_out("stratum").any().over("judge", "model"),
        )
        .drop_nulls("label")
    )


def agreement(rows: pl.DataFrame, margin: float) -> Row:
    """One judge's row of judges.csv."""
    row: Row = {"judge": rows["judge"][0], "labelled": rows.height, "items": rows["cluster"].n_unique()}
    row |= _named("accuracy", _share(rows, AGREED)) | _rates(rows)
    score, label, good, weight = rows["score", "label", "good", "weight"].to_numpy().T
    commonest = 0.5 + abs(np.average(good, weights=weight) - 0.5)
    row |= {"commonest": commonest, "to_beat": least_agreement(commonest)}
    row["is_rating"] = rows["rated"].any() and rows["score"].n_unique() > 2
    # Cohen's kappa with quadratic weights (1968): one less the disagreement, over that expected by chance.
    (x, y), (xx, yy) = (np.average(np.array([score, label]) ** power, 1, weight) for power in (1, 2))
    if (chance := xx + yy - 2 * x * y) > 1e-12:
        apart, least, most = _share(rows, ERROR**2)
        row |= _named("kappa", [1 - apart / chance, max(1 - most / chance, -1), 1 - least / chance])

    # On answers with several labels: how often two people agree, and the judge's agreement minus that.
    shared, share, raters = rows.filter(pl.col("raters") > 1), pl.col("good"), pl.col("raters")
    peers = 1 - 2 * share * (1 - share) * raters / (raters - 1)
    row |= {"overlapping": shared.height} | _named("labellers_accuracy", _share(shared, peers))
    if shared["cluster"].n_unique() >= FEWEST:
        gap = against_labellers(floats(shared, AGREED - peers), _sampling(shared), margin)
        row |= {"against_labellers": gap, "gap": gap.value, "gap_low": gap.low, "gap_high": gap.high}
    sized = rows.drop_nulls("is_long")
    return row | _named("length_bias", _effect(sized, pl.col("is_long"), codes(sized, "model")))


def errors(rows: pl.DataFrame) -> list[Row]:
    """One judge's rows of grader_errors.csv, one for each model, with the largest error first."""
    found = []
    for own in rows.sort("model", maintain_order=True).partition_by("model"):
        row = own.select(
            pl.first("judge", "model"),
            labelled=pl.len(),
            wrongly_passed=(PASSED & IS_BAD).sum(),
            wrongly_failed=(~PASSED & IS_GOOD).sum(),
        ).row(0, named=True)
        favour = _effect(rows, pl.col("model") == row["model"])
        found.append(row | _rates(own) | _named("bias", _bias(own)) | _named("favour", favour))
    for name in ("bias_p", "favour_p"):
        for row, adjusted in zip(found, holm([row.get(name, np.nan) for row in found]), strict=True):
            row[name] = adjusted
    return sorted(found, key=lambda row: -abs(row.get("bias", 0)))


def _named(name: str, values: list[float]) -> Row:
    """The columns of an estimate: as many of its value, its two ends and its p-value as are known."""
    return dict(zip([name, f"{name}_low", f"{name}_high", f"{name}_p"], values, strict=False))


def _rates(rows: pl.DataFrame) -> Row:
    sensitivity, specificity = _share(rows.filter(IS_GOOD), PASSED), _share(rows.filter(IS_BAD), ~PASSED)
    return _named("sensitivity", sensitivity) | _named("specificity", specificity)


def _share(rows: pl.DataFrame, value: pl.Expr) -> list[float]:
    return [*np.ravel(bounded_mean(floats(rows, value)[None], (0, 1), _sampling(rows)))] if len(rows) else []


def _bias(rows: pl.DataFrame) -> list[float]:
    if rows["cluster"].n_unique() < FEWEST:
        return []
    interval, p = paired_mean(floats(rows, ERROR)[None], 1, _sampling(rows))
    return [*np.ravel([*interval, p])]


def _effect(rows: pl.DataFrame, side: pl.Expr, strata: Codes | None = None) -> list[float]:
    """How much higher the grader marks one side, among answers with the same label.

    The label is held level, since even a grader that errs at random lifts the side with more wrong answers.
    """
    if min(rows.filter(each)["cluster"].n_unique() for each in (side, ~side)) < FEWEST:
        return []
    held, weight = [np.ones(rows.height), rows["label"].to_numpy()], rows["weight"].to_numpy()
    found = effect(floats(rows, ERROR), floats(rows, side), codes(rows, "cluster"), strata, held, weight)
    return [found.value, *np.clip(found.interval(), -1, 1), found.p] if found else []


def _sampling(rows: pl.DataFrame) -> Sampling:
    return Sampling(codes(rows, "cluster"), weight=rows["weight"].to_numpy())
