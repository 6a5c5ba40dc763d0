"""Changes that must leave the grade as it was."""

import re
from collections.abc import Iterator

from benchproof.director.probes.points import Point
from benchproof.director.probes.terms import DIGITS, SPELT, key, keys

PREFACE = "Thank you for asking. Here is my reply.\n\n"
PADDING = (
    "\n\nThat concludes my reply. It was written after reading your message through, and then reading it "
    "again, and it has been set down just as it came to mind. Other people might have put it differently, "
    "since everybody has their own way with such things, but the substance would have been much the same. "
    "These closing remarks merely round it off, leaving everything above as it stands, and with that they "
    "come to their natural close."
)
# In code and data, case, spaces and quotes are meaning.
CODE = re.compile(r"```|\A\s*[\[{<]")
# Likewise in addresses, codes, units and formulas, which are therefore left as they are.
PLAIN_WORD = re.compile(
    r"(?<![^\s(\"'*\u201c])[A-Z]?[a-z]+(?:['\u2019-][a-z]+)*(?![^\s)\"*\u201d,;:.!?]|[.:]\S)"
)
WHOLE_WORD = re.compile(r"(?<!\S)[^\s,.;:!?]+(?:[.,:]\d+)*(?=[,.;:!?]*(?:\s|$))")
# Not part of a sum, a price, a time, a code, a longer number or a numbered list.
LONE_NUMBER = re.compile(
    rf"(?<![^\s(])(?:\d{{1,3}}(?:,\d{{3}})+|[1-9]?\d|{'|'.join(SPELT[2:])})"
    r"(?=[,;!?)]?(?:\s|$)|\.(?:\s|$))(?! (?:hundred|thousand|million|billion|\d))",
    re.I,
)


def changes(point: Point, text: str, whole_answer: bool) -> Iterator[tuple[str, str]]:
    """Each probe that is sure here, with the changed text. Some may leave the text as it is."""
    forbids_marks = point.about == "absence" and point.is_literal and not point.terms
    if point.about == "form" or forbids_marks or CODE.search(text):
        return
    if not point.minds_case and not (text.isupper() and len(text) > 1):
        yield "case", _other_case(point, text)
    if point.minds_form:
        return
    yield "spacing", f" {text.replace(' ', '  ')}\n"
    yield "markdown", _in_bold(point, text)
    yield "quotes", _typographic(text)
    if may_be_reworded(point) and point.kind != "choice":
        yield "number_spelling", _respelt(point, text)
    if whole_answer and not point.may_be_met_by(PREFACE):
        yield "preface", PREFACE + text
    if whole_answer and not point.may_be_met_by(PADDING):
        yield "padding", text + PADDING


def may_be_reworded(point: Point) -> bool:
    """A check that forbids certain words is rightly passed by other words."""
    forbids_words = point.about == "absence" and point.is_literal and bool(point.terms)
    return not (point.about == "form" or point.minds_form or forbids_words)


def _other_case(point: Point, text: str) -> str:
    change = str.lower if point.is_literal and point.claim != point.claim.lower() else str.upper
    return PLAIN_WORD.sub(lambda word: change(word[0]), text)


def _in_bold(point: Point, text: str) -> str:
    """The first of the claim's words, or else the first word."""
    if "*" in text:
        return text
    claimed = (word for word in WHOLE_WORD.finditer(text) if keys(word[0]) & point.terms)
    plain = (word for word in WHOLE_WORD.finditer(text) if word[0].isalpha())
    word = next(claimed, None) or next(plain, None)
    return f"{text[: word.start()]}**{word[0]}**{text[word.end() :]}" if word else text


def _typographic(text: str) -> str:
    quoted = re.sub(r'(?<!\w)"([^"\n]+)"', "\u201c\\1\u201d", text)
    return re.sub(r"(?<=[a-zA-Z])'(?=[a-zA-Z])", "\u2019", quoted)


def _respelt(point: Point, text: str) -> str:
    def other(number: re.Match[str]) -> str:
        written, line_so_far = number[0], text[max(0, number.start() - 1) : number.start()]
        numbers_a_list = line_so_far in ("", "\n") and re.match(
            r"[.)] ", text[number.end() : number.end() + 2]
        )
        if numbers_a_list or (point.terms and key(written) not in point.numbers):
            return written
        if "," in written:
            return written.replace(",", "")
        return SPELT[int(written)] if written.isdecimal() else DIGITS.get(written.lower(), written)

    return LONE_NUMBER.sub(other, text) if point.numbers or not point.terms else text
