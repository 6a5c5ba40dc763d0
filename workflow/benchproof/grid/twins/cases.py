"""A model's answer to a famous item, beside its answers to the twins."""

import polars as pl

from benchproof.core.results import Case, Result, Row
from benchproof.core.scale import Scale
from benchproof.core.text import shortened
from benchproof.core.wording import counted
from benchproof.grid.tested_scores import UNREAD
from benchproof.grid.twins.verdicts import subject_of

FAMILIES_SHOWN = 3
SHOWABLE = pl.any_horizontal(pl.col("prompt", "answer", "picture").is_not_null())
NAME, TITLE, REST = "famous_and_twins", "Famous answers beside their twins", "grid/twin_scores.csv"


def add_cases(result: Result, scores: pl.DataFrame, scale: Scale, task: str | None) -> None:
    """For each model, the families in which its gap most exceeds the usual one."""
    graded, key = scores.filter(SHOWABLE).drop_nulls("score"), ["model", "family"]
    unusual = (pl.col("gap") - pl.col("gap").mean().over("family")).round(9)
    chosen = (
        result.tables["twin_families"]
        .filter(pl.col("control_for").is_null(), pl.col("family").is_in(scores["family"].implode()))
        .with_columns(families=pl.len().over("model"))
        .sort("excess", unusual, "gap", descending=True, nulls_last=True, maintain_order=True)
        .join(graded, key, "semi", maintain_order="left")
        .group_by("model", maintain_order=True)
        .head(FAMILIES_SHOWN)
    )
    answers = graded.join(chosen, key, "semi", maintain_order="left").partition_by(key, as_dict=True)
    subjects = {each.subject for each in result.verdicts} | {each.subject for each in result.unchecked}
    subjects -= {each.subject for each in result.samples}
    for model, rows in chosen.rows_by_key("model", named=True, include_key=True).items():
        cases = {row["family"]: _beside_twins(row, answers[model, row["family"]], scale) for row in rows}
        if (subject := subject_of(model, task)) in subjects:
            result.add_sample(NAME, subject, TITLE, cases.values(), rows[0]["families"], REST)
        for family, case in cases.items():
            if (subject := subject_of(model, family)) in subjects:
                result.add_sample(NAME, subject, TITLE, [case], 1, REST)


def add_unread_cases(result: Result, scores: pl.DataFrame) -> None:
    unread, shown = scores.filter(SHOWABLE, UNREAD), []
    for row in unread.unique("model", keep="first", maintain_order=True).to_dicts():
        shown.append(case := Case(f"{row['model']} on {row['family']}", {}))
        _show(case, "Prompt", f"Answer ({row['status'].replace('_', ' ')})", row)
    result.add_sample("unread_answers", "", "Answers that could not be graded", shown, unread.height, REST)


def _beside_twins(family: Row, answers: pl.DataFrame, scale: Scale) -> Case:
    item = "famous", "item"
    typical = (
        answers.with_columns(mean=pl.col("score").mean().over(*item).round(9), answers=pl.len().over(*item))
        .sort((pl.col("score") - pl.col("mean")).abs(), maintain_order=True)
        .unique(item, keep="first", maintain_order=True)
        .sort("mean", "item")
    )
    famous, twins = typical.filter("famous").to_dicts(), typical.filter(famous=False).to_dicts()
    shown = {"Famous prompt": famous[:1], "Twin" if len(twins) == 1 else "Weakest twin": twins[:1]}
    if len(twins) > 2:
        shown["Typical twin"] = [twins[len(twins) // 2]]
    title = (
        f"{family['model']} on {family['family']}: {scale.score(family['famous_score'], 0)} on the famous "
        f"prompt, {scale.score(family['twin_score'], 0)} on {counted(family['twins'], 'twin')}"
    )
    case = Case(title, {})
    for heading, rows in shown.items():
        for row in rows:
            mark = {0: "wrong", 1: "right"}.get(row["score"]) if scale.in_shares else None
            about = [mark or f"scored {row['score']:.3g}"]
            about += [f"expected {row['target'][:60]}"] if row["target"] else []
            about += [f"{scale.score(row['mean'], 0)} over {row['answers']} answers"] * (row["answers"] > 1)
            _show(case, heading, f"{heading}: answer ({'; '.join(about)})", row)
    prompts = [heading for heading in shown if heading in case.texts]
    case.changed = prompts[:2] if len(prompts) > 1 else ()
    return case


def _show(case: Case, prompt: str, answer: str, row: Row) -> None:
    if row["prompt"]:
        case.texts[prompt] = shortened(row["prompt"])
    if row["picture"]:
        case.pictures[answer] = f"grid/{row['picture']}"
    else:
        case.texts[answer] = shortened(row["answer"] or "(no text)")
