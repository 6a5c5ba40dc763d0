"""What becomes of each CSS property: an attribute, nothing, or a flag."""

import re
from typing import NamedTuple

from benchproof.svg.css import transforms
from benchproof.svg.css.colours import BLACK, Colour, paint
from benchproof.svg.css.values import (
    FONT_SIZE,
    Box,
    Token,
    Tokens,
    UnresolvedError,
    factor,
    function,
    keyword,
    length,
    parsed,
    significant,
    split,
    without_arithmetic,
    written,
)


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


COLOURS = _names("fill stroke color stop-color flood-color lighting-color")
GEOMETRY = {
    "circle": _names("cx cy r"),
    "ellipse": _names("cx cy rx ry"),
    "rect": _names("x y width height rx ry"),
    "image": _names("x y width height"),
    "path": _names("d"),
}
# resvg heeds these only in a `style` attribute.
STYLE_ONLY = _names("mix-blend-mode isolation font-kerning background-color")
PRESENTATION = COLOURS | _names("""
    alignment-baseline baseline-shift clip-path clip-rule color-interpolation-filters direction display
    dominant-baseline fill-opacity fill-rule filter flood-opacity font-family font-size font-stretch
    font-variant font-weight image-rendering letter-spacing marker-end marker-mid marker-start mask mask-type
    opacity overflow paint-order shape-rendering stop-opacity stroke-dasharray stroke-dashoffset
    stroke-linecap stroke-linejoin stroke-miterlimit stroke-opacity stroke-width text-anchor text-decoration
    text-rendering unicode-bidi vector-effect visibility word-spacing writing-mode transform-origin font-style
""")
_INHERITED = re.compile(
    r"fill|stroke|color|font|marker|text-(?:anchor|transform)|visibility|\w+-spacing|paint"
)
_INITIAL = {"fill": "black", "color": "black", "stroke": "none", "stroke-width": "1", "font-size": "medium"}
# These change nothing in a still picture. Animation has a flag of its own.
_HARMLESS = re.compile(
    r"(?:-\w+-|animation|transition|cursor|pointer-events|user-select|will-change|z-index|position"
    r"|top|left|right|bottom|margin|(?:min-|max-)?(?:width|height)|aspect-ratio|box-s|flex|grid|gap|align|justify"
    r"|place|float|tap-|line-height|text-align|vertical-align|enable-background|touch-action"
    r"|color-(?:scheme|rendering)|content"
    r"|object-|overflow-|transform-style|font-(?:smooth|display|feature|variation)|[rc]?[xy]$|[rd]$)"
)
# These do nothing on a shape, but frame the whole picture when they are on the root.
_OF_A_BOX = re.compile(r"border|padding|background")
_NEVER_NEGATIVE = _names("r rx ry width height")
_FONT_SIZES = {
    "xx-small": 9,
    "x-small": 10,
    "small": 13,
    "medium": 16,
    "large": 18,
    "x-large": 24,
    "xx-large": 32,
}
_FONT_WORDS = {"italic": "font-style", "oblique": "font-style", "small-caps": "font-variant"}


class Context(NamedTuple):
    """What an element's values are relative to."""

    viewport: Box
    em: float = FONT_SIZE
    colour: Colour = BLACK


def longhands(name: str, tokens: Tokens, kind: str, is_root: bool, context: Context) -> dict[str, str | None]:
    """The properties that a declaration sets. None takes one back to what it would be with no declaration."""
    if not tokens:
        raise ValueError("no value")
    word = keyword(tokens[0]) if len(tokens) == 1 else ""
    if name == "all" or (name, word) == ("color-scheme", "dark"):
        raise UnresolvedError
    if name in {"mask", "text-decoration"} and not (word or _address(tokens[0])):
        raise UnresolvedError
    if word in {"unset", "revert", "initial"} or (word == "inherit" and _INHERITED.match(name)):
        if word == "initial" and _INHERITED.match(name) and name not in _INITIAL:
            raise UnresolvedError
        return {name: _INITIAL.get(name) if word == "initial" else None}
    if name == "d" and kind == "path":
        return {name: _path(tokens[0])}
    whole = _whole(name, context)
    tokens = parsed(" ".join(without_arithmetic(tokens, whole, context.em)))
    if name in COLOURS:
        return {name: _paint(tokens, context)}
    if name in GEOMETRY.get(kind, ()) or (is_root and name in {"width", "height"}):
        if word == "auto":
            return {}
        if name in _NEVER_NEGATIVE and written(tokens).startswith("-"):
            raise ValueError("a negative size")
        return {name: _size(tokens, whole, context)}
    if name.endswith("opacity") and word != "inherit":
        factor(tokens[0])  # to see that it is one
    if name in transforms.PROPERTIES:
        transforms.transform_list(name, tokens, context.viewport, context.em)  # to see that it is valid
        return {name: written(tokens)}
    if name == "font":
        return _font(tokens)
    if name == "font-size":
        return {name: str(_FONT_SIZES.get(word) or word or _size(tokens, whole, context))}
    if name == "marker":
        return {f"marker-{place}": _plain(tokens, context) for place in ("start", "mid", "end")}
    if is_root and name in {"background", "background-color", "background-image"}:
        return _background(name, tokens, context)
    if name in PRESENTATION | STYLE_ONLY - {"background-color"} | {"transform-box", "text-transform"}:
        return {name: written(tokens) if name == "font-family" else _plain(tokens, context)}
    is_off = word in {"none", "normal"} or written(tokens) in {"0", "0px"}
    if is_off or _HARMLESS.match(name) or (_OF_A_BOX.match(name) and not is_root):
        return {}
    raise UnresolvedError


