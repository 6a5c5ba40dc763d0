"""How each check on the judges is shown. Its table and its figure are both made from this."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from benchproof.core.results import Tables


class Display(NamedTuple):
    caption: str
    measure: str  # in words
    value: str  # its column
    flawless: float
    detail: tuple[str, pl.Expr]  # the heading, and what a row names beside its judge
    counts: tuple[str, pl.Expr] = ("Drawings", pl.col("drawings"))
    chosen: pl.Expr = pl.lit(True)

    @property
    def is_share(self) -> bool:
        return self.value.startswith("share")


# By table, which also names the figure.
DISPLAYS = {
    "judge_agreement": Display(
        "How well two ratings of a drawing agree (intraclass correlation): 1 is perfect and 0 is chance.",
        "Agreement",
        "icc",
        1,
        ("Compared with", pl.col("other_judge").fill_null("itself")),
        chosen=pl.col("measure") == "score",
    ),
    "judge_ceiling": Display(
        "Ratings at the top of the scale, where no boost can show.",
        "Share at the top",
        "share",
        0,
        ("Rating", pl.col("measure").str.replace_all("_", " ")),
        ("At the top", pl.format("{} of {}", "at_ceiling", "ratings")),
    ),
    "judge_preferences": Display(
        "How many points higher a judge scores a model of its own family than judges of other families do.",
        "Favour to own family",
        "estimate",
        0,
        ("Model", pl.col("model")),
        chosen=pl.col("own_family"),
    ),
    "mirror_changes": Display(
        "By how many points a picture's score changes when it is mirrored.",
        "Change of score",
        "estimate",
        0,
        ("Contrast", pl.col("contrast").str.replace(" - ", " minus ")),
    ),
    "known_answers": Display(
        "How often a judge rated a drawing with a planted defect below the same drawing without it.",
        "Defects marked down",
        "share_lower",
        1,
        ("Drawings", pl.lit("built-in pairs")),
        ("Marked down", pl.format("{} of {}", "lower", "pairs")),
    ),
}


def displayed(tables: Tables) -> Iterator[tuple[str, Display, pl.DataFrame]]:
    """Each check that was made, with the rows to show."""
    for name, display in DISPLAYS.items():
        if name in tables:
            rows = tables[name].filter(display.chosen).drop_nulls(display.value)
            yield name, display, rows.sort("judge", maintain_order=True)
