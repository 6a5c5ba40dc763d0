"""The root's CSS background, as shapes to put behind the drawing."""

import math
from collections.abc import Iterator
from itertools import pairwise
from xml.etree.ElementTree import Element

from benchproof.svg.css.colours import BLACK, Colour, as_rgba, colour
from benchproof.svg.css.values import (
    Box,
    Token,
    Tokens,
    UnresolvedError,
    angle,
    function,
    keyword,
    length,
    position,
    split,
)

SVG = "{http://www.w3.org/2000/svg}"
_EXTENTS = {"closest-side", "closest-corner", "farthest-side", "farthest-corner"}


def layers(images: Tokens, canvas: Box) -> Iterator[Element]:
    """From the back to the front."""
    for number, image in enumerate(reversed(images)):
        if function(image).removeprefix("repeating-") not in {"linear-gradient", "radial-gradient"}:
            raise UnresolvedError
        gradient = _gradient(image, canvas)
        gradient.attrib |= {"id": f"css-background-{number}", "gradientUnits": "userSpaceOnUse"}
        yield gradient
        yield cover(canvas, f"url(#{gradient.get('id')})")


def cover(canvas: Box, fill: str) -> Element:
    """Larger than the canvas, so that no edge is blended with white."""
    x, y, width, height = canvas
    outline = f"M{x - width} {y - height}h{3 * width}v{3 * height}h{-3 * width}Z"
    return Element(f"{SVG}path", {"d": outline, "fill": fill, "fill-opacity": "1", "stroke": "none"})


def _gradient(image: Token, box: Box) -> Element:
    shape, *stops = split(image.arguments)
    try:
        colour(shape[0], BLACK)
        shape, stops = [], [shape, *stops]
    except ValueError:
        pass
    if function(image).startswith("repeating-") or "in" in map(keyword, shape):
        raise UnresolvedError
    gradient, extent = (_linear if function(image) == "linear-gradient" else _radial)(shape, box)
    for offset, value in _stops(stops, extent):
        gradient.append(Element(f"{SVG}stop", {"offset": str(offset), "stop-color": as_rgba(value)}))
    return gradient


def _linear(direction: Tokens, box: Box) -> tuple[Element, float]:
    words = {*map(keyword, direction)}
    if "to" in words:
        across, down = ("right" in words) - ("left" in words), ("bottom" in words) - ("top" in words)
        turn = math.atan2(across * box.height, -down * box.width)
    else:
        turn = math.radians(angle(direction[0])) if direction else math.pi
    extent = abs(box.width * math.sin(turn)) + abs(box.height * math.cos(turn))
    (x, y), dx, dy = position([], box), math.sin(turn) * extent / 2, -math.cos(turn) * extent / 2
    ends = {"x1": x - dx, "y1": y - dy, "x2": x + dx, "y2": y + dy}
    return Element(f"{SVG}linearGradient", {name: str(end) for name, end in ends.items()}), extent


def _radial(shape: Tokens, box: Box) -> tuple[Element, float]:
    words = [*map(keyword, shape), "at"]
    x, y = position(shape[words.index("at") + 1 :], box)
    words = words[: words.index("at")]
    if not set(words) <= {"circle", "ellipse", *_EXTENTS}:
        raise UnresolvedError
    extent = next((word for word in words if word in _EXTENTS), "farthest-corner")
    pick = min if extent.startswith("closest") else max
    across, down = pick(x - box.x, box.x + box.width - x), pick(y - box.y, box.y + box.height - y)
    if "circle" in words:
        across = down = math.hypot(across, down) if extent.endswith("corner") else pick(across, down)
    elif extent.endswith("corner"):
        across, down = across * math.sqrt(2), down * math.sqrt(2)
    place = {"cx": "0", "cy": "0", "r": "1", "gradientTransform": f"matrix({across} 0 0 {down} {x} {y})"}
    return Element(f"{SVG}radialGradient", place), across


def _stops(stops: list[list[Token]], extent: float) -> Iterator[tuple[float, Colour]]:
    colours: list[Colour] = []
    placed: dict[int, float] = {0: 0}
    for token, *places in stops:
        for place in places or [None]:
            if (
                place
                and (place.type != "percentage" or not 0 <= place.value <= 100)
                and length(place, extent)
            ):
                raise UnresolvedError
            if place:
                placed[len(colours)] = max(length(place, extent) / extent, *placed.values())
            colours.append(colour(token, BLACK))
    placed.setdefault(len(colours) - 1, 1)
    for first, last in pairwise(sorted(placed)):
        step = (placed[last] - placed[first]) / (last - first)
        for n, (one, other) in enumerate(pairwise(colours[first : last + 1])):
            # CSS fades to a clear stop without passing through its colour, which is black.
            yield placed[first] + n * step, one if one[3] else (*other[:3], 0)
            yield placed[first] + (n + 1) * step, other if other[3] else (*one[:3], 0)
