"""A table with a column for each model: which columns those are, and whether they hold scores or answers."""

import re

import polars as pl

from benchproof.core.scale import USUAL, Scale
from benchproof.core.wording import some
from benchproof.files.reader import NoHeaderError
from benchproof.files.rows import column_name
from benchproof.files.sheets import Sheet
from benchproof.sources import cells
from benchproof.sources.cells import MODEL_COLUMN, number_of
from benchproof.sources.columns import OF_SCORES
from benchproof.sources.log import CellError, Log
from benchproof.sources.score_columns import BOOKKEEPING, NEARLY_ALL, class_of, holds_scores

KEY = re.compile(rf"(?i)^answer$|{cells.LIKELY['target']}")
# A column with such a heading is no model's.
MEASUREMENT = re.compile(
    rf"{BOOKKEEPING.pattern}|^(?:reward|resolved|success|grade|rating|acc|f1|em)$"
    r"|^(?:avg|sum|diff|delta|agree|fold|split|category)$|^(?:is|has|n|num|prob)[\W_]"
    r"|^(?:verified|validated|valid|reviewed|checked|approved|flagged|included|excluded|contaminated)$"
    r"|^(?:[a-z]{4,}ness|[a-z]{5,}ility|coherence|consistency|fluency|clarity|quality|toxicity)"
    r"(?:_score)?$"
    rf"|accuracy|precision|recall|relevan|match|bleu|rouge|confidence|sentiment|meaning|^answer \(text"
    rf"|{cells.LIKELY['target']}"
)
# What may follow a model's name in a heading
OVER_ANSWERS = re.compile(r"_(?:answer|response|output|pred\w*)$")
OVER_GRADES = re.compile(r"_(?:(?:is_)?correct|score|pass(?:ed)?|grade|right)$")
MODEL_LIKE = re.compile(r"^[^\s_]*-[^\s_]*$")
BEYOND_CHANCE = 0.3  # Cohen's kappa. Answers agree with the key, and scores do so only by luck.


def models_among(log: Log, sheet: Sheet, table: pl.DataFrame, others: list[str]) -> tuple[str, list[str]]:
    """Whether the cells of a wide table are scores or answers, and its columns. A long table has none."""
    if named := [name for name in others if name.startswith(MODEL_COLUMN)]:
        return "score" if "score" in log.state.columns else "answer", named
    if "score" in table or {"answer", "target"} <= {*table.columns}:
        if "score" not in table:
            _refuse_buried_scores(log, table, others)
        return "score", []
    is_long = "model" in table or {*OF_SCORES["answer"][1:]} & {*map(column_name, sheet.frame.columns)}
    free = [] if is_long else [name for name in others if not MEASUREMENT.search(name)]
    key = "target" if "target" in table else next(filter(KEY.search, table.columns), None)
    answers = _answers_to(log, table, key, free) if key else []
    if grades := _grades_of(table, answers, free):
        answers, free = [], grades
    value, found = ("answer", answers) if answers else ("score", _scores_among(table, free))
    if len(found) < 2:
        raise cells.unknown_table(log, "no column holds the scores", cells.paths_in(sheet.frame))
    if not answers:
        _refuse_strangers(log, table, found)
        _refuse_namesakes(log, table, found, others)
    log.note(f"These columns are each read as one model's {value}s: {some([*map(log.shown, found)])}.")
    return value, found


def _refuse_buried_scores(log: Log, table: pl.DataFrame, columns: list[str]) -> None:
    """The table's own grades must not be passed over for exact matching."""
    for name in filter(OVER_GRADES.search, columns):
        if table[name].str.contains(r"""^\{[^{}]*['"]score['"]:""").any():
            raise CellError(f"{log.path}: {name} holds a score. To use it, add --columns score={name}.score.")


