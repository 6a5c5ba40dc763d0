"""Which columns of a table hold the items, the answers or the scores, where no heading says so."""

import re

import polars as pl

from benchproof.files.rows import NOT_GIVEN, column_name
from benchproof.files.sheets import Sheet
from benchproof.sources import cells
from benchproof.sources.cells import number_of
from benchproof.sources.columns import OF_SCORES
from benchproof.sources.log import Log

# A column of numbers with such a heading is no metric's. Unnamed columns are numbered.
BOOKKEEPING = re.compile(
    r"(?i)^(?:n|k|row|index|run|step|turn|level|year|rank|weight|column_\d+|)$|(?:^|[\W_])id$|latency|cost|token"
    r"|(?<!real)(?<!sen)time(?!l)|second|duration|length|seed|temperature|difficulty|count|human"
    r"|unnamed|average|mean(?!ing)|total"
)
NEARLY_ALL = 0.9  # so that a few odd cells do not change how a column is read


def with_items(log: Log, sheet: Sheet, table: pl.DataFrame) -> pl.DataFrame:
    """With no id, the prompt names an item, unless it is only a template for the `question` beside it."""
    if "item" in table:
        return table
    if "prompt" not in table:
        raise cells.unknown_table(log, "no column names the items", cells.paths_in(sheet.frame))
    for name in table.columns:
        if column_name(name) == "question" and table[name].n_unique() > table["prompt"].n_unique():
            return table.rename({name: "item"})
    return table


def with_target(log: Log, sheet: Sheet, table: pl.DataFrame) -> pl.DataFrame:
    """Datasets call the right answer `answer` or `label`, which here are a reply and a person's grade."""
    if "target" in table or "answer" not in table:
        return table
    if "label" in table and "label" not in log.state.columns:
        is_right = class_of("answer") == class_of("label")
        is_class = class_of("answer").is_in(class_of("label").implode())
        fits = (is_right == (number_of("score") == 1)).all() if "score" in table else is_class.mean() > 0.5
        if table.select(is_right.any() & fits).item():
            log.note("The column label is read as the target, since the right answers equal it.")
            return table.rename({"label": "target"})
    replies = [name for name in table.columns if column_name(name) in OF_SCORES["answer"][1:]]
    if not replies or "answer" not in {*map(column_name, sheet.frame.columns)} - {*log.state.columns}:
        return table
    # It may also be what was extracted from the reply, which would always be right. That differs by model.
    answers, said = (pl.col(name).n_unique().over(item_of(table)).max() for name in ("answer", replies[0]))
    if table.select((answers == 1) & (said > 1)).item():
        log.note(f"The column answer is read as the target, since it is the same for every {replies[0]}.")
        return table.rename({"answer": "target", replies[0]: "answer"})
    return table.rename({"answer": "answer (text)", replies[0]: "answer"})


def item_of(table: pl.DataFrame) -> list[str]:
    return [*{"task"} & {*table.columns}, "item" if "item" in table else "prompt"]


def class_of(column: str) -> pl.Expr:
    """A class may be written 1, 1.0, 1.0e+00 or True in one file."""
    text = pl.col(column).str.to_lowercase()
    in_full = text.str.extract(r"^(-?\d\.\d+e[+-]\d\d)$").cast(pl.Float64).cast(pl.String)
    plain = pl.coalesce(in_full, text).str.replace(r"^(-?\d+)\.0+$", "$1")
    return plain.replace({"true": "1", "false": "0"})


def holds_scores(table: pl.DataFrame, name: str) -> bool:
    given = table.select(name).filter(~pl.col(name).str.to_lowercase().is_in(NOT_GIVEN))
    is_letter = pl.col(name).str.contains("^[A-Za-z]$")  # more likely an answer than a grade
    return 2 * int(given.filter(~is_letter).select(number_of(name).count()).item()) > given.height
