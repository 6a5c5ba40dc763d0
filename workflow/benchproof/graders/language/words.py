"""Sentences, clauses and word forms of English text. Every piece returned is verbatim."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

import snowballstemmer

from benchproof.core.answers import Check

WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f])*")
SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|[\r\n]+")
# A comma alone does not end a clause, so that "no logos, labels or captions" stays whole.
CLAUSE_END = re.compile(
    r":(?!\s?none\b)|[()\u2013\u2014]|\s-\s"
    r"|,(?=\s(?:and\s)?(?:an?|the|his|her|its|their|s?he|they|we|no|not|with)\b)"
    r"|\s(?=(?:and\s(?:an?|the)|but|except|apart\sfrom|other\sthan|just|only|while|as|until|then|yet)\s)",
    re.I,
)
IRREGULAR_PLURALS = {
    "children": "child", "feet": "foot", "geese": "goose", "men": "man", "mice": "mouse",
    "people": "person", "teeth": "tooth", "women": "woman", "knives": "knife", "wives": "wife",
}  # fmt: skip
DERIVED_ENDING = re.compile(r"(?:light|lit|beam|shine|rise|set|drop|flake|fall|storm|(?<=(\w))\1y|y)s?$")


def alternatives(check: Check) -> list[str]:
    """The target of `mentions` or `avoids` is a word or phrase, or several joined by "|"."""
    return [name.strip() for name in (check.target or "").split("|") if name.strip()]


def sentences(text: str) -> list[str]:
    return _split(SENTENCE_END, text)


def clauses(sentence: str) -> list[str]:
    return _split(CLAUSE_END, sentence)


def windows(text: str, size: int) -> list[str]:
    """Cover the text with passages of at most `size` characters, which overlap by a quarter or so."""
    passages, start = [], 0
    while len(text) - start > size:
        end = _last_break(text, start + size * 3 // 4, start + size)
        passages.append(text[start:end])
        start = _last_break(text, end - size // 2, end - size // 4)
    return [passage.strip() for passage in [*passages, text[start:]] if WORD.search(passage)]


def _last_break(text: str, earliest: int, latest: int) -> int:
    """The best place to cut: a line's end, else a sentence's, a clause's or a word's."""
    for mark in ("\n", ". ", ", ", " "):
        if (place := text.rfind(mark, earliest, latest)) >= 0:
            return place + len(mark)
    return latest


def _split(boundary: re.Pattern[str], text: str) -> list[str]:
    return [piece.strip() for piece in boundary.split(text) if WORD.search(piece)]


@lru_cache(maxsize=50_000)
def lemma(word: str) -> tuple[str, str]:
    """A key that the inflections of a word share.

    The stem alone would join "animal" to "animation", and the bare root "pan" to "panes".
    """
    word = unicodedata.normalize("NFKC", word).lower()
    word = re.sub(r"(?<=[la])ves$", "f", IRREGULAR_PLURALS.get(word, word))
    root = re.sub(r"(?:ie[sd]?|e[sd]?|ings?|y|(?<!s)s)$", "", word)
    return snowballstemmer.stemmer("english").stemWord(word), re.sub(r"(.)\1$", r"\1", root)


def occurrences(names: Sequence[str], text: str, *, derived: bool = False) -> Iterator[slice]:
    """Where the text uses any of the names, in any inflection. With `derived`, "moonlit" names the moon."""
    words = list(WORD.finditer(text))
    forms = [{lemma(word[0])} for word in words]
    if derived:
        for word, known in zip(words, forms, strict=True):
            known.add(lemma(DERIVED_ENDING.sub("", word[0].lower())))
    for name in names:
        wanted = [lemma(word) for word in WORD.findall(name)]
        for start in range(len(words) - len(wanted) + 1 if wanted else 0):
            if all(form in forms[start + offset] for offset, form in enumerate(wanted)):
                yield slice(words[start].start(), words[start + len(wanted) - 1].end())
