"""Changes to an answer that passed, after which it no longer says what the check asks for."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from benchproof.director.probes.points import Entry, Point
from benchproof.director.probes.same_meaning import CODE
from benchproof.director.probes.terms import COMMON, TERM, key, keys
from benchproof.graders.language.criteria import MANNER, NEGATION

SENTENCE_BREAK = re.compile(r"((?<=[.!?;])\s+|\s*\n\s*)")
OPENING = re.compile(
    r"(?P<mark>(?:[-*\u2022]|\d+[.)]|#+) +)?(?:(?P<reply>yes|no)(?:[,.!:]\s*|$))?(?:(?:final )?answer: *)?",
    re.I,
)
AUXILIARY = re.compile(r"\b(?:is|are|was|were|will)\b")
# With any of these, a "not" after the verb might deny only a part.
COMPOUND = re.compile(
    r"[,:(\u2013\u2014]|\b(?:and|but|or|so|if|that|which|who|when|because|some|there)\b", re.I
)
RANGE = re.compile(r"\b(?:least|most|more|less|fewer|over|under|above|below|between|or|about|around)\b", re.I)
OPTION = re.compile(r"(?<![\w'])\(?([A-J])[).:] ")
OPPOSITES = {"yes": "no", "no": "yes", "true": "false", "false": "true"}


def changes(point: Point, text: str) -> Iterator[tuple[str, str]]:
    if point.about != "claim" or CODE.search(text):
        return
    yield "negated", _negated(point, text)
    if (
        point.numbers
        and not RANGE.search(point.claim)
        and not (point.has_alternatives and len(point.numbers) > 1)
    ):
        yield "number_changed", TERM.sub(lambda term: _another(point, term[0]), text)


def replacements(point: Point, neighbours: Sequence[Entry]) -> Iterator[tuple[str, str]]:
    """Whole answers that take the real one's place. Neither is sure unless the claim is known."""
    if point.about != "claim" or not point.terms:
        return
    unrelated = [
        entry
        for entry in neighbours
        if not any(point.may_be_met_by(other.claim) for other in entry.points if other.about != "absence")
    ]
    if options := _options(point, unrelated):
        yield "all_options", f"It could be {', '.join(options[:-1])} or {options[-1]}."
    # A thing that one film's shot must show may well be in another's, under any name.
    for entry in unrelated if point.kind != "mentions" else []:
        texts = next(
            (other.texts for other in entry.points if other.kind == point.kind), entry.points[0].texts
        )
        if texts and not point.may_be_met_by(f"{texts[0]} {'' if point.is_literal else entry.prompt}"):
            yield "other_answer", texts[0]
            return


def _negated(point: Point, text: str) -> str:
    """Deny the sentences that hold the claim or, where a paraphrase could hold it, all of them."""
    pieces = SENTENCE_BREAK.split(text.strip())
    holding = {piece for piece in pieces[::2] if point.is_literal and point.may_be_met_by(piece)}
    if any(NEGATION.search(piece) for piece in holding) and not NEGATION.search(point.claim):
        return text  # It may deny the claim already, and a second denial would make it right.

    def bears_on_it(sentence: str) -> bool:
        if holding or point.may_be_met_by(sentence):
            return not holding or sentence in holding
        is_courtesy = MANNER.search(sentence) and len(sentence.split()) <= 6
        return bool(re.search(r"[^\W_](?<!^\d)|^\d$", sentence)) and not (
            is_courtesy or sentence.endswith("?")
        )

    if not any(map(bears_on_it, pieces[::2])):
        return text
    pieces[::2] = [_denial(point, piece) if bears_on_it(piece) else piece for piece in pieces[::2]]
    return "".join(pieces)


def _denial(point: Point, sentence: str) -> str:
    opening = OPENING.match(sentence)
    assert opening  # Every part of it is optional.
    start, rest = opening["mark"] or "", sentence[opening.end() :]
    if opening["reply"]:
        start += OPPOSITES[opening["reply"].lower()].capitalize() + (". " if rest else ".")
    if not rest:
        return start
    verb = AUXILIARY.search(rest)
    if verb and not (COMPOUND.search(rest) or NEGATION.search(rest)):
        return f"{start}{rest[: verb.end()]} not{rest[verb.end() :]}"
    first, *others = rest.split()
    is_common = re.split(r"\W", first)[0].lower() in COMMON - {"i"} and bool(others)
    if len(others) < 3 and not (verb or is_common or "=" in rest):
        return f"{start}The answer is not {rest}"
    keeps_capital = not is_common and (
        first[1:] != first[1:].lower() or first == "I" or point.may_be_met_by(first)
    )
    return f"{start}It is not true that {rest[0] if keeps_capital else rest[0].lower()}{rest[1:]}"


def _another(point: Point, term: str) -> str:
    """30 becomes 130, which a search for the bare digits still finds."""
    return f"1{term if term[0].isdecimal() else key(term)}" if key(term) in point.numbers else term


def _options(point: Point, unrelated: Sequence[Entry]) -> list[str]:
    """Answers of which only one can be right, that one last."""
    claim = point.claim.strip().rstrip(".")
    if point.kind == "choice":
        letters = dict.fromkeys(OPTION.findall(point.check.prompt) or "ABCD")
        return [*(letter for letter in letters if letter != claim.upper()), claim]
    if claim.lower() in OPPOSITES:
        return [OPPOSITES[claim.lower()], claim]
    if point.has_alternatives or (point.numbers and RANGE.search(claim)):
        return []
    if point.numbers:
        shifted = [_shifted(point, claim, by) for by in (7, 15)]
        return (
            [*shifted, claim]
            if point.is_literal
            else [f"that {c[0].lower()}{c[1:]}" for c in (*shifted, claim)]
        )
    if point.kind not in ("equals", "contains", "python"):
        return []
    rivals = (other.claim for entry in unrelated for other in entry.points if other.kind == point.kind)
    chosen = [rival for rival in dict.fromkeys(rivals) if keys(rival) and not keys(rival) & point.terms][:2]
    return [*chosen, claim] if chosen else []


def _shifted(point: Point, claim: str, by: int) -> str:
    return TERM.sub(lambda t: str(Decimal(key(t[0])) + by) if key(t[0]) in point.numbers else t[0], claim)
