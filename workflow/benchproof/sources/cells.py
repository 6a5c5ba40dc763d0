"""A user's table under the headings that benchproof uses, whatever the user called them."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import chain
from shlex import quote
from typing import Any

import polars as pl

from benchproof.core.errors import StudyError
from benchproof.core.wording import some
from benchproof.files.reader import NoHeaderError
from benchproof.files.rows import NOT_GIVEN, TRUTHS, column_name
from benchproof.files.sheets import Sheet
from benchproof.sources.columns import OF_PAIRS, OF_SCORES, Headings, renaming
from benchproof.sources.frames import batches
from benchproof.sources.log import Log, Record, text_of

# What a heading may stand for. That is too unsure to act on, so it is only suggested.
LIKELY = {
    "item": r"^(?:row|index|idx|name|case|request|uu?id)$|(?<![a-z])(?<!trace.)(?<!span.)q?id$|^key$",
    "score": r"score|reward|resolved|success|pass|correct(?!.?answer)|grade|rating|acc|match|value",
    "model": r"^(?!.*(?:answer|output|response|prompt|score)).*(?:model|system|agent)",
    "answer": r"^model.?(?:answer|output|response)$",
    "task": r"subject|category|subset|dataset",
    "sample": r"trial|epoch|repe|seed|attempt",
    "target": r"^(?:gold|expected|truth|solution|(?:correct|right|true).?answer)"
    r"|^(?:key|class|true|labels|y_test)$",
}
WORDS = TRUTHS | dict.fromkeys(["pass", "passed", "correct", "right", "c", "y"], True)
WORDS |= dict.fromkeys(["fail", "failed", "incorrect", "wrong", "i", "n"], False)
# How a row that is no item begins. A note may be a Markdown fence or rule.
TOTAL = (
    r"(?i)^\W*(?:(?:grand |sub-?)?total(?:[es]| g[eé]n[eé]ral)?|overall|average|avg|mean|median|sum"
    r"|mittelwert|durchschnitt|summe|gesamt(?:ergebnis)?|moyenne|somme|promedio|média|suma|среднее|итого"
    r"|平均[值値分]?|[合总總][计計]|평균|합계)(?: scores?| \(.*\))?\W*$"
)
NOTE = r"(?i)^(?:```|~~~|---|# |\W*(?:notes?|source|totals?):|(?:generated|exported) |\W*\d+ rows?\b)"
ROW = "row number"  # No heading has a space once it is tidied, and no judge is called this.
PLUS = re.compile(r"\+(?!\+|$)")  # between headings. One may end in its own, as command-r+ does.
MODEL_COLUMN = "model: "  # before the heading of a column that `columns` names as a model's


def sheet_from(
    records: Iterable[Record], column: Callable[[str, list[Any]], list[str | None]], most_keys: int
) -> Sheet:
    """From JSON records. `column` makes cells of a key's values."""
    parts = [pl.DataFrame()]
    for batch in batches(records):
        keys = [*dict.fromkeys(chain.from_iterable(batch))][:most_keys]
        cells = {text_of(key): column(key, [each.get(key) for each in batch]) for key in keys}
        parts.append(pl.DataFrame(cells, dict.fromkeys(cells, str)))
    return Sheet(pl.concat(parts, how="diagonal"), lambda row: f"record {row + 1}")


