"""What stands beside the verdicts: tables to read, notes, limits and a paper's methods."""

from collections.abc import Sequence

import polars as pl

from benchproof.core.results import Result
from benchproof.core.wording import counted, p_value, percent, some
from benchproof.grid.twins.compare import Comparison
from benchproof.grid.twins.criteria import Criteria
from benchproof.grid.twins.next_steps import fewest_ranked
from benchproof.grid.twins.verdicts import subject_of
from benchproof.report.wording import Columns, add_table, with_interval

UNEVEN = (pl.col("ci_low") > 0) | (pl.col("ci_high") < 0)
PROMPT_METHODS = {
    "models": "Scores were fitted as model plus item on the logit scale, and each famous prompt's residual "
    "was compared with its twins' by a t test, adjusted for all models and prompts, and by its rank.",
    "controls": "Each famous prompt's gap was compared with its control families' on the logit scale by a "
    "t test, adjusted for all models and prompts, and by its rank.",
}
BENCHMARK_METHODS = {
    "models": "Each model's famous score was predicted from its score on the twins by a curve through the "
    "other models on the probit scale, after ConStat (Dekoninck et al., 2024), allowing for sampling of "
    "items and for scatter among models, with Bonferroni's adjustment.",
    "controls": "The famous families' gaps were compared with the control families' by Welch's t test.",
}


def describe(
    result: Result, scores: pl.DataFrame, comparisons: Sequence[Comparison], criteria: Criteria
) -> None:
    twins, by_prompt = result.tables["twins"].drop_nulls("gap"), comparisons[0].prompt is not None
    families = [family for each in comparisons for family in each.families]
    controls = {family.name for each in comparisons for family in each.controls}
    _add_exhibits(result, by_prompt, criteria)
    _add_unread(result)
    _name_unused(result, scores, controls | {family.name for family in families})
    if higher := twins.filter(pl.col("gap_low") > 0)["model"].to_list():
        result.headlines.append(
            f"A higher score on famous items than on twins: {some(higher)}. "
            "That alone shows no tuning, since twins may be harder by design or by chance."
        )
    result.notes.append(
        "The gap is the famous score less the twins'. The excess is the part of the gap that the twins' "
        f"difficulty does not explain. Both are in {criteria.units.unit}, and a model is cleared when an "
        f"excess of {criteria.points(criteria.margin)} is ruled out."
    )
    result.limits.append(
        "Twins show sensitivity to wording. They cannot show what a model was trained on, or why it "
        "prefers one wording."
    )
    if not controls:
        result.limits.append(
            "With no control families, a boost that every model has looks like harder twins."
        )
    if by_prompt:
        result.limits.append(
            "A model can be lucky with a prompt, so the interval of an excess reaches down to zero unless "
            f"the prompt stands out among {fewest_ranked(criteria)} or more twins or control families. "
            "Bad luck can hide a boost: a clean prompt does not flatter the model, but may have been learnt."
        )
    items = sum(family.share.shape[1] - 1 for family in families)
    result.methods.append(
        f"{counted(len(twins), 'model')} answered {counted(len(families), 'famous item')} and "
        f"{counted(items, 'twin')}"
        + (f", with {len(controls):,} control families" if controls else "")
        + ". A reply with no answer counted as wrong, and a failed call or grade was left out."
    )
    used = {gaps.yardstick for each in comparisons for gaps in (each.models, each.shared) if gaps}
    methods = PROMPT_METHODS if by_prompt else BENCHMARK_METHODS
    result.methods += [method for yardstick, method in methods.items() if yardstick in used]
    result.numbers |= {"twin families": f"{len(families):,}", "twin items": f"{items:,}"}
    for row in [*twins.to_dicts(), *result.tables["twin_families"].drop_nulls("gap_low").to_dicts()]:
        subject = subject_of(row["model"], row.get("family"))
        result.numbers |= {
            f"twin {key} {subject}": criteria.units.change(row[key]) for key in ("gap", "excess")
        }


def _add_exhibits(result: Result, by_prompt: bool, criteria: Criteria) -> None:
    prompt: Columns = {"Famous prompt": "family"} if by_prompt else {}
    effects: Columns = {
        "Gap": lambda row: with_interval(row, "gap", criteria.units.change, "gap"),
        "Excess": lambda row: with_interval(row, "excess", criteria.units.change, "excess"),
    }
    unit, tables = f"in {criteria.units.unit} with 95% intervals", result.tables
    table = tables["twin_families"].drop_nulls("gap_low") if by_prompt else tables["twins"]
    add_table(
        result,
        "twins",
        f"Each model's scores, with its gap and excess {unit}. The p-value allows for the number of rows.",
        table.sort("excess", "gap", descending=True, nulls_last=True, maintain_order=True),
        {
            "Model": "model",
            **prompt,
            "Famous": lambda row: criteria.units.score(row["famous_score"], 0),
            "Twins": lambda row: criteria.units.score(row["twin_score"], 0),
            **effects,
            "p": lambda row: p_value(row["p_adjusted"]),
        },
    )
    add_table(
        result,
        "twins_shared",
        f"What the models with no excess of their own share, {unit}. Only control families give an excess "
        "here.",
        tables["twins_shared"],
        {
            **prompt,
            "Models": "models",
            "Control families": "control_families",
            **effects,
            "p": lambda row: p_value(row["p"]),
        },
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


def _name_unused(result: Result, scores: pl.DataFrame, used: set[str]) -> None:
    if unused := sorted(set(scores["family"].drop_nulls().unique()) - used):
        result.limits.append(
            "Left out, since no model has a score on both a famous item (or a seed marked by "
            "`control_for`) and "
            f"a twin: the families {some(unused)}."
        )
    if loose := scores["family"].null_count():
        result.limits.append(f"Left out, since their items name no family: {counted(loose, 'answer')}.")
