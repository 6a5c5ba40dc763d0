"""memorised_scenes.csv: whether the target's drawings are unusually alike."""

import numpy as np
import polars as pl

from benchproof.files.tables import table_of
from benchproof.grid.drawings.features import SIDES
from benchproof.grid.drawings.table import LEVELS, Drawings, items
from benchproof.stats.scenes import Grid, Surprise, count_surprise, mean_overlap, overlap_surprise


def memorised_scenes(drawings: Drawings) -> pl.DataFrame:
    """One row for each test that has data. `p_adjusted` allows for having looked at every cell."""
    levels = [drawings.rows[level].unique().sort().to_list() for level in LEVELS]
    row, column = (names.index(name) for names, name in zip(levels, drawings.targets, strict=True))
    target = (row, column)

    def by_cell(rows: pl.DataFrame, value: pl.Expr) -> Grid:
        cells, grid = rows.group_by(LEVELS).agg(value=value), np.zeros([len(names) for names in levels])
        places = (
            cells[key].cast(pl.Enum(names)).to_physical() for key, names in zip(LEVELS, levels, strict=True)
        )
        grid[tuple(place.to_numpy() for place in places)] = cells["value"].to_numpy()
        return grid

    def result(values: Grid, sizes: Grid, surprise: Surprise | None, sides: int) -> tuple[float | None, ...]:
        values = np.where(sizes > 0, values, np.nan)
        cells, as_high = int(np.isfinite(values).sum()), int((values >= values[target]).sum())
        expected, p = (surprise.expected, min(1, surprise.p * sides)) if surprise else (None, None)
        adjusted = None if p is None else min(1, p * cells)
        return int(sizes[target]), float(values[target]), expected, cells, as_high, p, adjusted

    tests = []
    faced = drawings.rows.drop_nulls("facing")
    sizes = by_cell(faced, pl.len())
    if sizes[target]:
        counts = {side: by_cell(faced, (pl.col("facing") == side).sum()) for side in reversed(SIDES)}
        # The side is chosen after looking, which doubles the p-value.
        side = max(counts, key=lambda side: counts[side][target])
        surprise = count_surprise(counts[side], sizes, target)
        tests.append(("facing", side, *result(counts[side] / np.maximum(sizes, 1), sizes, surprise, 2)))

    listed = drawings.rows.drop_nulls("elements")
    sizes, overlaps = by_cell(listed, pl.len()), np.full(sizes.shape, np.nan)
    for first, second, scenes in listed.select(*LEVELS, items("elements")).group_by(LEVELS).all().iter_rows():
        overlaps[levels[0].index(first), levels[1].index(second)] = mean_overlap(scenes)
    if sizes[target] > 1:
        tests.append(
            ("elements", None, *result(overlaps, sizes, overlap_surprise(overlaps, sizes, target), 1))
        )
    return table_of("grid/memorised_scenes", tests)
