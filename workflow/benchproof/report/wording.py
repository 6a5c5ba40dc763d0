"""How every audit prints a row of results: intervals, p-values and short tables."""

from collections.abc import Callable, Mapping

import polars as pl

from benchproof.checks.claims import HOLDS, in_words
from benchproof.core.results import Exhibit, Result, Row
from benchproof.core.scale import Scale
from benchproof.core.text import shortened
from benchproof.core.wording import NO_NUMBER, decimal, p_value, percent

Columns = Mapping[str, str | Callable[[Row], str]]
Form = Callable[[float | None], str]
MOST_ROWS, LONGEST_CELL = 30, 80
ON_FIRST_SCREEN = 6  # models


def add_table(
    findings: Result, name: str, caption: str, table: pl.DataFrame, columns: Columns, most: int = MOST_ROWS
) -> None:
    """Show the start of <name>.csv, if it has rows. A column is a name or a function of a row."""
    if table.is_empty():
        return
    if len(table) > most:
        caption += f" The first {most} of {len(table):,} rows; {name}.csv has them all."
    rows = [
        [column(row) if callable(column) else _plain(row[column]) for column in columns.values()]
        for row in table.head(most).iter_rows(named=True)
    ]
    findings.exhibits.append(Exhibit(name, caption, list(columns), rows))


def add_claims(result: Result, scales: Mapping[str, Scale]) -> None:
    """`scales` are by task, and any other task has shares."""
    claims = result.tables["claims"]
    top = [place.model for ranking in result.rankings[:1] for place in ranking.places[:ON_FIRST_SCREEN]]
    places = pl.col("model_a", "model_b").replace_strict(top, range(len(top)), default=len(top))
    is_nearest = (pl.col("fate") == HOLDS) & pl.struct("task", "model_a", "fate").is_first_distinct()
    is_top = (pl.max_horizontal(places) < len(top)) | (is_nearest & pl.col("model_a").is_in(top))
    is_top &= pl.col("task") == pl.first("task")
    order = ~is_top, is_top * pl.min_horizontal(places), is_top * pl.max_horizontal(places)
    caption = (
        "Which leads hold, with the leaders first. Each pair is in the order of its uncorrected scores. A "
        "lead is in points, on the items that both models have, and any labels correct it. To hold, it needs "
        "an interval above 0 and an adjusted p of 0.05 or less."
    )
    heading = "Judge" if result.audit == "swap" else "Task"
    columns: Columns = {
        **({heading: "task"} if claims["task"].n_unique() > 1 else {}),
        "Reported ahead": "model_a",
        "Reported behind": "model_b",
        "Outcome": _fate,
        "Lead": lambda row: with_interval(row, "difference", scales.get(row["task"], Scale()).change),
        "Adjusted p": lambda row: p_value(row["p_adjusted"]),
    }
    add_table(result, "claims", caption, claims.sort(order, maintain_order=True), columns)


def _fate(row: Row) -> str:
    words = in_words(row["fate"], row["under"], row["difference"], row["p_adjusted"])
    return f"{words}: {row['model_b']} is ahead" if row["fate"] == "reversed" else words


def add_grader_tables(result: Result) -> None:
    rates = {
        "Good answers passed": ranged("sensitivity", share),
        "Bad answers failed": ranged("specificity", share),
    }
    caption = "Each grader against the labels, with 95% intervals. Kappa is agreement beyond chance, up to 1."
    columns = {"Agreement": ranged("accuracy", share), **rates, "Kappa": ranged("kappa", decimal)}
    columns["Always the commonest label"] = cell("commonest", share)
    columns["Extra points for long answers"] = ranged("length_bias", points)
    add_table(
        result,
        "judges",
        caption,
        result.tables["judges"],
        {"Grader": "judge", "Labels": "labelled", **columns},
    )
    caption = (
        "A grader's errors on each model, in points out of 100. Favour is how much more it gives this model "
        "than the others, for answers with the same label."
    )
    columns = {**rates, "Points too high": ranged("bias", points), "Favour": ranged("favour", points)}
    add_table(
        result,
        "grader_errors",
        caption,
        result.tables["grader_errors"],
        {"Grader": "judge", "Model": "model", "Labels": "labelled", **columns},
    )


def cell(column: str, form: Form) -> Callable[[Row], str]:
    return lambda row: form(row[column])


def ranged(name: str, form: Form, bounds: str = "") -> Callable[[Row], str]:
    return lambda row: with_interval(row, name, form, bounds or name)


def excerpt(column: str) -> Callable[[Row], str]:
    return lambda row: shortened(" ".join((row[column] or "").split()), LONGEST_CELL)


def interval(row: Row, form: Form, bounds: str = "ci") -> str:
    low, high = row[f"{bounds}_low"], row[f"{bounds}_high"]
    return NO_NUMBER if low is None else f"{form(low)} to {form(high)}"


def with_interval(row: Row, value: str, form: Form, bounds: str = "ci") -> str:
    if row[value] is None or row[f"{bounds}_low"] is None:
        return form(row[value])
    return f"{form(row[value])} ({interval(row, form, bounds)})"


def out_of(row: Row, count: str, total: str) -> str:
    """ "1 of 6 (0% to 64%)"."""
    return f"{row[count]} of {row[total]} ({interval(row, percent)})" if row[total] else NO_NUMBER


def signed(value: float | None) -> str:
    return decimal(value, signed=True)


def p_equals(p: float) -> str:
    return f"p = {p_value(p)}".replace("= <", "< ")


def _plain(value: str | int | None) -> str:
    return NO_NUMBER if value is None else value if isinstance(value, str) else f"{value:,}"


def share(value: float | None) -> str:
    return percent(value, 1)


def points(difference: float | None) -> str:
    return Scale().change(difference)
