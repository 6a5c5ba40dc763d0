"""Real answers that an exact check graded wrongly, or may have. They say whether a flaw does harm."""

import re
from collections.abc import Iterable, Iterator

import polars as pl

from benchproof.checks.comparison import boards_in
from benchproof.core.data import Data
from benchproof.director.probes.points import Point
from benchproof.director.probes.same_meaning import CODE
from benchproof.director.probes.terms import COMMON, content_words, key, keys
from benchproof.director.rulings import Rulings
from benchproof.files.tables import table_of
from benchproof.graders.contains import occurrence
from benchproof.graders.language.criteria import NEGATION
from benchproof.graders.language.words import clauses, sentences
from benchproof.graders.plain import PLAIN
from benchproof.graders.statements import statements
from benchproof.replies.markup import comparable, undressed
from benchproof.replies.scripts import UNSPACED_LETTER, is_foreign
from benchproof.sources.rules import fails_for_bold, regrade

WORD_SEARCHES = ("contains", "equals", "forbids", "pattern")
OPTION_LETTER = re.compile(r"\b[A-J]\W?$")
STEM = 5  # letters, from which a ban such as "apolog" is taken to mean the words that have it
SHORT = 3  # letters. A longer word may rightly stand inside another, as in "seawater".


def misgraded(points: Iterable[Point], rulings: Rulings) -> Iterator[tuple[object, ...]]:
    for point in points:
        for text in point.texts:
            score = rulings[point.question(text)].score
            if doubt := doubt_on(point, text, score):
                yield point.grader, point.item, point.target, text, score, *doubt


def doubt_on(point: Point, text: str, score: float | None) -> tuple[str, bool] | None:
    """Why this grade may be wrong, and whether that is sure."""
    is_logged = point.check.kind == "rule"
    if score is None or CODE.search(text):
        return None
    if not (is_logged or point.kind in WORD_SEARCHES):
        return None if score or point.kind not in PLAIN else _misread(point, text)
    if point.about == "absence" and not score:
        if any(len(each) < STEM for each in _only_inside(point, text)):
            return "it has what is forbidden only inside another word or number", False
        return ("it may deny what is forbidden", False) if _only_denies(point, text) else None
    if point.about != "claim":
        return None
    if score:
        return _wrongly_passed(point, text)
    return (is_logged and _failed_for_dress(point, text)) or _may_be_right(point, text)


def _misread(point: Point, text: str) -> tuple[str, bool] | None:
    """A reader of numbers or options takes the last that is given, and some replies open with theirs."""
    said, is_given = sentences(text), point.numbers & keys(point.check.prompt)
    if is_given or any(statements(text)):
        return None
    if said[1:] and PLAIN[point.kind]([point.question(said[0])])[0].score:
        return "its first sentence gives the target", False
    return None


def _failed_for_dress(point: Point, text: str) -> tuple[str, bool] | None:
    rule, wanted = point.check.target or "", point.claim.lower()
    plain = text if point.minds_form else " ".join(undressed(text).split())
    if regrade(rule, plain).score:
        return "it fails only for its Markdown or spacing", True
    if fails_for_bold(rule, text, point.check.prompt):
        return "it fails only for its bold type", False
    is_recased = not point.minds_case and point.kind != "pattern" and not point.has_alternatives
    # "May" and "None" are other words in small letters.
    if is_recased and wanted not in {*COMMON, "none"} and (start := plain.lower().find(wanted)) >= 0:
        recased = plain[:start] + point.claim + plain[start + len(wanted) :]
        return ("it fails only for its letter case", True) if regrade(rule, recased).score else None
    return None


