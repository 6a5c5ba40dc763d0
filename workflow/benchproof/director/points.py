"""A study's items and answers as the probes take them: each check, with the texts that it was put to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from benchproof.core.answers import Answer, Check
from benchproof.director.checks import as_graded, sub_checks
from benchproof.director.items import Item
from benchproof.director.own_items import LoggedItem, OwnItem
from benchproof.director.probes.points import Entry, Point
from benchproof.graders.protocol import Question


def rubric_of(items: Sequence[Item], answers: Iterable[Answer]) -> list[Entry]:
    """Items with no check for a grader, such as QC's, are left out."""
    said: dict[str, list[str]] = defaultdict(list)
    for answer in answers:
        if answer.status == "ok":
            said[answer.item].append(answer.text)
    entries = [
        _own(item, said[item.id]) if isinstance(item, OwnItem | LoggedItem) else _bundled(item, said[item.id])
        for item in items
    ]
    return [entry for entry in entries if entry.points]


def _own(item: OwnItem | LoggedItem, answers: Sequence[str]) -> Entry:
    texts = list(dict.fromkeys(as_graded(item, answer) for answer in answers))
    points = []
    for check in item.checks:
        # In a log, each grader gives the item a score of its own.
        total = sum(c.weight for c in item.checks if isinstance(item, OwnItem) or c.grader == check.grader)
        named = item.id, check.name, check.kind, check.target
        points.append(
            Point(*named, check.put_to(item.prompt), check.grader, check.about, check.weight / total, texts)
        )
    return Entry(item.task, item.prompt, points)


def _bundled(item: Item, answers: Sequence[str]) -> Entry:
    passages: dict[tuple[str, Check], dict[str, None]] = defaultdict(dict)
    for name, outcome, *_ in (check for answer in answers for check in sub_checks(item, answer)):
        if isinstance(outcome, Question):
            passages[name, outcome.check][outcome.answer.text] = None
    points = [
        Point(item.id, name, check.kind, check.target or "", check, texts=list(texts))
        for (name, check), texts in passages.items()
    ]
    return Entry(item.task, "", points, whole_answers=False)
