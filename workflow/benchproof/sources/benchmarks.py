"""Tables of scores that name no task may each hold a benchmark of its own, with its items numbered anew."""

import re
from collections.abc import Sequence

import polars as pl

from benchproof.core.wording import some
from benchproof.sources.clusters import are_many
from benchproof.sources.log import Log

FEWEST, MOST = 10, 200  # ids that are compared
ALIKE = 0.7  # the share of those whose two prompts must be alike, for them to be one item in other words
WORD = re.compile(r"[^\W_]+")

Asked = dict[str, tuple[str, str | None]]  # the prompt and target of each id


def with_tasks(rows: pl.DataFrame, log: Log) -> pl.DataFrame:
    """Each benchmark is named after its files, which `part` names."""
    groups: list[tuple[Asked, list[str]]] = []
    unnamed = rows.filter(pl.col("task").is_null()).drop_nulls("prompt")
    items = unnamed.unique(["part", "item"], keep="first").sort("part", "item")
    for own in items.filter(are_many(pl.col("prompt")).over("part")).partition_by("part"):
        asked = own.head(MOST).select("item", "prompt", "target").rows_by_key("item", unique=True)
        if not (group := next((each for each in groups if not _are_unrelated(each[0], asked)), None)):
            groups.append(group := (asked, []))
        group[1].append(own["part"][0])
    names = [_name(parts) for _, parts in groups]
    names = names if len({*names}) == len(names) else [parts[0] for _, parts in groups]
    tasks = {part: name for name, (_, parts) in zip(names, groups, strict=True) for part in parts}
    task = pl.col("part").replace_strict(tasks, default=None, return_dtype=pl.String)
    # Models that each drew their own sample of one benchmark are still rivals.
    if not groups[1:] or not rows.select((task.drop_nulls().n_unique().over("model") > 1).any()).item():
        return rows
    log.note(f"Some files ask unrelated questions under the same ids, so they are the tasks {some(names)}.")
    return rows.with_columns(task=pl.coalesce("task", task))


def _are_unrelated(first: Asked, second: Asked) -> bool:
    """A reworded prompt shares more words with its own id's than with the next id's."""
    ids = [item for item in first if item in second]
    if len(ids) < FEWEST or {prompt for prompt, _ in first.values()} & {p for p, _ in second.values()}:
        return False
    ours, theirs = ([{*WORD.findall(asked[item][0].lower())} for item in ids] for asked in (first, second))
    closer = sum(len(ours[n] & theirs[n]) > len(ours[n] & theirs[n - 1]) for n in range(len(ids)))
    same_target = sum(first[item][1] == second[item][1] is not None for item in ids)
    return max(closer, same_target) < ALIKE * len(ids)


def _name(parts: Sequence[str]) -> str:
    first, *others = map(WORD.findall, parts)
    shared = [word for word in first if all(word in each for each in others)]
    return "_".join(shared) if others and shared else parts[0]
