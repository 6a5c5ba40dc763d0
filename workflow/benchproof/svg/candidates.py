"""Of several <svg> elements in a reply, tell the drawing from its drafts and from icons and snippets."""

import re
from collections.abc import Sequence

ICON_PIXELS = 64
# With no word to say what it is, a later <svg> is a snippet if the drawing has this many times its shapes.
SNIPPET_RATIO = 4
INTRODUCTION = 300

# Prose names tags too, but without attributes.
_SHAPE = re.compile(
    r"<(?:svg:)?(?:(?:path|rect|circle|ellipse|line|poly\w+|use|image|foreignObject)\s|text\b)"
)
_WIDTH = re.compile(r"""\swidth=["']?(\d{1,9}(?:\.\d+)?)(?:px)?["'\s>]""")
_VIEW_WIDTH = re.compile(r"""\sviewBox=["'] ?(?:[-\d.]+[ ,]+){2}(\d{1,9})""")
_IN_A_CONTROL = re.compile(r"<(?:button|label|summary)\b[^<>]*>(?:[^<>]|</?(?:span|i|div)\b[^<>]*>)*\Z", re.I)
_ELIDED = re.compile(
    r"(?:>|^)[ \t]*(?:\.\.\.|…)[ \t]*(?:<(?!/t)|$)|<!--\W{0,9}(?:existing|same as|previous)\b", re.I | re.M
)
_REPLACES = re.compile(r"\b(?:final|corrected|revised|fixed|improved|updated|better|again|simpl\w+)\b", re.I)
_OFFERS = re.compile(
    r"\b(?:for (?:example|instance)|e\.g|if you|you (?:can|could|may)|snippet|(?:fav)?icon|logo|thumbnail"
    r"|optional\w*|usage|tip|bonus|on its own|just the"
    r"|to (?:add|change|make|use|reuse|embed|animate|\w+ it))\b",
    re.I,
)


class Candidate:
    def __init__(self, text: str, start: int, end: int) -> None:
        self.text, self.start, self.end = text, start, end
        self.shapes = len(_SHAPE.findall(text, start, end))
        tag = text[start:end].partition(">")[0] + ">"
        width = _WIDTH.search(tag) or _VIEW_WIDTH.search(tag)
        self.width = float(width[1]) if width else None
        self.is_small = self.width is not None and self.width <= ICON_PIXELS
        self.introduction = text[max(0, start - INTRODUCTION) : start].rpartition("</svg>")[2]

    def is_offered_beside(self, drawing: "Candidate") -> bool:
        """Whether the reply gives it as an extra, or leaves part of it out."""
        is_extra = _OFFERS.search(self.introduction) and self.shapes < drawing.shapes
        return bool(
            is_extra or (self.shapes <= drawing.shapes and _ELIDED.search(self.text, self.start, self.end))
        )

    def replaces(self, drawing: "Candidate") -> bool:
        if self.is_offered_beside(drawing):
            return False
        if _REPLACES.search(self.introduction):
            return True
        is_icon = self.is_small and drawing.width and not drawing.is_small and self.shapes <= drawing.shapes
        return not is_icon and self.shapes * SNIPPET_RATIO > drawing.shapes


def final_drawing(candidates: Sequence[Candidate]) -> Candidate | None:
    paints_a_canvas = bool(candidates) and "</canvas>" in candidates[0].text
    drawing = None
    for candidate in candidates:
        if _IN_A_CONTROL.search(candidate.introduction) or (paints_a_canvas and candidate.is_small):
            continue
        if drawing is None or candidate.replaces(drawing):
            drawing = candidate
    return drawing
