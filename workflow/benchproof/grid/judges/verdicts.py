"""The verdict of each check on the judges. Finding no fault is not enough to pass: one must be ruled out."""

from collections.abc import Iterator
from functools import partial
from math import ceil

import polars as pl

from benchproof.core.results import Estimate, Tables, Verdict
from benchproof.core.wording import counted, decimal, listed
from benchproof.grid.inference.units import Units
from benchproof.report.wording import Row

POOR_AGREEMENT = 0.5
CROWDED_CEILING = 0.5
FEWEST_FLIPS = 0.9
# An estimate that lies on its threshold would take endless drawings, so no step asks for more than this.
MOST_GROWTH = 10
AGREEMENT_SCALE = "from 0 (chance) to 1 (perfect)"


def verdicts_from(tables: Tables, alpha: float, margin: float, units: Units) -> Iterator[Verdict]:
    """`margin` is the shift of a score that would matter."""
    yield from map(_agreement, tables["judge_agreement"].filter(measure="score").drop_nulls("icc").to_dicts())
    yield from map(_ceiling, tables["judge_ceiling"].filter(measure="score").to_dicts())
    own = tables["judge_preferences"].filter("own_family")
    yield from (_favour(row, alpha, margin, units) for row in own.drop_nulls("p").to_dicts())
    untested = own.filter(pl.col("p").is_null()).group_by("judge", maintain_order=True).agg("model")
    ratings = dict(tables["judge_ceiling"].filter(measure="score").select("judge", "ratings").rows())
    yield from (_untested_favour(judge, models, ratings[judge]) for judge, models in untested.rows())
    if "mirror_changes" in tables:
        for changes in tables["mirror_changes"].drop_nulls("p").partition_by("judge"):
            yield _mirror(changes, alpha, margin, units)
        yield from map(_facing, tables["mirror_facing"].filter(pl.col("drawings") > 0).to_dicts())
    if "known_answers" in tables:
        yield from (
            _defects(row, alpha) for row in tables["known_answers"].filter(can_pass(alpha)).to_dicts()
        )


def can_pass(alpha: float) -> pl.Expr:
    """With fewer pairs than this, even a perfect judge would not pass the sign test."""
    return 0.5 ** pl.col("pairs") < alpha


def _more(row: Row, value: float, threshold: float) -> str:
    """The drawings to add for the interval to clear the threshold, if the estimate holds."""
    low, high = row["ci_low"], row["ci_high"]
    reach = float("inf") if low is None else value - low if value > threshold else high - value
    growth = min((reach / max(abs(value - threshold), 1e-9)) ** 2, MOST_GROWTH)
    return counted(ceil(row["drawings"] * max(growth - 1, 0.5)), "more drawing")


def _estimate(row: Row, name: str, column: str, matters: float | None, scale: str = "share") -> Estimate:
    return Estimate(name, row[column], row["ci_low"], row["ci_high"], matters, scale)


def _agreement(row: Row) -> Verdict:
    judge, other = row["judge"], row["other_judge"]
    verdict = partial(
        Verdict,
        judge,
        "Do the judges agree on a drawing?" if other else "Does the judge score a drawing alike each time?",
        estimate=_estimate(row, "agreement", "icc", POOR_AGREEMENT, AGREEMENT_SCALE),
        evidence=["judge_agreement"],
    )
    whom, drawings = other or "itself", counted(row["drawings"], "drawing")
    size = f"on {drawings} the agreement is {decimal(row['icc'])}, where 1 is perfect and 0 is chance"
    if row["ci_low"] is not None and row["ci_low"] >= POOR_AGREEMENT:
        return verdict("clean", f"The judge {judge} agrees with {whom}: {size}.")
    if row["ci_high"] is not None and row["ci_high"] < POOR_AGREEMENT:
        cure = "Add 1 or 2 judges, whose scores are then averaged, or use a stronger one."
        return verdict("fault", f"The judge {judge} agrees poorly with {whom}: {size}.", cure)
    key = "grid.samples" if other else "grid.checks.drawings"
    return verdict(
        "open",
        f"The judge {judge} may or may not agree with {whom}: {size}, and could be as low as "
        f"{decimal(row['ci_low'])}.",
        f"Have {_more(row, row['icc'], POOR_AGREEMENT)} rated twice ({key}).",
    )


def _ceiling(row: Row) -> Verdict:
    verdict = partial(
        Verdict,
        row["judge"],
        "Does the judge leave room at the top of the scale?",
        estimate=_estimate(row, "top scores", "share", CROWDED_CEILING),
        evidence=["judge_ceiling"],
    )
    gave = f"it gave the top score to {row['at_ceiling']:,} of {counted(row['ratings'], 'drawing')}"
    if row["share"] <= CROWDED_CEILING:
        return verdict("clean", f"The judge {row['judge']} leaves room for a boost to show: {gave}.")
    fewer = ceil(row["at_ceiling"] - CROWDED_CEILING * row["ratings"])
    cure = f"Make the rubric strict enough to take at least {counted(fewer, 'drawing')} off the top score."
    return verdict("fault", f"The judge {row['judge']} leaves a boost little room to show: {gave}.", cure)


