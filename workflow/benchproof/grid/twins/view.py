"""Between the core tables and the one table of twins' scores that the analysis and users read."""

import polars as pl

from benchproof.core.data import Data
from benchproof.core.results import Tables
from benchproof.files.tables import table_of
from benchproof.sources.own import data_of

TASK = "the famous items and their twins"
# With fewer, the study is of these very prompts, and says nothing of other families.
MANY_FAMILIES = 20


def import_twins(tables: Tables, scale: tuple[float, float]) -> Data:
    """An item's name need be unique only within its family."""
    mark = pl.when("famous").then(pl.lit(" (famous)")).otherwise(pl.lit(""))
    item = pl.format("{}/{}{}", "family", "item", mark)
    rows = tables["scores"].with_columns(
        task=pl.lit(TASK),
        cluster=pl.when(pl.col("family").n_unique() >= MANY_FAMILIES).then("family"),
        item=item,
    )
    return data_of(rows, scale)


def twin_scores(data: Data) -> Tables:
    return {"scores": twin_answers(data).select(table_of("grid/twin_scores").columns)}


def twin_answers(data: Data) -> pl.DataFrame:
    """A family may span tasks, such as one of originals and one of twins, unless each has an original."""

    def in_task(column: str) -> pl.Expr:
        return pl.format("{}/{}", "task", column)

    task = pl.col("task")
    shared_name = task.filter(pl.col("famous")).n_unique().over("family") > 1
    # A gap is read as a gain, which it is not where lower is better.
    return data.scored.filter("higher_is_better").with_columns(
        family=pl.when(shared_name).then(in_task("family")).otherwise("family"),
        item=pl.when(task.n_unique() > 1).then(in_task("item")).otherwise("item"),
    )
