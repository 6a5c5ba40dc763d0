"""The baseline: trigger words and word overlap, as in the DirectorBench pilot.

It is blind to negation, derived words and paraphrase on purpose. The rubric audit measures what that costs.
"""

import re
from collections.abc import Sequence

from benchproof.core.answers import Answer, Check, Grade
from benchproof.graders.language import criteria
from benchproof.graders.language.words import alternatives
from benchproof.graders.protocol import ABSTAINED, one_by_one

TRIGGERS = (
    "text", "super", "caption", "subtitle", "lower third", "title card", "end card", "slate", "logo",
    "lockup", "tagline", "slogan", "CTA", "URL", "hashtag", "callout", "label", "wrapper", "dial",
    "engraving", "sign", "signage", "handwriting", "screen", "number",
)  # fmt: skip


@one_by_one
def grade(answer: Answer, check: Check) -> Grade:
    if check.kind == "criterion":
        wanted = criteria.wanted(check.target or "")
        return _overlap(wanted, answer.text) if re.search(r"\w{4}", wanted) else ABSTAINED
    if check.kind == "conveys":
        return _overlap(check.target or "", answer.text)
    found = _find(TRIGGERS if check.kind == "no_on_screen_text" else alternatives(check), answer.text)
    return Grade(float(bool(found) == (check.kind == "mentions")), found)


def _find(names: Sequence[str], text: str) -> str:
    """The first of the names to occur as a whole word, with or without a regular ending."""
    for name in names:
        pattern = r"[\s-]+".join(map(re.escape, name.split()))
        if match := re.search(rf"\b{pattern}(?:e?s|{re.escape(name[-1])}?(?:ed|ing))?\b", text, re.I):
            return match.group()
    return ""


def _overlap(promise: str, text: str) -> Grade:
    """A promise is landed when most of its longer words recur. The evidence is the line with most of them."""
    words = set(re.findall(r"\w{4,}", promise.lower()))

    def shared(passage: str) -> int:
        return sum(bool(_find([word], passage)) for word in words)

    if shared(text) <= len(words) / 2:
        return Grade(0.0, "")
    return Grade(1.0, max(text.splitlines(), key=shared))
