"""What the checks on the judges say, in words. A check that could not be made is a limit, never a pass."""

from dataclasses import dataclass

import polars as pl

from benchproof.core.results import Outcome, Result, Tables, Verdict
from benchproof.core.wording import counted, decimal, listed, p_value, percent
from benchproof.grid.drawings.table import Drawings
from benchproof.report.wording import Row, add_table, p_equals, signed, with_interval

POOR_AGREEMENT = 0.5
CROWDED_CEILING = 0.5
FEWEST_FLIPS = 0.9


# By the table that answers it: the question, and what to do about a fault.
QUESTIONS = {
    "judge_agreement": (
        "Do its ratings agree with others?",
        "Use a stronger judge, or average three of them.",
    ),
    "judge_ceiling": ("Does it leave room at the top of the scale?", "Give grid.rubric stricter anchors."),
    "judge_preferences": ("Does it favour its own family?", "Replace it with a judge of another family."),
    "mirror_changes": ("Does it score a mirror image alike?", "Replace it, or add a second judge."),
    "mirror_facing": ("Does it see which way a drawing faces?", "Use a stronger extractor."),
    "known_answers": ("Does it see planted defects?", "Use a judge with better vision."),
}


@dataclass
class Assessment:
    findings: Result
    alpha: float

    def rule(self, check: str, subject: str, outcome: Outcome, sentence: str) -> None:
        question, cure = QUESTIONS[check]
        steps = {"fault": cure, "open": "Double grid.checks.drawings, or the drawings that both judges rate."}
        self.findings.verdicts.append(
            Verdict(subject, question, outcome, sentence, steps.get(outcome, ""), evidence=[check])
        )


def findings_from(drawings: Drawings, tables: Tables, repeated: bool, alpha: float) -> Result:
    findings = Result("grid", "Grid: checks on the judges", tables=tables)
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
    for row in scores.drop_nulls("icc").iter_rows(named=True):
        outcome: Outcome = (
            "fault"
            if row["icc"] < POOR_AGREEMENT
            else "clean"
            if (row["ci_low"] or 0) >= POOR_AGREEMENT
            else "open"
        )
        agrees = {"fault": "agrees poorly", "open": "is not shown to agree", "clean": "agrees"}[outcome]
        assessment.rule(
            "judge_agreement",
            row["judge"],
            outcome,
            f"The judge {row['judge']} {agrees} with {row['other_judge'] or 'itself'}: its intraclass "
            f"correlation on {counted(row['drawings'], 'drawing')} is {with_interval(row, 'icc', decimal)}.",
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
        share = percent(scores["at_ceiling"].to_numpy().sum() / scores["ratings"].to_numpy().sum())
        assessment.findings.numbers["share of scores at ceiling"] = share
        assessment.findings.notes.append(f"Of all scores, {share} are at the top of the scale.")
    for row in scores.iter_rows(named=True):
        crowded = row["share"] > CROWDED_CEILING
        assessment.rule(
            "judge_ceiling",
            row["judge"],
            "fault" if crowded else "clean",
            f"The judge {row['judge']} gave the top score to {row['at_ceiling']:,} of "
            f"{counted(row['ratings'], 'drawing')}{', which leaves a boost little room to show' * crowded}.",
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
        strangers = preferences.filter(~pl.col("own_family"))["p_adjusted"].drop_nulls()
        findings.notes.append(
            f"Judges also have tastes that owe nothing to family: {(strangers < assessment.alpha).sum()} of "
            f"{counted(len(strangers), 'unrelated pair')} of judge and model depart from the other judges."
        )
    for row in tested.to_dicts():
        favours = row["p_adjusted"] < assessment.alpha and row["estimate"] > 0
        assessment.rule(
            "judge_preferences",
            row["judge"],
            "fault" if favours else "clean",
            f"The judge {row['judge']} {'favours' if favours else 'is not seen to favour'} "
            f"its relative {row['model']}: "
            f"{with_interval(row, 'estimate', decimal)} points, compared with judges of other families.",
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
        assessment.findings.limits.append(
            "A mirror also reverses writing, which a judge may rightly mark down."
        )
    for row in (
        changes.drop_nulls("p")
        .sort("p", maintain_order=True)
        .unique("judge", keep="first", maintain_order=True)
        .to_dicts()
    ):
        changed = row["p_adjusted"] < assessment.alpha
        assessment.rule(
            "mirror_changes",
            row["judge"],
            "fault" if changed else "clean",
            f"Mirroring a picture {'changes' if changed else 'is not seen to change'} "
            f"the score that the judge {row['judge']} gives it: "
            f"{row['contrast']} is {with_interval(row, 'estimate', signed)}.",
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
        outcome: Outcome = (
            "fault" if row["ci_high"] < FEWEST_FLIPS else "open" if row["share"] < FEWEST_FLIPS else "clean"
        )
        assessment.rule(
            "mirror_facing", "extractor", outcome, f"The extractor's facing flipped in {count} mirror images."
        )


def _known_answers(assessment: Assessment, answers: pl.DataFrame) -> None:
    def count(row: Row) -> str:
        return f"{row['lower']} of {row['pairs']}"

    # With fewer pairs than this, even a perfect judge would not pass the sign test.
    enough = 0.5 ** pl.col("pairs") < assessment.alpha
    if len(tested := answers.filter(enough)):
        assessment.findings.numbers["fewest planted defects found"] = count(
            tested.sort("lower").to_dicts()[0]
        )
    for judge in answers.filter(~enough)["judge"]:
        assessment.findings.limits.append(f"The judge {judge} rated too few control drawings to be tested.")
    for row in tested.iter_rows(named=True):
        blind = row["p"] >= assessment.alpha
        assessment.rule(
            "known_answers",
            row["judge"],
            "fault" if blind else "clean",
            f"The judge {row['judge']} rated a drawing with a planted defect below its clean twin in "
            f"{count(row)} pairs ({p_equals(row['p'])}){', so it may not see defects' * blind}.",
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
