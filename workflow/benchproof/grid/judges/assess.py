"""The step that turns the scores, and whichever extra calls were made, into the judges' tables."""

from pathlib import Path

import polars as pl

from benchproof.files.tables import load_table, write_table
from benchproof.grid.drawings.table import Drawings, with_fixed_names
from benchproof.grid.judges import panel, probes
from benchproof.grid.judges.findings import findings_from
from benchproof.grid.scores import load_scores
from benchproof.llm.calls import Model


def assess_judges(
    scores: Path,
    tables: list[Path],
    findings: Path,
    targets: dict[str, str],
    entries: list[Model],
    top_of_scale: float,
    alpha: float,
    repeats: Path | None = None,
    mirrored: Path | None = None,
    twins: Path | None = None,
) -> None:
    factors = list(targets)
    drawings = Drawings.of(load_scores(scores, factors), targets)

    def verdicts(path: Path | None) -> pl.DataFrame:
        return with_fixed_names(load_scores(path, factors), factors) if path else drawings.verdicts.clear()

    made = {
        "judge_agreement": panel.agreement_table(drawings, verdicts(repeats)),
        "judge_ceiling": panel.ceiling_table(drawings, top_of_scale),
        "judge_preferences": panel.preference_table(drawings, {entry["label"]: entry for entry in entries}),
    }
    if mirrored:
        made["mirror_facing"] = probes.mirror_facing_table(drawings, verdicts(mirrored))
        made["mirror_changes"] = probes.mirror_changes_table(drawings, verdicts(mirrored))
    if twins:
        made["known_answers"] = probes.known_answers_table(load_table(twins, ["judge"]))
    for path in tables:
        write_table(path, made[path.stem])
    findings_from(drawings, made, repeats is not None, alpha).save(findings)
