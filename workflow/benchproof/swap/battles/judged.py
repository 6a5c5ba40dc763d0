"""One judge's battles as numbers, with the two models of every pair in one order and its labels beside it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from benchproof.core.data import PANEL, PLAIN_TABLE, Rounds, panel_names
from benchproof.core.errors import StudyError
from benchproof.sources.frames import UNNAMED

MOST_MODELS, MOST_JUDGES = 2_000, 200
RESPONSES = ("Response A", "Response B")  # the sides of a study's own pairs, where they name no models
NAMELESS = (*UNNAMED, *RESPONSES)
SHARE_OUT = (PLAIN_TABLE, "AlpacaEval")  # tools in which each pair may go to one of several judges
UNJUDGED = "unjudged"  # the status of a pair that lacks an answer
MARKDOWN = ("headers", "lists", "bold")
KEY = ("question", "turn", "a", "b")
MATCHUP = pl.col("a") * (pl.col("b").max() + 1) + pl.col("b")
CONTRADICTED = pl.col("winner") * (pl.col("label") - 0.5) < 0


@dataclass(frozen=True)
class Judged:
    """Scores are those of `a`, whose name sorts first. A side is 1 for a, -1 for b, 0 for neither."""

    judge: str
    models: list[str]  # by code
    # pair, cluster, a, b, first and listed (the sides shown and listed first), score, weight, raw,
    # raw_weight, and a's lead in length and Markdown
    verdicts: pl.DataFrame
    # pair, question, turn, cluster, a, b, score, raw, winner (a side), as_first, as_second, label,
    # row (its first in the battles) and more
    pairs: pl.DataFrame
    votes: pl.DataFrame  # vote, pair, question, turn, cluster, a, b, listed, rater, label, truth, weight
    unjudged: pl.DataFrame  # like `verdicts`, but only for the ranking
    margin: float
    rounds: Rounds

    @property
    def between_models(self) -> pl.Expr:
        """Whether a row is a battle of two different models with names."""
        nameless = [code for code, name in enumerate(self.models) if name in NAMELESS]
        return (pl.col("a") != pl.col("b")) & ~pl.col("a").is_in(nameless) & ~pl.col("b").is_in(nameless)

    @property
    def mostly_both_orders(self) -> bool:
        both = self.pairs["both"].sum()
        return bool(both) and 2 * both >= self.pairs["ordered"].sum()


def side(score: pl.Expr) -> pl.Expr:
    return (score - 0.5).sign()


def panels(battles: pl.DataFrame) -> dict[str, list[str]]:
    """Judges that saw some of the same pairs, or shared them out, give one answer together."""
    judges = battles["judge"].unique(maintain_order=True).to_list()
    together = {judge: [judge] for judge in judges}
    if len(judges) > 1:
        a, b = pl.col("model_a").hash(), pl.col("model_b").hash()
        is_apart = ~pl.col("tool").is_in(SHARE_OUT) | pl.col("condition").is_not_null()
        question = pl.when(is_apart).then("question")
        # A judge that never gave a verdict would only make the others' leads look unsure.
        answering = battles.filter(pl.count("score_a").over("judge") > 0)
        sharing = answering.group_by(question, pair=a.xor(b)).agg(pl.col("judge").unique().sort())
        for names in sharing["judge"].unique():
            joined = [judge for judge in judges if any(judge in together[name] for name in names)]
            together |= dict.fromkeys(joined, joined)
    sets = [*dict.fromkeys(map(tuple, together.values()))]
    several = [each for each in sets if each[1:]]
    names = dict(zip(several, panel_names([*judges, PANEL] if several[1:] else judges), strict=False))
    size = dict(battles["judge"].value_counts().rows())
    sets.sort(key=lambda each: -sum(size[judge] for judge in each))  # The largest gives the headline.
    return {names.get(each, each[0]): [*each] for each in sets}


def split(
    battles: pl.DataFrame,
    labels: pl.DataFrame,
    judges: Mapping[str, Sequence[str]],
    margin: float,
    rounds: Rounds,
) -> Iterator[Judged]:
    """One for each name in `judges`, which stands for one judge or several. `labels` are `matched`."""
    models = sorted({*battles["model_a"].unique(), *battles["model_b"].unique()})
    for found, most, noun in [
        (len(models), MOST_MODELS, "models"),
        (battles["judge"].n_unique(), MOST_JUDGES, "judges"),
    ]:
        if found > most:
            raise StudyError(f"swap: the verdicts name {found:,} {noun}, and the limit is {most:,}.")
    a, b = (
        pl.col(name).cast(pl.Enum(models)).to_physical().cast(pl.Int32) for name in ("model_a", "model_b")
    )
    turned = pl.when(a > b).then(pl.lit(-1, pl.Int8)).otherwise(pl.lit(1, pl.Int8))
    keys = {"a": pl.min_horizontal(a, b), "b": pl.max_horizontal(a, b)}

    def of_a(score: str) -> pl.Expr:
        return pl.when(a > b).then(1 - pl.col(score)).otherwise(score)

    def lead(name: str) -> pl.Expr:
        return turned * (pl.col(f"{name}_a") - pl.col(f"{name}_b")).cast(pl.Float32)

    def lead_as_share(name: str) -> pl.Expr:
        return lead(name) / (pl.col(f"{name}_a") + pl.col(f"{name}_b")).clip(1).cast(pl.Float32)

    shown_first = pl.col("shown_first").replace_strict({"a": 1, "b": -1}, default=0, return_dtype=pl.Int8)
    columns = {
        "first": turned * shown_first,
        "listed": turned,
        "merged": pl.col("order") == "merged",
        "flipped": pl.col("status") == "flipped",
        UNJUDGED: pl.col("status").eq_missing(UNJUDGED),
        "score": of_a("score_a"),
        "raw": of_a("raw_score_a"),
        "length": lead("length"),
        "has_text": pl.any_horizontal(pl.col("length_a", "length_b").is_not_null()),
        "marks": (lead("headers") + lead("lists") + lead("bold")).sign(),
        **{name: lead_as_share(name) for name in MARKDOWN},
    }
    # The questions' own codes are negative, so that none is also a cluster's.
    asked = pl.col("question").rank("dense").cast(pl.Int64)
    battles = battles.with_columns(asked=asked, cluster=pl.coalesce("cluster", asked - battles.height - 1))
    kept = "row", "question", "asked", "cluster", "turn", "repeat", "weight", "raw_weight"
    votes = labels.select("question", "turn", "rater", "weight", **keys, label=of_a("score_a"))
    for judge, members in judges.items():
        own = battles.lazy().with_row_index("row").filter(pl.col("judge").is_in(members))
        rows = own.select(*kept, **keys, **columns)
        tables = _by_pair(rows.remove(UNJUDGED).collect(), votes, len(models))
        yield Judged(judge, models, *tables, rows.filter(UNJUDGED).collect(), margin, rounds)


def _by_pair(
    rows: pl.DataFrame, votes: pl.DataFrame, models: int
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The verdicts, pairs and votes of a `Judged`."""
    meeting = (pl.col("asked") * models + pl.col("a")) * models + pl.col("b")
    turn = (pl.col("turn") * (pl.col("repeat").max() + 1) + pl.col("repeat")).rank("dense").cast(pl.Int64)
    rows = rows.with_columns(pair=(meeting * (turn.max() + 1) + turn).rank("dense") - 1)
    score, won = pl.col("score"), pl.col("side")
    pairs = (
        rows.with_columns(
            as_first=pl.when(first=1).then(score),
            as_second=pl.when(first=-1).then(score),
            side=side(score).fill_null(0).cast(pl.Int8),
        )
        .sort("pair", maintain_order=True)
        .group_by("pair", maintain_order=True)
        .agg(
            pl.col(*KEY, "row", "repeat", "cluster", "length", "marks", "merged", "flipped").first(),
            pl.col("score", "raw", "as_first", "as_second").mean(),
            listed=(pl.max("listed") + pl.min("listed")).sign(),
            ordered=(pl.col("first") != 0).any(),
            winner=won.max() * (won.min() == won.max()),
            both=pl.col("first").max() - pl.col("first").min() == 2,
        )
    )
    # A label counts once, however often its pair was judged.
    once = pairs.filter(repeat=0).select(*KEY, "pair", "cluster", "listed")
    votes = votes.join(once, KEY, maintain_order="left").with_row_index("vote")
    weight = pl.col("weight")
    votes = votes.with_columns(weight.fill_null(1), drawn=weight.is_not_null(), truth=side(pl.col("label")))
    labels = votes.group_by("pair", maintain_order=True).agg(pl.mean("label", "weight"), pl.all("drawn"))
    pairs = pairs.join(labels, "pair", "left", maintain_order="left")
    return rows.drop("row", "question", "asked", "turn", "repeat", "merged", "flipped"), pairs, votes
