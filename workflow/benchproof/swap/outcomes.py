"""What one judge said about one pair, across the conditions."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from benchproof.swap.verdicts.wording import Choice

Outcome = Literal["consistent", "first_both", "second_both", "tie_one_order", "unparsed"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
# The first position's share of a win.
CREDIT: dict[Choice, float] = {"A": 1.0, "tie": 0.5, "B": 0.0}


@dataclass
class Judged:
    """Verdicts are screen positions, so "A" under `reversed` is a vote for response_b. None is unread."""

    pair: str
    original: Choice | None = None
    reversed: Choice | None = None
    repeats: list[Choice | None] = field(default_factory=list)
    variants: dict[str, Choice | None] = field(default_factory=dict)
    prompt: str = ""  # where it is known

    @property
    def lean(self) -> float | None:
        """From 1 (the first position won both times) through 0 (consistent) to -1."""
        if self.original is None or self.reversed is None:
            return None
        return CREDIT[self.original] + CREDIT[self.reversed] - 1

    @property
    def outcome(self) -> Outcome:
        named: dict[float | None, Outcome] = {
            None: "unparsed",
            0: "consistent",
            1: "first_both",
            -1: "second_both",
        }
        return named.get(self.lean, "tie_one_order")

    @property
    def flipped(self) -> bool | None:
        return None if self.lean is None else self.lean != 0

    @property
    def winner(self) -> str | None:
        """The response that won in both orders, if one did."""
        if self.outcome != "consistent":
            return None
        return {"A": "response_a", "B": "response_b"}.get(self.original or "", "tie")

    @property
    def repeats_changed(self) -> list[bool]:
        """For each repeat that can be compared with the original, whether it differs."""
        return [repeat != self.original for repeat in self.repeats if repeat and self.original]

    def changed_by(self, variant: str) -> bool | None:
        verdict = self.variants.get(variant)
        return verdict != self.original if verdict and self.original else None
