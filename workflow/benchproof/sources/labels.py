"""People's labels on single answers, as further grades."""

from dataclasses import replace

import polars as pl

from benchproof.core.data import ANSWER, PERSON, RUN, Data
from benchproof.core.wording import counted, some
from benchproof.files.reader import NoHeaderError
from benchproof.files.rows import column_name
from benchproof.files.sheets import Sheet
from benchproof.sources.cells import ROW, mapped, name_unused, number_of, refuse, tidied
from benchproof.sources.columns import OF_SCORES, RATERS, names_all, renaming
from benchproof.sources.frames import MODELS
from benchproof.sources.log import CellError, Log

HEADINGS = {name: OF_SCORES[name] for name in (*ANSWER, "label")}
HEADINGS["rater"] = RATERS
INSPECT = "Inspect AI"
TOO_MANY_ALIKE = 5  # labels
# A label is a number on the scores' scale, or else a word for a pass or a fail.
_IS_NUMBER = pl.col("label").str.contains(r"\d")
LABEL_COLUMNS = {
    "label": pl.when(_IS_NUMBER).then(number_of("label")),
    "label_passes": pl.when(~_IS_NUMBER).then(number_of("label")),
}


def read_labels(data: Data, log: Log, sheet: Sheet) -> Data:
    """A label needs only the columns that it takes to name one answer."""
    if "label" in (named := log.state.columns) or "item" in named:
        sheet = mapped(log, sheet, {n: named[n] for n in named if n in HEADINGS and named[n] in sheet.frame})
    table = tidied(log, sheet, HEADINGS)
    if "item" not in table or "label" not in table or names_all(table.columns, MODELS):
        raise NoHeaderError(
            f"{log.path}: labels need the columns item and label, and model if there are several."
        )
    name_unused(log, [name for name in table.columns if name not in {*HEADINGS, ROW, "simulated"}])
    refuse(log, table, "label", number_of("label").is_null(), "Write a number, pass or fail.")
    table, keys = table.filter(number_of("label").is_not_null()), [name for name in ANSWER if name in table]
    if "sample" in keys:
        table = table.with_columns(pl.col("sample").replace(log.state.samples))
    plain = {f"as {name}": pl.col(name).cast(pl.String).str.to_lowercase() for name in keys}
    answers = data.answers.with_columns(**plain)
    if "sample" in keys and INSPECT in data.runs["tool"]:
        answers = answers.join(data.runs.select(*RUN, "tool"), RUN)
        answers = _by_epoch(log, answers, table, renaming(sheet.frame.columns, HEADINGS))
    answers = answers.select(*ANSWER, *plain)
    found = table.with_columns(**plain).drop(keys).join(answers, [*plain], "left", maintain_order="left")
    if lost := found.filter(pl.col("item").is_null())[ROW].to_list():
        row = table.row(by_predicate=pl.col(ROW) == lost[0], named=True)
        wrong = [name for name in keys if str(row[name]).lower() not in answers[f"as {name}"]]
        cause = ", ".join(f"{name} {log.shown(row[name])!r}" for name in wrong or keys)
        if "model" in wrong:
            cause += f". The models are {some(data.runs['model'].unique(maintain_order=True).to_list())}"
        in_all = f"In all, {counted(len(lost), 'label')} matched no row."
        raise log.error(lost[0], f"no answer has the {cause}. {in_all}")
    for number in found.filter(pl.col(ROW).is_duplicated())[ROW].head(1):
        lacking = [name for name in ANSWER if found.filter(pl.col(ROW) == number)[name].n_unique() > 1]
        advice = (
            "Audit only the run that was labelled" if lacking[0] in keys else f"Add a column {lacking[0]}"
        )
        raise log.error(number, f"it fits several answers. {advice}.")
    log.note(f"Read {counted(found.height, 'label')} from {log.name}.")
    return with_labels(data, found.with_columns(**LABEL_COLUMNS), log)


def _by_epoch(log: Log, answers: pl.DataFrame, table: pl.DataFrame, headings: dict[str, str]) -> pl.DataFrame:
    """Inspect AI counts its epochs from 1 in each run. Samples count from 0, through all its repeats."""
    if "epoch" in (column_name(theirs) for theirs, ours in headings.items() if ours == "sample"):
        epoch = pl.col("sample").rank().over(*RUN, "item", "rerun").cast(pl.Int64)
        number = pl.when(tool=INSPECT).then(epoch).otherwise("sample")
        return answers.with_columns(number.cast(pl.String).alias("as sample"))
    if "0" not in table["sample"]:
        raise CellError(
            f"{log.path}: no sample is 0, so these may be Inspect AI's epochs, which count from 1. "
            "Head the column epoch, and give each label's epoch."
        )
    return answers


def with_labels(data: Data, rows: pl.DataFrame, log: Log) -> Data:
    """Each row has an answer's key and the LABEL_COLUMNS."""
    rows = rows.filter(pl.any_horizontal(pl.col("label", "label_passes").is_not_null()))
    scales = data.runs.select(*RUN, low="scale_low", high="scale_high", rising="higher_is_better")
    rater = pl.col("rater") if "rater" in rows else pl.lit(None, pl.String)
    rows = rows.select(*ANSWER, *LABEL_COLUMNS, judge=rater).join(scales, RUN, maintain_order="left")
    if _are_passes(data, rows.filter(is_rating := pl.col("high") > 1).drop_nulls("label"), log):
        passes = pl.coalesce(pl.when(is_rating).then("label"), "label_passes")
        rows = rows.with_columns(label=pl.when(~is_rating).then("label"), label_passes=passes)
    for row in rows.filter(~pl.col("label").is_between("low", "high")).head(1).to_dicts():
        raise CellError(
            f"{log.path}: the scales are mixed. The label of {log.shown(row['model'])} on item "
            f"{log.shown(row['item'])!r} is {row['label']:g}, "
            f"and the scores run from {row['low']:g} to {row['high']:g}. "
            "If a table's scale is wider, add --columns \"scale='LOW to HIGH'\"."
        )
    at_the_top = (pl.col("label_passes") == 1) == pl.col("rising")
    score = pl.coalesce("label", pl.when(at_the_top).then("high").otherwise("low"))
    labels = rows.select(*ANSWER, "judge", score=score, check=pl.lit("label"), scorer=pl.lit(PERSON))
    labels = labels.with_columns(status=pl.lit("ok"))
    return replace(data, grades=pl.concat([data.grades, labels], how="diagonal_relaxed"))


def _are_passes(data: Data, ratings: pl.DataFrame, log: Log) -> bool:
    """Labels of only 0 and 1 are fails and passes, unless both lie near the grades that they are on."""
    given = set(ratings["label"].unique())
    if 1 not in given or given - {0, 1}:
        return False
    gap = (pl.col("score") - pl.col("label")).abs().median()
    gaps = ratings.join(data.scored.select(*ANSWER, "score"), ANSWER).group_by("label").agg(gap)["score"]
    if (ratings["label"] >= ratings["low"]).all() and (gaps <= 1).all():
        return False
    if 0 not in given and ratings.height >= TOO_MANY_ALIKE:
        raise CellError(
            f"{log.path}: every label of a rating is 1, which may be a pass or a low rating. "
            "Write pass or fail in its place."
        )
    return 0 in given
