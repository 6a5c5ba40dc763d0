"""What the study says about the models: leaderboards, claims, and what a non-answer scores beside them."""

import polars as pl

from benchproof.core.results import Result
from benchproof.core.wording import counted, decimal
from benchproof.director.film.items import TITLES, in_order, title_of
from benchproof.director.findings.rubric import SUBJECT as RUBRIC
from benchproof.director.leaderboard import at_fault, item_scores, lead_scorer, ranked, with_prompts
from benchproof.director.probes.rates import TITLE
from benchproof.report.wording import Columns, add_claims, add_table, cell, ranged, share

EXACT = "exact"  # in place of the scorer, where a task has no check for one
MOST_ROWS = 100


def add_models(result: Result, scorers: list[str]) -> None:
    tables, checks = result.tables, result.tables["checks"]
    faulted, lead = at_fault(result), lead_scorer(tables, result, scorers)
    has_criteria = pl.col("task").is_in(checks.drop_nulls("text")["task"].unique().implode())
    graded_by = pl.when(has_criteria).then("scorer").otherwise(pl.lit(EXACT))
    summary = tables["summary"].drop_nulls("score").with_columns(graded_by=graded_by)
    if "logged" not in tables:  # The scores audit ranks the models of a log.
        items = with_prompts(item_scores(checks), tables["suite"])
        for task in in_order(summary["task"]):
            own = summary.filter(task=task)
            scorer = lead if lead in own["scorer"] else own["scorer"][0]
            _add_claims(result, items.filter(task=task), scorer, EXACT in own["graded_by"], faulted)
    _add_leaderboard(result, summary)
    add_claims(result, {})
    _add_non_answers(result, summary, lead)


def _add_claims(result: Result, items: pl.DataFrame, lead: str, is_exact: bool, faulted: set[str]) -> None:
    own, others = items.filter(scorer=lead), items.filter(~pl.col("scorer").is_in({lead, *faulted}))
    board, standing = ranked(own, others.partition_by("scorer"))
    title, undecided = title_of(board.task), int(own["abstained"].sum())
    note = f' The scorer is "{lead}".' * (not is_exact)
    note += f" The scores leave out {counted(undecided, 'undecided check')}." * bool(undecided)
    if RUBRIC in faulted or (lead in faulted and not is_exact):
        note += " The grading has a fault, so these scores may reflect wording more than meaning."
    result.answers.append(f"On {title}, {board.sentence(standing)}.{note}")
    result.rankings.append(board.ranking(standing))
    result.rankings[-1].title = f"Score on {title}" + f', graded by "{lead}"' * (not is_exact)
    result.next_step = result.next_step or standing.next_step(f"{title} items")
    result.tables["claims"] = pl.concat([result.tables["claims"], standing.claims])


def _add_leaderboard(result: Result, summary: pl.DataFrame) -> None:
    order = pl.col("task").cast(pl.Enum(in_order(summary["task"])))
    rows = summary.unique(["task", "graded_by", "model"]).sort(order, "graded_by", "rank", "model")
    rows = rows.with_columns(pl.col("task").replace(TITLES))
    for model, task, scorer, score in rows["model", "task", "graded_by", "score"].rows():
        result.numbers[f"{model} {task} {scorer}"] = decimal(score, 3)
    caption = "Mean score over items, with its 95% interval. Undecided checks are left out of a score."
    if rows.height > MOST_ROWS:
        caption += f" The first {MOST_ROWS} of {rows.height:,} rows; director/summary.csv has them all."
    columns: Columns = {
        **{"Task": "task", "Scorer": "graded_by", "Model": "model"},
        "Score": ranged("score", share, "ci"),
        **{"Items": "items", "Items missing": "missing", "Checks undecided": "abstained"},
    }
    add_table(result, "leaderboard", caption, rows.head(MOST_ROWS), columns, MOST_ROWS)


def _add_non_answers(result: Result, summary: pl.DataFrame, lead: str) -> None:
    best = result.tables["empty_handed"].unique(["task", "scorer"], keep="first", maintain_order=True)
    models = summary.group_by("task", "scorer", "graded_by").agg(low=pl.min("score"), high=pl.max("score"))
    table = best.join(models, ["task", "scorer"], maintain_order="left").with_columns(
        reply=pl.when(pl.col("score") > 0).then(TITLE.str.to_lowercase()).otherwise(pl.lit("all score 0"))
    )
    for (task,), rows in table.group_by("task", maintain_order=True):
        row = rows.sort(pl.col("scorer") == lead, "score", maintain_order=True).row(-1, named=True)
        real = " to ".join(dict.fromkeys([share(row["low"]), share(row["high"])]))
        by = f', graded by "{row["scorer"]}"' * (row["graded_by"] != EXACT)
        gains = f"({row['reply']}) can score {share(row['score'])}" if row["score"] else "scores 0"
        result.numbers[f"{task} empty handed"] = decimal(row["score"], 3)
        result.headlines.append(
            f"On {task}{by}, a reply that answers nothing {gains}, where the models score {real}."
        )
    columns: Columns = {"Task": "task", "Scorer": "graded_by", "Best non-answer": "reply"}
    scores = {"Its score": "score", "Lowest model": "low", "Highest model": "high"}
    columns = {**columns, **{heading: cell(name, share) for heading, name in scores.items()}}
    caption = "What a reply that answers nothing scores on the whole rubric, beside the models."
    add_table(result, "empty_handed", caption, table, columns)
