"""What every scorer is asked, and what it answers."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

Kind = Literal["no_on_screen_text", "mentions", "conveys", "avoids"]


class Check(NamedTuple):
    """One question about a text: a prompt, a shot, or a shot list's visuals with one shot a line.

    The target is None for `no_on_screen_text` and a promise for `conveys`. For `mentions` and `avoids`
    it is a word or phrase, or alternatives joined by "|".
    """

    kind: Kind
    target: str | None
    text: str

    @property
    def alternatives(self) -> list[str]:
        return [name.strip() for name in (self.target or "").split("|") if name.strip()]


class Finding(NamedTuple):
    """A score of 1.0 passes, 0.0 fails and None abstains.

    The evidence is the words relied on, verbatim. It is empty where the ruling rests on an absence.
    """

    score: float | None
    evidence: str


Scorer = Callable[[Sequence[Check]], list[Finding]]
