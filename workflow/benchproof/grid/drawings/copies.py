"""copied_scenes.csv: whether one model draws the famous prompt the same way again and again."""

from functools import partial

import numpy as np
import polars as pl

from benchproof.core.results import Case, Estimate, Result, Verdict
from benchproof.core.wording import counted, p_value, percent
from benchproof.files.tables import table_of
from benchproof.grid.drawings.table import LEVELS, Drawings, items
from benchproof.report.wording import Row, add_table, with_interval
from benchproof.stats.holm import holm
from benchproof.stats.likeness import alike, likeness

QUESTION = "Does the model repeat one scene for the famous prompt?"
# Copies are at least this alike, allowing for an extractor that misses a thing now and then.
COPIES = 0.9
# A model whose drawings are alike whatever the prompt copies nothing unless they are so much more alike here.
MORE_ALIKE = 0.2
ENOUGH_DRAWINGS = 10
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
    if len(copies) > len(tested):
        findings.limits.append(
            f"For {counted(len(copies) - len(tested), 'model')}, a repeated scene was not looked for: that "
            "takes 2 described drawings of the famous prompt and of 3 other prompts, with scenes that vary."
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
    model, copied, matters = (
        row["model"],
        row["p_adjusted"] < alpha,
        max(COPIES, row["expected"] + MORE_ALIKE),
    )
    estimate = Estimate("likeness", row["likeness"], row["ci_low"], row["ci_high"], min(matters, 1))
    verdict = partial(Verdict, model, QUESTION, estimate=estimate, evidence=["copied_scenes"])
    its = f"its {row['drawings']} drawings of {famous}"
    size = (
        f"{its} have a likeness of {percent(row['likeness'])}, where {percent(row['expected'])} is expected"
    )
    if copied:
        step = f"Look at {its}, and judge its range by the other prompts."
        return verdict("fault", f"{model} repeats itself, as a memorised scene would make it: {size}.", step)
    if row["ci_high"] < matters:
        return verdict("clean", f"{model} does not repeat one scene: {size}.")
    total = max(ENOUGH_DRAWINGS, 3 * row["drawings"])
    step = f"Add {counted(total - row['drawings'], 'sample')} of the famous prompt for each model."
    return verdict("open", f"Too few drawings to tell whether {model} repeats one scene: {size}.", step)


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
