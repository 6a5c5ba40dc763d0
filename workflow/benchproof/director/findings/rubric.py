"""The answer for the rubric as a whole, from those for its scorers."""

from dataclasses import replace

import polars as pl

from benchproof.core.results import OUTCOMES, Result, Tables, Unchecked, Verdict
from benchproof.core.wording import decimal, listed
from benchproof.director.film.items import title_of
from benchproof.director.findings import probes, scorers
from benchproof.director.probes.catalogue import PROBES
from benchproof.report.wording import Columns, add_table

SUBJECT = "the rubric"
QUESTION = "Does the rubric score meaning or wording?"


def add_rubric(findings: Result, names: list[str]) -> None:
    """Every exact check must be sound. Of the scorers in `names` one is enough: the user can choose it."""

    def urgency(verdict: Verdict) -> int:
        return OUTCOMES.index(verdict.outcome)

    asked = [each for each in findings.verdicts if each.question in (probes.QUESTION, scorers.QUESTION)]
    worst = {each.subject: each for each in sorted(asked, key=urgency, reverse=True)}
    chosen = sorted((worst[name] for name in names if name in worst), key=urgency)[-1:]
    exact = [each for name, each in worst.items() if name not in names]
    is_settled = any(each.outcome == "fault" for each in exact) or any(
        each.outcome == "clean" for each in chosen
    )
    if set(names) - set(worst) and not is_settled:  # A scorer that was not tried may be the sound one.
        findings.add(Unchecked(SUBJECT, QUESTION, "`probes: true` or `labelled_checks` under director"))
        return
    if not (deciding := exact + chosen):
        return
    verdict = min(deciding, key=urgency)
    concerned = [*exact, *(worst[name] for name in names if verdict in chosen and name in worst)]
    subjects = listed(sorted(each.subject for each in concerned if each.outcome == verdict.outcome))
    under = "".join(f" when {each.subject} marks it" for each in chosen)
    sentence = {
        "fault": f"The rubric scores wording as well as meaning: {subjects} can be misled.",
        "open": f"Whether the rubric scores meaning is not yet shown for {subjects}.",
        "clean": f"The rubric scores meaning{under}, as far as these checks can tell.",
    }[verdict.outcome]
    findings.verdicts.insert(0, replace(verdict, subject=SUBJECT, question=QUESTION, sentence=sentence))


def add_empty_handed(findings: Result, tables: Tables, lead: str) -> None:
    best = tables["empty_handed"].unique(["task", "scorer"], keep="first", maintain_order=True)
    models = tables["summary"].drop_nulls("score")
    beside = models.group_by("task", "scorer").agg(
        lowest=pl.col("score").min(), highest=pl.col("score").max()
    )
    table = best.join(beside, on=["task", "scorer"], maintain_order="left").with_columns(
        reply=pl.col("probe").replace_strict({n: p.title.lower() for n, p in PROBES.items()}, default=None),
        scorer=scorers.or_exact(tables),
    )
    for (task,), rows in table.group_by("task", maintain_order=True):
        row = rows.sort(pl.col("scorer") == lead, "score", maintain_order=True).row(-1, named=True)
        real = " to ".join(dict.fromkeys(decimal(row[end], 3) for end in ("lowest", "highest")))
        by = "" if row["scorer"] == scorers.EXACT else f", by {row['scorer']}"
        gains = f"a reply that answers nothing ({row['reply']}) can score {decimal(row['score'], 3)}"
        findings.numbers[f"{task} empty handed"] = decimal(row["score"], 3)
        gains = gains if row["score"] else "a reply that answers nothing scores 0"
        findings.headlines.append(f"{title_of(str(task))}{by}: {gains}, where the models score {real}.")
    columns: Columns = {
        **{"Task": "task", "Scorer": "scorer"},
        "Best non-answer": lambda row: row["reply"] if row["score"] else "none scores",
        "Its score": lambda row: decimal(row["score"], 3),
        "Lowest model": lambda row: decimal(row["lowest"], 3),
        "Highest model": lambda row: decimal(row["highest"], 3),
    }
    caption = (
        "What an answer that says nothing scores on the whole rubric, from 0 to 1, beside the real models."
    )
    add_table(findings, "empty_handed", caption, table, columns)
