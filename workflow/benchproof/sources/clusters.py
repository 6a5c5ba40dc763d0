"""Which items are not independent. A cluster's name holds in every task."""

import numpy as np
import polars as pl
from scipy import sparse, special
from scipy.sparse.csgraph import connected_components

from benchproof.core.data import COPIES, IN_TASK, ITEM
from benchproof.stats.grouped import codes

# A task with so many families or prompts is a sample of them. One with fewer is a study of those very ones.
MANY = 20
FEWEST_REPEATED = 5
# Prompts that explain this share of the scores' variance are what is asked. Templates explain far less.
TELLING = 0.2
ALIKE_ALPHA = 0.001  # Small, since a few ids that are wrongly joined would leave every question open.


def with_clusters(items: pl.DataFrame, grades: pl.DataFrame) -> pl.DataFrame:
    """An item's cluster is the one that was declared, or else its family, or else its copies in any task."""
    family, copies = pl.col("family"), copies_by_prompt()
    if repeated := _tasks_of_trials(items, grades):
        first = IN_TASK.min().over("task", "prompt")
        copies = pl.when(pl.col("task").is_in(repeated)).then(first).otherwise(copies)
    if items["task"].n_unique() > 1 and not _are_shared(items, grades, "family"):
        family = pl.format("{}/{}", "task", family)
    if _are_shared(items, grades, "item"):
        copies = pl.lit(_joined_by_id(items, copies))
    family = pl.when(pl.col("family").n_unique().over("task") >= MANY).then(family)
    return items.with_columns(pl.coalesce("cluster", family, COPIES + copies))


def are_many(prompt: pl.Expr) -> pl.Expr:
    """Where a few prompts serve many rows, what those ask lies elsewhere, such as in a picture.

    A short table cannot have many, so there it is enough that its prompts mostly differ.
    """
    effective = prompt.count() ** 2.0 / (prompt.drop_nulls().unique_counts() ** 2.0).sum()
    return ((effective >= MANY) | (2 * effective > prompt.count())) & (prompt.count() > 0)


def copies_by_prompt() -> pl.Expr:
    """A name shared by the items that ask the same. Null for one with no copy."""
    asked = pl.struct("prompt", pl.when(~are_many(pl.col("prompt")).over("task")).then("item")).hash()
    return pl.when(asked.is_duplicated(), pl.col("prompt").is_not_null()).then(IN_TASK.min().over(asked))


def tasks_of_few_prompts(items: pl.DataFrame, as_trials: bool) -> list[str]:
    """Those whose items could be trials or not, and were taken as trials or else as independent."""
    cluster = pl.col("cluster")
    by_prompt = cluster.str.starts_with(COPIES).all() & (cluster.n_unique() == pl.n_unique("prompt"))
    is_in_doubt = _could_be_trials() & (by_prompt if as_trials else cluster.count() == 0)
    return sorted(items.filter(is_in_doubt.over("task"))["task"].unique())


def _could_be_trials(fewest: int = 2) -> pl.Expr:
    prompt = pl.col("prompt")
    prompts, one_target = prompt.n_unique(), pl.struct(prompt, "target").n_unique() == prompt.n_unique()
    return ~are_many(prompt) & (prompts >= fewest) & one_target & ~prompt.has_nulls()


def _tasks_of_trials(items: pl.DataFrame, grades: pl.DataFrame) -> list[str]:
    """Those that ask a few prompts many times under different ids, as their targets or scores show."""
    prompt, score = pl.col("prompt"), pl.col("score")
    if (few := items.filter(_could_be_trials(FEWEST_REPEATED).over("task"))).is_empty():
        return []
    means = grades.drop_nulls("score").group_by(ITEM).agg(score.mean()).join(few.select(*ITEM, prompt), ITEM)
    means = means.with_columns(of_prompt=score.mean().over("task", prompt))
    share = (pl.var("of_prompt") / score.var()).fill_nan(None)
    tasks = means.group_by("task").agg(prompt.n_unique(), pl.len(), share)
    # If each item had a picture of its own, its prompt would not fix the right answer.
    by_targets = few.filter(pl.col("target").drop_nulls().n_unique().over("task") > 1)["task"].unique()
    return by_targets.to_list() + [
        task
        for task, count, size, explained in tasks.drop_nulls().rows()
        if explained >= TELLING and _are_alike(explained, count, size - count)
    ]


def _joined_by_id(items: pl.DataFrame, copies: pl.Expr) -> pl.Series:
    """Items with one id are copies too, and so are the copies of copies."""
    ids, groups, size = codes(items, "item"), codes(items, pl.coalesce(copies, IN_TASK)), items.height
    links = sparse.coo_array((np.ones(size), (ids, size + groups)), shape=(2 * size, 2 * size))
    joined = items.select("item", whole=connected_components(links, directed=False)[1][ids])
    return joined.select(pl.when(pl.col("whole").is_duplicated()).then(pl.min("item").over("whole")))["item"]


def _are_shared(items: pl.DataFrame, grades: pl.DataFrame, column: str) -> bool:
    """Ids may be numbered anew in each task. They are not if an id that is hard in one is hard in others."""
    if not items.select("task", column).drop_nulls().unique()[column].is_duplicated().any():
        return False
    score = pl.col("score")
    means = grades.drop_nulls([column, "score"]).group_by("task", column).agg(score.mean())
    means = means.filter(pl.len().over(column) > 1).filter(score.std().over("task") > 1e-9)
    means = means.with_columns(((score - score.mean()) / score.std()).over("task"))
    ids, tasks = means[column].n_unique(), means["task"].n_unique()
    if (within := means.height - ids - tasks + 1) < 1:
        return False
    explained = means.select((score.mean().over(column) ** 2).sum() / (score**2).sum()).item()
    return _are_alike(explained, ids, within)


def _are_alike(explained: float, groups: int, within: int) -> bool:
    """The F test of an analysis of variance, from the share of the variance that the groups explain."""
    return bool(special.betaincc((groups - 1) / 2, within / 2, min(explained, 1)) < ALIKE_ALPHA)
