"""Can the grid's judges be trusted? From the scores, and whichever extra calls were made."""

from dataclasses import dataclass

import polars as pl

from benchproof.core.results import Result, Tables
from benchproof.core.scale import Scale
from benchproof.grid.drawings.table import Drawings, with_fixed_names
from benchproof.grid.judges import panel, probes
from benchproof.grid.judges.findings import findings_from
from benchproof.grid.judges.verdicts import verdicts_from
from benchproof.llm.calls import Model


@dataclass(frozen=True)
class Settings:
    targets: dict[str, str]
    entries: list[Model]
    scale: tuple[float, float]
    alpha: float
    margin: float = 0.25  # a judge's shift of a score that would matter


def analyse(tables: Tables, settings: Settings) -> Result:
    drawings = Drawings.of(tables["scores"], settings.targets)

    def ratings(name: str) -> pl.DataFrame:
        return with_fixed_names(tables.get(name, tables["scores"].clear()), drawings.factors)

    made = {
        "judge_agreement": panel.agreement_table(drawings, ratings("repeated_scores")),
        "judge_ceiling": panel.ceiling_table(drawings, settings.scale[1]),
        "judge_preferences": panel.preference_table(
            drawings, {each["label"]: each for each in settings.entries}
        ),
    }
    if "mirrored_scores" in tables:
        made["mirror_facing"] = probes.mirror_facing_table(drawings, ratings("mirrored_scores"))
        made["mirror_changes"] = probes.mirror_changes_table(
            drawings, ratings("mirrored_scores"), Scale(*settings.scale).span
        )
    if "control_twins" in tables:
        made["known_answers"] = probes.known_answers_table(tables["control_twins"])
    findings = findings_from(drawings, made, "repeated_scores" in tables, settings.alpha)
    findings.add(*verdicts_from(made, settings.alpha, settings.margin, Scale(*settings.scale)))
    return findings
