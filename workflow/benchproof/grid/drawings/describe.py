"""The step that turns scores.csv into the descriptive tables and their findings."""

from pathlib import Path

from benchproof.files.tables import write_table
from benchproof.grid.drawings import faults, features, rankings, scenes
from benchproof.grid.drawings.findings import findings_from
from benchproof.grid.drawings.table import DRAWING, Drawings
from benchproof.grid.scores import load_scores


def describe_drawings(
    scores: Path,
    tables: list[Path],
    findings: Path,
    targets: dict[str, str],
    scale: list[float],
    alpha: float,
) -> None:
    drawings = Drawings.of(load_scores(scores, list(targets)), targets)
    elements = features.elements_table(drawings)
    made = {
        "drawings": drawings.rows.select(*DRAWING, "status", "score", "picture"),
        "rankings": rankings.level_rankings(drawings, scale),
        "cell_ranking": rankings.cell_ranking(drawings, scale),
        "facing": features.facing_table(drawings),
        "elements": elements,
        "top_elements": features.top_elements(drawings, elements),
        "memorised_scenes": scenes.memorised_scenes(drawings),
        "recognition": faults.recognition_table(drawings),
        "defects": faults.defects_table(drawings, scale),
        "retries": faults.retries_table(drawings),
        "failures": faults.failures_table(drawings),
        "renderer_gaps": faults.renderer_gaps_table(drawings),
    }
    for path in tables:
        write_table(path, made[path.stem])
    findings_from(drawings, made, faults.low_rating(scale), alpha).save(findings)
