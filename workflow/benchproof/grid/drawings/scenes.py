"""memorised_scenes.csv: whether the target's drawings, with all models pooled, are unusually alike."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from benchproof.checks.decide import decide
from benchproof.core.results import ALL_MODELS, Estimate, Result, Row, Verdict
from benchproof.core.wording import listed, p_value, percent
from benchproof.files.tables import table_of
from benchproof.grid.drawings.features import SIDES
from benchproof.grid.drawings.table import LEVELS, DrawingTable, items
from benchproof.report.wording import Columns, add_table, cell
from benchproof.stats.cells import Floats
from benchproof.stats.likeness import alike
from benchproof.stats.scenes import Surprise, count_surprise, overlap_surprise

QUESTION = "Do the models share one scene for the famous prompt?"


def memorised_scenes(drawings: DrawingTable) -> pl.DataFrame:
    """One row for each test that has data. `p_adjusted` allows for having looked at every cell."""
    levels = [drawings.rows[level].unique().sort().to_list() for level in LEVELS]
    target = levels[0].index(drawings.targets[0]), levels[1].index(drawings.targets[1])

    def by_cell(rows: pl.DataFrame, column: pl.Expr, statistic: Callable[[Any], float]) -> Floats:
        values = np.zeros([len(names) for names in levels])
        for first, second, own in rows.group_by(LEVELS).agg(column).rows():
            values[levels[0].index(first), levels[1].index(second)] = statistic(own)
        return values

    def result(
        values: Floats, sizes: Floats, surprise: Surprise | None, sides: int
    ) -> tuple[float | None, ...]:
        values = np.where(sizes > 0, values, np.nan)
        cells, as_high = int(np.isfinite(values).sum()), int((values >= values[target]).sum())
        expected, p = (surprise.expected, min(1, surprise.p * sides)) if surprise else (None, None)
        adjusted = None if p is None else min(1, p * cells)
        return int(sizes[target]), float(values[target]), expected, cells, as_high, p, adjusted

    tests = []
    faced, facing = drawings.rows.drop_nulls("facing"), pl.col("facing")
    if (sizes := by_cell(faced, facing, len))[target]:
        counts = {side: by_cell(faced, facing == side, sum) for side in reversed(SIDES)}
        # The side is chosen after looking, which doubles the p-value.
        side = max(counts, key=lambda side: counts[side][target])
        surprise = count_surprise(counts[side], sizes, target)
        tests.append(("facing", side, *result(counts[side] / np.maximum(sizes, 1), sizes, surprise, 2)))

    described, elements = drawings.rows.drop_nulls("elements"), items("elements")
    if (sizes := by_cell(described, elements, len))[target] > 1:
        overlaps = by_cell(described, elements, lambda scenes: alike(scenes)[1])
        surprise = overlap_surprise(overlaps, sizes, target)
        tests.append(("elements", None, *result(overlaps, sizes, surprise, 1)))
    return table_of("grid/memorised_scenes", tests)


def add_shared_scene(result: Result, drawings: DrawingTable, alpha: float) -> None:
    scenes = result.tables["memorised_scenes"] = memorised_scenes(drawings)
    famous, tested = drawings.target_name, scenes.drop_nulls("p")
    if scenes.is_empty():
        result.limits.append(f"No extractor described {famous}, so memorised scenes were not looked for.")
    elif len(tested) < len(scenes):
        result.limits.append("The other prompts are too few, or vary too little, to test for a shared scene.")
    for test, p, adjusted in tested["test", "p", "p_adjusted"].rows():
        result.numbers |= {f"scene {test} p": p_value(p), f"scene {test} adjusted p": p_value(adjusted)}

    # Pooling can show a scene that the models share, but cannot rule one out, and one copier can tip it.
    unusual = tested.filter(pl.col("p_adjusted") < alpha).to_dicts()
    if unusual and all(verdict.outcome != "fault" for verdict in result.verdicts):
        estimate = Estimate(_measure(row := unusual[0]), row["observed"], None, None, row["expected"])
        sentence = (
            f"The models' drawings of {famous} are more alike than those of similar prompts, in their "
            f"{listed(map(_measure, unusual))}, as if all had memorised one scene."
        )
        step = f"Compare the {row['drawings']} drawings of {famous} by eye, and judge skill on other prompts."
        outcome, shown = decide(estimate, is_real=True), drawings.target_levels
        result.add(
            Verdict(ALL_MODELS, QUESTION, outcome, sentence, step, estimate, ["memorised_scenes"], shown)
        )

    caption = (
        f"How alike the drawings of {famous} are, with all models pooled, and what the prompts in its row "
        "and column predict. The adjusted p allows for looking at every prompt."
    )
    columns: Columns = {
        "Measure": _measure,
        "Observed": cell("observed", percent),
        "Predicted": cell("expected", percent),
        "Prompts as high": lambda row: f"{row['cells_as_high']} of {row['cells']}",
        "p": cell("p", p_value),
        "Adjusted p": cell("p_adjusted", p_value),
    }
    add_table(result, "memorised_scenes", caption, scenes, columns)


def _measure(row: Row) -> str:
    return f"share facing {row['side']}" if row["test"] == "facing" else "scenery in common"
