"""What the descriptive tables say, in words. A part with no data says nothing."""

import polars as pl

from benchproof.checks.decide import decide
from benchproof.core.results import Estimate, Result, Row, Tables, Verdict
from benchproof.core.wording import NO_NUMBER, counted, decimal, listed, p_value, percent
from benchproof.grid.drawings.copies import add_copies
from benchproof.grid.drawings.table import LEVELS, Drawings
from benchproof.report.wording import add_table, p_equals, with_interval

MOST_NAMES = 3
RECURRING_ELEMENTS = 20


def findings_from(drawings: Drawings, tables: Tables, low_rating: float, alpha: float) -> Result:
    findings = Result("grid", "Grid: what the drawings are like", tables=tables)
    add_copies(findings, drawings, tables["copied_scenes"], alpha)
    _rankings(findings, drawings, tables)
    _facing(findings, drawings, tables["facing"])
    _elements(findings, tables["elements"])
    _scenes(findings, drawings.target_name, tables["memorised_scenes"], alpha)
    _recognition(findings, tables["recognition"])
    _defects(findings, tables["defects"], low_rating)
    add_failures(findings, tables)
    return findings


def _rankings(findings: Result, drawings: Drawings, tables: Tables) -> None:
    levels, cells = tables["rankings"].drop_nulls("rank"), tables["cell_ranking"].drop_nulls("rank")
    if not cells["is_target"].any():
        findings.notes.append(f"No drawing of {drawings.target_name} has a score, so it has no rank.")
    for row in cells.filter("is_target").iter_rows(named=True):
        tied = [_cell_name(other) for other in cells.filter(rank=row["rank"], is_target=False).to_dicts()]
        others = counted(len(tied), "other") if len(tied) > MOST_NAMES else tied and listed(tied)
        findings.notes.append(
            f"The target, {_cell_name(row)}, ranks {_place(row)} of {counted(len(cells), 'cell')} with a "
            f"mean score of {decimal(row['mean'], 3)}{f', tied with {others}' if tied else ''}."
        )
        findings.numbers |= {
            "target cell rank": _place(row),
            "target cell score": decimal(row["mean"], 3),
            "cells ranked": str(len(cells)),
        }
    for which, factor in zip(("first", "second"), drawings.factors, strict=True):
        ranked = levels.filter(factor=factor)
        for row in ranked.filter("is_target").iter_rows(named=True):
            measure = row["measure"].replace("_", " ")
            findings.notes.append(f"By {measure}, {row['level']} ranks {_place(row)} of {len(ranked)}.")
            findings.numbers[f"{which} target rank"] = _place(row)
    if len(levels):
        findings.limits.append(
            "The rankings are not adjusted for difficulty: a level may rank low because it is hard to draw."
        )
    add_table(
        findings,
        "rankings",
        "Each factor's levels, from best to worst. Tied levels share a range of ranks.",
        levels,
        {
            "Level": "level",
            "Ranked by": lambda row: row["measure"].replace("_", " "),
            "Rank": _place,
            "Drawings": "drawings",
            "Mean (95% interval)": lambda row: with_interval(row, "mean", decimal),
        },
    )


def _facing(findings: Result, drawings: Drawings, facing: pl.DataFrame) -> None:
    for overall in facing.filter(by="all").iter_rows(named=True):
        share = findings.numbers["share facing right"] = percent(overall["share_right"])
        findings.notes.append(f"Of {counted(overall['drawings'], 'described drawing')}, {share} face right.")
    cells = facing.filter(by="cell").sort("share_right", descending=True, maintain_order=True)
    for row in cells.filter(drawings.is_target).iter_rows(named=True):
        count = findings.numbers["target facing right"] = f"{row['right']} of {row['drawings']}"
        others = cells.filter(~drawings.is_target).head(MOST_NAMES).to_dicts()
        rivals = [f"{_cell_name(other)} ({other['right']} of {other['drawings']})" for other in others]
        findings.notes.append(
            f"In {_cell_name(row)}, {count} face right."
            + (f" The highest shares elsewhere are in {listed(rivals)}." if rivals else "")
        )
    add_table(
        findings,
        "facing",
        "Which way the subject faces, by level.",
        facing.filter(pl.col("by").is_in(LEVELS)).sort("by", -pl.col("share_right"), maintain_order=True),
        {
            "Level": lambda row: row[row["by"]],
            "Left": "left",
            "Right": "right",
            "Ambiguous": "ambiguous",
            "Share right (95% interval)": lambda row: with_interval(row, "share_right", percent),
        },
    )


