"""Keep text from becoming a formula when a table is opened in a spreadsheet."""

import re

# Apostrophes are matched too, so that `restore` gives back exactly what `defuse` was given.
_RISKY = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_NUMBER = re.compile(r"[+-]?\d+(?:\.\d+)?(?:e[+-]?\d+)?")


def defuse(text: str) -> str:
    return f"'{text}" if _RISKY.match(text) and not _NUMBER.fullmatch(text) else text


def restore(text: str) -> str:
    return text[1:] if text.startswith("'") and _RISKY.match(text, 1) else text
