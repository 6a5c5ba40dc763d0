"""What the study says about the models: leaderboards and QC."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import polars as pl

from benchproof.core.results import Case, Exhibit, Result, Tables
from benchproof.core.wording import counted, decimal, listed
from benchproof.director.findings.scorers import exact_tasks
from benchproof.director.items import TITLES, in_order, title_of
from benchproof.report.wording import interval, out_of, p_equals, with_interval

_score = partial(decimal, places=3)
MEASURES = {
    "false_alarms": "False alarms",
    "misses": "Misses",
    "codes_right": "Codes right",
    "pairs_right": "Pairs wholly right",
    "unreadable": "No verdict",
}


def add_leaderboards(findings: Result, tables: Tables, preferred: str) -> None:
    rows, summary, only_exact = [], tables["summary"].drop_nulls("score"), exact_tasks(tables["checks"])
    for task in in_order(summary["task"]):
        board = summary.filter(task=task).sort("scorer", "rank", "model")
        title, exact = title_of(task), task in only_exact
        lead = preferred if preferred in board["scorer"] else board["scorer"][0]
        if led := board.filter(scorer=lead).rows(named=True):
            heading = f"{title}:" if exact else f"{title}, by {lead}:"
            best = _result(led[0], tables["qc"].filter(task=task, model=led[0]["model"]))
            standing = _standing(led, tables["comparisons"].filter(task=task, scorer=lead))
            findings.headlines.append(" ".join([heading, best, *standing]))
        for row in led if exact else board.rows(named=True):
            scorer = "exact" if exact else row["scorer"]
            findings.numbers[f"{row['model']} {title} {scorer}"] = _score(row["score"])
            rows.append(
                [
                    title,
                    scorer,
                    row["model"],
                    with_interval(row, "score", _score),
                    *(str(row[count]) for count in ("items", "missing", "abstained")),
                ]
            )
    if rows:
        caption = "Mean score over items, with its 95% interval. Undecided checks are left out of a score."
        columns = ["Task", "Scorer", "Model", "Score", "Items", "Items missing", "Checks undecided"]
        findings.exhibits.append(Exhibit("leaderboard", caption, columns, rows))


def _result(row: dict[str, Any], rates: pl.DataFrame) -> str:
    score, items = _score(row["score"]), counted(row["items"], "item")
    sentence = f"{row['model']} scores {score} on {items} (95% interval {interval(row, _score)})"
    if undecided := row["abstained"]:
        return (
            f"{sentence}. That leaves out {counted(undecided, 'undecided check')}, with which it would "
            f"score {_score(row['score_min'])} to {_score(row['score_max'])}."
        )
    phrases = {"false_alarms": "fails {count} of {total} decoys", "misses": "passes {count} of {total} twins"}
    counts = rates.filter(pl.col("measure").is_in([*phrases]), pl.col("total") > 0).rows(named=True)
    if counts:
        return f"{sentence}. It {listed(phrases[count['measure']].format(**count) for count in counts)}."
    return f"{sentence}."


def _standing(board: list[dict[str, Any]], comparisons: pl.DataFrame) -> Iterator[str]:
    best, *others = board
    outcomes = {}
    for first, second, outcome in comparisons.select("model_a", "model_b", "outcome").rows():
        outcomes[first, second] = {"a_ahead": "ahead", "b_ahead": "behind"}.get(outcome, outcome)
        outcomes[second, first] = {"b_ahead": "ahead", "a_ahead": "behind"}.get(outcome, outcome)
    for row in others:
        pair, undecided = (best["model"], row["model"]), best["abstained"] or row["abstained"]
        if outcomes.get(pair) == "ahead" and undecided and best["score_min"] <= row["score_max"]:
            outcomes[pair] = "ahead_where_decided"
    phrases = {
        "ahead": "It is ahead of {}.",
        "ahead_where_decided": "It leads {} on the checks decided for both, but the others could undo that.",
        "behind": "On the checks that they share, it is behind {}.",
        "not_separated": "The items do not separate it from {}.",
        "too_few_items": "The items are too few to separate it from {}.",
    }
    for outcome, phrase in phrases.items():
        rivals = [
            row for row in others if outcomes.get((best["model"], row["model"]), "too_few_items") == outcome
        ]
        if rivals:
            yield phrase.format(listed(f"{row['model']} ({_score(row['score'])})" for row in rivals))


def add_inspections(findings: Result, tables: Tables) -> None:
    rows = []
    for (task, model), rates in tables["qc"].group_by("task", "model", maintain_order=True):
        measured = {row["measure"]: row for row in rates.rows(named=True)}
        rows += [
            [TITLES[task], model, heading, out_of(measured[measure], "count", "total")]
            for measure, heading in MEASURES.items()
        ]
        for measure in ("false_alarms", "misses"):
            name = f"{model} {TITLES[task]} {MEASURES[measure].lower()}"
            findings.numbers[name] = "{count} of {total}".format(**measured[measure])
    if rows:
        caption = (
            "False alarms on decoys, misses on twins, and codes on the twins caught; exact 95% intervals."
        )
        findings.exhibits.append(Exhibit("qc", caption, ["Task", "Model", "Measure", "Count"], rows))
    for row in tables["words_against_pixels"].rows(named=True):
        gap = f"{decimal(abs(row['difference']))} {'lower' if row['difference'] < 0 else 'higher'}"
        passes = "passes" if row["outcome"].endswith("_ahead") else "does not pass"
        findings.notes.append(
            f"On {counted(row['items'], 'frame')} met both ways, {row['model']} scores {gap} on words than "
            f"on pixels, which {passes} its paired test (adjusted {p_equals(row['p_adjusted'])})."
        )


def wrong_inspections(tables: Tables) -> Iterator[Case]:
    wrong = tables["answers"].join(
        tables["checks"].filter(score=0), ["model", "item"], how="semi", maintain_order="left"
    )
    said = wrong.partition_by("item", as_dict=True)
    for row in tables["suite"].drop_nulls("verdict").iter_rows(named=True):
        if (answers := said.get((row["item"],))) is not None:
            texts = {} if row["picture"] else {"Frame": row["frame"] or ""}
            texts["Right answer"] = f"{row['verdict']} {row['codes']}".strip()
            texts |= {f"Answer of {model}": text for model, text in answers["model", "answer"].rows()}
            yield Case(
                f"{TITLES[row['task']]} {row['item']}",
                texts,
                {"Frame": row["picture"]} if row["picture"] else {},
            )
