"""All that a run has found, as the findings and the limits need it."""

from dataclasses import dataclass

from benchproof.llm.calls import Model
from benchproof.swap.measures import Row
from benchproof.swap.outcomes import Judged
from benchproof.swap.pairs import Pair
from benchproof.swap.verdicts.table import Record


@dataclass(frozen=True)
class Audit:
    judges: list[Model]  # none for recorded replies
    candidates: list[Model]
    sides: list[str]  # what to call response_a and response_b; none among three models or more
    pairs: dict[str, Pair]  # none for recorded replies without swap.pairs
    manifest_sha256: str | None
    verdicts: list[Record]
    judged: dict[str, list[Judged]]
    summary: list[Row]
    variants: list[Row]
