"""copied_scenes.csv: whether one model draws the famous prompt the same way again and again."""

import numpy as np
import polars as pl

from benchproof.checks.decide import decide, more_needed
from benchproof.core.results import Case, Estimate, Result, Row, Unchecked, Verdict
from benchproof.core.wording import p_value, percent
from benchproof.files.tables import table_of
from benchproof.grid.drawings.table import LEVELS, DrawingTable, items
from benchproof.report.wording import Columns, add_table, cell, ranged
from benchproof.stats.holm import holm
from benchproof.stats.likeness import alike, likeness

QUESTION = "Does the model repeat one scene for the famous prompt?"
# Copies are at least this alike, allowing for an extractor that misses a thing now and then.
COPIES = 0.9
# A model whose drawings are alike whatever the prompt copies nothing unless they are so much more alike here.
MORE_ALIKE = 0.2
MOST_MODELS, MOST_DRAWINGS = 10, 6  # in the report
IS_DESCRIBED = pl.any_horizontal(pl.col("elements", "facing").is_not_null())


def copied_scenes(drawings: DrawingTable, alpha: float) -> pl.DataFrame:
    """A row for each model with a described drawing of the famous prompt. A scene is scenery and facing."""
    described = drawings.rows.filter(IS_DESCRIBED).select(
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


def add_copies(result: Result, drawings: DrawingTable, alpha: float) -> None:
    copies = result.tables["copied_scenes"] = copied_scenes(drawings, alpha)
    takes = "2 described drawings of the famous prompt and of 3 other prompts, with scenes that vary"
    for model in copies.filter(pl.col("p").is_null())["model"]:
        result.add(Unchecked(model, QUESTION, takes))
    tested, famous = copies.drop_nulls("p").sort("p", maintain_order=True), drawings.target_name
    rows = tested.to_dicts()
    outcomes = [decide(_estimate(row), row["p_adjusted"] < alpha, at_any_size=True) for row in rows]
    # One setting gives every model more samples, so one step serves all that are open.
    open_rows = [row for row, outcome in zip(rows, outcomes, strict=True) if outcome == "open"]
    more = max((more_needed(_estimate(row), row["drawings"]) for row in open_rows), default=0)

    for row, outcome in zip(rows, outcomes, strict=True):
        model, its = row["model"], f"{row['drawings']} drawings of {famous}"
        finding, step = {
            "clean": ("does not repeat one scene", ""),
            "fault": (
                "repeats one scene, as if it had memorised it",
                f"Look at the {its} by {model}, and judge its variety by the other prompts.",
            ),
            "open": (
                "may or may not repeat one scene",
                f"Get {more:,} more samples of {famous} from each model, to see whether any repeats a scene.",
            ),
        }[outcome]
        sentence = (
            f"{model} {finding}: its {its} are {percent(row['likeness'], 1)} alike in scenery and direction, "
            f"where {percent(row['expected'], 1)} would be usual."
        )
        evidence, shown = ["copied_scenes", "scenes"], {"model": model} | drawings.target_levels
        result.add(Verdict(model, QUESTION, outcome, sentence, step, _estimate(row), evidence, shown))
        if outcome != "clean" and len(result.samples) < MOST_MODELS:
            own = drawings.rows.filter(drawings.is_target, IS_DESCRIBED, model=model).head(MOST_DRAWINGS)
            title = f"Drawings of {famous} by {model}"
            result.add_sample(
                "scenes", model, title, map(_case, own.to_dicts()), row["drawings"], "grid/scores.csv"
            )

    caption = (
        f"How alike each model's drawings of {famous} are: the share of their scenery and direction that two "
        "of them have in common. What is usual comes from its other prompts and from the other models."
    )
    columns: Columns = {
        "Model": "model",
        "Drawings": "drawings",
        "Alike (95% interval)": ranged("likeness", percent, "ci"),
        "Usual": cell("expected", percent),
        "Adjusted p": cell("p_adjusted", p_value),
    }
    add_table(result, "copied_scenes", caption, tested, columns)


def _estimate(row: Row) -> Estimate:
    margin = min(max(COPIES, row["expected"] + MORE_ALIKE), 1)
    return Estimate("similarity of its drawings", row["likeness"], row["ci_low"], row["ci_high"], margin)


def _case(row: Row) -> Case:
    seen = f"Facing: {row['facing'] or 'not given'}. Scenery: {row['elements'] or 'none'}."
    texts = {"Prompt": row["prompt"] or "The scores do not give it.", "What the extractor saw": seen}
    return Case.of(f"Sample {row['sample']}", texts, {"Drawing": row["picture"] and f"grid/{row['picture']}"})
