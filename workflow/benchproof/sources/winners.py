"""The ways in which tables spell who won, and who said so."""

import re

import polars as pl

FLIPPED = "tie_inconsistent"  # MT-bench's word for a judge that changed its mind with the order
_KINDS = ["", "model_", "model", "response_", "answer_", "output_", "assistant_"]
SIDES = {f"{kind}{side}": side for kind in _KINDS for side in "ab"}
SIDES |= {f"{kind}{number}": side for kind in _KINDS[1:] for number, side in enumerate("ab", start=1)}
SIDES |= {"left": "a", "right": "b"}
TIES = ["tie", "draw", "equal", "both", "neither", "both_good"]
TIES += ["bothbad", "both_bad", "tie_bothbad", "tie_both_bad"]
SCORES = {word: float(side == "a") for word, side in SIDES.items()} | dict.fromkeys([*TIES, FLIPPED], 0.5)
_PERSON = re.compile(
    r"humans?([\W_].*)?|.*[\W_]humans?|gold([\W_]label)?|labels?"
    r"|(author|expert|annotator|rater|labell?er|worker|user)[\W_]?\d*|arena_user_\w+",
    re.IGNORECASE,
)


def is_person(judge: str) -> bool:
    return bool(_PERSON.fullmatch(judge))


def plain(column: str) -> pl.Expr:
    """ "Tie (bothbad)" is tie_bothbad, and "[[A]]" is a."""
    return pl.col(column).str.to_lowercase().str.replace_all(r"[\s_()\[\]-]+", "_").str.strip_chars("_.")


def _meanings(column: pl.Series, words: dict[str, float]) -> dict[str, float]:
    """Of each spelling in the column. There are few, however long it is."""
    spellings = column.drop_nulls().unique().to_frame("spelling").with_columns(word=plain("spelling"))
    return {spelling: words[word] for spelling, word in spellings.rows() if word in words}


def mostly_verdicts(column: pl.Series) -> bool:
    return 2 * column.is_in(list(_meanings(column, SCORES))).sum() > column.count()


def score_of(column: pl.Series) -> pl.Expr:
    """Model A's score, from a side, a tie or the winner's own name. Anything else is null, never a tie."""
    # Beside these and with no 2, a 1 may mean either side.
    numbered = (column == "2").any() or not column.is_in(["0.5", "-1"]).any()
    meanings = _meanings(column, SCORES | ({"1": 1.0, "2": 0.0} if numbered else {}))
    worded = pl.col(column.name).replace_strict(meanings, default=None, return_dtype=pl.Float64)
    # A side's own word comes first, so that models called A and B do not turn "a" round.
    return pl.coalesce(worded, _named(column.name, 1.0, 0.0))


def side_of(column: str) -> pl.Expr:
    return pl.coalesce(plain(column).replace_strict(SIDES, default=None), _named(column, "a", "b"))


def _named(column: str, a: float | str, b: float | str) -> pl.Expr:
    name, model_a, model_b = (pl.col(each).str.to_lowercase() for each in (column, "model_a", "model_b"))
    return pl.when(name == model_a).then(pl.lit(a)).when(name == model_b).then(pl.lit(b))
