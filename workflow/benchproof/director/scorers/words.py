"""Sentences, clauses and word forms of English text. Every piece returned is verbatim."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import snowballstemmer

WORD = re.compile(r"[^\W_]+")
SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|[\r\n]+")
# A comma alone does not end a clause, so that "no logos, labels or captions" stays whole.
CLAUSE_END = re.compile(
    r"[:()\u2013\u2014]|\s-\s|,(?=\s(?:and\s)?(?:an?|the|his|her|its|their|s?he|they|we|no|not|with)\b)"
    r"|\s(?=(?:and\s(?:an?|the)|but|except|apart\sfrom|other\sthan|just|only|while|as|until|then|yet)\s)",
    re.I,
)
IRREGULAR_PLURALS = {
    "children": "child", "feet": "foot", "geese": "goose", "men": "man", "mice": "mouse",
    "people": "person", "teeth": "tooth", "women": "woman", "knives": "knife", "wives": "wife",
}  # fmt: skip
DERIVED_ENDING = re.compile(r"(?:light|lit|beam|shine|drop|flake|fall|(?<=(\w))\1y|y)s?$")


def sentences(text: str) -> list[str]:
    return _split(SENTENCE_END, text)


def clauses(sentence: str) -> list[str]:
    return _split(CLAUSE_END, sentence)


def _split(boundary: re.Pattern[str], text: str) -> list[str]:
    return [piece.strip() for piece in boundary.split(text) if WORD.search(piece)]


@lru_cache(maxsize=50_000)
def lemma(word: str) -> tuple[str, str]:
    """A key that the inflections of a word share.

    The stem alone would join "animal" to "animation", and the bare root "pan" to "panes".
    """
    word = re.sub(r"(?<=[la])ves$", "f", IRREGULAR_PLURALS.get(word.lower(), word.lower()))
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
