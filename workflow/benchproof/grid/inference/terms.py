"""The names that the analysis shares with its findings and figures. Light to import."""

import polars as pl

METHOD_NAMES = {"calibrated": "Calibrated", "hc3": "HC3"}
DESIGN = ["models", "first_levels", "second_levels", "samples"]


def places(targets: dict[str, str]) -> dict[str, str]:
    """Each term in words."""
    first, second = targets.values()
    words = [f"the {first} prompts", f"the {second} prompts", f"the {first}-{second} prompt alone"]
    return dict(zip([*targets, "cell"], words, strict=True))


def by_design(planner: pl.DataFrame) -> pl.DataFrame:
    """One row per design, cheapest first, judged by the term on which a boost is hardest to detect."""
    return planner.group_by(DESIGN, maintain_order=True).agg(
        pl.col("grows", "calls", "cost_usd", "reaches_target").first(),
        *(
            pl.when(~pl.col(name).has_nulls()).then(pl.max(name))
            for name in ("detectable_lead", "detectable_lead_adjusted")
        ),
    )
