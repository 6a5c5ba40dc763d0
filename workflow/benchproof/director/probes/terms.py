"""The words and numbers of a text, in a form that their other spellings share."""

import re
from functools import lru_cache

from benchproof.graders.numerals import TENS, UNITS

SPELT = UNITS.split() + [
    f"{ten}-{unit}".removesuffix("-zero") for ten in TENS.split() for unit in UNITS.split()[:10]
]
DIGITS = {word: str(value) for value, word in enumerate(SPELT)}
TERM = re.compile(
    rf"\d+(?:,\d{{3}})*(?:\.\d+)?|(?:{TENS.replace(' ', '|')})-(?:{'|'.join(SPELT[1:10])})\b|[^\W\d_]+", re.I
)
FUNCTION_WORDS = (
    "a an the this that these those there it its i we you he she they me us them my our your his her their "
    "is are was were be been am do does did has have had can may must will would should could s t "
    "of to in on at by for with from as into about and or but if so than then when which who what how not no "
    "any all each some please"
)
COMMON = frozenset(FUNCTION_WORDS.split())


@lru_cache(maxsize=50_000)
def key(term: str) -> str:
    """One key for "30", "30.0" and "Thirty", and one for "refund", "refunds" and "refunded"."""
    term = term.casefold()
    if term[0].isdecimal():
        plain = term.replace(",", "")
        return plain.rstrip("0").rstrip(".") if "." in plain else plain
    return DIGITS.get(term) or re.sub(r"(?<=\w{3})(?:ing|ed|es|e|s)$", "", term)


@lru_cache(maxsize=1024)
def keys(text: str) -> frozenset[str]:
    return frozenset(map(key, TERM.findall(text)))


def content_words(text: str) -> list[str]:
    return [term for term in TERM.findall(text) if term.casefold() not in COMMON]


def literal_words(pattern: str) -> str:
    r"""What a regular expression spells out: "30 days" from `(?i)\b30\s+[Dd]ays?`."""
    lettered = re.sub(r"\[([a-zA-Z])[a-zA-Z]\]", lambda pair: pair[1].lower(), pattern)
    plain = re.sub(r"(?<=\d)\\\.(?=\d)", ".", lettered)
    syntax = r"\\.|\[[^\]]*\]|\{[\d,]*\}|\(\?(?:P?<\w+>|[a-zA-Z-]*[:)])"
    return " ".join(TERM.findall(re.sub(syntax, " ", plain)))
