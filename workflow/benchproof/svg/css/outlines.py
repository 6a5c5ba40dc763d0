"""The box around an element, and the clipping shapes that are laid out in it."""

import math
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from fontTools.misc.transform import Identity, Transform
from fontTools.pens.boundsPen import BoundsPen
from fontTools.pens.transformPen import TransformPen
from fontTools.svgLib.path import parse_path

from benchproof.svg.css.values import (
    Box,
    Token,
    UnresolvedError,
    function,
    keyword,
    length,
    parsed,
    position,
    significant,
    split,
)

_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_UNMEASURED = {"text", "use", "svg", "foreignObject", "switch"}


def kind(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def numbers(text: str) -> list[float]:
    return [*map(float, _NUMBER.findall(text))]


def bounds(element: Element, viewport: Box) -> Box:
    """Around its geometry, in its own coordinates. Its children's CSS must be resolved already."""
    pen = BoundsPen(None)
    for path, transform in _paths(element, viewport):
        parse_path(path, TransformPen(pen, transform))
    left, top, right, bottom = pen.bounds or (0, 0, 0, 0)
    return Box(left, top, right - left, bottom - top)


def clipping_path(shape: Token, box: Box) -> str:
    """The outline of circle(), ellipse(), inset() or polygon()."""
    name, arguments = function(shape), significant(shape.arguments)
    words = [*map(keyword, arguments), "at"]
    sizes, centre = arguments[: words.index("at")], arguments[words.index("at") + 1 :]
    if name == "polygon":
        return "M" + " ".join("{} {}".format(*position(corner, box)) for corner in split(arguments)) + "Z"
    if name == "inset" and "round" not in words and sizes:
        sides = [*sizes, sizes[1]] if len(sizes) == 3 else (sizes * 4)[:4]
        top, right, bottom, left = map(length, sides, [box.height, box.width] * 2)
        return _rectangle(box.x + left, box.y + top, box.width - left - right, box.height - top - bottom)
    x, y = position(centre, box)
    nearest = min(x - box.x, box.x + box.width - x), min(y - box.y, box.y + box.height - y)
    if name == "circle" and not any(words[: len(sizes)]):
        radius = length(sizes[0], box.diagonal) if sizes else min(nearest)
        return _ellipse(x, y, radius, radius)
    if name == "ellipse" and not any(words[: len(sizes)]):
        across, down = map(length, sizes, [box.width, box.height]) if sizes else nearest
        return _ellipse(x, y, across, down)
    raise UnresolvedError


def _paths(element: Element, viewport: Box) -> Iterator[tuple[str, Transform]]:
    def size(name: str, whole: float) -> float:
        (token,) = parsed(element.get(name, "0"))
        return length(token, whole, bare=True)

    _, _, width, height = viewport
    match kind(element):
        case "g" | "a":
            for child in element:
                box = bounds(child, viewport) if child.get("display") != "none" else None
                if box and (box.width or box.height):
                    yield _rectangle(*box), _matrix(child)
        case "path":
            yield element.get("d", ""), Identity
        case "polygon" | "polyline":
            yield "M" + element.get("points", ""), Identity
        case "line":
            yield (
                f"M{size('x1', width)} {size('y1', height)} {size('x2', width)} {size('y2', height)}",
                Identity,
            )
        case "rect" | "image":
            sizes = map(size, ["x", "y", "width", "height"], [width, height] * 2)
            yield _rectangle(*sizes), Identity
        case "circle":
            radius = size("r", viewport.diagonal)
            yield _ellipse(size("cx", width), size("cy", height), radius, radius), Identity
        case "ellipse":
            yield _ellipse(*map(size, ["cx", "cy", "rx", "ry"], [width, height] * 2)), Identity
        case other if other in _UNMEASURED:
            raise UnresolvedError


def _matrix(element: Element) -> Transform:
    x, y = [*numbers(element.get("transform-origin", "")), 0, 0][:2]
    matrix = Transform().translate(x, y)
    for name, arguments in re.findall(r"(\w+)\s*\(([^()]*)\)", element.get("transform", "")):
        match name, numbers(arguments):
            case ("rotate", [degrees, *centre]):
                across, down = centre or (0, 0)
                matrix = (
                    matrix.translate(across, down).rotate(math.radians(degrees)).translate(-across, -down)
                )
            case ("skewX" | "skewY", [degrees]):
                matrix = matrix.skew(**{name[-1].lower(): math.radians(degrees)})
            case ("translate" | "scale", values):
                matrix = getattr(matrix, name)(*values[:2])
            case ("matrix", values):
                matrix = matrix.transform(values)
    return matrix.translate(-x, -y)


def _rectangle(x: float, y: float, width: float, height: float) -> str:
    return f"M{x} {y}h{width}v{height}h{-width}Z"


def _ellipse(x: float, y: float, across: float, down: float) -> str:
    arc = f"A{across} {down} 0 1 0"
    return f"M{x - across} {y}{arc} {x + across} {y}{arc} {x - across} {y}Z"
