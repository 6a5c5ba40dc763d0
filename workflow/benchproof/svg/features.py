"""What a drawing's text alone shows: whether it uses CSS, and whether resvg will draw it wrongly."""

import re

# resvg draws these wrongly and says nothing, which is no fault of the model's.
_GAPS = {
    "foreign_object": re.compile(r"<foreignObject"),
    "animation": re.compile(r"<(?:animate\w*|set)\b|@keyframes"),
    "script": re.compile(r"<script\b"),
    "stroke_scaling": re.compile(r"pathLength\s*=|non-scaling-stroke"),
}
_FAMILIES = re.compile(r"""font-family\s*(?:=\s*("[^"]*|'[^']*)|:([^;}<>]{1,200}))""")
# For any other family resvg takes a serif face, even for Arial.
_KNOWN_FAMILY = re.compile(r"serif|monospace|cursive|fantasy|DejaVu|inherit|var\(")
_CSS = re.compile(
    r"style[\s=>]|filter\s*=|transform-origin|rebeccapurple|currentcolor|rem[\"']|font-size=.[a-z]"
    r"|(?:var|calc|min|max|clamp|rgba?|hsla?|hwb|lab|lch|color|mix|dark|circle|ellipse|inset|polygon)\("
)


def needs_resolving(svg: str) -> bool:
    """If not, it goes to resvg as it is."""
    return bool(_CSS.search(svg.lower()))


def evident_gaps(svg: str) -> list[str]:
    gaps = [name for name, pattern in _GAPS.items() if pattern.search(svg)]
    if not all(_KNOWN_FAMILY.search(families[0]) for families in _FAMILIES.finditer(svg)):
        gaps.append("substitute_font")
    return gaps