def _whole(name: str, context: Context) -> float | None:
    if name in {"x", "cx", "rx", "width"}:
        return context.viewport.width
    if name in {"y", "cy", "ry", "height"}:
        return context.viewport.height
    return {"r": context.viewport.diagonal, "font-size": context.em}.get(name)


def _size(tokens: Tokens, whole: float | None, context: Context) -> str:
    (token,) = tokens
    length(token, whole, context.em, bare=True)  # to see that it is one
    return written(tokens).lower()


def _path(token: Token) -> str:
    if function(token) != "path":
        raise ValueError("not a path")
    (data,) = significant(token.arguments)
    return str(data.value)


def _address(token: Token) -> str | None:
    if function(token) == "url":
        return f"url({token.arguments[0].value})"
    return f"url({token.value})" if token.type == "url" else None


def _paint(tokens: Tokens, context: Context) -> str:
    if len(tokens) > (2 if _address(tokens[0]) else 1):
        raise ValueError("not a paint")
    words = {"none", "inherit", "context-fill", "context-stroke"}
    return " ".join(
        _address(token) or (keyword(token) if keyword(token) in words else paint(token, context.colour))
        for token in tokens
    )


def _plain(tokens: Tokens, context: Context) -> str:
    """As resvg wants it: keywords in lower case, addresses with no quotes, and a shadow's colour in sRGB."""

    def part(token: Token, in_shadow: bool = False) -> str:
        if function(token) == "drop-shadow":
            return f"drop-shadow({' '.join(part(each, True) for each in significant(token.arguments))})"
        if in_shadow and token.type in {"function", "ident"}:
            return paint(token, context.colour)
        if token.type == "dimension" and token.lower_unit in {"vw", "vh", "vmin", "vmax", "ch"}:
            raise UnresolvedError
        is_camel = keyword(token).startswith(("crisp", "optimize", "geometric", "srgb", "linear"))
        return _address(token) or (not is_camel and keyword(token)) or str(token.serialize())

    return " ".join(map(part, tokens)).replace(" ,", ",")


def _font(tokens: Tokens) -> dict[str, str | None]:
    fields: dict[str, str | None] = dict.fromkeys(["font-style", "font-variant", "font-weight"], "normal")
    for place, token in enumerate(tokens):
        if token.type in {"dimension", "percentage"} or keyword(token) in _FONT_SIZES:
            if family := tokens[place + (3 if tokens[place + 1 : place + 2] == ["/"] else 1) :]:
                size = _FONT_SIZES.get(keyword(token)) or token.serialize()
                return fields | {"font-size": str(size), "font-family": written(family)}
        elif keyword(token) != "normal":
            fields[_FONT_WORDS.get(keyword(token), "font-weight")] = token.serialize().lower()
    raise ValueError("a font needs a size and a family")


def _background(name: str, tokens: Tokens, context: Context) -> dict[str, str | None]:
    images, fill = [], None
    for token in (token for layer in split(tokens) for token in layer):
        if function(token).endswith("gradient") or _address(token):
            images.append(token)
        elif token.type in {"dimension", "percentage"}:
            raise UnresolvedError
        elif (
            keyword(token) not in {"none", "no-repeat", "repeat", "center", "cover", "fixed"} and token != "/"
        ):
            fill = paint(token, context.colour)
    fields = {"background-color": fill, "background-image": written(images) or None}
    return {key: value for key, value in fields.items() if name in {key, "background"}}