def _elements(findings: Result, elements: pl.DataFrame) -> None:
    overall = elements.filter(by="all").select("element", overall="share")
    # Only each element's strongest cell, or water under every boat would fill the table.
    recurring = (
        elements.filter(pl.col("count") > 1, pl.col("share") >= 1 / 3, by="cell")
        .join(overall, "element")
        .filter(pl.col("share") > pl.col("overall"))
        .sort(pl.col("overall") - pl.col("share"), "element", *LEVELS)
        .unique("element", keep="first", maintain_order=True)
    )
    add_table(
        findings,
        "elements",
        "Elements that recur in one cell more than in the study at large, each in its strongest cell.",
        recurring.head(RECURRING_ELEMENTS),
        {
            "Element": "element",
            "Cell": _cell_name,
            "Drawings": lambda row: f"{row['count']} of {row['drawings']}",
            "In all cells": lambda row: percent(row["overall"]),
        },
    )


def _scenes(findings: Result, target: str, scenes: pl.DataFrame, alpha: float) -> None:
    def form(row: Row, column: str) -> str:
        return percent(row[column]) if row["test"] == "facing" else decimal(row[column])

    if scenes.is_empty():
        findings.limits.append(
            f"No blind description of {target} is at hand, so memorised scenes were not looked for."
        )
        return
    tested = scenes.drop_nulls("p").to_dicts()
    # Pooling can show a scene that the models share, but cannot rule one out, and one copier can tip it.
    unusual: list[Row] = [row for row in tested if row["p_adjusted"] < alpha]
    if unusual and all(verdict.outcome != "fault" for verdict in findings.verdicts):
        findings.verdicts.append(_shared_scene(target, unusual))
    for row in tested:
        findings.notes.append(
            f"With all models pooled, the target's {_likeness(row)} is {form(row, 'observed')}, where its "
            f"row and column predict {form(row, 'expected')}: {p_equals(row['p'])}, or "
            f"{p_equals(row['p_adjusted'])} allowing for {counted(row['cells'], 'cell')}."
        )
        findings.numbers[f"scene {row['test']} p"] = p_value(row["p"])
        findings.numbers[f"scene {row['test']} adjusted p"] = p_value(row["p_adjusted"])
    for row in scenes.filter(pl.col("p").is_null()).iter_rows(named=True):
        findings.limits.append(
            f"The target's {_likeness(row)} has no p-value: the other cells are too few, or vary too "
            "little, to give its error."
        )
    add_table(
        findings,
        "memorised_scenes",
        f"How alike the drawings of {target} are, with all models pooled. The adjusted p allows for looking "
        "at every cell.",
        scenes,
        {
            "Measure": _likeness,
            "Observed": lambda row: form(row, "observed"),
            "Expected": lambda row: form(row, "expected"),
            "Cells as high": lambda row: f"{row['cells_as_high']} of {row['cells']}",
            "p": lambda row: p_value(row["p"]),
            "Adjusted p": lambda row: p_value(row["p_adjusted"]),
        },
    )


def _likeness(row: Row) -> str:
    return f"share facing {row['side']}" if row["test"] == "facing" else "overlap in elements"


