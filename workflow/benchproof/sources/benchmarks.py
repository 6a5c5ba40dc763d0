"""Tables of scores that name no task may each hold a benchmark of its own, with its items numbered anew."""

import re

import polars as pl

from benchproof.sources.clusters import are_many
from benchproof.sources.log import Log

FEWEST, MOST, MOST_FILES = 10, 200, 6  # ids that are compared, and files
ALIKE = 0.7  # the share of those ids whose two prompts must be alike, for them to be one item in other words


def with_tasks(rows: pl.DataFrame, log: Log) -> pl.DataFrame:
    """Each file is then a task. Its name is in `part`, perhaps beside that of its model."""
    if rows["task"].count() or rows["prompt"].has_nulls():
        return rows
    runs = rows.select("part", "model").unique(maintain_order=True)
    tasks = [re.sub(rf"(?i)[\W_]*{re.escape(model)}(?![^\W_])", "", part) for part, model in runs.rows()]
    runs = runs.with_columns(task=pl.Series(tasks).str.strip_chars("_-./ "))
    shared = runs.filter(pl.n_unique("model").over("task") >= pl.n_unique("model").clip(upper_bound=2))
    # Runs that each drew their own sample of one benchmark are still rivals.
    if "" in runs["task"] or (shared := shared.filter(pl.len().over("model") > 1)).is_empty():
        return rows
    own = rows.filter(model=shared["model"][0]).unique(["part", "item"], keep="first", maintain_order=True)
    largest, *others = sorted(own.partition_by("part"), key=len, reverse=True)[:MOST_FILES]
    if not any(_are_unrelated(largest, other) for other in others):
        return rows
    log.note("Some files ask unrelated questions under the same ids, so each file is taken as a task.")
    return rows.update(runs, ["part", "model"])


def _are_unrelated(first: pl.DataFrame, second: pl.DataFrame) -> bool:
    """A reworded prompt shares more words with its own id's than with the next id's."""
    both = first.join(second, "item", maintain_order="left").head(MOST)
    are_asked = both.select(are_many(pl.col("prompt")) & are_many(pl.col("prompt_right"))).item()
    if both.height < FEWEST or not are_asked or both["prompt"].is_in(second["prompt"].implode()).any():
        return False
    ours, theirs = (
        pl.col(name).str.to_lowercase().str.extract_all(r"\w+") for name in ("prompt", "prompt_right")
    )
    own, next_ids = (ours.list.set_intersection(each).list.len() for each in (theirs, theirs.shift()))
    alike = pl.max_horizontal((own > next_ids).mean(), (pl.col("target") == pl.col("target_right")).mean())
    return bool(both.select(alike < ALIKE).item())
