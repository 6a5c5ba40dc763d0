"""Tables of the same models' scores that name no task may each hold a benchmark, with its own ids."""

from os.path import commonprefix

import polars as pl

from benchproof.replies.scripts import UNSPACED
from benchproof.sources.clusters import are_many
from benchproof.sources.log import Log

FEWEST, MOST, MOST_FILES = 10, 200, 6  # ids that are compared, and files
ALIKE = 0.7  # the share of those ids whose two prompts must be alike, for them to be one item in other words
SHARED = 0.1  # Two benchmarks may have so many of their questions in common.


def with_tasks(rows: pl.DataFrame, log: Log) -> pl.DataFrame:
    """Each file is then a task, under its name in `part`. In any doubt, the files hold rival set-ups."""
    is_board = (pl.n_unique("model").over("part").min() > 1) | (pl.n_unique("model") == 1)
    if not rows.select(is_board & (pl.count("task") == 0) & (pl.count("prompt") > 0)).item():
        return rows
    items = rows.drop_nulls("prompt").unique(["part", "item"], keep="first", maintain_order=True)
    largest, *others = parts = sorted(items.partition_by("part"), key=len, reverse=True)
    if not any(_are_unrelated(largest, other) for other in others[:MOST_FILES]):
        return rows
    if pl.concat(_questions(part["prompt"]) for part in parts).is_duplicated().sum() > SHARED * items.height:
        return rows
    log.note("Some files ask unrelated questions under the same ids, so each file is taken as a task.")
    return rows.with_columns(task="part")


def _questions(prompts: pl.Series) -> pl.Series:
    """Without the template around them."""
    for _ in ("start", "end"):
        template = commonprefix(prompts.to_list())  # noqa: RUF071  These are no paths.
        prompts = prompts.str.strip_prefix(template).str.reverse()
    return prompts.unique()


def _are_unrelated(first: pl.DataFrame, second: pl.DataFrame) -> bool:
    """A reworded prompt shares more words with its own id's than with the next id's."""
    both, names = first.join(second, "item", maintain_order="left").head(MOST), ["prompt", "prompt_right"]
    if both.height < FEWEST or not all(both.select(are_many(pl.col(name)) for name in names).row(0)):
        return False
    ours, theirs = (pl.col(name).str.to_lowercase().str.extract_all(rf"[{UNSPACED}]|\w+") for name in names)
    own, next_ids = (ours.list.set_intersection(each).list.len() for each in (theirs, theirs.shift()))
    alike = pl.max_horizontal((own > next_ids).mean(), (pl.col("target") == pl.col("target_right")).mean())
    return bool(both.select(alike < ALIKE).item())
