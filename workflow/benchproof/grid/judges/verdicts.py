"""The verdict of each check on the judges. Finding no fault is not enough to pass: one must be ruled out."""

from collections.abc import Iterator
from dataclasses import replace
from math import tanh
from typing import NamedTuple

import polars as pl

from benchproof.checks.decide import decide, more_needed
from benchproof.core.answers import GAPS
from benchproof.core.results import Estimate, Outcome, Result, Row, Tables, Unchecked, Verdict
from benchproof.core.scale import Scale
from benchproof.core.wording import counted, tallied
from benchproof.grid.columns import UNNAMED_JUDGE
from benchproof.stats.student import Z

POOR_AGREEMENT, CROWDED_CEILING, FEWEST_FLIPS = 0.5, 0.5, 0.8
# A judge that sees nothing marks the flawed drawing down as often as the clean one.
FEWEST_DEFECTS = 0.5


class JudgeQuestion(NamedTuple):
    """Its texts are templates, which a row of its table fills."""

    text: str
    table: str
    sentence: str
    findings: tuple[str, str, str]  # for the sentence: if clean, at fault and open
    if_fault: str
    if_open: str = ""

    def verdict(self, row: Row, estimate: Estimate, outcome: Outcome) -> Verdict:
        index = ["clean", "fault", "open"].index(outcome)
        sentence = self.sentence.format(finding=self.findings[index].format(**row), **row)
        more = more_needed(estimate, row["drawings"]) if self.if_open and outcome == "open" else 0
        step = ["", self.if_fault, self.if_open or self.if_fault][index].format(more=f"{more:,}", **row)
        return Verdict(row["judge"], self.text, outcome, sentence, step, estimate, [self.table])


AGREEMENT = JudgeQuestion(
    "Do the judges agree on a drawing?",
    "judge_agreement",
    "The judge {judge} {finding} with {other_judge}: on {drawings:,} drawings the agreement is {icc:z.2f}, "
    "where 1 is perfect and 0 is chance.",
    ("agrees", "agrees poorly", "is not yet shown to agree well enough"),
    "Replace the judge {judge} with a stronger one, or add 1 or 2 judges, whose scores are then averaged.",
    "Raise grid.samples to get {more} more drawings, to settle whether {judge} agrees with {other_judge}.",
)
UNEQUALLY_HARSH = AGREEMENT._replace(
    if_open="Make grid.rubric more exact, or replace one of the judges. {judge} and {other_judge} differ by "
    "{offset:.2f} points on average, which more drawings would not change."
)
RETEST = AGREEMENT._replace(
    text="Does the judge score a drawing alike each time?",
    if_open="Raise grid.checks.drawings by {more}, to settle whether the judge {judge} agrees with itself.",
)
CEILING = JudgeQuestion(
    "Does the judge leave room at the top of the scale?",
    "judge_ceiling",
    "{named} leaves {finding} for better drawings: it gave the top score to {at_ceiling:,} of {ratings:,}.",
    ("room", "little room", ""),
    "Make the rubric so strict that fewer than half of the drawings get the top score.",
)
FAVOUR = JudgeQuestion(
    "Does the judge favour its own family?",
    "judge_preferences",
    "The judge {judge} {finding}.",
    (
        "does not favour its relative {model} by as much as {margin}",
        "favours its relative {model} by {size}",
        "could favour its relative {model} by up to {most}",
    ),
    "Replace the judge {judge} with 1 that is related to none of the models.",
    "Raise grid.samples to get {more} more drawings from {model}, to settle whether {judge} favours it.",
)
MIRROR = JudgeQuestion(
    "Does the judge score a mirror image alike?",
    "mirror_changes",
    "When a picture is mirrored, its score from the judge {judge} {finding}.",
    ("changes by less than {margin}", "changes by {size}", "could change by up to {most}"),
    "Replace the judge {judge}, which scores mirror images differently, or add 1 more judge.",
    "Raise grid.checks.drawings by {more}, to settle whether the judge {judge} scores mirror images alike.",
)
FACING = JudgeQuestion(
    "Does the extractor see which way a drawing faces?",
    "mirror_facing",
    "The extractor {finding} which way a drawing faces: it saw the subject turn round in {flipped} of "
    "{drawings} mirror images.",
    ("sees", "often misses", "may miss"),
    "Name 1 stronger model as grid.extractor, and until then ignore the results on which way drawings face.",
    "Raise grid.checks.drawings by {more}, to settle whether the extractor sees which way a drawing faces.",
)
DEFECTS = JudgeQuestion(
    "Does the judge see planted defects?",
    "known_answers",
    "The judge {judge} {finding} planted defects: it rated the flawed drawing below the clean one in {lower} "
    "of {pairs} pairs.",
    ("sees", "misses", "misses some"),
    "Replace the judge {judge} with one that sees better, and check that one on the same {pairs} pairs.",
)


