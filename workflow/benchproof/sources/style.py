"""The length and Markdown of an answer, which are all that a judge's audit keeps of it."""

import re
from typing import NamedTuple

_HEADER = re.compile(r"\n#{1,6}[ \t]")
_LIST_ITEM = re.compile(r"\n[ \t]*+(?:[-*+]|\d++\.)[ \t]")
_BOLD = re.compile(r"\*\*[^*\n]++\*\*|__[^_\n]++__")


class AnswerStyle(NamedTuple):
    length: int | None = None
    headers: int | None = None
    lists: int | None = None
    bold: int | None = None


NO_STYLE = AnswerStyle()


def style_of(text: object) -> AnswerStyle:
    """Marks inside blocks of code are not style. What is not text has no counts."""
    if not isinstance(text, str):
        return NO_STYLE
    prose = "".join(text.split("```")[::2]) if "`" in text else text
    bold = len(_BOLD.findall(prose)) if "**" in prose or "__" in prose else 0  # the slowest of the searches
    lines = "\n" + prose
    return AnswerStyle(len(text), len(_HEADER.findall(lines)), len(_LIST_ITEM.findall(lines)), bold)
