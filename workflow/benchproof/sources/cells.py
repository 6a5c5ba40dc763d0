"""A user's table under the headings that benchproof uses, whatever the user called them."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

import polars as pl

from benchproof.core.errors import StudyError
from benchproof.core.wording import listed, some
from benchproof.files.reader import NoHeaderError
from benchproof.files.rows import NOT_GIVEN, TRUTHS, column_name
from benchproof.files.sheets import Sheet
from benchproof.sources.log import Log

# Other headings for a column, the likeliest first.
Headings = Mapping[str, tuple[str, ...]]
OF_PAIRS: Headings = {
    "question": (
        *("question_id", "question", "pair", "pair_id", "prompt_id", "item", "prompt", "instruction"),
        *("num", "id"),
    ),
    "model_a": ("model_a", "model_1", "modela", "model1", "left"),
    "model_b": ("model_b", "model_2", "modelb", "model2", "right"),
    "winner": ("winner", "verdict", "vote"),
    "judge": ("judge", "judge_model", "rater", "annotator"),
    "response_a": ("response_a", "answer_a", "output_a", "response_1", "answer_1", "output_1"),
    "response_b": ("response_b", "answer_b", "output_b", "response_2", "answer_2", "output_2"),
}
OF_SCORES: Headings = {
    "item": ("item", "item_id", "question_id", "example_id", "instance_id", "id"),
    "score": ("score", "correct", "is_correct", "passed"),
    "model": ("model", "model_name", "model_id"),
    "task": ("task",),
    "sample": ("sample", "trial", "epoch", "repeat"),
    "cluster": ("cluster",),
    "prompt": ("prompt", "question", "user_input", "input"),
    "answer": ("answer", "response", "output", "prediction"),
    "target": ("target", "reference", "ground_truth"),
    "judge": ("judge", "judge_model", "grader"),
    "reason": ("reason", "explanation"),
    "label": ("label", "human_label"),
}
# What a heading may stand for. That is too unsure to act on, so it is only suggested.
LIKELY = {
    "item": r"^(?:row|index|idx|name|case|uu?id)$|(?<![a-z])q?id$|^key$",
    "score": r"score|reward|resolved|success|pass|correct|grade|rating|acc|match|value",
    "model": r"model|system|agent",
    "task": r"subject|category|subset|dataset",
    "sample": r"trial|epoch|repe|seed|attempt",
    "target": r"^(?:gold|key$|expected|truth|solution)",
}
ROW = "row number"  # No heading has a space once it is tidied, and no judge is called this.
MODEL_COLUMN = "model: "  # before the heading of a column that `columns` names as a model's


class CellError(StudyError):
    """A table is one of verdicts or scores, and has a slip in it."""


def renaming(columns: Iterable[str], headings: Headings) -> dict[str, str]:
    """Other columns keep their spelling, since one may be a judge's or a model's name."""
    spelt = {column_name(column): column for column in columns}
    found = {
        name: next((spelt[each] for each in others if each in spelt), None)
        for name, others in headings.items()
    }
    chosen = {column: name for name, column in found.items() if column is not None}
    return {column: f"{column} (text)" for key, column in spelt.items() if key in chosen.values()} | chosen


def names_all(columns: Iterable[str], needed: Iterable[str], headings: Headings = OF_PAIRS) -> bool:
    return set(needed) <= set(renaming(columns, headings).values())


def mapped(log: Log, sheet: Sheet) -> Sheet:
    """With the columns that the user named. A name may lead into JSON, as `outputs.0.text` does."""
    frame, made, used = sheet.frame, dict[str, pl.Expr](), set[str]()
    spelt = {column_name(column): column for column in frame.columns}
    for ours, theirs in log.reading.columns.items():
        patterns = [
            column_name(each) for each in ([theirs] if column_name(theirs) in spelt else theirs.split("+"))
        ]
        found = [
            column for key, column in spelt.items() if any(key == p or fnmatchcase(key, p) for p in patterns)
        ]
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
    return pl.col(column).str.json_path_match(
        "$" + "".join(f"[{s}]" if s.isdecimal() else f"['{s}']" for s in steps)
    )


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
            guesses[ours] = like[0]
    needed = {
        ours: "COLUMN"
        for ours in ["item", *["score"] * ("target" not in guesses)]
        if ours not in known.values()
    }
    mapping = ",".join(f"{ours}={log.shown(theirs)}" for ours, theirs in (needed | guesses).items())
    has = f" Its columns are {some([*map(log.shown, columns)], 30)}." if columns else ""
    advice = f" If it holds a score for each item, try --columns {mapping}." if mapping and columns else ""
    return NoHeaderError(f"{log.path}: {cause}.{has}{advice}")


def tidied(log: Log, sheet: Sheet, headings: Headings, known: Iterable[str] = ()) -> pl.DataFrame:
    """Under our headings, without empty rows and columns, and with each row's place in ROW."""
    table, ours = sheet.frame.rename(renaming(sheet.frame.columns, headings)), {*known, "simulated"}
    table = table.rename({name: column_name(name) for name in table.columns if column_name(name) in ours})
    columns = (_trimmed(column) for column in table)
    table = pl.DataFrame([column for column in columns if column.null_count() < table.height])
    if table.is_empty():
        raise StudyError(f"{log.path}: the table has no rows.")
    # Files that were joined may keep the header of each.
    again = [table[name].str.to_lowercase().is_in(headings[name]) for name in headings if name in table][:2]
    is_empty = pl.all_horizontal(pl.col(pl.String).is_null())
    table = without(
        table.with_row_index(ROW), is_empty | pl.all_horizontal(*again, bool(again)).fill_null(False)
    )
    log.rows -= sheet.frame.height - table.height
    if "simulated" in table:
        log.simulated |= any(TRUTHS.get(str(value).lower()) for value in table["simulated"].unique())
    # Ids that have passed through a column of floats.
    floats = [
        n for n in ("question", "item", "sample") if n in table and table[n].str.contains(r"^\d+\.0$").all()
    ]
    return table.with_columns(pl.col(floats).str.strip_suffix(".0"))


def _trimmed(column: pl.Series) -> pl.Series:
    if column.name.startswith("response_") or not column.str.contains(r"^\s|\s$|^$").any():
        return column
    return column.str.strip_chars().replace("", None)


def without(table: pl.DataFrame, rows: pl.Expr) -> pl.DataFrame:
    """Copies nothing when there is nothing to leave out."""
    return table.filter(~rows) if table.select(rows.any()).item() else table


def name_unused(log: Log, unused: Sequence[str]) -> None:
    if unused:
        log.note(
            f"Columns not used: {listed(map(log.shown, unused[:12]))}{' and more' * (len(unused) > 12)}."
        )


def refuse(log: Log, sheet: Sheet, table: pl.DataFrame, name: str, wrong: pl.Expr, advice: str) -> None:
    """Of the cells that are filled in, the first that is wrong."""
    found = table.select(ROW, name, wrong=wrong).filter("wrong", pl.col(name).is_not_null())
    for row, value, _ in found.filter(~pl.col(name).str.to_lowercase().is_in(NOT_GIVEN)).head(1).rows():
        raise CellError(f"{log.path}, {sheet.place(row)}: {name} is {log.shown(value)!r}. {advice}")
