"""A case's texts as the page shows them: of bounded length, with any change between two of them marked."""

import re
from difflib import SequenceMatcher

from benchproof.core.results import LONGEST_TEXT, Case
from benchproof.core.text import shortened

# A stretch of text, and the tag that marks it, if any.
Marked = list[tuple[str, str]]


def marked_texts(case: Case) -> dict[str, Marked]:
    texts = {heading: [(text, "")] for heading, text in case.texts.items()}
    if case.changed:
        texts |= dict(
            zip(case.changed, _compared(*(case.texts[heading] for heading in case.changed)), strict=True)
        )
    return {
        heading: [(shortened(text, LONGEST_TEXT), tag) for text, tag in parts if text]
        for heading, parts in texts.items()
    }


def _compared(before: str, after: str) -> tuple[Marked, Marked]:
    old, new = (re.findall(r"\w+|\W", shortened(text, LONGEST_TEXT)) for text in (before, after))
    steps = SequenceMatcher(None, old, new).get_opcodes()
    return (
        [("".join(old[start:end]), "" if step == "equal" else "del") for step, start, end, _, _ in steps],
        [("".join(new[start:end]), "" if step == "equal" else "ins") for step, _, _, start, end in steps],
    )