def _shared_scene(target: str, unusual: list[Row]) -> Verdict:
    estimate = Estimate(_likeness(row := unusual[0]), row["observed"], None, None, row["expected"])
    return Verdict(
        "all models",
        "Do the models share one scene for the famous prompt?",
        decide(estimate, is_real=True),
        f"The models' drawings of {target} are more alike than those of similar prompts, in their "
        f"{listed(map(_likeness, unusual))}, as a scene that all had memorised would make them.",
        f"Compare the {row['drawings']} drawings by eye, and judge skill on the other prompts.",
        estimate,
        ["memorised_scenes"],
    )


def _recognition(findings: Result, recognition: pl.DataFrame) -> None:
    add_table(
        findings,
        "recognition",
        "What the blind extractor took each level for. Synonyms count as other names.",
        recognition.sort("share_named", maintain_order=True),
        {
            "Level": "level",
            "Drawings": "drawings",
            "Named": lambda row: percent(row["share_named"]),
            "Other name": "something_else",
            "Most often": "most_often_instead",
            "Nothing found": "nothing",
        },
    )


def _defects(findings: Result, defects: pl.DataFrame, low_rating: float) -> None:
    shares = {
        "share_rated_low": f"Rated {low_rating:g} or less",
        "share_with_defect": "Any defect",
        "share_missing_or_detached": "Part missing or detached",
    }
    known = {share: heading for share, heading in shares.items() if defects[share].is_not_null().any()}
    add_table(
        findings,
        "defects",
        "Low ratings and listed defects, by level and judge.",
        defects.sort("share_rated_low", descending=True, maintain_order=True).with_columns(
            pl.col(list(known)).map_elements(percent, pl.String)
        ),
        {"Level": "level", "Judge": "judge", "Drawings": "drawings"}
        | {heading: share for share, heading in known.items()},
    )


def add_failures(findings: Result, tables: Tables) -> None:
    retries, gaps = tables["retries"], tables["renderer_gaps"]
    drawings, unscored = (int(retries[name].sum()) for name in ("drawings", "unscored"))
    findings.numbers |= {"drawings": f"{drawings:,}", "drawings unscored": f"{unscored:,}"}
    findings.notes.append(f"Drawings with a score: {drawings - unscored:,} of {drawings:,}.")
    if retries["retries"].is_not_null().any():
        findings.numbers["retries"] = f"{retries['retries'].sum():,}"
        findings.notes[-1] += f" Retries after an unusable reply: {findings.numbers['retries']}."
    if unscored:
        findings.limits.append(
            "Drawings with no score are left out of the means, which flatters a model that often fails."
        )
    if len(gaps):
        findings.limits.append(
            "Some drawings use features that the renderer draws wrongly, and may be marked down for it."
        )
    add_table(
        findings,
        "retries",
        "Retries and drawings with no score, by model.",
        retries,
        {"Model": "model", "Drawings": "drawings", "No score": "unscored", "Retries": "retries"},
    )
    add_table(
        findings,
        "failures",
        "Drawings that a stage gave up on, by cause.",
        tables["failures"],
        {"Model": "model", "Stage": "stage", "Judge": "judge", "Cause": "cause", "Drawings": "drawings"},
    )
    add_table(
        findings,
        "renderer_gaps",
        "Features that the renderer draws wrongly, and the model's mean score with and without them.",
        gaps,
        {
            "Model": "model",
            "Feature": "feature",
            "Drawings": "count",
            "With": lambda row: decimal(row["score_with"]),
            "Without any": lambda row: decimal(row["score_without_any"]),
        },
    )


def _place(row: Row) -> str:
    """ "6th", or "41st-42nd" for a tie."""
    if row["rank"] is None:
        return NO_NUMBER
    return "-".join(_ordinal(rank) for rank in sorted({row["rank"], row["rank_last"]}))


def _cell_name(row: Row) -> str:
    return f"{row['first_level']}-{row['second_level']}"


def _ordinal(number: int) -> str:
    ending = "th" if number % 100 in {11, 12, 13} else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"
