"""Any text as plain ASCII that pdflatex sets with no package, and as a key or the name of a macro."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from benchproof.core.records import digest

_MATH = {
    **{"<": "<", ">": ">", "|": "|", "\\": r"\backslash", "{": r"\{", "}": r"\}", "~": r"\sim"},
    **{"\N{MINUS SIGN}": "-", "\N{MULTIPLICATION SIGN}": r"\times", "±": r"\pm", "≤": r"\leq", "≥": r"\geq"},
    **{"≈": r"\approx", "≠": r"\neq", "∞": r"\infty", "→": r"\rightarrow", "·": r"\cdot", "°": r"^\circ"},
}
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa mu nu xi pi rho sigma tau phi chi psi omega"
)
_MATH |= {unicodedata.lookup(f"GREEK SMALL LETTER {name}"): rf"\{name}" for name in _GREEK.split()}
_LETTERS = {"ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L"}
_LETTERS["\N{LATIN SMALL LETTER DOTLESS I}"] = "i"
_SYMBOLS = {
    **{sign: rf"\{sign}" for sign in "#$%&_"},
    # Braces keep these from joining a ligature, or from being read as an option of the row before.
    **{sign: f"{{{sign}}}" for sign in "[*`"},
    **{sign: rf"\ensuremath{{{code}}}" for sign, code in _MATH.items()},
    **{letter: rf"{{\{code}}}" for letter, code in _LETTERS.items()},
    **{"^": r"\^{}", '"': "''", "\u2018": "{`}", "\u2019": "'", "\u201c": "{``}", "\u201d": "''"},
    **{"\N{EN DASH}": r"\textendash{}", "\N{EM DASH}": r"\textemdash{}"},
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_DIGITS = ("Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")


def escape(text: str) -> str:
    """A character that TeX's standard fonts lack appears as its code point, such as [U+4E2D]."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    text = re.sub(r"(?<![^ (\[])-(?=\.?\d)", "\N{MINUS SIGN}", text)
    return re.sub(r"([-,])(?=\1)", r"\1{}", "".join(map(_character, text)))


def _character(character: str) -> str:
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    if " " <= character <= "~":
        return character
    parts = unicodedata.normalize("NFD", character)
    if parts[0].isascii() and parts[1:] in _ACCENTS:
        return rf"\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return f"{{[U+{ord(character):04X}]}}"


def key_of(phrase: str) -> str:
    """The phrase itself, but for code points in place of what TeX would obey or drop. No two share a key."""
    return re.sub(r"[^A-Za-z0-9 _.,:;/@+=()'*!?<>|&$-]|(?<= ) | \Z", lambda c: f"[U+{ord(c[0]):04X}]", phrase)


def macro_names(phrases: Sequence[str]) -> list[str]:
    """Letters only, and all different. Phrases that would share a name each get a suffix of their own.

    None of them keeps the plain name, so that a paper which used it stops and cannot print another's number.
    """
    names = [_spelt(phrase) for phrase in phrases]
    uses = Counter(names)
    return [name + _suffix(phrase) * (uses[name] > 1) for name, phrase in zip(names, phrases, strict=True)]


def _spelt(phrase: str) -> str:
    text = "".join(
        _LETTERS.get(c, c) for c in unicodedata.normalize("NFKD", phrase) if not unicodedata.combining(c)
    )
    text = re.sub(r"(?<=\d)\.(?=\d)", " point ", text).replace("+", " plus ")
    text = re.sub("[0-9]", lambda digit: f" {_DIGITS[int(digit[0])]} ", text)
    name = "".join(word[0].upper() + word[1:] for word in re.findall("[A-Za-z]+", text))
    return name if text.isascii() else name + _suffix(phrase)


def _suffix(phrase: str) -> str:
    return "X" + "".join(chr(ord("a") + int(digit, 16)) for digit in digest(phrase)[:8])
