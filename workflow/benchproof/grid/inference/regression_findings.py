"""The two regressions and their placebo tests, as a report gives them. No verdict rests on these."""

import polars as pl

from benchproof.core.results import Result
from benchproof.core.wording import decimal, listed, p_value, percent
from benchproof.grid.inference.grid import GridSettings
from benchproof.grid.inference.regressions import METHOD_NAMES
from benchproof.report.wording import Columns, add_table, cell, interval, share, signed

SIZES, P_VALUES = ["estimate", "ci_low", "ci_high"], ["p", "p_adjusted", "p_bonferroni"]


def add_regressions(result: Result, settings: GridSettings) -> None:
    result.notes.append(
        "The published regression (HC3) and its calibrated form are given for comparison, and no verdict "
        "rests on them. They set a model against the average of all models, itself included, so among n "
        "models an effect is (n - 1)/n of a boost."
    )
    for method, name in METHOD_NAMES.items():
        _effects(result, result.tables["effects"].filter(method=method), method, settings)
        _placebo_cells(
            result, result.tables["placebo_cells"].filter(pl.col("tests") > 0, method=method), name
        )

    rates = result.tables["placebo"].drop_nulls("rate").with_columns(pl.col("method").replace(METHOD_NAMES))
    for name, term, rate in rates["method", "term", "rate"].rows():
        result.numbers[f"{name} placebo {term} rate"] = share(rate)
    caption = (
        "Placebo tests, in which every prompt in turn is treated as the famous one. A sound test is "
        f"significant about {100 * settings.alpha:g}% of the time. A boost or a misread prompt adds to that."
    )
    counts: Columns = {"Test": "method", "Term": "term", "Tests": "tests", "Significant": "rejected"}
    add_table(result, "placebo", caption, rates, {**counts, "Rate": cell("rate", share)})


def _effects(result: Result, effects: pl.DataFrame, method: str, settings: GridSettings) -> None:
    name, alpha, tested = METHOD_NAMES[method], settings.alpha, effects.drop_nulls("p")
    if tested.is_empty():
        result.notes.append(f"{name} test: no p-value can be given ({effects['note'][0]}).")
        return
    numbers = {
        "tests": str(len(tested)),
        "significant": str((tested["p"] < alpha).sum()),
        "expected by chance": decimal(alpha * len(tested)),
        "passing Holm": str((tested["p_adjusted"] < alpha).sum()),
        "passing Bonferroni": str((tested["p_bonferroni"] < alpha).sum()),
        "Bonferroni threshold": f"{alpha / len(tested):.2g}",
    }
    result.notes.append(
        "{} test: p is below {:g} for {significant} of {tests} effects, against {expected by chance} "
        "expected by chance. That becomes {passing Holm} after Holm's adjustment, and {passing Bonferroni} "
        "after Bonferroni's (threshold {Bonferroni threshold}).".format(name, alpha, **numbers)
    )
    for row in effects.to_dicts():
        cells = {key: signed(row[key]) for key in SIZES} | {key: p_value(row[key]) for key in P_VALUES}
        numbers |= {f"{row['model']} {row['term']} {key}": text for key, text in cells.items()}
    half_widths = effects.group_by("term", maintain_order=True).agg(
        (pl.col("ci_high") - pl.col("estimate")).mean()
    )
    numbers |= {f"{term} half-width": decimal(half_width) for term, half_width in half_widths.rows()}
    result.numbers |= {f"{name} {key}": value for key, value in numbers.items()}

    caption = (
        f"For comparison, the {name} regression: each model's effect on {listed(settings.places.values())}."
    )
    columns: Columns = {
        "Model": "model",
        "Term": "term",
        "Effect": cell("estimate", signed),
        f"{percent(1 - alpha)} interval": lambda row: interval(row, signed),
        "p": cell("p", p_value),
        "Holm's p": cell("p_adjusted", p_value),
        "Bonferroni's p": cell("p_bonferroni", p_value),
    }
    add_table(result, f"effects_{method}", caption, effects, columns, most=len(effects))


def _placebo_cells(result: Result, cells: pl.DataFrame, name: str) -> None:
    if cells.is_empty():
        return
    flagged = result.numbers[f"{name} placebo flagged"] = str(cells["flagged"].sum())
    note = f"{name} test, with each prompt in turn as the famous one: {flagged} of {len(cells)} are flagged."
    if cells["flagged"].any() and result.tables["bounds"]["found"].any():
        note += " Those in the famous prompt's row or column share its boost, and need not be false alarms."
    for rank in cells.filter("is_target")["boost_rank"]:
        last = rank + len(cells.filter(boost_rank=rank)) - 1
        place = result.numbers[f"{name} target rank"] = str(rank) if last == rank else f"{rank} to {last}"
        note += f" By evidence of a boost, the famous prompt itself ranks {place}."
    result.notes.append(note)
