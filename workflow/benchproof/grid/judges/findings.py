"""The evidence from the checks on the judges. A check that could not be made is a limit, never a pass."""

import polars as pl

from benchproof.core.results import Result, Row, Tables
from benchproof.core.wording import counted, decimal, listed, p_value, percent
from benchproof.grid.drawings.table import Drawings
from benchproof.grid.judges.verdicts import can_pass
from benchproof.report.wording import add_table, signed, with_interval


def findings_from(drawings: Drawings, tables: Tables, repeated: bool, alpha: float) -> Result:
    findings = Result("grid", "Grid: checks on the judges", tables=tables)
    judges = drawings.verdicts.drop_nulls("score")["judge"].n_unique()
    _agreement(findings, tables["judge_agreement"], judges, repeated)
    _ceiling(findings, tables["judge_ceiling"])
    _own_family(findings, tables["judge_preferences"], alpha)
    if "mirror_changes" in tables:
        _mirror_changes(findings, tables["mirror_changes"])
        _mirror_facing(findings, tables["mirror_facing"])
    if "known_answers" in tables:
        _known_answers(findings, tables["known_answers"], alpha)

    optional = {
        "repeats": repeated,
        "mirror": "mirror_changes" in tables,
        "known_answers": "known_answers" in tables,
    }
    if off := [f"grid.checks.{key}" for key, is_on in optional.items() if not is_on]:
        findings.limits.append(f"These checks on the judges cost calls and were not made: {listed(off)}.")
    return findings


def _agreement(findings: Result, agreement: pl.DataFrame, judges: int, repeated: bool) -> None:
    scores = agreement.filter(measure="score")
    checks = {
        "retest": ("test-retest agreement", repeated),
        "between judges": ("agreement between judges", judges > 1),
    }
    for check, (name, expected) in checks.items():
        measured = scores.filter(check=check).drop_nulls("icc")
        if len(measured):
            findings.numbers[f"lowest {name}"] = decimal(measured["icc"].to_numpy().min())

        elif expected:
            findings.limits.append(
                f"Too few drawings with differing scores were rated twice to give the {name}."
            )
    if judges == 1:
        findings.limits.append(
            "All scores come from one judge, whose preferences cannot be told from quality."
        )
    add_table(
        findings,
        "judge_agreement",
        "Agreement on the score, as an intraclass correlation. It is 1 if perfect and 0 by chance.",
        scores,
        {
            "Judge": "judge",
            "Against": lambda row: row["other_judge"] or "its repeats",
            "Drawings": "drawings",
            "Equal": lambda row: percent(row["share_equal"]),
            "Mean gap": lambda row: decimal(row["mean_gap"]),
            "Agreement (95% interval)": lambda row: with_interval(row, "icc", decimal),
        },
    )


def _ceiling(findings: Result, ceiling: pl.DataFrame) -> None:
    if len(scores := ceiling.filter(measure="score")):
        share = percent(scores["at_ceiling"].to_numpy().sum() / scores["ratings"].to_numpy().sum())
        findings.numbers["share of scores at ceiling"] = share

    add_table(
        findings,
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


def _own_family(findings: Result, preferences: pl.DataFrame, alpha: float) -> None:
    own = preferences.filter("own_family")
    if len(preferences) and own.is_empty():
        findings.notes.append("By their names and `family` settings, no judge is related to a model.")
    if own["p"].count():
        strangers = preferences.filter(~pl.col("own_family"))["p_adjusted"].drop_nulls()
        findings.notes.append(
            f"Judges also have preferences that owe nothing to family: {(strangers < alpha).sum()} of "
            f"{counted(len(strangers), 'unrelated pair')} of judge and model depart from the other judges."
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


def _mirror_changes(findings: Result, changes: pl.DataFrame) -> None:
    if changes["p"].is_null().all():
        findings.limits.append("Too few mirror images were scored to test whether scores change.")
    else:
        findings.limits.append("A mirror also reverses writing, which a judge may rightly mark down.")
    add_table(
        findings,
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


def _mirror_facing(findings: Result, flips: pl.DataFrame) -> None:
    if not flips["drawings"].sum():
        findings.limits.append("No drawing that faces a side was described in the mirror as well.")
    for row in flips.filter(pl.col("drawings") > 0).iter_rows(named=True):
        findings.numbers["mirror images flipped"] = f"{row['flipped']} of {row['drawings']}"
        if row["failed"]:
            findings.notes.append(f"The extractor failed on {counted(row['failed'], 'mirror image')}.")


def _known_answers(findings: Result, answers: pl.DataFrame, alpha: float) -> None:
    def count(row: Row) -> str:
        return f"{row['lower']} of {row['pairs']}"

    enough = can_pass(alpha)
    if len(tested := answers.filter(enough)):
        findings.numbers["fewest planted defects found"] = count(tested.sort("lower").to_dicts()[0])
    for judge in answers.filter(~enough)["judge"]:
        findings.limits.append(f"The judge {judge} rated too few control drawings to be tested.")
    add_table(
        findings,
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
