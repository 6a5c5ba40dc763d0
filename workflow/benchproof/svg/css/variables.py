"""Custom properties and var()."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from benchproof.svg.css.cascade import Declaration
from benchproof.svg.css.values import Tokens, UnresolvedError, function, significant, written

# Variables that each use the one before twice would otherwise fill the memory.
LONGEST_VALUE = 100_000

Variables = Mapping[str, str]


def variables_of(declarations: Iterable[Declaration], inherited: Variables) -> Variables:
    own = {each.name: each.value for each in declarations if each.name.startswith("--")}
    if not (
        own := {name: value for name, value in own.items() if written(value) not in {"inherit", "unset"}}
    ):
        return inherited
    known = {name: value for name, value in inherited.items() if name not in own}
    waiting = {name: value for name, value in own.items() if written(value) != "initial"}

    def value_of(name: str) -> str | None:
        if name in waiting:  # It is taken out first, so one that refers to itself has no value.
            with suppress(ValueError):
                known[name] = substituted(waiting.pop(name), value_of)
        return known.get(name)

    for name in list(waiting):
        value_of(name)
    return known


def substituted(tokens: Tokens, value_of: Callable[[str], str | None]) -> str:
    parts = []
    for token in significant(tokens):
        if function(token) == "var":
            name, *fallback = significant(token.arguments)
            if (value := value_of(name.serialize())) is None and not fallback:
                raise ValueError("the variable has no value")
            parts.append(substituted(fallback[1:], value_of) if value is None else value)
        elif function(token):
            parts.append(f"{token.name}({substituted(token.arguments, value_of)})")
        elif token.type == "() block":
            parts.append(f"({substituted(token.content, value_of)})")
        else:
            parts.append(token.serialize())
    if sum(map(len, parts)) > LONGEST_VALUE:
        raise UnresolvedError("css_variables")
    return " ".join(parts).replace(" ,", ",")
