"""copied_scenes.csv: whether one model draws the famous prompt the same way again and again."""

import numpy as np
import polars as pl

from benchproof.checks.decide import decide, more_needed
from benchproof.core.results import Case, Estimate, Result, Row, Unchecked, Verdict
from benchproof.core.wording import counted, p_value, percent
from benchproof.files.tables import table_of
from benchproof.grid.drawings.table import LEVELS, Drawings, items
from benchproof.report.wording import add_table, with_interval
from benchproof.stats.holm import holm
from benchproof.stats.likeness import alike, likeness

QUESTION = "Does the model repeat one scene for the famous prompt?"
# Copies are at least this alike, allowing for an extractor that misses a thing now and then.
COPIES = 0.9
# A model whose drawings are alike whatever the prompt copies nothing unless they are so much more alike here.
MORE_ALIKE = 0.2
SHOWN = 6


def copied_scenes(drawings: Drawings, alpha: float) -> pl.DataFrame:
    """A row for each model with a described drawing of the famous prompt. A scene is scenery and facing."""
    described = drawings.rows.filter(pl.any_horizontal(pl.col("elements", "facing").is_not_null())).select(
        "model",
        famous=drawings.is_target,
        prompt=pl.struct(LEVELS).rank("dense") - 1,
        scene=pl.concat_list(items("elements"), pl.format("; facing {}", pl.col("facing").fill_null(""))),
    )
    if not described["famous"].any():
        return table_of("grid/copied_scenes")
    models, famous = described["model"].unique().sort().to_list(), described.filter("famous")["prompt"][0]
    cells = np.tile(alike([]), (len(models), described["prompt"].n_unique(), 1))
    for model, prompt, scenes in described.group_by("model", "prompt").agg("scene").iter_rows():
        cells[models.index(model), prompt] = alike(scenes)
    tests, (count, observed, _) = likeness(cells, famous, alpha), cells[:, famous].T
    columns = {
        "model": models,
        "drawings": count.astype(int),
        "likeness": observed,
        "ci_low": np.maximum(observed - tests.half_width, 0),
        "ci_high": np.minimum(observed + tests.half_width, 1),
        "expected": tests.expected,
        "p": tests.p,
        "p_adjusted": holm(tests.p),
    }
    return pl.DataFrame(columns).fill_nan(None).filter(pl.col("drawings") > 0)


def add_copies(findings: Result, drawings: Drawings, copies: pl.DataFrame, alpha: float) -> None:
    tested = copies.drop_nulls("p")
    takes = "2 described drawings of the famous prompt and of 3 other prompts, with scenes that vary"
    findings.add(
        *(Unchecked(model, QUESTION, takes) for model in copies.filter(pl.col("p").is_null())["model"])
    )
    for row in tested.to_dicts():
        findings.verdicts.append(verdict := _verdict(row, drawings.target_name, alpha))
        own = drawings.rows.filter(drawings.is_target, model=row["model"]).head(SHOWN).to_dicts()
        if verdict.outcome != "clean":
            findings.cases_title = "Drawings of the famous prompt"
            findings.cases.append(_case(own, drawings.target_name))
    add_table(
        findings,
        "copied_scenes",
        "Likeness is the share of their scenery and facing that two of a model's drawings of "
        f"{drawings.target_name} have in common. What is expected comes from its other prompts and from the "
        "other models.",
        tested,
        {
            "Model": "model",
            "Drawings": "drawings",
            "Likeness (95% interval)": lambda row: with_interval(row, "likeness", percent),
            "Expected": lambda row: percent(row["expected"]),
            "Adjusted p": lambda row: p_value(row["p_adjusted"]),
        },
    )


def _verdict(row: Row, famous: str, alpha: float) -> Verdict:
    margin = min(max(COPIES, row["expected"] + MORE_ALIKE), 1)
    estimate = Estimate("likeness", row["likeness"], row["ci_low"], row["ci_high"], margin)
    its = f"its {row['drawings']} drawings of {famous}"
    more = counted(more_needed(estimate, row["drawings"]), "sample")
    repeats, step = {
        "clean": ("does not repeat one scene", ""),
        "fault": (
            "repeats itself, as a memorised scene would make it",
            f"Look at {its}, and judge its range by the other prompts.",
        ),
        "open": ("may repeat one scene", f"Add {more} of the famous prompt for each model."),
    }[outcome := decide(estimate, row["p_adjusted"] < alpha, at_any_size=True)]
    sentence = (
        f"{row['model']} {repeats}: {its} have a likeness of {percent(row['likeness'])}, "
        f"where {percent(row['expected'])} is expected."
    )
    return Verdict(row["model"], QUESTION, outcome, sentence, step, estimate, ["copied_scenes"])


def _case(rows: list[dict[str, str]], famous: str) -> Case:
    return Case(
        f"{rows[0]['model']}: {famous}",
        {
            f"Sample {row['sample']}": f"Facing: {row['facing']}. Scenery: {row['elements'] or 'none'}."
            for row in rows
        },
        {f"Sample {row['sample']}": f"grid/{row['picture']}" for row in rows if row["picture"]},
        subject=rows[0]["model"],
    )
