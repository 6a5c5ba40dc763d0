"""What a scorer made of each question, as it passes from one step to the next."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple, Self

from benchproof.director.scorers.interface import Check, Finding
from benchproof.files.records import read_json, write_json


class Ruling(NamedTuple):
    """Only the status `ok` has a score. The cause says why another has none."""

    score: float | None
    evidence: str
    status: Literal["ok", "abstained", "scorer_failed", "missing"]
    cause: str = ""

    @classmethod
    def of(cls, finding: Finding) -> Self:
        return cls(*finding, "abstained" if finding.score is None else "ok")


def save_rulings(path: Path, rulings: Mapping[Check, Ruling]) -> None:
    write_json(path, list(rulings.items()))


def load_rulings(path: Path) -> dict[Check, Ruling]:
    return {Check(*check): Ruling(*ruling) for check, ruling in read_json(path)}
