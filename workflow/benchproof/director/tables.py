"""Join items, answers, labels and rulings into the tidy tables from which the analysis starts."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import polars as pl

from benchproof.core.answers import Answer, Grade
from benchproof.core.results import Tables
from benchproof.director.answers import load_answers
from benchproof.director.checks import sub_checks
from benchproof.director.items import Frame, Item, frozen_items
from benchproof.director.labels import Labelled, read_labels
from benchproof.director.rulings import load_rulings
from benchproof.files.tables import table_of
from benchproof.graders.protocol import Question

Rulings = Mapping[str, Mapping[Question, Grade]]


def tabulate(
    items_file: Path,
    answers: list[Path],
    rulings: list[Path],
    scorers: list[str],
    labels: Path | None = None,
) -> Tables:
    suite, given, labelled = frozen_items(items_file), load_answers(answers), read_labels(labels)
    by_scorer = dict(zip(scorers, map(load_rulings, rulings), strict=True))
    replies = table_of("director/answers", [(a.model, a.item, a.status, a.text, a.simulated) for a in given])
    return {
        "suite": table_of("director/suite", map(_item_row, suite)),
        "answers": replies.with_columns(
            simulated=any(a.simulated for a in given) or any(row.simulated for row in labelled)
        ),
        "checks": check_table(suite, given, by_scorer),
        "labelled_checks": label_table(labelled, by_scorer),
    }


def _item_row(item: Item) -> dict[str, str | None]:
    row: dict[str, str | None] = {"item": item.id, "task": item.task}
    if isinstance(item, Frame):
        row |= {"pair": item.pair, "verdict": item.verdict, "codes": " ".join(item.codes)}
        row |= {"frame": item.description or item.prompt, "picture": item.picture}
    return row


def check_table(items: Sequence[Item], answers: Sequence[Answer], rulings: Rulings) -> pl.DataFrame:
    """An exact check stands under every scorer, so that each scorer's rows make a whole score."""
    by_id = {item.id: item for item in items}

    def rows(answer: Answer) -> Iterator[tuple[object, ...]]:
        item, answered = by_id[answer.item], answer.status == "ok"
        for name, outcome, weight in sub_checks(item, answer.text if answered else ""):
            asked = (
                (outcome.check.target, outcome.answer.text) if isinstance(outcome, Question) else (None, None)
            )
            for scorer, ruled in rulings.items():
                if not answered:
                    ruling = Grade(None, "", "missing", answer.status)
                else:
                    ruling = ruled[outcome] if isinstance(outcome, Question) else outcome
                yield answer.model, item.task, item.id, name, scorer, *ruling[:4], weight, *asked

    return table_of("director/checks", [row for answer in answers for row in rows(answer)])


def label_table(labels: Sequence[Labelled], rulings: Rulings) -> pl.DataFrame:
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
