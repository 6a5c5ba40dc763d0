"""Break a model's name where a reader would: after a hyphen, slash, colon or underscore."""

import re
from textwrap import TextWrapper


class _NameWrapper(TextWrapper):
    wordsep_re = re.compile(r"(\s+|(?<=\w[-/:_]))")


def wrap(text: str, width: int) -> list[str]:
    return _NameWrapper(width).wrap(text)
