"""Changes to an answer that passed, after which it no longer says what the check asks for."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from benchproof.director.probes.points import Point, RubricItem
from benchproof.director.probes.same_meaning import CODE
from benchproof.director.probes.terms import COMMON, TERM, key, keys
from benchproof.graders.language.criteria import MANNER, NEGATION

SENTENCE_BREAK = re.compile(r"((?<=[.!?;])\s+|\s*\n\s*)")
# Its full stop may end no sentence.
ABBREVIATION = re.compile(
    r"\.(?= \w)(?:(?<=\b[DMJS]r.)|(?<=\bMrs.)|(?<=\bSt.)|(?<=\b[A-Z]\.[A-Z].)"
    r"|(?<=\w{3} [A-Z].)(?<!(?:tion|swer) ..))",
    re.I,
)
OPENING = re.compile(
    r"(?P<mark>(?:[-*\u2022]|\d+[.)]|#+) +)?(?:(?P<reply>yes|no)(?:[,.!:]\s*|$))?(?:(?:final )?answer: *)?",
    re.I,
)
AUXILIARY = re.compile(r"\b(?:is|are|was|were|will)\b")
# With any of these, a "not" after the verb might deny only a part.
COMPOUND = re.compile(
    r"[,:(\u2013\u2014]|\b(?:and|but|or|so|if|that|which|who|when|because|some|there)\b", re.I
)
# With any of these, even "It is not true that" leaves open which clause is denied.
CLAUSE_BREAK = re.compile(r"[,:]\s| \(|[\u2013\u2014]|\b(?:and|but|or|so|if|which|who|when|because)\b", re.I)
COMMAND = re.compile(
    r"(?:(?:please|just|simply) )?(?P<verb>use|try|run|call|send|bring|ask|write|add|take|go|choose|pick|set"
    r"|click|open|contact|keep|allow|spend|apply|select|install|put|make|give|visit|wait|pay|fit|check)"
    r"\b(?! of)",
    re.I,
)
# A pronoun, or a few words and then a finite verb.
SUBJECT_AND_VERB = re.compile(
    r"(?:i|we|you|he|she|it|they|there)\b"
    r"|.+ (?:is|are|was|were|will|can|must|should|may|ha[sd]|have|does|do|=) "
    r"|(?:(?:an?|the|your|our|this) (?:\S+ ){1,3}|\S+ )[a-z]+(?:s|ed) \w",
    re.I,
)
ARTICLES = frozenset(("a", "an", "the"))
RANGE = re.compile(r"\b(?:least|most|more|less|fewer|over|under|above|below|between|or|about|around)\b", re.I)
OPTION = re.compile(r"(?<![\w'])\(?([A-J])[).:] ")
OPPOSITES = {"yes": "no", "no": "yes", "true": "false", "false": "true"}


def changes(point: Point, text: str, is_stored: bool = False) -> Iterator[tuple[str, str]]:
    if point.about != "claim" or CODE.search(text):
        return
    yield "negated", _negated(point, text, is_stored)
    allows_others = RANGE.search(point.claim) or (point.has_alternatives and len(point.numbers) > 1)
    if point.numbers and not allows_others:
        yield "number_changed", TERM.sub(lambda term: _another(point, term[0]), text)


def replacements(point: Point, neighbours: Sequence[RubricItem]) -> Iterator[tuple[str, str]]:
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


def _negated(point: Point, text: str, is_stored: bool) -> str:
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

    if not (bearing := set(filter(bears_on_it, pieces[::2]))):
        return text
    denied = [_denial(point, piece, is_stored) if piece in bearing else piece for piece in pieces[::2]]
    if ABBREVIATION.search(text) or sum(map(bool, denied)) < sum(map(bool, pieces[::2])):
        return text if is_stored else _claim_denied(point, text) or text
    pieces[::2] = denied
    return "".join(pieces)


def _claim_denied(point: Point, text: str) -> str:
    """In place of an answer that has no clear denial: that of the claim alone, or of its clause."""
    if point.kind == "mentions":
        return f"There is no {point.claim.partition('|')[0]} in the shot."
    if not point.is_literal or point.kind in ("number", "choice", "equals") or keys(text) == point.terms:
        return _denial(point, point.claim)
    parts = (part.strip() for line in SENTENCE_BREAK.split(text) for part in CLAUSE_BREAK.split(line))
    return next(filter(None, (_denial(point, part) for part in parts if point.may_be_met_by(part))), "")


def _denial(point: Point, sentence: str, is_stored: bool = False) -> str:
    """Empty where it would be ambiguous, or no sentence that a model could write.

    Where the grade is stored, each sentence has one wording: "The answer is not" for a terse one, and
    "It is not true that" for any other. If that wording does not suit it, it is left out.
    """
    opening = OPENING.match(sentence)
    assert opening  # Every part of it is optional.
    start, rest = opening["mark"] or "", sentence[opening.end() :]
    if opening["reply"]:
        start += OPPOSITES[opening["reply"].lower()].capitalize() + (". " if rest else ".")
    if not rest.strip():
        return start
    verb = AUXILIARY.search(rest)
    if verb and not (COMPOUND.search(rest) or NEGATION.search(rest)):
        return f"{start}{rest[: verb.end()]} not{rest[verb.end() :]}"
    first, *others = rest.split()
    is_target = point.is_literal and keys(rest) - ARTICLES <= point.terms
    if CLAUSE_BREAK.search(rest) and (verb or not is_target):
        return ""
    if others and not verb and (command := COMMAND.match(rest)):
        is_unclear = is_target or NEGATION.search(rest)  # "Set theory" is no command.
        return (
            ""
            if is_unclear or is_stored
            else f"{start}Do not {command['verb'].lower()}{rest[command.end() :]}"
        )
    is_common = re.split(r"\W", first)[0].lower() in COMMON - {"i"} and bool(others)
    keeps_capital = not is_common and (
        first[1:] != first[1:].lower() or first == "I" or point.may_be_met_by(first)
    )
    within = rest if keeps_capital else rest[0].lower() + rest[1:]
    is_terse = len(others) < 3 and not (verb or is_common or "=" in rest)
    if others and (verb or not is_target) and SUBJECT_AND_VERB.match(rest):
        return "" if is_stored and is_terse else f"{start}It is not true that {within}"
    is_bare = is_target or not others or (first[0].isdecimal() and len(others) < 3)
    is_usable = is_bare and (is_terse or not is_stored)
    return f"{start}The answer is not {within if is_common else rest}" if is_usable else ""


def _another(point: Point, term: str) -> str:
    """30 becomes 130, which a search for the bare digits still finds."""
    return f"1{term if term[0].isdecimal() else key(term)}" if key(term) in point.numbers else term


def _options(point: Point, unrelated: Sequence[RubricItem]) -> list[str]:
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
