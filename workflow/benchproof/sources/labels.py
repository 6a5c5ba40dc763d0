"""People's labels on single answers, as further grades."""

from dataclasses import replace

import polars as pl

from benchproof.core.data import ANSWER, PERSON, RUN, Data
from benchproof.core.wording import counted, some
from benchproof.files.sheets import Sheet
from benchproof.sources.cells import (
    OF_SCORES,
    ROW,
    CellError,
    mapped,
    name_unused,
    refuse,
    tidied,
)
from benchproof.sources.log import Log
from benchproof.sources.score_table import number_of

HEADINGS = {name: OF_SCORES[name] for name in ANSWER} | {
    "label": OF_SCORES["label"],
    "rater": ("rater", "annotator", "labeller"),
}


def read_labels(data: Data, log: Log, sheet: Sheet) -> Data:
    """A label needs only the columns that it takes to name one answer."""
    if "label" in log.reading.columns or "item" in log.reading.columns:
        named = {
            ours: theirs
            for ours, theirs in log.reading.columns.items()
            if theirs in sheet.frame and ours in HEADINGS
        }
        sheet = mapped(replace(log, reading=replace(log.reading, columns=named)), sheet)
    table = tidied(log, sheet, HEADINGS)
    if "item" not in table or "label" not in table:
        raise CellError(
            f"{log.path}: labels for scores need the columns item and label, and model if there are several."
        )
    name_unused(log, [name for name in table.columns if name not in {*HEADINGS, ROW, "simulated"}])
    refuse(log, sheet, table, "label", number_of("label").is_null(), "Write a number, pass or fail.")
    table, keys = table.filter(number_of("label").is_not_null()), [name for name in ANSWER if name in table]
    plain = {f"as {name}": pl.col(name).cast(pl.String).str.to_lowercase() for name in keys}
    found = (
        table.with_columns(**plain)
        .drop(keys)
        .join(data.answers.select(*ANSWER, **plain), [*plain], "left", maintain_order="left")
    )
    for row in table.join(found.filter(pl.col("item").is_null()), ROW, "semi").sort(ROW).head(1).to_dicts():
        wrong = [
            name
            for name in keys
            if str(row[name]).lower() not in data.answers.select(plain[f"as {name}"]).to_series()
        ]
        cause = ", ".join(f"{name} {log.shown(row[name])!r}" for name in wrong or keys)
        known = f" The models are {some(data.runs['model'].unique(maintain_order=True).to_list())}." * (
            "model" in wrong
        )
        lost = counted(found["item"].null_count(), "label")
        raise CellError(
            f"{log.path}, {sheet.place(row[ROW])}: no answer has the {cause}.{known} "
            f"In all, {lost} matched no row."
        )
    for row in found.filter(pl.col(ROW).is_duplicated())[ROW].head(1):
        lacking = [name for name in ANSWER if found.filter(pl.col(ROW) == row)[name].n_unique() > 1]
        raise CellError(
            f"{log.path}, {sheet.place(row)}: it fits several answers. Add a column {lacking[0]}."
        )
    is_number = pl.col("label").str.contains(r"\d")
    found = found.with_columns(
        label=pl.when(is_number).then(number_of("label")),
        label_passes=pl.when(~is_number).then(number_of("label")),
    )
    log.note(f"Read {counted(found.height, 'label')} from {log.name}.")
    return with_labels(data, found, log)


def with_labels(data: Data, rows: pl.DataFrame, log: Log) -> Data:
    """Each row has an answer's key, and a `label` on the scores' scale, or else whether it `label_passes`."""
    rows = rows.filter(pl.any_horizontal(pl.col("label", "label_passes").is_not_null()))
    scales = data.runs.select(*RUN, low="scale_low", high="scale_high", rising="higher_is_better")
    rows = rows.select(
        *ANSWER, ROW, "label", "label_passes", judge="rater" if "rater" in rows else pl.lit(None, pl.String)
    )
    rows = rows.join(scales, RUN, maintain_order="left")
    # Beside ratings, labels of only 0 and 1 are fails and passes.
    if set(rows["label"].drop_nulls().unique()) == {0, 1} and (rows["high"] > 1).all():
        rows = rows.with_columns(label_passes=pl.coalesce("label", "label_passes"), label=None)
    for row in rows.filter(~pl.col("label").is_between("low", "high")).head(1).to_dicts():
        raise CellError(
            f"{log.path}: the scales are mixed. The label of {log.shown(row['model'])} on item "
            f"{log.shown(row['item'])!r} is {row['label']:g}, "
            f"and the scores run from {row['low']:g} to {row['high']:g}."
        )
    at_the_top = (pl.col("label_passes") == 1) == pl.col("rising")
    labels = rows.select(
        *ANSWER,
        "judge",
        check=pl.lit("label"),
        scorer=pl.lit(PERSON),
        status=pl.lit("ok"),
        score=pl.coalesce("label", pl.when(at_the_top).then("high").otherwise("low")),
    )
    return replace(data, grades=pl.concat([data.grades, labels], how="diagonal_relaxed"))
