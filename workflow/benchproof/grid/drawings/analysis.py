"""What are the drawings like, and do the target's look memorised?"""

from collections.abc import Sequence
from dataclasses import dataclass

from benchproof.core.results import Result, Tables
from benchproof.grid.drawings import copies, faults, features, rankings, scenes
from benchproof.grid.drawings.findings import findings_from
from benchproof.grid.drawings.table import DRAWING, Drawings


@dataclass(frozen=True)
class Settings:
    targets: dict[str, str]
    scale: list[float]
    alpha: float
    unused: Sequence[str] = ()  # sentences that name the user's files that were left out


def analyse(tables: Tables, settings: Settings) -> Result:
    drawings, scale = Drawings.of(tables["scores"], settings.targets), settings.scale
    elements = features.elements_table(drawings)
    made = {
        "drawings": drawings.rows.select(*DRAWING, "status", "score", "picture"),
        "rankings": rankings.level_rankings(drawings, scale),
        "cell_ranking": rankings.cell_ranking(drawings, scale),
        "facing": features.facing_table(drawings),
        "elements": elements,
        "top_elements": features.top_elements(drawings, elements),
        "memorised_scenes": scenes.memorised_scenes(drawings),
        "copied_scenes": copies.copied_scenes(drawings, settings.alpha),
        "recognition": faults.recognition_table(drawings),
        "defects": faults.defects_table(drawings, scale),
        **faults.failure_tables(drawings),
    }
    findings = findings_from(drawings, made, faults.low_rating(scale), settings.alpha)
    findings.headlines += settings.unused
    return findings
