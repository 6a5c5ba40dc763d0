"""Whether a media query holds for a still picture on an ordinary light screen."""

import operator
from contextlib import suppress

from benchproof.svg.css.values import Box, Tokens, UnresolvedError, keyword, length, significant, split

_SCREEN = {
    "prefers-color-scheme": "light",
    "prefers-reduced-motion": "no-preference",
    "prefers-contrast": "no-preference",
    "forced-colors": "none",
    "hover": "hover",
    "pointer": "fine",
}
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}


def holds(queries: Tokens, window: Box) -> bool:
    return any(_query(query, window) for query in split(queries))


def _query(tokens: Tokens, window: Box) -> bool:
    words = [keyword(token) for token in tokens]
    results = [
        _feature(significant(token.content), window)
        if token.type == "() block"
        else word in {"all", "screen"}
        for token, word in zip(tokens, words, strict=True)
        if word not in {"not", "only", "and", "or"}
    ]
    return (any(results) if "or" in words else all(results)) != (words[:1] == ["not"])


def _feature(tokens: Tokens, window: Box) -> bool:
    name = keyword(tokens[0]) if tokens else ""
    states = _SCREEN | {"orientation": "landscape" if window.width > window.height else "portrait"}
    if name in states:
        return keyword(tokens[-1]) == states[name] or (len(tokens) == 1 and name in {"hover", "pointer"})
    bound, _, side = name.rpartition("-")
    sign = {"min": ">=", "max": "<="}.get(bound) or "".join(token.serialize() for token in tokens[1:-1])
    if side in {"width", "height"} and sign in _COMPARISONS:
        with suppress(ValueError):
            return bool(_COMPARISONS[sign](getattr(window, side), length(tokens[-1])))
    raise UnresolvedError
