"""Join answers, labels and rulings into the audit's tables."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import polars as pl

from benchproof.core.answers import Answer, Grade
from benchproof.director import leaderboard, qc, rubric
from benchproof.director.answers import load_answers
from benchproof.director.checks import sub_checks
from benchproof.director.items import Item, frozen_items
from benchproof.director.labels import Labelled, read_labels
from benchproof.director.rulings import load_rulings
from benchproof.files.tables import write_table
from benchproof.graders.protocol import Question
from benchproof.provenance import SIMULATED

Rulings = Mapping[str, Mapping[Question, Grade]]
NUMBERS = ("score", "weight", "expected")


def tabulate(
    items_file: Path,
    answers: list[Path],
    rulings: list[Path],
    tables: list[Path],
    scorers: list[str],
    labels: Path | None = None,
) -> None:
    suite, given, labelled = frozen_items(items_file), load_answers(answers), read_labels(labels)
    if any(answer.simulated for answer in given):
        SIMULATED.set(True)
    by_scorer = dict(zip(scorers, map(load_rulings, rulings), strict=True))
    checks, audit = check_table(suite, given, by_scorer), label_table(labelled, by_scorer)
    frames = qc.frame_checks(checks, suite)
    made = {
        "answers": _table(
            [(a.model, a.item, a.status, a.text) for a in given], "model", "item", "call_status", "answer"
        ),
        "checks": checks.drop("target", "text"),
        "summary": leaderboard.summary(checks),
        "comparisons": leaderboard.comparisons(checks),
        "points_lost": leaderboard.points_lost(checks),
        "qc": qc.rates(frames),
        "words_against_pixels": qc.words_against_pixels(frames),
        "disputes": rubric.disputes(checks),
        "rank_changes": rubric.reversals(checks),
        "labelled_checks": audit,
        "rubric_audit": rubric.accuracy(audit, ["scorer", "check"]),
        "scorer_accuracy": rubric.accuracy(audit, ["scorer"]),
    }
    for path in tables:
        write_table(path, made[path.stem])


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

    columns = "model", "task", "item", "check", "scorer", *Grade._fields[:4], "weight", "target", "text"
    return _table([row for answer in answers for row in rows(answer)], *columns)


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
    return _table(rows, "id", "scorer", "kind", "check", "target", "text", "expected", *Grade._fields[:4])


def _table(rows: Sequence[Sequence[object]], *columns: str) -> pl.DataFrame:
    schema = {name: pl.Float64 if name in NUMBERS else pl.String for name in columns}
    return pl.DataFrame(rows, schema=schema, orient="row")
