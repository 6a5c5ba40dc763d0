"""Find the drawing in a model's reply, from which any reasoning has been taken out."""

import re

from benchproof.core.errors import UnreadableError
from benchproof.svg.candidates import Candidate, final_drawing

MAX_LENGTH = 4_000_000

# No pattern here can run past the next "<", so the search stays linear.
_MARK = re.compile(
    r"(?P<quoted>`</?svg[^<>`]*>`(?!`))|(?P<fence>^[ \t]*(?:```|~~~))|(?P<aside><!--|<!\[CDATA\[)"
    r"|(?P<open><(?:svg:)?svg(?=[\s>/])[^<>]*>?)|(?P<close></(?:svg:)?svg\s*>)",
    re.MULTILINE | re.IGNORECASE,
)
_MARKUP_AFTER, _MARKUP_BEFORE = re.compile(r"\s*<[\w/]"), re.compile(r">\s*\Z")
_ENDS = {"<!--": "-->", "<![CDATA[": "]]>"}
_STYLE = re.compile(r"<style[^<>]*>([^<]*)</style>", re.IGNORECASE)
_NAMES = re.compile(r"""\s(?:class|id)=["']([^"'<>]*)""")


def find_svg(text: str) -> str:
    """The last outermost <svg> with shapes that is no icon or snippet. Earlier ones are drafts."""
    if len(text) > MAX_LENGTH:
        raise UnreadableError("too_large", f"the reply has more than {MAX_LENGTH:,} characters")
    spans, unclosed = _spans(text)
    candidates = [each for span in spans if (each := Candidate(text, *span)).shapes]
    drawing = final_drawing(candidates)
    start, end = (drawing.start, drawing.end) if drawing else (0, 0)
    # A final drawing that breaks off must not be replaced by its draft, nor by an <svg> nested in it.
    for opened, abandoned in unclosed:
        if opened >= end:
            begun_last = abandoned == len(text) and "xmlns" in text[opened : opened + 200]
            piece = Candidate(text, opened, abandoned)
            is_snippet = drawing and abandoned < len(text) and piece.is_offered_beside(drawing)
            breaks_off = begun_last or bool(piece.shapes and not is_snippet)
        else:
            breaks_off = abandoned >= end and bool(
                _MARKUP_AFTER.match(text, end) or _MARKUP_BEFORE.search(text, max(0, start - 200), start)
            )
        if breaks_off:
            raise UnreadableError("cut_off", "the last <svg> is never closed")
    if drawing:
        return _with_page_styles(text, start, end)
    if candidates:
        raise UnreadableError("no_svg", "the reply's only <svg> is an icon on a web page")
    if spans:
        raise UnreadableError("blank", "the <svg> holds no shape")
    raise UnreadableError("no_svg", "the reply holds no <svg>")


def _with_page_styles(text: str, start: int, end: int) -> str:
    """A drawing on a web page may take its colours from the style sheet in the page's head."""
    svg, before = text[start:end], text[:start].rpartition("```")[2].partition("<svg")[0]
    sheet = "".join(_STYLE.findall(before)).replace("]]>", "")
    names = {name for listed in _NAMES.findall(svg) for name in listed.split()} if sheet else set()
    if names.isdisjoint(re.findall(r"[.#]([\w-]+)", sheet)) and not (sheet and "var(--" in svg):
        return svg
    return svg.replace(">", f"><style><![CDATA[{sheet}]]></style>", 1)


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
