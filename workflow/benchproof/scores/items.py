"""Each item's mean score and flag: a likely wrong key, a duplicate, solved by none or by all."""

import polars as pl

from benchproof.core.data import IS_LETTER, ITEM, OVERALL, PERSON, Data, goodness
from benchproof.replies.scripts import UNSPACED
from benchproof.sources.clusters import are_many
from benchproof.sources.score_table import OR

FEWEST_MODELS = 3
RIVAL_SHARE = 0.75  # of the models, for the key to be flagged


def items_table(data: Data) -> pl.DataFrame:
    """The most suspect first: by the models that give one wrong answer, less those that give the key."""
    good, vote, models = pl.col("good"), pl.col("vote"), pl.col("models")
    rows = data.scored.drop_nulls("score").with_columns(
        good=goodness(pl.col("score")),
        vote=1 / pl.len().over(*ITEM, "model"),
    )
    items = rows.group_by(ITEM, maintain_order=True).agg(
        pl.col("prompt", "target", "broken").first(),
        models=pl.col("model").n_unique(),
        answers=pl.len(),
        mean_score=(pl.col("score") * vote).sum(),
        good=(good * vote).sum(),
    )
    wrong = rows.filter(good < 0.5, pl.col("failure").is_null()).drop_nulls("answer")
    # An answer that the key accepts shows a slip of the grader's, and casts no doubt on the key.
    choice, accepted = pl.col("choice"), pl.col("target").str.split(OR).list.eval(_words(pl.element()))
    is_accepted = (choice == _choice("target")) | accepted.list.contains(choice)
    wrong = wrong.with_columns(choice=_choice("answer")).filter(is_accepted.ne_missing(True))
    rivals = wrong.group_by(*ITEM, "choice").agg(rival_share=vote.sum(), rival_answer=pl.min("answer"))
    rivals = rivals.drop_nulls("choice").sort("rival_share", "choice").unique(ITEM, keep="last")
    items = items.join(rivals, ITEM, "left", maintain_order="left")
    items = items.with_columns((pl.col("mean_score", "good", "rival_share") / models).round(9))

    asked = pl.col("prompt").str.to_lowercase().str.replace_all(r"\s+", " ")
    items = items.join(_assertions(data.grades), ITEM, "left", maintain_order="left")
    first = pl.col("item").first().over("task", asked, "target", "assertions")
    is_copy = asked.is_not_null() & (first != pl.col("item")) & are_many(asked).over("task")
    enough, is_outvoted = pl.col("answers") >= FEWEST_MODELS, pl.col("rival_share") >= RIVAL_SHARE
    solved = {"solved_by_none": enough & (good == 0), "solved_by_all": enough & (good == 1)}
    flags = {
        "broken": pl.col("broken"),
        "wrong_key": (models >= FEWEST_MODELS) & is_outvoted & pl.col("broken").is_null(),
        "duplicate": is_copy,
        **solved,
    }
    return items.with_columns(
        **solved,
        suspicion=(pl.col("rival_share").fill_null(0) - good).round(9),
        duplicate_of=pl.when(is_copy).then(first),
        flag=pl.coalesce(pl.when(each).then(pl.lit(name)) for name, each in flags.items()),
    ).sort(-pl.col("suspicion"), *ITEM)


def _assertions(grades: pl.DataFrame) -> pl.DataFrame:
    """An id for a test's own checks. One prompt under other checks is no duplicate."""
    own = grades.filter(pl.col("task").is_in(grades.filter(check=OVERALL)["task"].unique().implode()))
    own = own.filter(pl.col("scorer").ne_missing(PERSON))
    return own.group_by(ITEM).agg(assertions=pl.struct("scorer", "expected").hash().unique().sum())


def _choice(column: str) -> pl.Expr:
    """What an answer comes to: its last letter or number where the target is one, or else its words."""
    answer, is_number = pl.col(column), pl.col("target").str.contains(r"^-?[\d,.]+$")
    numbers = answer.str.replace_all(",", "").str.extract_all(r"-?\d+(?:\p{Zs}\d{3}\b)*(?:\.\d+)?")
    return (
        pl.when(IS_LETTER)
        .then(answer.str.replace_all(f"[{UNSPACED}]", " ").str.extract(r"(?s)^.*\b([A-J])\b"))
        .when(is_number)
        .then(numbers.list.last().str.replace_all(r"\s", ""))
        .otherwise(_words(answer))
    )


def _words(text: pl.Expr) -> pl.Expr:
    return text.str.to_lowercase().str.replace_all(r"[\W_]+", " ").str.strip_chars()
