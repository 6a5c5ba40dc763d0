"""facing.csv, elements.csv and top_elements.csv: what the blind extractor saw."""

import polars as pl

from benchproof.grid.drawings.table import LEVELS, DrawingTable, items
from benchproof.stats.grouped import shares_by

SIDES = ("left", "right")
GROUPS = {"all": [], "model": ["model"], **{level: [level] for level in LEVELS}, "cell": LEVELS}
TOP_OVERALL, TOP_IN_TARGET = 12, 5


def facing_table(drawings: DrawingTable) -> pl.DataFrame:
    """Counts of each facing, overall and by model, level and cell; `by` says which."""
    facing, tables = pl.col("facing"), []
    for name, keys in GROUPS.items():
        rows, by = drawings.rows.drop_nulls("facing").with_columns(by=pl.lit(name)), ["by", *keys]
        counts = rows.group_by(by).agg(
            drawings=pl.len(),
            **{side: (facing == side).sum() for side in SIDES},
            ambiguous=(~facing.is_in(SIDES)).sum(),
        )
        shares = shares_by(rows, by, facing == "right").drop("n", "count")
        tables.append(counts.join(shares.rename({"share": "share_right"}), by).sort(by))
    return pl.concat(tables, how="diagonal")


def elements_table(drawings: DrawingTable) -> pl.DataFrame:
    """How many drawings show each element, overall and in each cell."""
    rows, tables = drawings.rows.drop_nulls("elements").with_columns(element=items("elements")), []
    for name in ("all", "cell"):
        by = ["by", *GROUPS[name]]
        tables.append(
            rows.with_columns(by=pl.lit(name))
            .select(*by, "element", drawings=pl.len().over(by))
            .explode("element")
            .drop_nulls("element")
            .group_by(*by, "element", "drawings")
            .agg(count=pl.len())
            .with_columns(share=pl.col("count") / pl.col("drawings"))
            .sort(-pl.col("share"), *by, "element")
        )
    return pl.concat(tables, how="diagonal")


def top_elements(drawings: DrawingTable, elements: pl.DataFrame) -> pl.DataFrame:
    """The commonest elements, overall and in the target: their shares there and in the other cells."""
    overall, in_target = elements.filter(by="all"), elements.filter(drawings.is_target)
    top = pl.concat([overall.head(TOP_OVERALL), in_target.head(TOP_IN_TARGET)]).select("element").unique()
    rows = drawings.rows.drop_nulls("elements").select(
        "cluster", items("elements"), is_target=drawings.is_target
    )
    shown = pl.col("elements").list.contains(pl.col("element"))
    shares = shares_by(rows.join(top, how="cross"), ["element", "is_target"], shown)
    return shares.rename({"n": "drawings"}).sort(-pl.sum("count").over("element"), "element", "is_target")
