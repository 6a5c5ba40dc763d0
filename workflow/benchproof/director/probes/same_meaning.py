"""Changes that must leave the grade as it was."""

import re
from collections.abc import Iterator
from functools import lru_cache
from unicodedata import normalize

from benchproof.director.probes.points import Point
from benchproof.director.probes.terms import DIGITS, SPELT, key, keys
from benchproof.graders.language.criteria import NEGATION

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
MONTH = "January|February|March|April|May|June|July|August|September|October|November|December"
# Other ways to write a target, which any reader takes for the same.
VARIANTS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (rf"^(\d\d?) ({MONTH}),? (\d{{4}})", r"\2 \1, \3"),
        (rf"\b({MONTH}) (\d\d?),? (\d{{4}})", r"\2 \1 \3"),
        (r"(?<=\d) ?%", " percent"),
        (r"(?<=\d) per ?cent\b", "%"),
        (r"^\$(\d[\d,.]*)$", r"\1 dollars"),
        (r"^(\d{4}) ?[-\u2013] ?(\d{4})$", r"\1 to \2"),
        (r"(?<=[A-Za-z][a-z]{2})-(?=[A-Za-z][a-z]{2})", " "),
        (r"\b([A-Z])\.([A-Z])\.", r"\1\2"),
        (" & ", " and "),
    )
]
ACCENT = re.compile(r"(?<=[A-Za-z])[\u0300-\u036f]")
OFFERS = ((" ", " or "), (" or ", ""), (" or the ", ""))
ABOUT_SPELLING = re.compile(r"spel|accent|hyphen|punctuat|translat|abbreviat", re.I)


def changes(point: Point, text: str, whole_answer: bool) -> Iterator[tuple[str, str]]:
    """Each probe that is sure here, with the changed text. Some may leave the text as it is."""
    forbids_marks = point.about == "absence" and point.is_literal and not point.terms
    if point.about == "form" or forbids_marks or CODE.search(text):
        return
    if not point.minds_case and not (text.isupper() and len(text) > 1):
        yield "case", _recased(text, point.is_literal and point.claim != point.claim.lower())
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


def rewordings(point: Point, text: str) -> Iterator[tuple[str, str]]:
    """Right answers that a search for words may fail. They are made from one answer that passed."""
    if not point.grader or point.kind == "pattern" or point.minds_form or point.is_code or CODE.search(text):
        return
    claim, prompt = point.claim.strip(), point.check.prompt
    if point.about == "absence":
        # Only a rival that the prompt itself offers is sure to be a wrong answer, and not a banned word.
        offered = any(f"{before}{claim}{after}".lower() in prompt.lower() for before, after in OFFERS)
        if offered and claim.isalpha() and not (NEGATION.search(prompt) or "avoid" in prompt.lower()):
            article = "the " * (f"the {claim}".lower() in prompt.lower())
            yield "rival_denied", f"{text} It is not {article}{claim}."
    elif point.about == "claim" and claim and not (point.has_alternatives or ABOUT_SPELLING.search(prompt)):
        others = [pattern.sub(replacement, claim) for pattern, replacement in VARIANTS]
        others.append(normalize("NFC", ACCENT.sub("", normalize("NFD", claim))))
        for other in dict.fromkeys(others):
            yield "variant", text.replace(claim, other)
        takes_article = any(f"the {claim}".lower() in said.lower() for said in (prompt, *point.texts))
        if takes_article and claim[0].isalpha() and text.strip(". ").lower() == claim.lower():
            yield "variant", f"The {claim}."


def may_be_reworded(point: Point) -> bool:
    """A check that forbids certain words is rightly passed by other words."""
    forbids_words = point.about == "absence" and point.is_literal and bool(point.terms)
    return not (point.about == "form" or point.minds_form or forbids_words)


@lru_cache(maxsize=20_000)  # Each of an item's checks asks for the same.
def _recased(text: str, to_lower: bool) -> str:
    return PLAIN_WORD.sub(lambda word: word[0].lower() if to_lower else word[0].upper(), text)


def _in_bold(point: Point, text: str) -> str:
    """The first of the claim's words, or else the first word."""
    if "*" in text:
        return text
    claimed = (word for word in WHOLE_WORD.finditer(text) if keys(word[0]) & point.terms)
    plain = (word for word in WHOLE_WORD.finditer(text) if word[0].isalpha())
    word = next(claimed, None) or next(plain, None)
    return f"{text[: word.start()]}**{word[0]}**{text[word.end() :]}" if word else text


@lru_cache(maxsize=20_000)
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
