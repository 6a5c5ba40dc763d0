"""What stands beside the verdicts: tables to read, notes, limits and a paper's methods."""

import polars as pl

from benchproof.core.results import Result
from benchproof.core.wording import counted, p_value, percent, some
from benchproof.grid.twins.compare import Comparison
from benchproof.grid.twins.criteria import Criteria
from benchproof.grid.twins.next_steps import fewest_ranked
from benchproof.report.wording import Columns, add_table, with_interval

UNEVEN = (pl.col("ci_low") > 0) | (pl.col("ci_high") < 0)
METHODS = {
    (
        "models",
        False,
    ): "Scores were fitted as model plus item on the logit scale, and each famous prompt's residual "
    "was ranked among its twins', with a t test as a guard; p-values hold for all models at once.",
    (
        "models",
        True,
    ): "Each model's famous score was predicted from its score on the twins by a curve through the "
    "other models on the probit scale, after ConStat (Dekoninck et al., 2024), allowing for sampling of "
    "items and "
    "for scatter among models, with Bonferroni's adjustment.",
    (
        "controls",
        False,
    ): "Each famous prompt's gap was ranked among those of its control families, on the logit scale.",
    (
        "controls",
        True,
    ): "The famous families' gaps were compared with the control families' by Welch's t test.",
}


def describe(result: Result, scores: pl.DataFrame, comparison: Comparison, criteria: Criteria) -> None:
    twins = result.tables["twins"].drop_nulls("gap")
    _add_exhibits(result, comparison, criteria)
    _add_unread(result)
    _name_unused(result, scores, comparison)
    if higher := twins.filter(pl.col("gap_low") > 0)["model"].to_list():
        result.headlines.append(
            f"Sensitive to wording, with a higher score on famous items than on twins: {some(higher)}. "
            "That alone shows no tuning, since twins may be harder."
        )
    result.notes.append(
        "The gap is the famous score less the twins'. The excess is the part of the gap that the twins' "
        f"difficulty does not explain. Both are in {criteria.units.unit}, "
        "and a model is cleared when an excess of "
        f"{criteria.points(criteria.margin)} is ruled out."
    )
    result.limits.append(
        "Twins show sensitivity to wording. They cannot show what a model was trained on, or why it "
        "prefers one wording."
    )
    if not comparison.controls:
        result.limits.append(
            "With no control families, a boost that every model has looks like harder twins."
        )
    sizes = [family.share.shape[1] - 1 for family in comparison.families]
    if not comparison.is_benchmark:
        result.limits.append(
            "The intervals hold for these prompts. A model can be lucky with one prompt, so a fault also "
            "needs the "
            f"famous prompt to stand out among {fewest_ranked(criteria)} or more twins or control families."
        )
    result.methods.append(
        f"{counted(len(twins), 'model')} answered {counted(len(sizes), 'famous item')} and "
        f"{counted(sum(sizes), 'twin')}"
        + (f", with {len(comparison.controls):,} control families" if comparison.controls else "")
        + ". A reply with no answer counted as wrong, and a failed call or grade was left out."
    )
    for gaps in (comparison.models, comparison.shared):
        if gaps and gaps.yardstick != "nothing":
            result.methods.append(METHODS[gaps.yardstick, comparison.is_benchmark])
    result.numbers |= {"twin families": f"{len(sizes):,}", "twin items": f"{sum(sizes):,}"}
    for row in twins.iter_rows(named=True):
        result.numbers |= {
            f"twin {name} {row['model']}": criteria.units.change(row[name]) for name in ("gap", "excess")
        }


def _add_exhibits(result: Result, comparison: Comparison, criteria: Criteria) -> None:
    scores: Columns = {
        "Famous": lambda row: criteria.units.score(row["famous_score"], 0),
        "Twins": lambda row: criteria.units.score(row["twin_score"], 0),
    }
    gap: Columns = {"Gap": lambda row: with_interval(row, "gap", criteria.units.change, "gap")}
    excess: Columns = {"Excess": lambda row: with_interval(row, "excess", criteria.units.change, "excess")}
    unit, tables = f"in {criteria.units.unit} with 95% intervals", result.tables
    add_table(
        result,
        "twins",
        f"Each model's scores, with its gap and excess {unit}. The p-value allows for the number of models.",
        tables["twins"].sort("excess", "gap", descending=True, nulls_last=True, maintain_order=True),
        {"Model": "model", **scores, **gap, **excess, "p": lambda row: p_value(row["p_adjusted"])},
    )
    add_table(
        result,
        "twins_shared",
        f"What the models with no excess of their own share, {unit}. Only control families give an excess "
        "here.",
        tables["twins_shared"],
        {
            "Models": "models",
            "Control families": "control_families",
            "Shared gap": gap["Gap"],
            **excess,
            "p": lambda row: p_value(row["p"]),
        },
    )
    if len(comparison.families) > 1 and not comparison.is_benchmark:
        add_table(
            result,
            "twin_families",
            f"Each famous prompt by itself, with the excess {unit}.",
            tables["twin_families"].filter(pl.col("control_for").is_null()),
            {"Model": "model", "Famous prompt": "family", **scores, **excess},
        )


def _add_unread(result: Result) -> None:
    table = result.tables["unread"]
    if failed := int(table["failed"].sum()):
        result.notes.append(
            f"Left out, since a call or a grader failed or is still to come: {counted(failed, 'answer')}."
        )
    total = table.sum().row(0, named=True)
    famous, twins = (total[f"{side}_unread"] / total[f"{side}_answers"] for side in ("famous", "twin"))
    if not famous and not twins:
        result.notes.append("Every answer that came to a famous item or its twins could be read.")
        return
    uneven = table.filter(UNEVEN)["model"].to_list()
    result.notes.append(
        f"{percent(famous, 1)} of the answers to famous items and {percent(twins, 1)} of those to twins "
        "could not "
        "be read, and count as wrong. "
        + (
            f"The two rates differ for {some(uneven)}."
            if uneven
            else "For no model do the two rates clearly differ."
        )
    )
    add_table(
        result,
        "unread",
        "Answers that gave nothing to grade. The difference is in percentage points, with its 95% interval.",
        table,
        {
            "Model": "model",
            "Famous": lambda row: f"{row['famous_unread']:,} of {row['famous_answers']:,}",
            "Twins": lambda row: f"{row['twin_unread']:,} of {row['twin_answers']:,}",
            "Difference": lambda row: with_interval(row, "difference", Criteria().units.change),
        },
    )


def _name_unused(result: Result, scores: pl.DataFrame, comparison: Comparison) -> None:
    used = {family.name for family in (*comparison.families, *comparison.controls)}
    if unused := sorted(set(scores["family"].drop_nulls().unique()) - used):
        result.limits.append(
            "Left out, since no model has a score on both a famous item (or a seed marked by "
            "`control_for`) and "
            f"a twin: the families {some(unused)}."
        )
    if loose := scores["family"].null_count():
        result.limits.append(f"Left out, since their items name no family: {counted(loose, 'answer')}.")
