"""The names and the saved tables that the analysis shares with its findings and figures. Light to import."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from benchproof.files.tables import load_table

FOUND, INCONCLUSIVE = "boost found", "inconclusive"
METHOD_NAMES = {"calibrated": "Calibrated", "hc3": "HC3"}
DESIGN = ["models", "first_levels", "second_levels", "samples"]
_TEXT = [
    *("model", "term", "method", "note", "verdict", "sentence", "blind_spots", "first_level", "second_level"),
    *("factor", "level", "alarm", "evidence", "grows", "source"),
]

Tables = dict[str, pl.DataFrame]


def places(targets: dict[str, str]) -> dict[str, str]:
    """Each term in words."""
    first, second = targets.values()
    words = [f"the {first} prompts", f"the {second} prompts", f"the {first}-{second} prompt alone"]
    return dict(zip([*targets, "cell"], words, strict=True))


def load_tables(paths: Iterable[Path]) -> Tables:
    """By file name. A column of numbers stays one even when it is empty throughout."""
    numbers = pl.selectors.string() - pl.selectors.by_name(_TEXT, require_all=False)
    return {path.stem: load_table(path, _TEXT).with_columns(numbers.cast(pl.Float64)) for path in paths}


def by_design(planner: pl.DataFrame) -> pl.DataFrame:
    """One row per design, cheapest first, judged by the term on which a boost is hardest to detect."""
    return planner.group_by(DESIGN, maintain_order=True).agg(
        pl.col("grows", "calls", "cost_usd", "reaches_target").first(),
        pl.col("detectable_lead", "detectable_lead_adjusted").max(),
    )
