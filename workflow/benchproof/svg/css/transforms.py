"""CSS transforms as the list in an SVG's `transform` attribute."""

import math

from benchproof.svg.css.values import (
    Box,
    Token,
    Tokens,
    UnresolvedError,
    angle,
    factor,
    function,
    keyword,
    length,
    split,
)

# In the order in which they apply.
PROPERTIES = ("translate", "rotate", "scale", "transform")
_SPATIAL = {"perspective", "matrix3d", "rotate3d"}


def transform_list(name: str, tokens: Tokens, box: Box, em: float) -> str:
    """The value of one of PROPERTIES. Percentages are of `box`."""
    if [*map(keyword, tokens)] == ["none"]:
        return ""
    if name == "rotate" and len(tokens) > 1:
        axis = keyword(tokens[0]) or "3d"
        return _step(f"rotate{axis}", tokens[1:], box, em)
    if name != "transform":
        return _step(name, tokens, box, em)
    return " ".join(_step(function(token), _arguments(token), box, em) for token in tokens)


def _arguments(token: Token) -> Tokens:
    if not function(token):
        raise ValueError("not a transform")
    return [argument for (argument,) in split(token.arguments)]


def _step(name: str, arguments: Tokens, box: Box, em: float) -> str:
    """With no perspective, depth changes nothing, and a turn about x or y only flattens."""
    match name, arguments:
        case ("translate" | "translatex", [x]):
            return f"translate({length(x, box.width, em)})"
        case ("translate" | "translate3d", [x, y, *_]):
            return f"translate({length(x, box.width, em)} {length(y, box.height, em)})"
        case ("translatey", [y]):
            return f"translate(0 {length(y, box.height, em)})"
        case ("scale" | "scale3d", [_, *_]):
            return f"scale({' '.join(str(factor(each)) for each in arguments[:2])})"
        case ("scalex" | "scaley", [by]):
            return _stretch(name == "scalex", factor(by))
        case ("rotate" | "rotatez", [by]):
            return f"rotate({angle(by)})"
        case ("rotatex" | "rotatey", [by]):
            return _stretch(name == "rotatey", math.cos(math.radians(angle(by))))
        case ("skew" | "skewx" | "skewy", [by]):
            return f"skew{'Y' if name == 'skewy' else 'X'}({angle(by)})"
        case ("skew", [x, y]):
            return f"matrix(1 {math.tan(math.radians(angle(y)))} {math.tan(math.radians(angle(x)))} 1 0 0)"
        case ("matrix", _) if len(arguments) == 6:
            return f"matrix({' '.join(str(factor(each)) for each in arguments)})"
        case ("translatez" | "scalez", [_]):
            return ""
    raise UnresolvedError("css_transforms") if name in _SPATIAL else ValueError("not a transform")


def _stretch(across: bool, by: float) -> str:
    return f"scale({by} 1)" if across else f"scale(1 {by})"