def verdicts_from(tables: Tables, alpha: float, margin: float, units: Scale) -> Iterator[Verdict | Unchecked]:
    """`margin` is the favour that would matter. A mirror moves all models, and is allowed twice that."""

    def rows(question: JudgeQuestion, chosen: pl.Expr) -> list[Row]:
        return tables[question.table].filter(chosen).to_dicts() if question.table in tables else []

    of_scores = pl.col("measure") == "score"
    for row in rows(AGREEMENT, of_scores & pl.col("ci_low").is_not_null()):
        yield _agreement(row)
    for row in rows(CEILING, of_scores):
        # These very drawings are what a boost must show in, so there is no luck to allow for.
        estimate = Estimate("top scores", row["share"], None, None, CROWDED_CEILING)
        named = "The judge" if row["judge"] == UNNAMED_JUDGE else f"The judge {row['judge']}"
        yield CEILING.verdict(row | {"named": named}, estimate, decide(estimate, is_real=True))
    for row in rows(FAVOUR, pl.col("own_family")):
        if row["p"] is None:
            yield Unchecked(
                row["judge"], FAVOUR.text, "a judge of another family, an unrelated model and 6 prompts"
            )
            continue
        estimate, sizes = _in_points("favour", row, row["ci_high"], margin, units)
        yield FAVOUR.verdict(row | sizes, estimate, decide(estimate, row["p_adjusted"] < alpha))

    mirrored = tables[MIRROR.table].drop_nulls("p").partition_by("judge") if MIRROR.table in tables else []
    for changes in mirrored:
        # A judge is held to the worse of its two contrasts.
        changes = changes.with_columns(most=pl.max_horizontal("ci_high", -pl.col("ci_low")))
        is_shown = (pl.col("p_adjusted") < alpha) & (pl.col("most") >= 2 * margin)
        row = changes.sort(is_shown, "most", maintain_order=True).row(-1, named=True)
        estimate, sizes = _in_points(
            row["contrast"].replace(" - ", " minus "), row, row["most"], 2 * margin, units
        )
        estimate = replace(estimate, flaw="either")
        yield MIRROR.verdict(
            row | sizes, estimate, decide(estimate, row["p_adjusted"] < alpha, at_any_size=True)
        )
    for row in rows(FACING, pl.col("drawings") > 0):
        estimate = _at_least("seen to turn round", row, "share", FEWEST_FLIPS)
        yield FACING.verdict(row | {"judge": "extractor"}, estimate, decide(estimate))
    for row in rows(DEFECTS, can_pass(alpha)):
        # The pairs are a fixed set of plain defects, so a judge that misses half of them needs no more.
        estimate = _at_least("defects marked down", row, "share_lower", FEWEST_DEFECTS)
        yield DEFECTS.verdict(row, estimate, decide(estimate, is_real=True))


def add_unreadable_judges(result: Result, ratings: pl.DataFrame) -> None:
    """Those who were shown drawings and rated none."""
    has_none = pl.col("score").count().over("judge") == 0
    failed = ratings.filter(has_none, pl.col("status").str.starts_with("judge_"))
    for (judge,), own in failed.group_by("judge", maintain_order=True):
        causes = dict(own["status"].str.strip_prefix("judge_").value_counts().rows())
        takes = f"a readable rating, and it gave none for {counted(len(own), 'drawing')} ({tallied(causes)})"
        result.add(Unchecked(str(judge), "Can the judge's ratings be trusted?", takes))
        if not causes.keys() <= set(GAPS):
            result.next_step = (
                f"Replace the judge {judge} with one that can see pictures and reply in JSON, "
                "or give it more max_tokens if its replies were cut off."
            )


def can_pass(alpha: float) -> pl.Expr:
    """With fewer pairs than this, even a perfect judge would not pass."""
    return 0.5 ** pl.col("pairs") < alpha / 2


def _agreement(row: Row) -> Verdict:
    estimate = _at_least("agreement", row, "icc", POOR_AGREEMENT, "out of 1")
    if not row["other_judge"]:
        return RETEST.verdict(row | {"other_judge": "itself"}, estimate, decide(estimate))
    # More drawings narrow only Fisher's interval. The rest comes from one judge being the harsher.
    icc, half_width = row["icc"], tanh(Z / max(row["drawings"] - 3, 1) ** 0.5)
    from_sampling = icc - (icc - half_width) / (1 - icc * half_width)
    question = AGREEMENT if 2 * from_sampling > icc - row["ci_low"] else UNEQUALLY_HARSH
    return question.verdict(row | {"offset": abs(row["mean_difference"])}, estimate, decide(estimate))


def _at_least(name: str, row: Row, column: str, least: float, scale: str = "share") -> Estimate:
    return Estimate(name, row[column], row["ci_low"], row["ci_high"], least, scale, flaw="below")


def _in_points(name: str, row: Row, most: float, margin: float, units: Scale) -> tuple[Estimate, Row]:
    """A difference of scores, and its sizes in words."""
    sizes = {
        "size": units.size(abs(row["estimate"])),
        "most": units.size(most),
        "margin": units.setting(margin),
    }
    return units.estimate(name, row["estimate"], row["ci_low"], row["ci_high"], margin), sizes
