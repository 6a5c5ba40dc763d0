"""How the grid's verdicts, tables and figures give a size, so that they all give it alike."""

from dataclasses import dataclass

from benchproof.core.results import Estimate
from benchproof.core.wording import decimal, percent


@dataclass(frozen=True)
class Units:
    lowest: float
    highest: float

    @property
    def is_share(self) -> bool:
        return (self.lowest, self.highest) == (0, 1)

    @property
    def factor(self) -> int:
        return 100 if self.is_share else 1

    @property
    def name(self) -> str:
        return (
            "percentage points"
            if self.is_share
            else f"points on a scale of {self.lowest:g} to {self.highest:g}"
        )

    @property
    def answer(self) -> str:
        return "answer" if self.is_share else "drawing"

    @property
    def _in_a_sentence(self) -> str:
        return self.name if self.is_share else f"points (scale {self.lowest:g} to {self.highest:g})"

    def number(self, size: float | None, signed: bool = False) -> str:
        return decimal(None if size is None else size * self.factor, 1 if self.is_share else 2, signed)

    def signed(self, size: float | None) -> str:
        return self.number(size, signed=True)

    def size(self, size: float) -> str:
        return f"{self.number(size)} {self._in_a_sentence}"

    def setting(self, size: float) -> str:
        """A size that the user chose, as they wrote it."""
        return f"{size * self.factor:g} {self._in_a_sentence}"

    def score(self, score: float | None) -> str:
        return percent(score) if self.is_share else decimal(score)

    def estimate(
        self, name: str, value: float, low: float | None, high: float | None, matters: float
    ) -> Estimate:
        return Estimate(name, value, low, high, matters, "points" if self.is_share else self._in_a_sentence)
