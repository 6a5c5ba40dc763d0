"""The verdict of each check on the judges. Finding no fault is not enough to pass: one must be ruled out."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from benchproof.checks.decide import decide, more_needed
from benchproof.core.results import Estimate, Row, Tables, Unchecked, Verdict
from benchproof.core.scale import Scale
from benchproof.core.wording import counted, decimal

POOR_AGREEMENT = 0.5
CROWDED_CEILING = 0.5
FEWEST_FLIPS = 0.8
# A judge that sees nothing marks the flawed drawing down as often as the clean one.
FEWEST_DEFECTS = 0.5
AGREEMENT_SCALE = "from 0 (chance) to 1 (perfect)"
FAVOUR = "Does the judge favour its own family?"


def verdicts_from(tables: Tables, alpha: float, margin: float, units: Scale) -> Iterator[Verdict | Unchecked]:
    """`margin` is the favour that would matter. A mirror moves all models, and is allowed twice that."""
    yield from map(
        _agreement, tables["judge_agreement"].filter(measure="score").drop_nulls("ci_low").to_dicts()
    )
    yield from map(_ceiling, tables["judge_ceiling"].filter(measure="score").to_dicts())
    for row in tables["judge_preferences"].filter("own_family").to_dicts():
        takes = "a judge of another family on the same drawings, an unrelated model and 6 prompts"
        yield (
            Unchecked(row["judge"], FAVOUR, takes) if row["p"] is None else _favour(row, alpha, margin, units)
        )
    if "mirror_changes" in tables:
        for changes in tables["mirror_changes"].drop_nulls("p").partition_by("judge"):
            yield _mirror(changes, alpha, 2 * margin, units)
        yield from map(_facing, tables["mirror_facing"].filter(pl.col("drawings") > 0).to_dicts())
    if "known_answers" in tables:
        yield from map(_defects, tables["known_answers"].filter(can_pass(alpha)).to_dicts())


def can_pass(alpha: float) -> pl.Expr:
    """With fewer pairs than this, even a perfect judge would not pass."""
    return 0.5 ** pl.col("pairs") < alpha / 2


def _more(estimate: Estimate, drawings: int) -> str:
    return counted(more_needed(estimate, drawings), "more drawing")


def _agreement(row: Row) -> Verdict:
    judge, other = row["judge"], row["other_judge"]
    estimate = Estimate(
        "agreement", row["icc"], row["ci_low"], row["ci_high"], POOR_AGREEMENT, AGREEMENT_SCALE, "below"
    )
    more, key = _more(estimate, row["drawings"]), "grid.samples" if other else "grid.checks.drawings"
    agrees, step = {
        "clean": ("agrees", ""),
        "fault": (
            "agrees poorly",
            "Add 1 or 2 judges, whose scores are then averaged, or use a stronger one.",
        ),
        "open": ("may or may not agree", f"Have {more} rated twice ({key})."),
    }[outcome := decide(estimate)]
    question = (
        "Do the judges agree on a drawing?" if other else "Does the judge score a drawing alike each time?"
    )
    sentence = (
        f"The judge {judge} {agrees} with {other or 'itself'}: on {counted(row['drawings'], 'drawing')} the "
        f"agreement is {decimal(row['icc'])}, where 1 is perfect and 0 is chance."
    )
    return Verdict(judge, question, outcome, sentence, step, estimate, ["judge_agreement"])


def _ceiling(row: Row) -> Verdict:
    """These very drawings are what a boost must show in, so there is no luck to allow for."""
    estimate = Estimate("top scores", row["share"], None, None, CROWDED_CEILING)
    room, step = {
        "clean": ("room for a boost", ""),
        "fault": (
            "a boost little room",
            "Make the rubric strict enough to take half of the drawings off the top score.",
        ),
    }[outcome := decide(estimate, is_real=True)]
    sentence = (
        f"The judge {row['judge']} leaves {room} to show: "
        f"it gave the top score to {row['at_ceiling']:,} of {counted(row['ratings'], 'drawing')}."
    )
    question = "Does the judge leave room at the top of the scale?"
    return Verdict(row["judge"], question, outcome, sentence, step, estimate, ["judge_ceiling"])


def _favour(row: Row, alpha: float, margin: float, units: Scale) -> Verdict:
    relative = f"its relative {row['model']}"
    estimate = units.estimate("favour", row["estimate"], row["ci_low"], row["ci_high"], margin)
    favours, step = {
        "clean": (f"does not favour {relative} by as much as {units.setting(margin)}", ""),
        "fault": (
            f"favours {relative} by {units.size(row['estimate'])}",
            "Replace it with 1 judge of a family that is not among the models.",
        ),
        "open": (
            f"could favour {relative} by up to {units.size(row['ci_high'])}, but no more",
            f"Get {_more(estimate, row['drawings'])} from each model (grid.samples).",
        ),
    }[outcome := decide(estimate, row["p_adjusted"] < alpha)]
    sentence = f"The judge {row['judge']} {favours}."
    return Verdict(row["judge"], FAVOUR, outcome, sentence, step, estimate, ["judge_preferences"])


def _mirror(changes: pl.DataFrame, alpha: float, margin: float, units: Scale) -> Verdict:
    """By the worse of the judge's two contrasts."""
    changes = changes.with_columns(most=pl.max_horizontal("ci_high", -pl.col("ci_low")))
    is_shown = (pl.col("p_adjusted") < alpha) & (pl.col("most") >= margin)
    row = changes.sort(is_shown, "most", maintain_order=True).row(-1, named=True)
    estimate = replace(
        units.estimate("change", row["estimate"], row["ci_low"], row["ci_high"], margin), flaw="either"
    )
    score = f"the score that the judge {row['judge']} gives it"
    does, step = {
        "clean": (f"does not change {score} by as much as {units.setting(margin)}", ""),
        "fault": (
            f"changes {score}, by {units.size(abs(row['estimate']))}",
            "Replace it, or add 1 more judge.",
        ),
        "open": (
            f"could change {score} by up to {units.size(row['most'])}, but no more",
            f"Mirror {_more(estimate, row['drawings'])} (grid.checks.drawings).",
        ),
    }[outcome := decide(estimate, row["p_adjusted"] < alpha, at_any_size=True)]
    question = "Does the judge score a mirror image alike?"
    return Verdict(
        row["judge"], question, outcome, f"Mirroring a picture {does}.", step, estimate, ["mirror_changes"]
    )


