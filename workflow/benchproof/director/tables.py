"""Join items, answers, labels and rulings into the tidy tables from which the analysis starts."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from benchproof.core.answers import Answer, Grade
from benchproof.core.data import MODEL_FAILURES
from benchproof.core.records import read_json
from benchproof.core.results import Row, Tables
from benchproof.director.answers import load_answers
from benchproof.director.checks import rubric_of, sub_checks
from benchproof.director.film.items import suite_columns
from benchproof.director.items import Item, frozen_items
from benchproof.director.labels import Labelled, read_labels
from benchproof.director.own_items import LoggedItem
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
    """An exact check stands under every scorer, so that each scorer's rows make a whole score."""
    given, labelled = load_answers(answers), read_labels(labels)
    exact = load_rulings(exact_rulings) if exact_rulings else {}
    by_scorer = {name: load_rulings(file) | exact for name, file in zip(scorers, rulings, strict=True)}
    made = tidy(frozen_items(items_file), given, by_scorer, tables, labelled, read_json(items_file)["notes"])
    is_simulated = any(a.simulated for a in given) or any(row.simulated for row in labelled)
    return made | {"answers": made["answers"].with_columns(simulated=is_simulated)}


def tidy(
    items: Sequence[Item],
    answers: Sequence[Answer],
    by_scorer: Mapping[str, Rulings],
    tables: Tables,
    labels: Sequence[Labelled] = (),
    notes: Sequence[str] = (),
) -> Tables:
    """`tables` may hold the grades of a log, or notes on it."""
    checks = [*_checks(items, answers, by_scorer)]
    checks += logged_checks(tables["logged"], answers) if "logged" in tables else []
    made: dict[str, Sequence[Row | tuple[object, ...]]] = {
        "suite": [{"item": i.id, "task": i.task, "prompt": i.prompt} | suite_columns(i) for i in items],
        "rubric": [
            (item.task, p.item, p.name, p.kind, p.target, p.grader or None, p.about, not item.whole_answers)
            for item in rubric_of(items, answers)
            for p in item.points
        ],
        "answers": [(a.model, a.item, a.status, a.text, a.simulated) for a in answers],
        "checks": checks,
        "labelled_checks": [*_labelled_checks(labels, by_scorer)],
        "notes": [(note,) for note in notes] + (tables["notes"].rows() if "notes" in tables else []),
    }
    return tables | {name: table_of(f"director/{name}", rows) for name, rows in made.items()}


def _checks(
    items: Sequence[Item], answers: Sequence[Answer], by_scorer: Mapping[str, Rulings]
) -> Iterator[tuple[object, ...]]:
    by_id = {item.id: item for item in items}
    answered = {(answer.model, answer.item) for answer in answers if answer.status in SCORED}
    # A repeat whose call failed is left out if another was answered.
    for answer in (a for a in answers if a.status in SCORED or (a.model, a.item) not in answered):
        item, is_ok = by_id[answer.item], answer.status == "ok"
        for name, outcome, weight, grader in sub_checks(item, answer.text if is_ok else ""):
            if grader and isinstance(item, LoggedItem):
                continue  # It has its logged grade.
            place = answer.model, item.task, item.id, repeated(name, answer.sample)
            asked: tuple[str | None, str | None] = None, None
            if isinstance(outcome, Question) and not grader:
                asked = outcome.check.target, outcome.answer.text
            if answer.status in MODEL_FAILURES:
                outcome = Grade(0.0, cause=answer.status)
            elif not is_ok:
                outcome = Grade(None, "", "missing", answer.status)
            for scorer, rulings in by_scorer.items():
                grade = rulings[outcome] if isinstance(outcome, Question) else outcome
                yield *place, scorer, *grade[:4], weight, *asked


def _labelled_checks(
    labels: Sequence[Labelled], by_scorer: Mapping[str, Rulings]
) -> Iterator[tuple[object, ...]]:
    for label in labels:
        answer, check = label.question
        for scorer, rulings in by_scorer.items():
            grade = rulings[label.question]
            yield label.id, scorer, label.kind, *check[:2], answer.text, label.expected, *grade[:4]
