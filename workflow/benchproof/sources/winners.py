"""The ways in which tables spell who won, and who said so."""

import re
from pathlib import Path

import polars as pl

from benchproof.core.wording import listed
from benchproof.sources.cells import refuse
from benchproof.sources.frames import MODELS
from benchproof.sources.log import CellError, Log

FLIPPED = "tie_inconsistent"  # MT-bench's word for a judge that changed its mind with the order
_KINDS = ["", "model_", "model", "response_", "answer_", "output_", "assistant_"]
SIDES = {f"{kind}{side}": side for kind in _KINDS for side in "ab"}
SIDES |= {f"{kind}{number}": side for kind in _KINDS[1:] for number, side in enumerate("ab", start=1)}
SIDES |= {"left": "a", "right": "b"}
TIES = ["tie", "draw", "equal", "both", "neither", "both_good", "same", "a=b", "no_preference"]
TIES += ["bothbad", "both_bad", "tie_bothbad", "tie_both_bad", "both_are_bad"]
SCORES = {word: float(side == "a") for word, side in SIDES.items()} | dict.fromkeys([*TIES, FLIPPED], 0.5)
NUMBERS = {"1": 1.0, "1.0": 1.0, "2": 0.0, "2.0": 0.0}
NO_VERDICT = r"error|fail|invalid|unknown|pars|refus|time_?d?_?out"
RECURRING = 5  # rows with one word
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
    meanings = _meanings(column, SCORES)
    return bool({*meanings.values()} - {0.5}) and 2 * column.is_in(list(meanings)).sum() > column.count()


def score_of(table: pl.DataFrame, column: str, path: Path) -> pl.Expr:
    """Model A's score, from a side, a tie or the winner's own name. Anything else is null, never a tie."""
    # Beside these and with no 2, a 1 may mean either side.
    codes = table[column].unique().str.strip_suffix(".0")
    numbered = "2" in codes or not codes.is_in(["0.5", "-1"]).any()
    # A third letter that recurs is a tie, as in MT-bench's prompt, unless it is a model's name.
    is_tie = table[column].is_in(["c", "C", "[[C]]"]).sum() >= RECURRING
    third = {"c": 0.5} if is_tie and not any(_meanings(table[each], {"c": 0}) for each in MODELS) else {}
    return _read(table, column, SCORES | third | (NUMBERS if numbered else {}), path)


def side_of(table: pl.DataFrame, column: str, path: Path) -> pl.Expr:
    return _read(table, column, SCORES, path).replace_strict({1: "a", 0: "b"}, default=None)


def named_side(column: str) -> pl.Expr:
    name, model_a, model_b = (pl.col(each).str.to_lowercase() for each in (column, *MODELS))
    return pl.when(name == model_a).then(pl.lit("a")).when(name == model_b).then(pl.lit("b"))


def _read(table: pl.DataFrame, column: str, words: dict[str, float], path: Path) -> pl.Expr:
    meanings = _meanings(table[column], words)
    worded = pl.col(column).replace_strict(meanings, default=None, return_dtype=pl.Float64)
    named = named_side(column).replace_strict({"a": 1.0, "b": 0.0}, default=None)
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


def refuse_codes(log: Log, winners: pl.Series) -> None:
    codes = {str(code).removesuffix(".0") for code in winners.unique().head(20)}
    if codes & {"0", "3"} and codes & {"1", "2", "-1"}:
        held = listed(sorted(codes & {"-1", "0", "1", "2", "3"}))
        raise CellError(
            f"{log.path}: {winners.name} holds {held}, which is ambiguous: "
            "tools number the sides and a tie in different ways. Write a, b or tie."
        )


def name_unread(log: Log, table: pl.DataFrame, column: str, score: pl.Expr) -> None:
    """A judge may fail, but a label that cannot be read is a slip, and so is a whole column."""
    unread = table.select(column, score=score).filter(pl.col("score").is_null())[column]
    if log.holds_labels or len(unread) == table.height:
        failures = plain(column).is_in(["error", "failed", "invalid"])
        refuse(log, table, column, score.is_null() & ~failures, "Write a, b or tie.")
    elif unread.count():
        is_slip = score.is_null() & ~plain(column).str.contains(NO_VERDICT)
        advice = "Write a, b, tie or the name in model_a or model_b. Leave a failed verdict empty."
        refuse(log, table, column, is_slip & _may_be_a_win(column, score), advice)
    if words := unread.drop_nulls().unique(maintain_order=True).head(5).to_list():
        log.note(
            f"Verdicts that could not be read include {listed(repr(log.shown(word)) for word in words)}."
        )


def _may_be_a_win(column: str, score: pl.Expr) -> pl.Expr:
    """A word that recurs only beside a side or a model that never wins may be how its wins are spelt."""
    a_wins, b_wins, word = score > 0.5, score < 0.5, pl.col(column)
    winners = pl.when(a_wins).then("model_a").when(b_wins).then("model_b").unique().implode()
    both_win = a_wins.any() & b_wins.any() & pl.all_horizontal(pl.col(*MODELS).is_in(winners))
    return ~word.is_in(word.filter(both_win).unique().implode()) & (pl.len().over(word) >= RECURRING)
