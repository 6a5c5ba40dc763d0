"""The answer for the rubric as a whole, from those for its scorers."""

from collections.abc import Sequence
from functools import partial

import polars as pl

from benchproof.core.results import Estimate, Result, Tables, Verdict
from benchproof.core.wording import counted, decimal, listed
from benchproof.director.findings import probes, scorers
from benchproof.director.findings.mends import CURE, WORD_MATCHERS
from benchproof.director.items import title_of
from benchproof.director.probes.catalogue import PROBES
from benchproof.report.wording import Columns, add_table

SUBJECT = "the rubric"


def add_rubric(findings: Result, tables: Tables, names: list[str]) -> None:
    """Every exact check must be sound. Of the scorers, one is enough, since the user can choose it."""
    about_scorers = [v for v in findings.verdicts if v.question in (probes.QUESTION, scorers.QUESTION)]
    has_criteria = tables["rubric"]["grader"].has_nulls() or tables["labelled_checks"].height > 0
    if about_scorers or has_criteria:
        findings.verdicts.insert(0, _verdict(about_scorers, names if has_criteria else [], tables["probes"]))


def _verdict(verdicts: Sequence[Verdict], names: list[str], rates: pl.DataFrame) -> Verdict:
    evidence = list(dict.fromkeys(name for each in verdicts for name in each.evidence))
    verdict = partial(Verdict, SUBJECT, "Does the rubric score meaning or wording?", evidence=evidence)
    faulted = list(dict.fromkeys(v.subject for v in verdicts if v.outcome == "fault"))
    cleared = [
        *dict.fromkeys(v.subject for v in verdicts if v.outcome == "clean" and v.subject not in faulted)
    ]
    sound, exact_faults = [n for n in names if n in cleared], [n for n in faulted if n not in names]
    is_at_fault = bool(exact_faults) or (bool(names) and set(names) <= set(faulted))
    estimate = (
        _worst([v for v in verdicts if v.subject in (exact_faults or faulted)]) if is_at_fault else None
    )

    if names and not sound and set(names) <= set(WORD_MATCHERS):
        only = f"its only scorers, {listed(names)}, are" if names[1:] else f"its only scorer, {names[0]}, is"
        weakness = f"{only} near chance on hard checks"
        step = f"Add a scorer that reads meaning: {CURE}."
        if not is_at_fault:
            return verdict("open", f"The rubric may score wording, since {weakness}.", step)
        fooled = f"{listed(exact_faults)} can be fooled, and " if exact_faults else ""
        return verdict(
            "fault", f"The rubric scores wording, not meaning: {fooled}{weakness}.", step, estimate
        )
    if is_at_fault:
        culprits = exact_faults if sound else faulted
        held = f", though {listed(sound)} held" if sound else ""
        sentence = f"The rubric scores wording as well as meaning: {listed(culprits)} can be misled{held}."
        return verdict(
            "fault", sentence, f"Make the mend given for {listed(culprits)}, and run again.", estimate
        )
    doubted = [v.subject for v in verdicts if v.outcome == "open" and not (sound and v.subject in names)]
    if doubted or (names and not sound):
        unsure = listed(dict.fromkeys([*doubted, *([] if sound else (n for n in names if n not in faulted))]))
        step = f"Take the next step given for {unsure}." if doubted else "Set `probes: true` under director."
        return verdict("open", f"Whether the rubric scores meaning is not yet shown for {unsure}.", step)
    under = f" when {' or '.join(sound)} marks it" if sound else ""
    tested = counted(int(rates.filter(pl.col("scorer").is_in(cleared))["trials"].sum()), "probe")
    basis = "the labels" if tested.startswith("0") else tested
    return verdict("clean", f"The rubric scores meaning{under}, as far as {basis} can tell.")


def _worst(verdicts: Sequence[Verdict]) -> Estimate | None:
    estimates = [v.estimate for v in verdicts if v.estimate and v.outcome == "fault"]
    return next(iter(estimates), None)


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
        gains = f"the best empty-handed answer ({row['reply']}) scores {decimal(row['score'], 3)}"
        findings.numbers[f"{task} empty handed"] = decimal(row["score"], 3)
        gains = gains if row["score"] else "no empty-handed answer scores anything"
        findings.headlines.append(f"{title_of(str(task))}{by}: {gains}, where the models score {real}.")
    columns: Columns = {
        **{"Task": "task", "Scorer": "scorer"},
        "Best empty-handed answer": lambda row: row["reply"] if row["score"] else "none scores",
        "Its score": lambda row: decimal(row["score"], 3),
        "Lowest model": lambda row: decimal(row["lowest"], 3),
        "Highest model": lambda row: decimal(row["highest"], 3),
    }
    caption = (
        "What an answer that says nothing scores on the whole rubric, from 0 to 1, beside the real models."
    )
    add_table(findings, "empty_handed", caption, table, columns)
