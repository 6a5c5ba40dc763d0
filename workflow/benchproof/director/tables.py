"""Join items, answers, labels and rulings into the tidy tables from which the analysis starts."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import polars as pl

from benchproof.core.answers import Answer, Grade
from benchproof.core.data import MODEL_FAILURES
from benchproof.core.records import read_json
from benchproof.core.results import Tables
from benchproof.director.answers import load_answers
from benchproof.director.checks import sub_checks
from benchproof.director.film.items import suite_columns
from benchproof.director.items import Item, frozen_items
from benchproof.director.labels import Labelled, read_labels
from benchproof.director.own_items import LoggedItem
from benchproof.director.points import rubric_of
from benchproof.director.rebuilt import logged_checks, repeated
from benchproof.director.rulings import Rulings, load_rulings
from benchproof.files.tables import table_of
from benchproof.graders.protocol import Question

SCORED = ("ok", *MODEL_FAILURES)


def tabulate(
    items_file: Path,
    answers: list[Path],
    rulings: list[Path],
    scorers: list[str],
    tables: Tables,
    labels: Path | None = None,
    exact_rulings: Path | None = None,
) -> Tables:
    given, labelled = load_answers(answers), read_labels(labels)
    by_scorer = dict(zip(scorers, map(load_rulings, rulings), strict=True))
    exact = load_rulings(exact_rulings) if exact_rulings else {}
    made = tidy(frozen_items(items_file), given, tables, by_scorer, exact, labelled)
    notes = table_of("director/notes", [(note,) for note in read_json(items_file)["notes"]])
    made["notes"] = pl.concat([notes, tables.get("notes", notes.clear())])
    is_simulated = any(a.simulated for a in given) or any(row.simulated for row in labelled)
    return made | {"answers": made["answers"].with_columns(simulated=is_simulated)}


def tidy(
    items: Sequence[Item],
    answers: Sequence[Answer],
    tables: Tables,
    by_scorer: Mapping[str, Rulings] | None = None,
    exact: Rulings | None = None,
    labelled: Sequence[Labelled] = (),
) -> Tables:
    """`tables` may hold the grades of a log."""
    checks = [check_table(items, answers, by_scorer or {}, exact)]
    if "logged" in tables:
        checks.append(table_of("director/checks", logged_checks(tables["logged"], answers)))
    points = [
        (entry.task, p.item, p.name, p.kind, p.target, p.grader or None, p.about, not entry.whole_answers)
        for entry in rubric_of(items, answers)
        for p in entry.points
    ]
    replies = [(a.model, a.item, a.status, a.text, a.simulated) for a in answers]
    return {
        "suite": table_of(
            "director/suite", ({"item": item.id, "task": item.task} | suite_columns(item) for item in items)
        ),
        "rubric": table_of("director/rubric", points),
        "answers": table_of("director/answers", replies),
        "checks": pl.concat(checks),
        "labelled_checks": label_table(labelled, by_scorer or {}),
    }


def check_table(
    items: Sequence[Item],
    answers: Sequence[Answer],
    rulings: Mapping[str, Rulings],
    exact: Rulings | None = None,
) -> pl.DataFrame:
    """An exact check stands under every scorer, so that each scorer's rows make a whole score."""
    by_id = {item.id: item for item in items}
    answered = {(answer.model, answer.item) for answer in answers if answer.status in SCORED}

    def rows(answer: Answer) -> Iterator[tuple[object, ...]]:
        item, is_ok = by_id[answer.item], answer.status == "ok"
        for name, outcome, weight, grader in sub_checks(item, answer.text if is_ok else ""):
            if grader and isinstance(item, LoggedItem):
                continue  # It has its logged grade.
            is_language = isinstance(outcome, Question) and not grader
            asked = (
                (outcome.check.target, outcome.answer.text) if isinstance(outcome, Question) else (None, None)
            )
            for scorer, ruled in rulings.items():
                if answer.status in MODEL_FAILURES:
                    ruling = Grade(0.0, cause=answer.status)
                elif not is_ok:
                    ruling = Grade(None, "", "missing", answer.status)
                elif isinstance(outcome, Question):
                    ruling = (ruled if is_language else exact or {})[outcome]
                else:
                    ruling = outcome
                place = answer.model, item.task, item.id, repeated(name, answer.sample)
                yield *place, scorer, *ruling[:4], weight, *(asked if is_language else (None, None))

    # A repeat whose call failed is left out if another was answered.
    kept = (a for a in answers if a.status in SCORED or (a.model, a.item) not in answered)
    return table_of("director/checks", [row for answer in kept for row in rows(answer)])


def label_table(labels: Sequence[Labelled], rulings: Mapping[str, Rulings]) -> pl.DataFrame:
    rows = [
        (
            label.id,
            scorer,
            label.kind,
            *label.question.check[:2],
            label.question.answer.text,
            label.expected,
            *ruled[label.question][:4],
        )
        for label in labels
        for scorer, ruled in rulings.items()
    ]
    return table_of("director/labelled_checks", rows)
