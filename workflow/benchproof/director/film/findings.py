"""What a study says of the film tasks alone."""

from collections.abc import Iterator

from benchproof.core.results import Case, Exhibit, Result, Tables
from benchproof.core.wording import counted, decimal
from benchproof.director.film.items import TITLES
from benchproof.report.wording import out_of, p_equals
from benchproof.stats.bounded import ALPHA

# What each of the bundled tasks' checks asks, since their targets are bare words.
ASKS = {
    "mentions": "This is in the picture: {}",
    "avoids": "None of these is named: {}",
    "no_on_screen_text": "Nothing legible is on screen.",
    "promise": "The shots show this promise: {}",
}
MEASURES = {
    "false_alarms": "False alarms",
    "misses": "Misses",
    "codes_right": "Codes right",
    "pairs_right": "Pairs wholly right",
    "unreadable": "No verdict",
}


def add_provenance(findings: Result, tables: Tables, are_bundled: bool) -> None:
    tasks = set(tables["summary"].drop_nulls("score")["task"])
    if tables["rubric"]["bundled"].any():
        findings.methods.append("The film tasks follow the DirectorBench pilot by rsaxena3011.")
    if tasks and are_bundled:
        findings.limits.append("The bundled items are model-written, and their answer key is model-labelled.")
    if "qc_pixels" in tasks and are_bundled:
        findings.limits.append(
            "The bundled frames are flat illustrations, not photographs or a video model's output."
        )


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
        passes = "passes" if row["p_adjusted"] <= ALPHA else "does not pass"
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
