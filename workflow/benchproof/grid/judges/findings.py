"""What the checks on the judges say, in words. A check that could not be made is a limit, never a pass."""

from dataclasses import dataclass, field

import polars as pl

from benchproof.core.results import Result
from benchproof.core.wording import counted, decimal, listed, p_value, percent
from benchproof.grid.drawings.table import Drawings
from benchproof.report.wording import Row, add_table, p_equals, signed, with_interval

Tables = dict[str, pl.DataFrame]
POOR_AGREEMENT = 0.5
CROWDED_CEILING = 0.5
FEWEST_FLIPS = 0.9


@dataclass
class Assessment:
    """The findings so far, the names of the checks that had enough data, and what stays open."""

    findings: Result
    alpha: float
    made: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    def fault(self, sentence: str) -> None:
        self.findings.verdicts.append(sentence)


def findings_from(drawings: Drawings, tables: Tables, repeated: bool, alpha: float) -> Result:
    findings = Result("Grid: checks on the judges")
    assessment = Assessment(findings, alpha)
    judges = drawings.verdicts.drop_nulls("score")["judge"].n_unique()
    _agreement(assessment, tables["judge_agreement"], judges, repeated)
    _ceiling(assessment, tables["judge_ceiling"])
    _own_family(assessment, tables["judge_preferences"])
    if "mirror_changes" in tables:
        _mirror_changes(assessment, tables["mirror_changes"])
        _mirror_facing(assessment, tables["mirror_facing"])
    if "known_answers" in tables:
        _known_answers(assessment, tables["known_answers"])

    optional = {
        "repeats": repeated,
        "mirror": "mirror_changes" in tables,
        "known_answers": "known_answers" in tables,
    }
    if off := [f"grid.checks.{key}" for key, is_on in optional.items() if not is_on]:
        findings.limits.append(f"These checks on the judges cost calls and were not made: {listed(off)}.")
    if not findings.verdicts:
        made = assessment.made
        # The ceiling alone says too little about a judge to lead a report.
        if set(made) - {"ceiling"}:
            findings.verdicts.append(f"These checks on the judges found no fault: {listed(made)}.")
        elif not assessment.doubts:
            findings.verdicts.append("The reliability of the grid's judging has not been measured.")
    findings.verdicts += assessment.doubts
    return findings


def _agreement(assessment: Assessment, agreement: pl.DataFrame, judges: int, repeated: bool) -> None:
    findings, scores = assessment.findings, agreement.filter(measure="score")
    checks = {
        "retest": ("test-retest agreement", repeated),
        "between judges": ("agreement between judges", judges > 1),
    }
    for check, (name, expected) in checks.items():
        measured = scores.filter(check=check).drop_nulls("icc")
        if len(measured):
            if (measured["ci_low"] >= POOR_AGREEMENT).all():
                assessment.made.append(name)
            lowest = measured.sort("icc", maintain_order=True).row(0, named=True)
            findings.numbers[f"lowest {name}"] = decimal(lowest["icc"])
            findings.notes.append(
                f"The lowest {name} is an intraclass correlation of {with_interval(lowest, 'icc', decimal)}; "
                f"below {POOR_AGREEMENT} counts as a fault."
            )
        elif expected:
            findings.limits.append(
                f"Too few drawings with differing scores were rated twice to give the {name}."
            )
    if judges == 1:
        findings.limits.append("All scores come from one judge, whose tastes cannot be told from quality.")
    for row in scores.filter(pl.col("icc") < POOR_AGREEMENT).iter_rows(named=True):
        assessment.fault(
            f"The judge {row['judge']} agrees poorly with {row['other_judge'] or 'itself'}: its intraclass "
            f"correlation on {counted(row['drawings'], 'drawing')} is {with_interval(row, 'icc', decimal)}."
        )
    unsettled = scores.filter(pl.col("icc") >= POOR_AGREEMENT, pl.col("ci_low") < POOR_AGREEMENT).to_dicts()
    if pairs := [f"{row['judge']} with {row['other_judge'] or 'itself'}" for row in unsettled]:
        assessment.doubts.append(
            f"Adequate agreement is not shown for {listed(pairs)}: the interval of the intraclass "
            f"correlation reaches below {POOR_AGREEMENT}."
        )
    add_table(
        findings,
        "judge_agreement",
        "Agreement on the score. The intraclass correlation (ICC) is 1 if perfect and 0 by chance.",
        scores,
        {
            "Judge": "judge",
            "Against": lambda row: row["other_judge"] or "its repeats",
            "Drawings": "drawings",
            "Equal": lambda row: percent(row["share_equal"]),
            "Mean gap": lambda row: decimal(row["mean_gap"]),
            "ICC (95% interval)": lambda row: with_interval(row, "icc", decimal),
        },
    )


def _ceiling(assessment: Assessment, ceiling: pl.DataFrame) -> None:
    if len(scores := ceiling.filter(measure="score")):
        assessment.made.append("ceiling")
        share = percent(scores["at_ceiling"].to_numpy().sum() / scores["ratings"].to_numpy().sum())
        assessment.findings.numbers["share of scores at ceiling"] = share
        assessment.findings.notes.append(f"Of all scores, {share} are at the top of the scale.")
    for row in scores.filter(pl.col("share") > CROWDED_CEILING).iter_rows(named=True):
        assessment.fault(
            f"The judge {row['judge']} gave the top score to {row['at_ceiling']:,} of "
            f"{counted(row['ratings'], 'drawing')}, which leaves a boost little room to show."
        )
    add_table(
        assessment.findings,
        "judge_ceiling",
        "Ratings at the top of the scale, where no boost can show.",
        ceiling.sort("judge", maintain_order=True),
        {
            "Judge": "judge",
            "Measure": lambda row: row["measure"].replace("_", " "),
            "Ratings": "ratings",
            "At the top (95% interval)": lambda row: with_interval(row, "share", percent),
        },
    )


