"""Text without what only dresses it: Markdown, HTML, LaTeX and typography."""

import html
import re
from functools import lru_cache
from unicodedata import normalize

from benchproof.replies.scripts import UNSPACED, UNSPACED_LETTER

TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u02bc", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-")
    | dict.fromkeys("\u200b\u200e\u200f\u2060\ufeff\u00ad", "")
    | {"\u2044": "/", "\u2014": " - ", "\u066b": ".", "\u066c": ","}
)
# NFKC alone would turn ten squared into 102, and two and a half into 21/2.
POWER = re.compile("[\u207b\u2070\u00b9\u00b2\u00b3\u2074-\u2079]+")
MIXED_FRACTION = re.compile(r"(?<=\d)(?=[\u00bc-\u00be\u2150-\u215e]|\\[dt]?frac)")
WIDE_COMMA = re.compile(r"(?<=\d)\uff0c(?=\d)(?!\d{3}(?!\d))")  # It parts two numbers, with no space.
OTHER_DIGIT = re.compile(r"[^\D0-9]")
LATEX = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\[dt]?frac(?:\{([^{}]*)\}|(\d))(?:\{([^{}]*)\}|(\d))", r"\1\2/\3\4"),
        (r"\\(?:[()\[\]!]|left\b|right\b|displaystyle\b)|\^(?:\\circ|\{\\circ\})", ""),
        (r"\\[,;: ]|\\q?quad\b", " "),
        (r"\\(?:times|cdot)\b", "\u00d7"),
        (r"\\approx\b", "\u2248"),
        (r"\\([$%&#_])", r"\1"),
    )
]
# The stars in 3*4 and 3 * 4, and the bar in snake_case, are not emphasis.
EMPHASIS = re.compile(
    r"(?<![\w*])(\*{1,3}|_{1,3})(?=[^\s*_])((?:(?! \1\w)[^\n]){1,400}?)(?<=[^\s*_])\1(?!\w)"
)
BOLD = re.compile(rf"(?<![^\W{UNSPACED}])\*\*([^*\n]+)\*\*")  # In Chinese it touches the words around it.
LINE_MARK = re.compile(r"^[ \t]*(?:#{1,6}|>|[-*+\u2022])[ \t]+", re.MULTILINE)
SPACES = re.compile(r"[ \t]{2,}")
FENCE = re.compile(r"```[\w+-]*\n|`")
MATH = re.compile(r"\$\$?([^\s$](?:[^$\n]{0,200}[^\s$])?)\$\$?(?!\d)|\$\$")
_STRUCK_OUT = re.compile(r"~~[^~\n]{1,80}~~|(?<=.)<s>[^<>]{1,80}</s>|<(del|strike)>[^<>]{1,80}</\1>", re.I)
_INLINE = "a|b|i|u|em|strong|span|code|mark|font|big|small|ins|kbd|tt|sup|sub"
_BLOCK = "p|div|h[1-6]|li|ul|ol|table|thead|tbody|tr|td|th|pre|center|html|body|summary|details"
_TAG = re.compile(rf"<(/?)(?:({_INLINE})|{_BLOCK}|br|hr)(\s[^<>=]{{1,30}}=[^<>]{{0,300}})? ?/?>", re.I)
_ENTITY = re.compile(r"&#?\w{1,8};")
_FONT = re.compile(
    r"\\(?:(?:text|math)[a-z]{0,6}|emph|fbox|mbox|underline|boldsymbol|bm|operatorname|(?:text)?color\{\w{1,20}\})"
    r" ?\{([^{}]{0,200})\}|\{\\(?:bf|it|rm) ([^{}]{0,200})\}"
)
_DEEPEST_FONT = 3
_SIGNS = {"gg": ">>", "ll": "<<", "gt": ">", "lt": "<", "succ": ">", "prec": "<", "approx": "≈", "quad": " "}
_COMMAND = re.compile(rf"\\(?:({'|'.join(_SIGNS)}|displaystyle|[Ll]arge)\b|[()]|([ ,;]))")


def typed(text: str) -> str:
    """As a plain keyboard would give it. Markdown stays."""
    if not text.isascii() or "\\" in text:
        text = POWER.sub(lambda power: f"^{power[0]}", MIXED_FRACTION.sub(" ", text))
        text = normalize("NFKC", WIDE_COMMA.sub(", ", text)).translate(TYPOGRAPHY)
    if "\\" in text or "{,}" in text:
        text = _without_fonts(text.replace("{,}", ","))
        for pattern, replacement in LATEX:
            text = pattern.sub(replacement, text)
    return text


@lru_cache(maxsize=256)  # A grader may ask for one reply several times, and for its target with each.
def undressed(text: str) -> str:
    text = typed(text)
    if "`" in text:
        text = FENCE.sub("", text)
    if "*" in text or "_" in text:
        text = EMPHASIS.sub(r"\2", EMPHASIS.sub(r"\2", text))  # Twice, for italics inside bold.
    if "**" in text and UNSPACED_LETTER.search(text):
        text = BOLD.sub(r"\1", text)
    if "$" in text:
        text = MATH.sub(r"\1", text)
    if "\n" in text or LINE_MARK.match(text):
        text = LINE_MARK.sub("", text)
    return SPACES.sub(" ", text) if "  " in text or "\t" in text else text


def comparable(text: str) -> str:
    """What two wordings share when they differ only in dress, letter case and spacing."""
    words = " ".join(undressed(text).casefold().split())
    if words.isascii():
        return words
    words = words.replace("i\u0307", "i").replace("\u0131", "i")  # Turkish has two, each with its capital.
    return OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), words)


def without_markup(text: str) -> str:
    r"""The text as it would be typeset, less what is struck out. \boxed{} stays, since it marks an answer."""
    text = _STRUCK_OUT.sub("", _ENTITY.sub(lambda entity: html.unescape(entity[0]), text))
    closed = {tag[2].lower() for tag in _TAG.finditer(text) if tag[1] and tag[2]}

    def untagged(tag: re.Match[str]) -> str:
        if not tag[2]:
            return "\n"
        # With nothing to enclose, <B> is a letter in brackets.
        encloses = tag[2].lower() in closed or tag.string[tag.end() : tag.end() + 1].isalnum()
        return "" if tag[3] or encloses else tag[0]

    text = _without_fonts(_TAG.sub(untagged, text))
    return _COMMAND.sub(lambda command: " " if command[2] else _SIGNS.get(command[1], ""), text)


def _without_fonts(text: str) -> str:
    for _ in range(_DEEPEST_FONT):
        text = _FONT.sub(r"\1\2", text)
    return text