def _may_be_right(point: Point, text: str) -> tuple[str, bool] | None:
    """It has the target's numbers and half of its words, not counting those that the prompt gave away."""
    if point.minds_form and point.kind != "contains":
        return None
    if point.kind == "pattern" or OPTION_LETTER.search(point.claim):  # Half of "Answer: B" is no answer.
        is_stated = _clauses_with(comparable(point.claim), text)[-1:] == [False]
        return ("it states the target, but in a form that the grader missed", False) if is_stated else None
    # With no spaces, a whole clause is one term.
    said = keys(text) | {term for term in point.terms if UNSPACED_LETTER.match(term) and term in text}
    least = 1 if is_foreign(point.check.prompt) else 0.5  # Its function words are not known.
    for target in point.claim.split(" or "):
        wanted = frozenset(map(key, content_words(target))) or keys(target)
        wanted = wanted - keys(point.check.prompt) or wanted
        shared, lacks_a_number = wanted & said, (wanted - said) & point.numbers
        if shared and len(shared) >= least * len(wanted) and not lacks_a_number:
            holding = [part for line in sentences(text) for part in clauses(line) if shared & keys(part)]
            if not any(map(NEGATION.search, holding[-1:])):
                return "it may state the target in other words", False
    return None


def _wrongly_passed(point: Point, text: str) -> tuple[str, bool] | None:
    wanted, said = comparable(point.claim), comparable(text)
    if not text.strip():
        return "it is empty", True
    if point.kind == "pattern" and point.numbers and not point.numbers & keys(text):
        return "it may have the target only inside another number", False
    if point.kind == "contains" and (inside := _only_inside(point, text)):
        return "it has the target only inside another word or number", all(_is_stray(w, said) for w in inside)
    if point.kind != "contains" or wanted not in said or point.has_alternatives:
        return None
    if wanted.isdecimal() and not occurrence(wanted, re.sub(rf"(?<![\w)])-{wanted}", "", said)):
        return "it has the target only as a negative number", True
    return ("it may deny the target", False) if _only_denies(point, text) else None


def _only_inside(point: Point, text: str) -> list[str]:
    """The targets that the text has, if none of them stands as a word of its own."""
    said = comparable(text)
    found = [each for each in map(comparable, point.claim.split(" or ")) if each and each in said]
    return [] if any(occurrence(each, said) for each in found) else found


def _is_stray(wanted: str, said: str) -> bool:
    """As "no" is in "not", and "cat" in "education". "Run" may rightly begin "running"."""
    begins_a_word = re.search(rf"\b{re.escape(wanted)}", said)
    is_short = len(wanted) < SHORT or (len(wanted) == SHORT and not begins_a_word)
    return wanted.isdecimal() or (is_short and wanted.isascii())


def _only_denies(point: Point, text: str) -> bool:
    if NEGATION.search(point.claim) or not NEGATION.search(text):
        return False
    return set(_clauses_with(comparable(point.claim), text)) == {True}


def _clauses_with(wanted: str, text: str) -> list[bool]:
    """For each clause that has these words, whether it also has a negation."""
    parts = (clause for sentence in sentences(text) for clause in clauses(sentence))
    return [bool(NEGATION.search(part)) for part in parts if wanted and occurrence(wanted, comparable(part))]


def with_harm(found: pl.DataFrame, checks: pl.DataFrame, data: Data) -> pl.DataFrame:
    """A row for each model. It `harms` if it is sure, or the model has enough like it to undo a lead."""
    total = pl.len().over("task", "model", "scorer")
    answers = checks.select("task", "model", "item", "scorer", "evidence", answer="text", total=total)
    found = found.join(answers, ["scorer", "item", "answer"], maintain_order="left")
    found = found.with_columns(share=pl.len().over("task", "model", "scorer", "score") / pl.col("total"))
    boards = [] if found["sure"].all() else boards_in(data)
    held = pl.concat([table_of("claims"), *(board.standing.claims for board in boards)]).filter(fate="holds")
    # A pass that is lost harms the model that is ahead, and one that is gained helps the one behind.
    leads = pl.concat(
        held.select("task", "ci_low", model=side, score=score)
        for side, score in [("model_a", 1.0), ("model_b", 0.0)]
    )
    least = leads.group_by("task", "model", "score").agg(pl.min("ci_low"))
    found = found.join(least, ["task", "model", "score"], how="left", maintain_order="left")
    return found.with_columns(harms=pl.col("sure") | (pl.col("share") >= pl.col("ci_low")).fill_null(False))
