"""Any CSS colour as sRGB. The matrices are those of CSS Color 4."""

import colorsys
import math
import re
from collections.abc import Callable, Sequence

from tinycss2 import color4

from benchproof.svg.css.values import Token, UnresolvedError, function, keyword, split

Colour = tuple[float, ...]  # red, green, blue and alpha, from 0 to 1
Channels = Sequence[float]
BLACK: Colour = (0, 0, 0, 1)

# resvg reads these itself. Rounding them afresh could change a picture's bytes.
_UNDERSTOOD = re.compile(
    r"#\w+|(?!rebeccapurple)[a-z]+"
    r"|(?:rgba?\((?:[\d. ,]+|[\d.]+%[ ,]+[\d.]+%[ ,]+[\d.]+%)"
    r"|hsla?\( ?[\d.]+, ?[\d.]+%, ?[\d.]+%)(?:, ?[\d.]+)?\)"
)
_OF_THE_SYSTEM = re.compile("canvas|button|field|highlight|accentcolor|(?:link|gray)text")
_D50_TO_D65 = (
    (0.955473, -0.023098, 0.063259),
    (-0.028370, 1.009995, 0.021041),
    (0.012314, -0.020508, 1.330366),
)
_XYZ_TO_RGB = (
    (3.240970, -1.537383, -0.498611),
    (-0.969244, 1.875968, 0.041555),
    (0.055630, -0.203977, 1.056972),
)
_P3_TO_RGB = ((1.224940, -0.224940, 0), (-0.042057, 1.042057, 0), (-0.019638, -0.078636, 1.098274))
_RGB_TO_LMS = ((0.412221, 0.536333, 0.051446), (0.211903, 0.680700, 0.107397), (0.088302, 0.281719, 0.629979))
_LMS_TO_OKLAB = (
    (0.210454, 0.793618, -0.004072),
    (1.977998, -2.428592, 0.450594),
    (0.025904, 0.782772, -0.808676),
)
_GREY = 0.0005  # With less chroma or saturation than this, a colour has no hue.


def paint(token: Token, current: Colour) -> str:
    """The colour as resvg can read it."""
    value = colour(token, current)
    if keyword(token) == "currentcolor":
        return "currentColor"
    return text if _UNDERSTOOD.fullmatch(text := token.serialize().lower()) else as_rgba(value)


def as_rgba(value: Colour) -> str:
    red, green, blue = (round(255 * min(1, max(0, channel))) for channel in value[:3])
    return f"rgba({red},{green},{blue},{value[3]:.4f})"


def colour(token: Token, current: Colour) -> Colour:
    if function(token) == "color-mix":
        return _mixed(split(token.arguments), current)
    if function(token) == "light-dark":
        (light,), _ = split(token.arguments)
        return colour(light, current)
    if (value := color4.parse_color(token)) is None:
        is_relative = function(token) and any(keyword(part) == "from" for part in token.arguments)
        if is_relative or _OF_THE_SYSTEM.match(keyword(token)):
            raise UnresolvedError("modern_colours")
        raise ValueError("not a colour")
    return current if value == "currentcolor" else (*_srgb(value), value.alpha)


def _srgb(value: color4.Color) -> Channels:
    if value.space in {"srgb", "hsl", "hwb"}:
        return tuple(value.to("srgb").coordinates)
    if value.space == "srgb-linear":
        linear = value.to(value.space).coordinates
    elif value.space == "display-p3":
        linear = _times(_P3_TO_RGB, _linear(value.to(value.space).coordinates))
    elif value.space in {"oklab", "oklch", "xyz-d65"}:
        linear = _times(_XYZ_TO_RGB, value.to("xyz-d65").coordinates)
    elif value.space in {"lab", "lch", "xyz-d50"}:
        linear = _times(_XYZ_TO_RGB, _times(_D50_TO_D65, value.to("xyz-d50").coordinates))
    else:
        raise UnresolvedError("modern_colours")
    return [12.92 * each if each <= 0.0031308 else 1.055 * each ** (1 / 2.4) - 0.055 for each in linear]


def _linear(rgb: Channels) -> Channels:
    return [each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in rgb]


def _oklab(rgb: Channels) -> Channels:
    return _times(_LMS_TO_OKLAB, [*map(math.cbrt, _times(_RGB_TO_LMS, _linear(rgb)))])


def _oklch(rgb: Channels) -> Channels:
    lightness, a, b = _oklab(rgb)
    return lightness, math.hypot(a, b), math.degrees(math.atan2(b, a))


def _hsl(rgb: Channels) -> Channels:
    hue, lightness, saturation = colorsys.rgb_to_hls(*rgb)
    return 360 * hue, 100 * saturation, 100 * lightness


def _times(matrix: Sequence[Channels], vector: Channels) -> Channels:
    return [sum(a * b for a, b in zip(row, vector, strict=True)) for row in matrix]


# How to reach each space from sRGB, and which of its channels is a hue.
_MIXING: dict[str, tuple[Callable[[Channels], Channels], int | None]] = {
    "srgb": (tuple, None),
    "srgb-linear": (_linear, None),
    "oklab": (_oklab, None),
    "oklch": (_oklch, 2),
    "hsl": (_hsl, 0),
}


def _mixed(arguments: Sequence[Sequence[Token]], current: Colour) -> Colour:
    if len(arguments) != 3 or len(arguments[0]) != 2 or (space := keyword(arguments[0][1])) not in _MIXING:
        raise UnresolvedError("modern_colours")
    colours, shares = [], []
    for part in arguments[1:]:
        (token,) = (token for token in part if token.type != "percentage")
        colours.append(colour(token, current))
        shares.append(next((token.value / 100 for token in part if token.type == "percentage"), None))
    first = shares[0] if shares[0] is not None else 0.5 if shares[1] is None else 1 - shares[1]
    total = first + (1 - first if shares[1] is None else shares[1])
    share = first / total
    alpha = share * colours[0][3] + (1 - share) * colours[1][3]
    weight = share * colours[0][3] / alpha if alpha else share
    convert, hue = _MIXING[space]
    one, other = convert(colours[0][:3]), convert(colours[1][:3])
    mixed = [weight * a + (1 - weight) * b for a, b in zip(one, other, strict=True)]
    if hue is not None:
        share = 0 if one[1] < _GREY else 1 if other[1] < _GREY else share
        mixed[hue] = (other[hue] + share * ((one[hue] - other[hue] + 180) % 360 - 180)) % 360
    return *_srgb(color4.Color(space, mixed, 1)), alpha * min(1, total)