def _answers_to(log: Log, table: pl.DataFrame, key: str, columns: list[str]) -> list[str]:
    """Scores can be spelt like the key too. Where the cells could be either, the user is asked."""
    classes = table.select(class_of(name).str.replace(r"^\(?([a-z])[).]+$", "$1") for name in [key, *columns])
    found = [name for name in columns if _is_spelt_like(classes[name], classes[key])]
    if len(found) < 2:
        return []
    follow = any(_follows(classes[name], classes[key]) for name in found)
    are_shares = all(_holds_shares(table, name) for name in found)
    if are_shares and not follow and not _holds_shares(table, key):
        return []
    could_be_scores = are_shares or (not follow and _scores_among(table, found) == found)
    if key == "target" and not could_be_scores:
        return found
    named, target = "+".join(found), f"target={key}," * (key != "target")
    error = CellError if key == "target" else NoHeaderError  # It may be no table of ours, in a tool's folder.
    raise error(
        f"{log.path}: {some(found)} are spelt as {key} is, so they may be answers or scores. "
        f"Add --columns {target}answer={named}, or --columns score={named}."
    )


def _grades_of(table: pl.DataFrame, answers: list[str], columns: list[str]) -> list[str]:
    """The table's own, if it has them for every model. A score in fractions may be a confidence."""
    models = {OVER_ANSWERS.sub("", column_name(name)) for name in answers}
    grades = [n for n in columns if n not in answers and OVER_GRADES.sub("", column_name(n)) in models]
    are_whole = ((number_of(name) % 1 == 0).sum() > NEARLY_ALL * pl.len() for name in grades)
    return grades if grades and len(grades) == len(answers) and all(table.select(are_whole).row(0)) else []


def _scores_among(table: pl.DataFrame, columns: list[str]) -> list[str]:
    found = [name for name in columns if holds_scores(table, name)]
    ends = table.select(pl.concat_list([*map(number_of, found), 0.0]).explode()).to_series()
    return found if Scale.holding(*ends.drop_nulls().sort()[[0, -1]]) in USUAL else []


def _refuse_strangers(log: Log, table: pl.DataFrame, columns: list[str]) -> None:
    """A column on a scale of its own may be no model's, and would be ranked first."""
    in_shares = table.select(_nearly_all_shares(number_of(name)).alias(name) for name in columns).row(0)
    if len(named := dict(zip(in_shares, map(log.shown, columns), strict=True))) > 1:
        raise CellError(
            f"{log.path}: the scales are mixed. {named[True]} runs from 0 to 1, and {named[False]} does not. "
            "Put them on one scale, or name the models' columns with --columns score=ONE+OTHER."
        )


def _refuse_namesakes(log: Log, table: pl.DataFrame, found: list[str], others: list[str]) -> None:
    """A model's name may hold the word for a measurement, as Seed-OSS does, and its scores be like theirs."""
    given, doubted = table.select(map(number_of, found)).unpivot()["value"].drop_nulls(), list[str]()
    for name in filter(MODEL_LIKE.search, others):
        own, is_of_a_model = number_of(name), any(f"{model}-" in name for model in found)
        is_near = own.is_between(given.min(), given.max()).all() & (2 * own.mean() > given.mean())
        is_alike = is_near & (own.n_unique() > 1) & (own.n_unique() <= given.n_unique() + 1)
        if MEASUREMENT.search(name) and not is_of_a_model and table.select(is_alike).item():
            doubted.append(log.shown(name))
    if doubted:
        raise CellError(
            f"{log.path}: {some(doubted)} may be a model or a measurement. Add --columns "
            f"score={'+'.join([*map(log.shown, found), *doubted])}, without any that is no model."
        )


def _is_spelt_like(given: pl.Series, key: pl.Series) -> bool:
    return 50 * (given == key).sum() > len(given) or 2 * given.is_in(key.implode()).sum() > given.count()


def _follows(given: pl.Series, key: pl.Series) -> bool:
    shares = dict(key.rename("class").value_counts(normalize=True).rows())
    by_chance = float(given.replace_strict(shares, default=0, return_dtype=pl.Float64).sum())
    return int((given == key).sum()) - by_chance > BEYOND_CHANCE * (len(given) - by_chance)


def _holds_shares(table: pl.DataFrame, name: str) -> bool:
    """In digits. Words such as yes and no are answers where the key has them."""
    digits = class_of(name).cast(pl.Float64, strict=False)
    return holds_scores(table, name) and bool(table.select(_nearly_all_shares(digits)).item())


def _nearly_all_shares(number: pl.Expr) -> pl.Expr:
    return number.is_between(0, 1).mean() > NEARLY_ALL