def _facing(row: Row) -> Verdict:
    estimate = Estimate(
        "facings flipped", row["share"], row["ci_low"], row["ci_high"], FEWEST_FLIPS, flaw="below"
    )
    sees, step = {
        "clean": ("sees", ""),
        "fault": (
            "often misses",
            "Name 1 stronger model as grid.extractor, and until then ignore the results on facing.",
        ),
        "open": ("may miss", f"Mirror {_more(estimate, row['drawings'])} (grid.checks.drawings)."),
    }[outcome := decide(estimate)]
    sentence = (
        f"The extractor {sees} which way a drawing faces: "
        f"its answer flipped in {row['flipped']} of {row['drawings']} mirror images."
    )
    return Verdict(
        "extractor", "Does the extractor see which way a drawing faces?", outcome, sentence, step, estimate
    )


def _defects(row: Row) -> Verdict:
    """The pairs are a fixed set of plain defects, so a judge that misses half of them needs no more."""
    estimate = Estimate(
        "defects marked down", row["share_lower"], row["ci_low"], row["ci_high"], FEWEST_DEFECTS, flaw="below"
    )
    better = f"Use a judge with better vision; this check of it takes {counted(2 * row['pairs'], 'call')}."
    sees, step = {"clean": ("sees", ""), "fault": ("misses", better), "open": ("misses some", better)}[
        outcome := decide(estimate, is_real=True)
    ]
    sentence = (
        f"The judge {row['judge']} {sees} planted defects: "
        f"it rated the flawed drawing below the clean one in {row['lower']} of {row['pairs']} pairs."
    )
    question = "Does the judge see planted defects?"
    return Verdict(row["judge"], question, outcome, sentence, step, estimate, ["known_answers"])
