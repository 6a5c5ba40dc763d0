"""A study's items and answers as the probes take them: each check, with the texts that it was put to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from benchproof.core.answers import Answer
from benchproof.director.checks import sub_checks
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
    entries = []
    for item in items:
        asked: dict[str, dict[Question, None]] = defaultdict(dict)
        for text in said[item.id]:
            for name, outcome, _ in sub_checks(item, text):
                if isinstance(outcome, Question):
                    asked[name][outcome] = None
        texts = {name: [question.answer.text for question in each] for name, each in asked.items()}
        if isinstance(item, OwnItem | LoggedItem):
            entries.append(Entry(item.task, item.prompt, list(_own_points(item, texts))))
        else:
            checks = {name: next(iter(each)).check for name, each in asked.items()}
            points = [Point(item.id, n, c.kind, c.target or "", c, texts=texts[n]) for n, c in checks.items()]
            entries.append(Entry(item.task, "", points, whole_answers=False))
    return [entry for entry in entries if entry.points]


def _own_points(item: OwnItem | LoggedItem, texts: dict[str, list[str]]) -> Iterator[Point]:
    for check in item.checks:
        # In a log, each grader gives the item a score of its own.
        beside = [c for c in item.checks if isinstance(item, OwnItem) or c.grader == check.grader]
        yield Point(
            *(item.id, check.name, check.kind, check.target, check.put_to(item.prompt), check.grader),
            declared=check.about,
            share=check.weight / sum(other.weight for other in beside),
            texts=texts.get(check.name, []),
        )