def mapped(log: Log, sheet: Sheet, columns: Mapping[str, str] | None = None) -> Sheet:
    """With the columns that the user named. A name may lead into JSON, as `outputs.0.text` does."""
    frame, made, used = sheet.frame, dict[str, pl.Expr](), set[str]()
    spelt = {column_name(column): column for column in frame.columns}
    for ours, theirs in (log.state.columns if columns is None else columns).items():
        patterns = [*map(column_name, [theirs] if column_name(theirs) in spelt else PLUS.split(theirs))]
        found = [spelt[key] for key in spelt if any(key == p or fnmatchcase(key, p) for p in patterns)]
        holder = next((key for key in spelt if column_name(theirs).startswith(f"{key}.")), None)
        if len(found) > 1 and ours in ("score", "answer"):
            made |= {MODEL_COLUMN + column: pl.col(column) for column in found}
        elif len(found) == 1:
            made[ours] = pl.col(found[0])
        elif holder and frame.select((inner := _inside(spelt[holder], theirs)).count()).item():
            made[ours], found = inner, [spelt[holder]]
        elif re.fullmatch(r"'.+'|\".+\"", theirs) or (ours == "shown_first" and theirs.lower() in ("a", "b")):
            made[ours] = pl.lit(theirs.strip("'\""))
        else:
            raise unknown_table(log, f"{ours}={theirs} names no column", paths_in(frame))
        used.update(found)
    # The user's word outranks any other heading for the same thing.
    rivals = {other for known in (OF_PAIRS, OF_SCORES) for ours in made for other in known.get(ours, ())[:1]}
    kept = [name for name in frame.columns if name not in used and column_name(name) not in {*made, *rivals}]
    return sheet._replace(frame=frame.select(*map(pl.selectors.by_name, kept), **made))


def _inside(column: str, path: str) -> pl.Expr:
    steps = path.split(".")[column.count(".") + 1 :]
    query = "".join(f"[{step}]" if step.isdecimal() else f"['{step}']" for step in steps)
    # A number in a dict that Python printed, which is not JSON
    printed = rf"^\{{[^{{}}]*?'{pl.escape_regex('.'.join(steps))}': (-?\d[\d.e-]*|True|False)[,}}]"
    return pl.coalesce(pl.col(column).str.json_path_match(f"${query}"), pl.col(column).str.extract(printed))


def paths_in(frame: pl.DataFrame) -> list[str]:
    """The columns, with the fields of any that holds JSON objects."""

    def within(path: str, value: object) -> list[str]:
        if not isinstance(value, dict) or not value or path.count(".") > 2:
            return [path]
        return [each for key, inner in value.items() for each in within(f"{path}.{key}", inner)]

    def first(column: pl.Series) -> object:
        try:
            return json.loads(column.drop_nulls()[0])
        except (ValueError, IndexError, RecursionError):
            return None

    return [path for column in frame for path in within(column.name, first(column))]


def unknown_table(log: Log, cause: str, columns: Sequence[str]) -> NoHeaderError:
    """Its message lists the columns, and suggests what they may stand for."""
    known, guesses = renaming(columns, OF_SCORES), dict[str, str]()
    for ours, pattern in LIKELY.items():
        free = (each for each in columns if each not in {*known, *guesses.values()})
        if ours not in known.values() and (like := [c for c in free if re.search(pattern, c, re.I)]):
            guesses[ours] = "COLUMN" if ours == "score" and like[1:] else like[0]
    if {"answer", "response"} <= {*columns} and not {"score", "target"} & {*known.values(), *guesses}:
        guesses["target"] = "answer"
    wanted = ["item"] if "target" in guesses else ["item", "score"]
    needed = {ours: "COLUMN" for ours in wanted if ours not in known.values()}
    mapping = ",".join(f"{ours}={log.shown(theirs)}" for ours, theirs in (needed | guesses).items())
    has = f" Its columns are {some([*map(log.shown, columns)], 30)}." if columns else ""
    advice = (
        f" If it holds a score for each item, try --columns {quote(mapping)}." if mapping and columns else ""
    )
    return NoHeaderError(f"{log.path}: {cause}.{has}{advice}")


def tidied(log: Log, sheet: Sheet, headings: Headings, known: Iterable[str] = ()) -> pl.DataFrame:
    """Under our headings, without empty rows and columns or a footer, and with each row's place in ROW."""
    log.place = sheet.place
    table, ours = sheet.frame.rename(renaming(sheet.frame.columns, headings)), {*known, "simulated"}
    table = table.rename({name: column_name(name) for name in table.columns if column_name(name) in ours})
    columns = (_trimmed(column) for column in table)
    table = pl.DataFrame([column for column in columns if column.null_count() < table.height])
    if table.is_empty():
        raise StudyError(f"{log.path}: the table has no rows.")
    # Files that were joined may keep the header of each.
    again = [table[name].str.to_lowercase().is_in(headings[name]) for name in headings if name in table][:2]
    is_empty = pl.all_horizontal(pl.col(pl.String).is_null())
    is_header = pl.all_horizontal(*again, bool(again)).fill_null(False)
    table = without(table.with_row_index(ROW), is_empty | is_header)
    log.rows -= sheet.frame.height - table.height
    table = _without_footer(log, table)
    if "simulated" in table:
        log.simulated |= any(TRUTHS.get(str(value).lower()) for value in table["simulated"].unique())
    # Ids that have passed through a column of floats.
    ids = [name for name in ("question", "item", "sample", "family", "control_for") if name in table]
    floats = [name for name in ids if table[name].str.contains(r"^\d+\.0$").all()]
    return table.with_columns(pl.col(floats).str.strip_suffix(".0"))


