"""CSS tokens, lengths and arithmetic. A ValueError means that a browser would ignore the value too."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import tinycss2

Token = Any  # tinycss2 has no type annotations.
Tokens = Sequence[Token]

FONT_SIZE = 16.0
PIXELS = {"px": 1, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "pt": 96 / 72, "pc": 16, "rem": FONT_SIZE}
DEGREES = {"deg": 1, "grad": 0.9, "rad": 180 / math.pi, "turn": 360}
SIDES = {"left": 0, "top": 0, "center": 0.5, "right": 1, "bottom": 1}
ARITHMETIC = {"calc", "min", "max", "clamp"}


class UnresolvedError(Exception):
    """A browser would draw this and we cannot. `gap` is the flag that the drawing gets."""

    def __init__(self, gap: str = "other_css") -> None:
        super().__init__(gap)
        self.gap = gap


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def diagonal(self) -> float:
        """What a percentage refers to when it has no direction."""
        return math.hypot(self.width, self.height) / math.sqrt(2)


def parsed(text: str) -> list[Token]:
    return significant(tinycss2.parse_component_value_list(text))


def significant(tokens: Tokens) -> list[Token]:
    return [token for token in tokens if token.type not in {"whitespace", "comment"}]


def written(tokens: Tokens) -> str:
    return " ".join(token.serialize() for token in tokens)


def keyword(token: Token) -> str:
    return token.lower_value if token.type == "ident" else ""


def function(token: Token) -> str:
    return token.lower_name if token.type == "function" else ""


def split(tokens: Tokens) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in significant(tokens):
        if token == ",":
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def length(token: Token, whole: float | None = None, em: float = FONT_SIZE, bare: bool = False) -> float:
    """In pixels. A percentage is of `whole`, and `bare` allows a number with no unit."""
    value, unit = quantity(token, whole, em)
    if unit == "%":
        raise UnresolvedError
    if unit != "px" and (unit or (value and not bare)):
        raise ValueError("not a length")
    return value


def angle(token: Token) -> float:
    value, unit = quantity(token)
    if unit != "deg" and (unit or value):
        raise ValueError("not an angle")
    return value


def factor(token: Token) -> float:
    value, unit = quantity(token)
    if unit not in {"", "%"}:
        raise ValueError("not a number")
    return value / 100 if unit else value


def position(tokens: Tokens, box: Box, em: float = FONT_SIZE) -> tuple[float, float]:
    """The point that "top right" or "50% 10px" names."""
    if len(tokens) > 2:
        raise UnresolvedError
    across, down = [*tokens, *parsed("center center")][:2]
    if keyword(across) in {"top", "bottom"} or keyword(down) in {"left", "right"}:
        across, down = down, across

    def along(token: Token, whole: float) -> float:
        return (
            SIDES[keyword(token)] * whole if keyword(token) in SIDES else length(token, whole, em, bare=True)
        )

    return box.x + along(across, box.width), box.y + along(down, box.height)


def quantity(token: Token, whole: float | None = None, em: float = FONT_SIZE) -> tuple[float, str]:
    """A number with its unit: px, deg, none, or % where there is no `whole`."""
    if token.type == "number":
        return token.value, ""
    if token.type == "percentage":
        return (token.value, "%") if whole is None else (token.value / 100 * whole, "px")
    if token.type == "dimension":
        if token.lower_unit in DEGREES:
            return token.value * DEGREES[token.lower_unit], "deg"
        if pixels := (PIXELS | {"em": em, "ex": em / 2}).get(token.lower_unit):
            return token.value * pixels, "px"
        raise UnresolvedError
    if token.type == "() block":
        return _sum(significant(token.content), whole, em)
    if function(token) in ARITHMETIC:
        values, units = zip(*(_sum(part, whole, em) for part in split(token.arguments)), strict=True)
        chosen = {"min": 0, "max": -1}.get(function(token), len(values) // 2)
        return sorted(values)[chosen], _one_unit(units)
    raise UnresolvedError if function(token) else ValueError("not a number")


def without_arithmetic(tokens: Tokens, whole: float | None, em: float) -> Iterator[str]:
    """The tokens as written, but with calc() and rem worked out, also inside other functions."""
    for token in tokens:
        if function(token) in ARITHMETIC or (token.type == "dimension" and token.lower_unit == "rem"):
            yield "{:.8g}{}".format(*quantity(token, whole, em))
        elif function(token):
            yield f"{token.name}({''.join(without_arithmetic(token.arguments, None, em))})"
        else:
            yield token.serialize()


def _sum(tokens: Tokens, whole: float | None, em: float) -> tuple[float, str]:
    terms: list[tuple[float, str]] = []
    for sign, token in zip(["+", *tokens[1::2]], tokens[::2], strict=True):
        value, unit = quantity(token, whole, em)
        if sign in ("+", "-"):
            terms.append((value if sign == "+" else -value, unit))
        elif sign == "*" or (sign == "/" and value):
            terms[-1] = terms[-1][0] * (value if sign == "*" else 1 / value), terms[-1][1] or unit
        else:
            raise ValueError("not arithmetic")
    return sum(value for value, _ in terms), _one_unit([unit for _, unit in terms])


def _one_unit(units: Sequence[str]) -> str:
    if len(set(units)) > 1:
        raise UnresolvedError
    return units[0]
