"""Find the drawing in a model's reply, from which any reasoning has been taken out."""

import re

from benchproof.core.errors import UnreadableError

MAX_LENGTH = 4_000_000

# No pattern here can run past the next "<", so the search stays linear.
_MARK = re.compile(
    r"(?P<quoted>`</?svg[^<>`]*>`(?!`))|(?P<fence>^[ \t]*(?:```|~~~))|(?P<aside><!--|<!\[CDATA\[)"
    r"|(?P<open><(?:svg:)?svg(?=[\s>/])[^<>]*>?)|(?P<close></(?:svg:)?svg\s*>)",
    re.MULTILINE | re.IGNORECASE,
)
# Prose names tags too, but without attributes.
_SHAPE = re.compile(
    r"<(?:svg:)?(?:(?:path|rect|circle|ellipse|line|poly\w+|use|image|foreignObject)\s|text\b)"
)
_MARKUP_AFTER, _MARKUP_BEFORE = re.compile(r"\s*<[\w/]"), re.compile(r">\s*\Z")
_ENDS = {"<!--": "-->", "<![CDATA[": "]]>"}


def find_svg(text: str) -> str:
    """The last outermost <svg> with something in it. Earlier ones are drafts."""
    if len(text) > MAX_LENGTH:
        raise UnreadableError("too_large", f"the reply has more than {MAX_LENGTH:,} characters")
    spans, unclosed = _spans(text)
    drawings = [(start, end) for start, end in spans if _SHAPE.search(text, start, end)]
    start, end = drawings[-1] if drawings else (0, 0)
    # A final drawing that breaks off must not be replaced by its draft, nor by an <svg> nested in it.
    for opened, abandoned in unclosed:
        if opened >= end:
            begun_last = abandoned == len(text) and "xmlns" in text[opened : opened + 200]
            breaks_off = begun_last or bool(_SHAPE.search(text, opened, abandoned))
        else:
            breaks_off = abandoned >= end and bool(
                _MARKUP_AFTER.match(text, end) or _MARKUP_BEFORE.search(text, max(0, start - 200), start)
            )
        if breaks_off:
            raise UnreadableError("cut_off", "the last <svg> is never closed")
    if drawings:
        return text[start:end]
    if spans:
        raise UnreadableError("blank", "the <svg> holds no shape")
    raise UnreadableError("no_svg", "the reply holds no <svg>")


def _spans(text: str) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """The outermost closed elements, and the stretches that an unclosed one begins."""
    spans: list[tuple[int, int]] = []
    unclosed, opened, position = [], list[int](), 0
    last_end = {start: text.rfind(end) for start, end in _ENDS.items()}
    while mark := _MARK.search(text, position):
        position = mark.end()
        if mark["aside"] and opened and position <= last_end[aside := mark["aside"].upper()]:
            position = text.index(_ENDS[aside], position)
        elif mark["open"] and not mark["open"].endswith("/>"):
            opened.append(mark.start())
        elif mark["close"] and opened:
            start = opened.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, position))
        elif mark["fence"] and opened:
            unclosed.append((opened[0], mark.start()))
            opened.clear()
    return spans, unclosed + [(start, len(text)) for start in opened[:1]]
