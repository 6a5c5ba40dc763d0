"""What stands beside the verdicts: tables to read, notes, limits and a paper's methods."""

from collections.abc import Sequence

import polars as pl

from benchproof.core.results import Result
from benchproof.core.scale import Scale
from benchproof.core.wording import counted, p_value, percent, some
from benchproof.grid.twins.benchmark import Benchmark
from benchproof.grid.twins.compare import TwinComparison
from benchproof.grid.twins.settings import TwinSettings
from benchproof.grid.twins.verdicts import subject_of
from benchproof.report.wording import Columns, add_table, cell, points, ranged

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
    "controls": "The famous families' gaps were compared with the control families' by Welch's t test, "
    "with each control family weighted by the famous ones that it stood in for.",
}
TOGETHER = "The famous prompts were also tested together, by Stouffer's method, as one further test."
BY_TASK = "The tasks were tested together at half of the error rate, and one by one at the other half."
SMALL_TASKS = (
    "A model is cleared on the tasks together, unless one of them alone shows an excess. That does not rule "
    "out an excess on each task: twin_tasks.csv has their intervals."
)


def describe(
    result: Result, scores: pl.DataFrame, comparisons: Sequence[TwinComparison], settings: TwinSettings
) -> None:
    whole, scale = comparisons[-1], settings.units
    twins, prompts = result.tables["twins"].drop_nulls("gap"), result.tables["twin_families"]
    prompts = prompts.drop_nulls("gap_low")
    _add_exhibits(result, prompts if comparisons[1:] else prompts.clear(), scale)
    if higher := twins.filter(pl.col("gap_low") > 0)["model"].to_list():
        result.headlines.append(
            f"A higher score on famous items than on twins: {some(higher)}. "
            "That alone shows no tuning, since twins may be harder by design or by chance."
        )
    result.notes.append(
        "The gap is the score on the famous wording minus that on the twins. The excess is the part of the "
        f"gap that harder twins do not explain. Both are in {scale.unit}, and a model is cleared when an "
        f"excess of {settings.points(settings.margin)} is ruled out."
    )
    _add_unread(result)
    result.limits += _limits(scores, whole, settings)
    by_task = len(result.tables["twin_tasks"]) > 0
    result.limits += [SMALL_TASKS] * by_task

    items = sum(family.share.shape[1] - 1 for family in whole.families)
    controls = f", with {len(whole.controls):,} control families" if whole.controls else ""
    used = {gaps.against for each in comparisons for gaps in (each.models, each.shared) if gaps}
    methods = BENCHMARK_METHODS if isinstance(whole.study, Benchmark) else PROMPT_METHODS
    result.methods += [
        f"{counted(len(twins), 'model')} answered {counted(len(whole.families), 'famous item')} and "
        f"{counted(items, 'twin')}{controls}. A reply with no answer counted as wrong, and a failed call or "
        "grade was left out.",
        *(method for against, method in methods.items() if against in used),
        *([TOGETHER] if comparisons[1:] and used != {"nothing"} else []),
        *([BY_TASK] if by_task else []),
    ]
    result.numbers |= {"twin families": f"{len(whole.families):,}", "twin items": f"{items:,}"}
    for row in [*twins.to_dicts(), *prompts.to_dicts()]:
        subject = subject_of(row["model"], row.get("family"))
        result.numbers |= {f"twin {key} {subject}": scale.change(row[key]) for key in ("gap", "excess")}


def _limits(scores: pl.DataFrame, whole: TwinComparison, settings: TwinSettings) -> list[str]:
    limits = [
        "Twins show sensitivity to wording. They cannot show what a model was trained on, or why it "
        "prefers one wording."
    ]
    used = {family.name for family in [*whole.families, *whole.controls]}
    if unused := sorted(set(scores["family"].drop_nulls().unique()) - used):
        limits.append(
            f"The families {some(unused)} were left out. No model has a score both on their famous item "
            "(or the one marked by `control_for`) and on a twin, or `control_for` does not name one "
            "famous family."
        )
    if loose := scores["family"].null_count():
        limits.append(f"Left out, since their items name no family: {counted(loose, 'answer')}.")
    if not whole.controls:
        limits.append("With no control families, a boost that every model has looks like harder twins.")
    if not isinstance(whole.study, Benchmark):
        limits.append(
            "A model can be lucky with a prompt, so the interval of an excess reaches down to zero unless "
            f"the prompt stands out among {settings.fewest_ranked} or more twins or control families. "
            "Bad luck can hide a boost: a clean prompt does not flatter the model, but may have been learnt."
        )
    return limits


def _add_exhibits(result: Result, prompts: pl.DataFrame, scale: Scale) -> None:
    effects: Columns = {
        "Gap": ranged("gap", scale.change),
        "Unexplained gap (excess)": ranged("excess", scale.change),
        "p": lambda row: p_value(row.get("p_adjusted", row.get("p"))),
    }
    scores = {"Famous": cell("famous_score", scale.score), "Twins": cell("twin_score", scale.score)}
    prompt: Columns = {"Famous prompt": lambda row: row["family"] or "all together"} if len(prompts) else {}
    unit = f"The gap and the excess are in {scale.unit}, with 95% intervals."
    for name, table, where, names in [
        ("twins", result.tables["twins"], "the famous wording", {}),
        ("twin_tasks", result.tables["twin_tasks"], "each task's famous wording", {"Task": "task"}),
        ("twin_families", prompts, "each famous prompt", prompt),
    ]:
        caption = f"Each model's score on {where} and on the twins. {unit} p allows for the number of tests."
        table = table.sort("excess", "gap", descending=True, nulls_last=True, maintain_order=True)
        add_table(result, name, caption, table, {"Model": "model", **names, **scores, **effects})
    caption = f"The mean of the models that have no excess of their own. {unit}"
    columns = {**prompt, "Models": "models", "Control families": "control_families", **effects}
    add_table(result, "twins_shared", caption, result.tables["twins_shared"], columns)


def _add_unread(result: Result) -> None:
    table = result.tables["unread"]
    total = table.sum().row(0, named=True)
    if total["failed"]:
        failed = counted(total["failed"], "answer")
        result.notes.append(f"Left out, since a call or a grader failed or is still to come: {failed}.")
    famous, twins = (total[f"{side}_unread"] / total[f"{side}_answers"] for side in ("famous", "twin"))
    if not famous and not twins:
        result.notes.append("Every answer that came to a famous item or its twins could be read.")
        return
    uneven = table.filter(UNEVEN)["model"].to_list()
    result.notes.append(
        f"{percent(famous, 1)} of the answers to famous items and {percent(twins, 1)} of those to twins "
        f"could not be read, and count as wrong unless they got a grade. "
        f"The two rates differ for {some(uneven or ['no model'])}."
    )
    caption = "Answers that could not be read. The difference is in percentage points, with its 95% interval."
    columns: Columns = {
        "Model": "model",
        "Famous": lambda row: f"{row['famous_unread']:,} of {row['famous_answers']:,}",
        "Twins": lambda row: f"{row['twin_unread']:,} of {row['twin_answers']:,}",
        "Difference": ranged("difference", points, "ci"),
    }
    add_table(result, "unread", caption, table, columns)
