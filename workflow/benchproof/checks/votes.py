"""Which judged pair each of people's votes is about."""

import polars as pl

from benchproof.core.wording import counted


def matched(labels: pl.DataFrame, battles: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """The labels that name one judged pair, spelt as the battles are; and a sentence on the others.

    A label without models is about its question's only pair, as that is listed.
    """
    if labels.is_empty():
        return labels, []
    names = ["question", "model_a", "model_b"]
    a, b = (pl.col(name).str.to_lowercase() for name in names[1:])
    keys = {
        "asked": pl.col("question").str.to_lowercase(),
        "low": pl.when(a > b).then(b).otherwise(a),
        "high": pl.when(a > b).then(a).when(a.is_not_null()).then(b),
    }
    votes = labels.select("turn", "rater", "score_a", "weight", **keys, listed=a)
    judged = (
        battles.filter(keys["asked"].is_in(votes["asked"].implode()))
        .select(*names, "turn", **keys)
        .unique(["turn", *keys], keep="first", maintain_order=True)
    )
    alone = judged.filter(pl.len().over("asked", "turn") == 1).drop("low", "high")
    known = pl.concat([judged, alone], how="diagonal")
    votes = votes.join(known, ["turn", *keys], "left", nulls_equal=True, maintain_order="left")
    same_way = pl.col("listed").is_null() | (pl.col("listed") == a)
    votes = votes.with_columns(score_a=pl.when(same_way).then("score_a").otherwise(1 - pl.col("score_a")))
    found, lost = votes.drop_nulls("question"), labels.filter(votes["question"].is_null())
    if lost.is_empty():
        return found.select(labels.columns), []
    example = ", ".join(f"{name} {value[:60]!r}" for name in names if (value := lost[name][0]))
    return found.select(labels.columns), [
        f"{len(lost):,} of {counted(len(labels), 'label')} did not name one judged pair, and went unused. "
        f"The first has {example}."
    ]
