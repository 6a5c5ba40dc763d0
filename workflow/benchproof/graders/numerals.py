"""The numbers in undressed text, however they are spelt."""

import re
from fractions import Fraction
from typing import NamedTuple

UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
SMALL = {word: value for value, word in enumerate(UNITS.split())}
SMALL |= {word: 10 * value for value, word in enumerate(TENS.split(), start=2)}
SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
MYRIADS = dict.fromkeys("万萬", 10**4) | dict.fromkeys("亿億", 10**8)
LONGEST_NUMERAL = 500

_SCALE = rf"(?:{'|'.join(SCALES)})\b"
_SMALL = rf"(?:(?:{TENS.replace(' ', '|')})(?:[ -](?:{'|'.join(UNITS.split()[1:10])}))?|{'|'.join(SMALL)})\b"
_SIGN = r"(?P<minus>(?<![\w)%-])-|\b(?:minus|negative) |(?<![^是为:])负 )?(?P<currency>[$€£¥₹])?"
_HUNDREDTHS = r"(?P<hundredths> ?[%¢]| per ?cent\b| cents?\b)?"
_DIGITS = (
    r"(?<![\w^.{/])(?<!\^-)(?<!\^\{-)(?:(?P<whole>\d{1,9}) (?=\d{1,3}/\d))?"
    r"(?P<digits>(?:(?!0)\d{1,3}(?:(?:,\d\d){0,3}(?:,\d{3})+|(?: \d{3})+)(?!\d)|\d+)(?:\.\d+)?|\.\d+)"
    r"(?:e(?P<exponent>[-+]?\d{1,3})\b| ?[\u00d7x*] ?10\^\{?(?P<power>-?\d{1,3})\}?"
    r"| ?/ ?(?P<below>\d+)(?!\.?\d))?"
    rf"(?: (?P<scale>{_SCALE}|[{''.join(MYRIADS)}]))?"
)
_WORDS = rf"\b(?P<words>(?:{_SMALL}|a(?= {_SCALE}))(?: {_SCALE}(?:(?: and|,)? {_SMALL})?){{0,12}})"
NUMERAL = re.compile(rf"{_SIGN}(?:{_DIGITS}|{_WORDS}){_HUNDREDTHS}")
WORD = re.compile(r"[a-z]+")
PRONOUN_BEFORE = re.compile(r"\b(?:which|this|that|no|the|any|each|every|an?|another|\w+(?:ful|ky|ood)) $")
PRONOUN_AFTER = re.compile(r" (?:of|another|can|could|might|must|may|would|should|moment|by one)\b")
# In 2^10, 2π, √2 and 2k, the 2 is not the value.
SYMBOL_AFTER = re.compile(
    r"\^| ?(?:\\?pi\b|π|\\?sqrt|√)|\.\d|k\b|[ -](?:hal(?:f|ves)|thirds?|quarters? of|and a half)\b"
    r"| ?(?:[千百](?![^\W\d万萬])|分[之の] ?\d)"
)
SYMBOL_BEFORE = re.compile(r"(?:√|sqrt\(?|(?:[万萬亿億]|\d 分[之の]|根号) )$")


class Numeral(NamedTuple):
    value: Fraction | None  # None if it is part of an expression that is not worked out here
    text: str
    start: int
    end: int
    in_hundredths: bool  # per cent, or cents
    is_money: bool
    in_words: bool
    also: tuple["Numeral", ...] = ()  # the same number as the reply restates it


def numerals(text: str) -> list[Numeral]:
    """The text is in lower case."""
    found = []
    for match in NUMERAL.finditer(text):
        start, end = match.span()
        if match["words"] == "one" and (
            PRONOUN_BEFORE.search(text, max(0, start - 20), start) or PRONOUN_AFTER.match(text, end)
        ):
            continue
        is_part = SYMBOL_AFTER.match(text, end) or SYMBOL_BEFORE.search(text, max(0, start - 5), start)
        value = None if is_part or end - start > LONGEST_NUMERAL else _value(match)
        in_hundredths, is_money, in_words = map(bool, match.group("hundredths", "currency", "words"))
        found.append(Numeral(value, match[0], start, end, in_hundredths, is_money, in_words))
    return found


def _value(match: re.Match[str]) -> Fraction | None:
    if match["words"]:
        value = Fraction(_spelt(match["words"]))
    else:
        digits = match["digits"].replace(",", "").replace(" ", "")
        value = Fraction(digits if "." in digits else int(digits))
        if exponent := match["exponent"] or match["power"]:
            value *= Fraction(10) ** int(exponent)
        if match["below"]:
            if not int(match["below"]):
                return None
            value = value / int(match["below"]) + int(match["whole"] or 0)
        if match["scale"]:
            value *= (SCALES | MYRIADS)[match["scale"]]
    return -value if match["minus"] else value


def _spelt(words: str) -> int:
    total = group = 0
    for word in WORD.findall(words):
        if word == "hundred":
            group = (group or 1) * 100
        elif word in SCALES:
            total, group = total + (group or 1) * SCALES[word], 0
        else:
            group += SMALL.get(word, 0)
    return total + group
