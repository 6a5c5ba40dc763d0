"""Keep text from becoming a formula when a table is opened in a spreadsheet: an apostrophe goes before it."""

import re

# Apostrophes are matched too, so that `restore` gives back exactly what was written.
RISKY = r"'*(?:[\t\r]|\s*[=+\-@])"
NUMBER = r"[+-]?\d+(?:\.\d+)?(?:e[+-]?\d+)?"
DEFUSED = re.compile(f"^'({RISKY})")


def restore(text: str) -> str:
    return DEFUSED.sub(r"\1", text) if text.startswith("'") else text
