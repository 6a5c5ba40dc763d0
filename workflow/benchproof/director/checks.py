"""The checks on one answer."""

from benchproof.core.answers import Answer
from benchproof.director.film.checks import film_checks
from benchproof.director.items import Item
from benchproof.director.own_items import LoggedItem, OwnItem
from benchproof.director.rulings import SubCheck
from benchproof.graders.protocol import Question
from benchproof.replies.reading import without_reasoning


def sub_checks(item: Item, answer: str) -> list[SubCheck]:
    if isinstance(item, OwnItem | LoggedItem):
        shown = Answer(as_graded(item, answer))
        return [
            SubCheck(c.name, Question(shown, c.put_to(item.prompt)), c.weight, c.grader) for c in item.checks
        ]
    return film_checks(item, answer)


def as_graded(item: OwnItem | LoggedItem, answer: str) -> str:
    """Another tool graded the whole reply. One that is all reasoning stays so, and the graders say that."""
    return answer if isinstance(item, LoggedItem) else without_reasoning(answer).strip() or answer


def is_well_formed(item: Item, answer: str) -> bool:
    return any(check.name == "format" and check.outcome[0] == 1 for check in sub_checks(item, answer))
