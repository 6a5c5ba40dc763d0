"""A model's answer to a famous item, beside its answers to the twins."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from benchproof.core.results import Case
from benchproof.core.text import shortened
from benchproof.core.wording import counted
from benchproof.grid.twins.criteria import Criteria
from benchproof.grid.twins.tables import UNREAD
from benchproof.grid.twins.verdicts import subject_of

FAMILIES_SHOWN = 3


def cases_of(scores: pl.DataFrame, families: pl.DataFrame, criteria: Criteria, by_prompt: bool) -> list[Case]:
    """For each model, the families in which its gap most exceeds the usual one, and an unread answer."""
    scores = scores.filter(pl.any_horizontal(pl.col("prompt", "answer", "picture").is_not_null()))
    chosen = (
        families.filter(pl.col("control_for").is_null())
        .sort(
            (pl.col("gap") - pl.col("gap").mean().over("family")).round(9),
            "gap",
            descending=True,
            maintain_order=True,
        )
        .group_by("model", maintain_order=True)
        .head(FAMILIES_SHOWN)
    )
    graded = scores.drop_nulls("score").join(chosen, ["model", "family"], how="semi", maintain_order="left")
    parts = graded.partition_by("model", "family", as_dict=True)
    cases = [
        _beside_twins(row, parts[row["model"], row["family"]], criteria, by_prompt)
        for row in chosen.iter_rows(named=True)
        if (row["model"], row["family"]) in parts
    ]
    return [*cases, *_unread(scores, by_prompt)]


def _beside_twins(
    family: Mapping[str, Any], answers: pl.DataFrame, criteria: Criteria, by_prompt: bool
) -> Case:
    item = "famous", "item"
    typical = (
        answers.with_columns(mean=pl.col("score").mean().over(*item).round(9), answers=pl.len().over(*item))
        .sort((pl.col("score") - pl.col("mean")).abs(), maintain_order=True)
        .unique(item, keep="first", maintain_order=True)
        .sort("mean", "item")
    )
    famous, twins = typical.filter("famous").to_dicts(), typical.filter(~pl.col("famous")).to_dicts()
    shown = {"Famous prompt": famous[:1], "Twin" if len(twins) == 1 else "Weakest twin": twins[:1]}
    if len(twins) > 2:
        shown["Middling twin"] = [twins[len(twins) // 2]]
    title = (
        f"{family['model']} on {family['family']}: {criteria.units.score(family['famous_score'], 0)} "
        "on the famous "
        f"prompt, {criteria.units.score(family['twin_score'], 0)} on {counted(family['twins'], 'twin')}"
    )
    case = Case(title, {}, subject=_subject(family, by_prompt))
    for heading, rows in shown.items():
        for row in rows:
            mark = {0: "wrong", 1: "right"}.get(row["score"]) if criteria.units.in_shares else None
            about = [mark or f"scored {row['score']:.3g}"]
            about += [f"expected {row['target'][:60]}"] if row["target"] else []
            about += (
                [f"{criteria.units.score(row['mean'], 0)} over {row['answers']} answers"]
                if row["answers"] > 1
                else []
            )
            _show(case, heading, f"{heading}: answer ({'; '.join(about)})", row)
    prompts = [heading for heading in shown if heading in case.texts]
    case.changed = prompts[:2] if len(prompts) > 1 else ()
    return case


def _subject(row: Mapping[str, Any], by_prompt: bool) -> str:
    return subject_of(row["model"], row["family"] if by_prompt else None)


def _unread(scores: pl.DataFrame, by_prompt: bool) -> Iterator[Case]:
    rows: Sequence[dict[str, Any]] = (
        scores.filter(UNREAD).unique("model", keep="first", maintain_order=True).to_dicts()
    )
    for row in rows:
        case = Case(
            f"{row['model']} on {row['family']}: no answer to grade", {}, subject=_subject(row, by_prompt)
        )
        _show(case, "Prompt", f"Answer ({row['status'].replace('_', ' ')})", row)
        yield case


def _show(case: Case, prompt: str, answer: str, row: Mapping[str, Any]) -> None:
    if row["prompt"]:
        case.texts[prompt] = shortened(row["prompt"])
    if row["picture"]:
        case.pictures[answer] = f"grid/{row['picture']}"
    else:
        case.texts[answer] = shortened(row["answer"] or "(no text)")
