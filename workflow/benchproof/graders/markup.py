"""Text without what only dresses it: Markdown, LaTeX and typography."""

import re
from unicodedata import normalize

TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u02bc", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-")
    | dict.fromkeys("\u200b\u2060\ufeff\u00ad", "")
    | {"\u2044": "/", "\u2014": " - "}
)
# NFKC alone would turn ten squared into 102, and two and a half into 21/2.
POWER = re.compile("[\u207b\u2070\u00b9\u00b2\u00b3\u2074-\u2079]+")
MIXED_FRACTION = re.compile(r"(?<=\d)(?=[\u00bc-\u00be\u2150-\u215e]|\\[dt]?frac)")
LATEX = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\{,\}", ","),
        (r"\\(?:text\w{0,6}|math\w{2,3}|mbox) ?\{([^{}]*)\}", r"\1"),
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
LINE_MARK = re.compile(r"^[ \t]*(?:#{1,6}|>|[-*+\u2022])[ \t]+", re.MULTILINE)
SPACES = re.compile(r"[ \t]{2,}")
FENCE = re.compile(r"```[\w+-]*\n|`")
MATH = re.compile(r"\$\$?([^\s$](?:[^$\n]{0,200}[^\s$])?)\$\$?(?!\d)|\$\$")


def typed(text: str) -> str:
    """As a plain keyboard would give it. Markdown stays."""
    if not text.isascii() or "\\" in text:
        text = POWER.sub(lambda power: f"^{power[0]}", MIXED_FRACTION.sub(" ", text))
        text = normalize("NFKC", text).translate(TYPOGRAPHY)
    if "\\" in text or "{,}" in text:
        for pattern, replacement in LATEX:
            text = pattern.sub(replacement, text)
    return text


def undressed(text: str) -> str:
    text = typed(text)
    if "`" in text:
        text = FENCE.sub("", text)
    if "*" in text or "_" in text:
        text = EMPHASIS.sub(r"\2", EMPHASIS.sub(r"\2", text))  # Twice, for italics inside bold.
    if "$" in text:
        text = MATH.sub(r"\1", text)
    return SPACES.sub(" ", LINE_MARK.sub("", text))


def comparable(text: str) -> str:
    """What two wordings share when they differ only in dress, letter case and spacing."""
    return " ".join(undressed(text).casefold().split())
