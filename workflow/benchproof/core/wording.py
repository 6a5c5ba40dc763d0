"""Numbers and lists as a sentence gives them."""

import re
from collections.abc import Iterable, Mapping, Sequence

NO_NUMBER = "n/a"


def decimal(value: float | None, places: int = 2, signed: bool = False) -> str:
    return NO_NUMBER if value is None else f"{value:{'+' if signed else ''}z.{places}f}"


def percent(share: float | None, places: int = 0) -> str:
    return NO_NUMBER if share is None else f"{share:z.{places}%}"


def dollars(amount: float | None) -> str:
    return "unknown" if amount is None else f"${amount:,.{4 if 0 < amount < 0.1 else 2}f}"


def p_value(p: float | None) -> str:
    return NO_NUMBER if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def some(names: Sequence[str], most: int = 5) -> str:
    """The first few of a long list."""
    return listed(names if len(names) <= most + 1 else [*names[:most], f"{len(names) - most:,} more"])


def at_most(most: int, lines: Iterable[str], rest: str) -> list[str]:
    """The first few lines, and one that says where the others are."""
    every = list(lines)
    return (
        every if len(every) <= most else [*every[: most - 1], f"... {len(every) - most + 1:,} more in {rest}"]
    )


def tallied(statuses: Mapping[str, int]) -> str:
    """ "2 cut off, 1 empty"."""
    return ", ".join(f"{count:,} {status.replace('_', ' ')}" for status, count in sorted(statuses.items()))


def first_sentence(text: str) -> tuple[str, str]:
    """With the rest."""
    first, *rest = re.split(r"(?<=[.?]) (?=[A-Z])", text, maxsplit=1)
    return first, "".join(rest)
