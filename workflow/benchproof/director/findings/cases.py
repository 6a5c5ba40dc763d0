"""The answers behind each verdict, with their prompts and the graders' own words."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from benchproof.checks.cases import NO_REASON
from benchproof.core.results import Case, Result, Row
from benchproof.core.wording import counted
from benchproof.director.config import BUILT_IN_SCORERS
from benchproof.director.film.items import title_of
from benchproof.director.probes.catalogue import PROBES
from benchproof.director.probes.rates import ORDER
from benchproof.director.probes.trials import PASS_MARK
from benchproof.director.rubric import PLACE

OF_A_PROBE, OF_A_KIND, MOST_CASES = 3, 10, 100
METHODS = {"keyword": " It matches words.", "rules": " It matches word forms, and allows for negation."}
# What each check of the film tasks asks, since their targets are bare words.
ASKS = {
    "mentions": "This is in the picture: {}",
    "avoids": "None of these is named: {}",
    "no_on_screen_text": "Nothing legible is on screen.",
    "promise": "The shots show this promise: {}",
    "conveys": "The shots show this promise: {}",
}


def add_fooled(result: Result, name: str, scorer: str, title: str, probes: Sequence[Row]) -> list[str]:
    """The shortest answers by which these probes fooled it. Like the next two, it gives what to link to."""
    rows = result.tables["fooled"].filter(pl.col("probe").is_in([p["probe"] for p in probes]), scorer=scorer)
    rows = rows.unique(["probe", "item"], keep="first", maintain_order=True).sort(ORDER, maintain_order=True)
    cases = []
    for row in _with_prompts(result, rows.group_by("probe", maintain_order=True).head(OF_A_PROBE)):
        real, altered = f"Real answer, {ruled(row['score_before'] or 0)}", f"Probe, {ruled(row['score'])}"
        texts = {
            "Prompt": row["prompt"],
            "Check": f"{row['kind']}: {row['target']}" if row["target"] else row["check"],
            real: row["original"],
            altered: row["answer"] or "(nothing at all)",
            "What the grader relied on": row["evidence"],
        }
        heading = f"{PROBES[row['probe']].title}: item {row['item']}, check {row['check']}"
        cases.append(replace(Case.of(heading, texts), changed=[real, altered] if row["original"] else []))
    result.add_sample(name, scorer, title, cases, sum(p["fooled"] for p in probes), "director/fooled.csv")
    return [name] if cases else []


def add_misgraded(result: Result, name: str, scorer: str, title: str, rows: pl.DataFrame) -> list[str]:
    """The rows of a log's check also have the model, and the reason that was logged."""
    cases = []
    for row in _with_prompts(result, rows.group_by("cause", maintain_order=True).head(OF_A_KIND)):
        texts = {"Prompt": row["prompt"], "Target": row["target"], "Answer": row["answer"] or "(empty)"}
        texts |= {"The grader's reason": row["evidence"] or NO_REASON} if "model" in row else {}
        whose = f"{row['model']}'s answer" if "model" in row else "An answer"
        cases.append(
            Case.of(f"{whose} to item {row['item']} {ruled(row['score'])}, but {row['cause']}", texts)
        )
    result.add_sample(name, scorer, title, cases, rows.height, "director/misgraded.csv")
    return [name] if cases else []


def add_mislabelled(result: Result, name: str, scorer: str, title: str, rows: pl.DataFrame) -> list[str]:
    cases = [
        Case.of(
            f"Labelled check {row['id']}",
            {"Criterion": _criterion(row), "Text": row["text"], "Ruling": _reason(row)},
        )
        for row in rows.head(OF_A_KIND).rows(named=True)
    ]
    result.add_sample(name, scorer, title, cases, rows.height, "director/labelled_checks.csv")
    return [name] if cases else []


def add_disputes(result: Result, scorers: Sequence[str]) -> None:
    """Any grader but these `scorers` is a log's."""
    decided = result.tables["checks"].drop_nulls("text").group_by(PLACE).agg(pl.col("score").count())
    if not (shared := decided.filter(pl.col("score") > 1).height):
        return
    disputes, films = result.tables["disputes"], set(result.tables["rubric"].filter("bundled")["task"])
    places = disputes.select(PLACE).unique(maintain_order=True)
    result.numbers |= {"checks compared": str(shared), "checks disputed": str(places.height)}
    result.headlines.append(
        f"Of {counted(shared, 'check')} that two or more scorers decided, they disagree on {places.height:,}."
    )
    cases = []
    for place in _with_prompts(result, places.head(MOST_CASES)):
        rows = disputes.filter(**{name: place[name] for name in PLACE}).rows(named=True)
        asked = next((row for row in rows if row["target"]), rows[0])
        criterion = _criterion(asked) if place["task"] in films else asked["target"]
        texts = {"Prompt": place["prompt"], "Criterion": criterion, "Text": asked["text"]}
        texts |= {f"Scorer {row['scorer']}": _reason(row, row["scorer"] not in scorers) for row in rows}
        heading = f"{place['model']} on {title_of(place['task'])}, item {place['item']}: {place['check']}"
        cases.append(Case.of(heading, texts))
    title = "Checks on which the scorers disagree"
    result.add_sample("disputes", "", title, cases, places.height, "director/disputes.csv")


def ruled(score: float) -> str:
    return "passed" if score >= PASS_MARK else "failed"


def _with_prompts(result: Result, rows: pl.DataFrame) -> list[Row]:
    prompts = result.tables["suite"].select("item", "prompt")
    return rows.join(prompts, "item", "left", maintain_order="left").rows(named=True)


def _criterion(row: Row) -> str:
    form = ASKS.get(row["check"].partition(":")[0])
    return form.format((row["target"] or "").replace("|", ", ")) if form else row["target"]


def _reason(row: Row, is_logged: bool = False) -> str:
    score, method = row["score"], METHODS.get(row["scorer"], "")
    ruling = {1: "Passed", 0: "Failed", None: f"No ruling ({row['status'].replace('_', ' ')})"}.get(score)
    ruling = ruling or f"Gave {score:g}"
    if is_logged:
        return f"{ruling}. Its reason: {row['evidence']}" if row["evidence"] else f"{ruling}. {NO_REASON}"
    if row["evidence"]:
        return f"{ruling}, on the words \u201c{row['evidence']}\u201d.{method}"
    if score is None:
        return f"{ruling}."
    if row["scorer"] not in BUILT_IN_SCORERS:
        return f"{ruling}, and quoted nothing."
    return f"{ruling}: it found nothing that {'breaks' if score else 'meets'} the criterion.{method}"
