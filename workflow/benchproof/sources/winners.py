"""The ways in which tables spell who won, and who said so."""

import re
from pathlib import Path

import polars as pl

from benchproof.sources.log import CellError

FLIPPED = "tie_inconsistent"  # MT-bench's word for a judge that changed its mind with the order
_KINDS = ["", "model_", "model", "response_", "answer_", "output_", "assistant_"]
SIDES = {f"{kind}{side}": side for kind in _KINDS for side in "ab"}
SIDES |= {f"{kind}{number}": side for kind in _KINDS[1:] for number, side in enumerate("ab", start=1)}
SIDES |= {"left": "a", "right": "b"}
TIES = ["tie", "draw", "equal", "both", "neither", "both_good"]
TIES += ["bothbad", "both_bad", "tie_bothbad", "tie_both_bad"]
SCORES = {word: float(side == "a") for word, side in SIDES.items()} | dict.fromkeys([*TIES, FLIPPED], 0.5)
PEOPLE = re.compile(r"(?i)humans?([\W_].*)?|.*[\W_]humans?|gold([\W_]label)?|labels?")
_PERSON = re.compile(r"(?i)(author|expert|annotator|rater|labell?er|worker|user)[\W_]?\d*|arena_user_\w+")


def is_person(judge: str) -> bool:
    return bool(PEOPLE.fullmatch(judge) or _PERSON.fullmatch(judge))


def plain(column: str) -> pl.Expr:
    """ "Tie (bothbad)" is tie_bothbad, and "[[A]]" is a."""
    return pl.col(column).str.to_lowercase().str.replace_all(r"[\s_()\[\]-]+", "_").str.strip_chars("_.")


def _meanings(column: pl.Series, words: dict[str, float]) -> dict[str, float]:
    """Of each spelling in the column. There are few, however long it is."""
    spellings = column.drop_nulls().unique().to_frame("spelling").with_columns(word=plain("spelling"))
    return {spelling: words[word] for spelling, word in spellings.rows() if word in words}


def mostly_verdicts(column: pl.Series) -> bool:
    return 2 * column.is_in(list(_meanings(column, SCORES))).sum() > column.count()


def score_of(table: pl.DataFrame, column: str, path: Path) -> pl.Expr:
    """Model A's score, from a side, a tie or the winner's own name. Anything else is null, never a tie."""
    # Beside these and with no 2, a 1 may mean either side.
    numbered = (table[column] == "2").any() or not table[column].is_in(["0.5", "-1"]).any()
    return _read(table, column, SCORES | ({"1": 1.0, "2": 0.0} if numbered else {}), path)


def side_of(table: pl.DataFrame, column: str, path: Path) -> pl.Expr:
    return _read(table, column, SCORES, path).replace_strict({1: "a", 0: "b"}, default=None)


def _read(table: pl.DataFrame, column: str, words: dict[str, float], path: Path) -> pl.Expr:
    meanings = _meanings(table[column], words)
    worded = pl.col(column).replace_strict(meanings, default=None, return_dtype=pl.Float64)
    name, model_a, model_b = (pl.col(each).str.to_lowercase() for each in (column, "model_a", "model_b"))
    named = pl.when(name == model_a).then(1.0).when(name == model_b).then(0.0)
    may_clash = _meanings(table["model_a"].append(table["model_b"]), words)
    if may_clash and _holds_names(table.select(column, worded=worded, named=named), column, path):
        return pl.coalesce(named, worded)
    return pl.coalesce(worded, named)


def _holds_names(cells: pl.DataFrame, column: str, path: Path) -> bool:
    """Where models have names such as model_1, the cells that fit only one reading tell which is meant."""
    if (clashes := cells.filter(pl.col("worded") != pl.col("named"))[column]).is_empty():
        return False
    only_names = cells.filter(pl.col("worded").is_null())["named"].count() > 0
    only_sides = cells.filter(pl.col("named").is_null(), pl.col("worded") != 0.5).height > 0
    if only_names == only_sides and not clashes.is_in(["a", "b", "model_a", "model_b"]).all():
        raise CellError(
            f"{path}: {column} holds {clashes[0]!r}, which is ambiguous: it may mean a side, or the model "
            "of that name. Write a for model_a and b for model_b, in lower case."
        )
    return only_names and not only_sides