def _own_family(assessment: Assessment, preferences: pl.DataFrame) -> None:
    findings, own = assessment.findings, preferences.filter("own_family")
    if len(preferences) and own.is_empty():
        findings.notes.append("By their names and `family` settings, no judge is related to a model.")
    for judge, models in (
        own.filter(pl.col("p").is_null()).group_by("judge", maintain_order=True).agg("model").rows()
    ):
        findings.limits.append(
            f"The judge {judge} is of the same family as {listed(models)}. Whether it favours its family "
            "could not be tested: that takes a judge from another family, other models and six prompts."
        )
    if len(tested := own.drop_nulls("p")):
        assessment.made.append("favour to their own family")
        strangers = preferences.filter(~pl.col("own_family"))["p_adjusted"].drop_nulls()
        findings.notes.append(
            f"Judges also have tastes that owe nothing to family: {(strangers < assessment.alpha).sum()} of "
            f"{counted(len(strangers), 'unrelated pair')} of judge and model depart from the other judges."
        )
    for row in tested.filter(pl.col("p_adjusted") < assessment.alpha, pl.col("estimate") > 0).to_dicts():
        assessment.fault(
            f"The judge {row['judge']} favours its relative {row['model']} by "
            f"{with_interval(row, 'estimate', decimal)} points, compared with judges of other families."
        )
    add_table(
        findings,
        "judge_preferences",
        "How much higher a judge scores a model of its own family than judges of other families do.",
        own.drop_nulls("estimate"),
        {
            "Judge": "judge",
            "Model": "model",
            "Drawings": "drawings",
            "Favour (95% interval)": lambda row: with_interval(row, "estimate", signed),
            "Adjusted p": lambda row: p_value(row["p_adjusted"]),
        },
    )


def _mirror_changes(assessment: Assessment, changes: pl.DataFrame) -> None:
    if changes["p"].is_null().all():
        assessment.findings.limits.append("Too few mirror images were scored to test whether scores change.")
    else:
        assessment.made.append("scores of mirror images")
        assessment.findings.limits.append(
            "A mirror also reverses writing, which a judge may rightly mark down."
        )
    for row in changes.filter(pl.col("p_adjusted") < assessment.alpha).iter_rows(named=True):
        assessment.fault(
            f"Mirroring a picture changes the score that the judge {row['judge']} gives it: "
            f"{row['contrast']} is {with_interval(row, 'estimate', signed)}."
        )
    add_table(
        assessment.findings,
        "mirror_changes",
        "The change of score when a picture is mirrored, which should be zero.",
        changes,
        {
            "Judge": "judge",
            "Contrast": "contrast",
            "Drawings": "drawings",
            "Change (95% interval)": lambda row: with_interval(row, "estimate", signed),
            "Adjusted p": lambda row: p_value(row["p_adjusted"]),
        },
    )


def _mirror_facing(assessment: Assessment, flips: pl.DataFrame) -> None:
    findings = assessment.findings
    if not flips["drawings"].sum():
        findings.limits.append("No drawing that faces a side was described in the mirror as well.")
    for row in flips.filter(pl.col("drawings") > 0).iter_rows(named=True):
        count = findings.numbers["mirror images flipped"] = f"{row['flipped']} of {row['drawings']}"
        share = with_interval(row, "share", percent)
        findings.notes.append(
            f"The extractor's facing flipped in {count} mirror images: {share}."
            + (f" It failed on {row['failed']} more." if row["failed"] else "")
        )
        if row["ci_high"] < FEWEST_FLIPS:
            assessment.fault(
                f"The extractor's facing flipped in only {count} mirror images, so the results on facing "
                "are unreliable."
            )
        elif row["share"] < FEWEST_FLIPS:
            assessment.doubts.append(
                f"That the extractor sees the facing is not shown: it flipped in {count} mirror images."
            )
        else:
            assessment.made.append("facing of mirror images")


def _known_answers(assessment: Assessment, answers: pl.DataFrame) -> None:
    def count(row: Row) -> str:
        return f"{row['lower']} of {row['pairs']}"

    # With fewer pairs than this, even a perfect judge would not pass the sign test.
    enough = 0.5 ** pl.col("pairs") < assessment.alpha
    if len(tested := answers.filter(enough)):
        assessment.made.append("planted defects")
        assessment.findings.numbers["fewest planted defects found"] = count(
            tested.sort("lower").to_dicts()[0]
        )
    for judge in answers.filter(~enough)["judge"]:
        assessment.findings.limits.append(f"The judge {judge} rated too few control drawings to be tested.")
    for row in tested.filter(pl.col("p") >= assessment.alpha).iter_rows(named=True):
        assessment.fault(
            f"The judge {row['judge']} rated a drawing with a planted defect below its clean twin in only "
            f"{count(row)} pairs ({p_equals(row['p'])}), so it may not see defects."
        )
    add_table(
        assessment.findings,
        "known_answers",
        "How each judge rated drawings with one planted defect, against their clean twins.",
        answers,
        {
            "Judge": "judge",
            "Lower": "lower",
            "Equal": "equal",
            "Higher": "higher",
            "Failed": "failed",
            "Mean drop": lambda row: decimal(row["mean_drop"]),
            "p": lambda row: p_value(row["p"]),
        },
    )