def _favour(row: Row, alpha: float, margin: float, units: Units) -> Verdict:
    judge, relative = row["judge"], f"its relative {row['model']}"
    verdict = partial(
        Verdict,
        judge,
        "Does the judge favour its own family?",
        estimate=units.estimate("favour", row["estimate"], row["ci_low"], row["ci_high"], margin),
        evidence=["judge_preferences"],
    )
    if row["p_adjusted"] < alpha and row["estimate"] > 0:
        sentence = f"The judge {judge} favours {relative} by {units.size(row['estimate'])}."
        return verdict("fault", sentence, "Replace it with 1 judge of a family that is not among the models.")
    if row["ci_high"] < margin:
        return verdict(
            "clean", f"The judge {judge} does not favour {relative} by as much as {units.setting(margin)}."
        )
    sentence = (
        f"The judge {judge} could favour {relative} by up to {units.size(row['ci_high'])}, but no more."
    )
    return verdict(
        "open", sentence, f"Get {_more(row, row['estimate'], margin)} from each model (grid.samples)."
    )


def _untested_favour(judge: str, models: list[str], ratings: int) -> Verdict:
    return Verdict(
        judge,
        "Does the judge favour its own family?",
        "open",
        f"The judge {judge} is of the same family as {listed(models)}, and whether it favours its family "
        "could not be tested.",
        f"Have 1 judge of another family rate the same {counted(ratings, 'drawing')}; the test also takes "
        "an unrelated model and 6 prompts.",
    )


def _mirror(changes: pl.DataFrame, alpha: float, margin: float, units: Units) -> Verdict:
    """By the worse of the judge's two contrasts."""
    reach = pl.max_horizontal("ci_high", -pl.col("ci_low"))
    worst = changes.with_columns(reach=reach).sort(pl.col("p_adjusted") < alpha, "reach", maintain_order=True)
    row = worst.row(-1, named=True)
    matters = margin if row["estimate"] >= 0 else -margin
    verdict = partial(
        Verdict,
        row["judge"],
        "Does the judge score a mirror image alike?",
        estimate=units.estimate("change", row["estimate"], row["ci_low"], row["ci_high"], matters),
        evidence=["mirror_changes"],
    )
    score = f"the score that the judge {row['judge']} gives it"
    if row["p_adjusted"] < alpha:
        sentence = f"Mirroring a picture changes {score}, by {units.size(abs(row['estimate']))}."
        return verdict("fault", sentence, "Replace it, or add 1 more judge.")
    if row["reach"] < margin:
        return verdict(
            "clean", f"Mirroring a picture does not change {score} by as much as {units.setting(margin)}."
        )
    sentence = f"Mirroring a picture could change {score} by up to {units.size(row['reach'])}, but no more."
    return verdict("open", sentence, f"Mirror {_more(row, row['estimate'], matters)} (grid.checks.drawings).")


def _facing(row: Row) -> Verdict:
    verdict = partial(
        Verdict,
        "extractor",
        "Does the extractor see which way a drawing faces?",
        estimate=_estimate(row, "facings flipped", "share", FEWEST_FLIPS),
    )
    flipped = f"its answer flipped in {row['flipped']} of {row['drawings']} mirror images"
    if row["share"] >= FEWEST_FLIPS:
        return verdict("clean", f"The extractor sees which way a drawing faces: {flipped}.")
    if row["ci_high"] < FEWEST_FLIPS:
        cure = "Name 1 stronger model as grid.extractor, and until then ignore the results on facing."
        return verdict("fault", f"The extractor often misses which way a drawing faces: {flipped}.", cure)
    step = f"Mirror {_more(row, row['share'], FEWEST_FLIPS)} (grid.checks.drawings)."
    return verdict("open", f"The extractor may miss which way a drawing faces: {flipped}.", step)


def _defects(row: Row, alpha: float) -> Verdict:
    verdict = partial(
        Verdict,
        row["judge"],
        "Does the judge see planted defects?",
        estimate=_estimate(row, "defects marked down", "share_lower", None),
        evidence=["known_answers"],
    )
    marked = f"it rated the flawed drawing below the clean one in {row['lower']} of {row['pairs']} pairs"
    if row["p"] < alpha:
        return verdict("clean", f"The judge {row['judge']} sees planted defects: {marked}.")
    cure = f"Use a judge with better vision; this check of it takes {counted(2 * row['pairs'], 'call')}."
    return verdict("fault", f"The judge {row['judge']} misses planted defects: {marked}.", cure)