def _without_footer(log: Log, table: pl.DataFrame) -> pl.DataFrame:
    """Totals and notes, below a table or below one model's rows, are not items."""
    cells = [name for name in table.columns if name != ROW]
    naming = [name for name in ("item", "question", "prompt") if name in table][:1]
    word = pl.coalesce(naming + cells)
    is_suspect = word.str.contains(f"{TOTAL}|{NOTE}").fill_null(False)
    if not table.select(is_suspect.any()).item():
        return table
    # An item may be called "sum". It then has an answer, or a plain pass or fail, or items below it.
    run = [name for name in cells if name in ("model", "task", "judge")]
    below = pl.col(ROW) > pl.col(ROW).filter(~is_suspect).max().fill_null(0).over(run or pl.lit(0))
    own = [name for name in cells if name not in run]
    is_figure = pl.any_horizontal(False, *(~number_of(name).is_in([0.0, 1.0]) for name in own))
    signs = pl.sum_horizontal(below, is_figure, word.str.contains("(?i)total"))
    numbers = [number_of(name).is_not_null() for name in own if name not in ("answer", "target")]
    texts = pl.sum_horizontal(0, pl.col(own).is_not_null()) - pl.sum_horizontal(0, *numbers)
    is_ungraded = pl.col("score").is_null() if "score" in table else "answer" not in table
    is_total = word.str.contains(TOTAL) & (signs >= 2) & ((texts <= 1) | ((signs == 3) & is_ungraded))
    is_note = word.str.contains(NOTE) & below & (pl.sum_horizontal(pl.col(cells).is_not_null()) == 1)
    footer = table.filter(is_total | is_note)[ROW]
    log.skip("a total or a note, and not an item", log.place(footer[0]) if len(footer) else "", len(footer))
    return without(table, pl.col(ROW).is_in(footer.implode()))


def number_of(column: str) -> pl.Expr:
    """Null where the cell is no number and no word for a pass or a fail."""
    text = pl.col(column).str.replace(",", ".", literal=True).str.replace("\N{MINUS SIGN}", "-")
    number = text.str.strip_suffix("%").str.strip_chars().cast(pl.Float64, strict=False)
    word = text.str.to_lowercase().replace_strict(WORDS, default=None, return_dtype=pl.Float64)
    return pl.coalesce(pl.when(number.is_finite()).then(number) / (1 + 99 * text.str.ends_with("%")), word)


def _trimmed(column: pl.Series) -> pl.Series:
    if column.name.startswith("response_") or not column.str.contains(r"^\s|\s$|^$").any():
        return column
    return column.str.strip_chars().replace("", None)


def without(table: pl.DataFrame, rows: pl.Expr) -> pl.DataFrame:
    """Copies nothing when there is nothing to leave out."""
    return table.filter(~rows) if table.select(rows.any()).item() else table


def name_unused(log: Log, unused: Sequence[str]) -> None:
    if unused:
        log.note(f"Columns not used: {some([*map(log.shown, unused)], 12)}.")


def refuse(log: Log, table: pl.DataFrame, name: str, wrong: pl.Expr, advice: str) -> None:
    """Of the cells that are filled in, the first that is wrong."""
    found = table.select(ROW, name, wrong=wrong).filter("wrong", pl.col(name).is_not_null())
    for row, value, _ in found.filter(~pl.col(name).str.to_lowercase().is_in(NOT_GIVEN)).head(1).rows():
        raise log.error(row, f"{name} is {log.shown(value)!r}. {advice}")
