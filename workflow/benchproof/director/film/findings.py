"""What a study says of the film tasks alone."""

import polars as pl

from benchproof.core.results import Case, Result
from benchproof.core.wording import counted, decimal
from benchproof.director.film.items import TITLES
from benchproof.report.wording import Columns, add_table, out_of, p_equals
from benchproof.stats.bounded import ALPHA

MOST_ROWS, MOST_FRAMES, MOST_ANSWERS = 100, 60, 5
MEASURES = {
    "false_alarms": "False alarms on sound frames",
    "misses": "Misses on flawed frames",
    "codes_right": "Right codes for the flaws caught",
    "pairs_right": "Both frames of a pair right",
    "unreadable": "No verdict",
}


def add_provenance(result: Result, are_bundled: bool) -> None:
    tasks = set(result.tables["summary"].drop_nulls("score")["task"])
    if result.tables["rubric"]["bundled"].any():
        result.methods.append("The film tasks follow the DirectorBench pilot by rsaxena3011.")
    if tasks and are_bundled:
        result.limits.append("The bundled items are model-written, and their answer key is model-labelled.")
    if "qc_pixels" in tasks and are_bundled:
        result.limits.append("The bundled frames are flat illustrations, not photographs or generated video.")


def add_inspections(result: Result) -> None:
    rates = result.tables["qc"].with_columns(pl.col("task").replace(TITLES))
    for row in rates.filter(pl.col("measure").is_in(["false_alarms", "misses"])).rows(named=True):
        name = f"{row['model']} {row['task']} {row['measure'].replace('_', ' ')}"
        result.numbers[name] = f"{row['count']} of {row['total']}"
    columns: Columns = {
        **{"Task": "task", "Model": "model"},
        "Measure": lambda row: MEASURES[row["measure"]],
        "Count": lambda row: out_of(row, "count", "total"),
    }
    caption = "How each model does at quality control (QC) of frames, with exact 95% intervals."
    add_table(result, "qc", caption, rates, columns, MOST_ROWS)
    for row in result.tables["words_against_pixels"].rows(named=True):
        gap = f"{decimal(abs(row['difference']))} {'lower' if row['difference'] < 0 else 'higher'}"
        luck = "is unlikely to be" if row["p_adjusted"] <= ALPHA else "could be"
        result.notes.append(
            f"On the same {counted(row['items'], 'frame')}, {row['model']} scores {gap} from a description "
            f"than from the picture. That {luck} luck (adjusted {p_equals(row['p_adjusted'])})."
        )
    _add_wrong_inspections(result)


def _add_wrong_inspections(result: Result) -> None:
    failed = result.tables["checks"].filter(score=0)
    wrong = result.tables["answers"].join(failed, ["model", "item"], "semi", maintain_order="left")
    frames = result.tables["suite"].drop_nulls("verdict").join(wrong, "item", "semi", maintain_order="left")
    cases = []
    for row in frames.head(MOST_FRAMES).rows(named=True):
        answers = wrong.filter(item=row["item"])["model", "answer"].rows()
        texts = {} if row["picture"] else {"Frame": row["frame"] or ""}
        texts["Right answer"] = f"{row['verdict']} {row['codes']}".strip()
        texts |= {f"Answer of {model}": text or "(empty)" for model, text in answers[:MOST_ANSWERS]}
        title = f"{TITLES[row['task']]}, item {row['item']}: {counted(len(answers), 'wrong answer')}"
        cases.append(Case.of(title, texts, {"Frame": row["picture"]}))
    title = "Frames that a model judged wrongly"
    result.add_sample("wrong_inspections", "", title, cases, frames.height, "director/checks.csv")
