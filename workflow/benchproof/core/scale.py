"""The range of a score, and how to print one."""

from typing import NamedTuple, Self

from benchproof.core.results import Estimate
from benchproof.core.wording import NO_NUMBER, decimal, percent

USUAL = [(0, 1), (1, 5), (0, 5), (1, 10), (0, 10), (0, 100)]


class Scale(NamedTuple):
    low: float = 0
    high: float = 1

    @classmethod
    def holding(cls, least: float, most: float) -> Self:
        """Where none is stated: the narrowest usual one that holds the scores, or else their range."""
        usual = (cls(low, high) for low, high in USUAL if low <= least and most <= high)
        return next(usual, cls(least, most) if least < most else cls(least - 1, most + 1))

    @property
    def span(self) -> float:
        return self.high - self.low

    @property
    def in_shares(self) -> bool:
        return self == (0, 1)

    @property
    def unit(self) -> str:
        """Of a difference."""
        return (
            "percentage points" if self.in_shares else f"points on a scale of {self.low:g} to {self.high:g}"
        )

    def score(self, value: float | None, places: int = 1) -> str:
        return percent(value, places) if self.in_shares else decimal(value)

    def change(self, value: float | None, signed: bool = True) -> str:
        if value is None:
            return NO_NUMBER
        return decimal(100 * value, 1, signed) if self.in_shares else decimal(value, 2, signed)

    def tick(self, difference: float) -> str:
        return f"{difference * (100 if self.in_shares else 1):z.4g}"

    def size(self, difference: float) -> str:
        """For the middle of a sentence."""
        return f"{self.change(difference, signed=False)} {self._points}"

    def setting(self, difference: float) -> str:
        """A size that the user chose, as they wrote it."""
        return f"{self.tick(difference)} {self._points}"

    def estimate(self, name: str, value: float, low: float, high: float, margin: float) -> Estimate:
        """Of a difference."""
        return Estimate(name, value, low, high, margin, "points" if self.in_shares else self._points)

    @property
    def _points(self) -> str:
        return self.unit if self.in_shares else f"points (scale {self.low:g} to {self.high:g})"
