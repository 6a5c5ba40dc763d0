"""What the study says about the models: leaderboards and claims."""

from functools import partial

import polars as pl

from benchproof.core.results import Exhibit, Result, Tables
from benchproof.core.wording import counted, decimal
from benchproof.director.film.items import in_order, title_of
from benchproof.director.findings.scorers import exact_tasks
from benchproof.director.leaderboard import board_of, item_scores, standing_of
from benchproof.report.wording import add_claims, with_interval

_score = partial(decimal, places=3)


def add_leaderboards(findings: Result, tables: Tables, preferred: str) -> None:
    rows, summary, only_exact = [], tables["summary"].drop_nulls("score"), exact_tasks(tables["checks"])
    items = item_scores(tables["checks"])
    for task in in_order(summary["task"]):
        board = summary.filter(task=task).sort("scorer", "rank", "model")
        title, exact = title_of(task), task in only_exact
        lead = preferred if preferred in board["scorer"] else board["scorer"][0]
        led = board.filter(scorer=lead).rows(named=True)
        if "logged" not in tables:  # The scores audit ranks the models of a log.
            _add_claims(
                findings, items.filter(task=task), lead, f"On {title}" + ("" if exact else f", by {lead}")
            )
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
    add_claims(findings, {})


def _add_claims(findings: Result, items: pl.DataFrame, lead: str, opening: str) -> None:
    unsound = {lead, *(verdict.subject for verdict in findings.verdicts if verdict.outcome == "fault")}
    own, others = items.filter(scorer=lead), items.filter(~pl.col("scorer").is_in(unsound))
    standing = standing_of(own, others.partition_by("scorer"))
    undecided = int(own["abstained"].sum())
    note = f" That leaves out {counted(undecided, 'undecided check')}." * bool(undecided)
    findings.answers.append(f"{opening}, {board_of(own).sentence(standing)}.{note}")
    findings.rankings.append(board_of(own).ranking(standing))
    findings.next_step = findings.next_step or standing.next_step("items")
    findings.tables["claims"] = pl.concat([findings.tables["claims"], standing.claims])
