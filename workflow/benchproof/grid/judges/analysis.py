"""Can the grid's judges be trusted? A check that could not be made is said to be so, and is never a pass."""

from dataclasses import replace

import polars as pl

from benchproof.core.results import Result, Tables
from benchproof.core.scale import Scale
from benchproof.core.wording import counted, decimal, listed, percent
from benchproof.grid.drawings.table import DrawingTable, with_fixed_names
from benchproof.grid.judges import panel, probes
from benchproof.grid.judges.displays import displayed
from benchproof.grid.judges.verdicts import add_unreadable_judges, can_pass, verdicts_from
from benchproof.llm.calls import Model
from benchproof.report.wording import Columns, add_table, ranged

# The table that each key of grid.checks gives.
EXTRA_CALLS = {"repeats": "repeated_scores", "mirror": "mirrored_scores", "known_answers": "control_twins"}


def analyse(
    tables: Tables,
    targets: dict[str, str],
    entries: list[Model],
    scale: list[float],
    alpha: float,
    margin: float,
) -> Result:
    """From the scores, and whichever extra calls were made. `margin` is the favour that would matter."""
    drawings, units = DrawingTable.of(tables["scores"], targets), Scale(*scale)
    repeats = with_fixed_names(tables.get("repeated_scores", tables["scores"].clear()), drawings.factors)
    result = Result("grid", "Grid: checks on the judges")
    by_label = {each["label"]: each for each in entries}
    copies = panel.copies_among(drawings, by_label)
    drawings = replace(drawings, verdicts=drawings.verdicts.filter(~pl.col("judge").is_in(copies)))
    result.limits += [f"{name} is another judge under a second name, so it is not tested." for name in copies]
    result.tables = {
        "judge_agreement": panel.agreement_table(drawings, repeats),
        "judge_ceiling": panel.ceiling_table(drawings, units.high),
        "judge_preferences": panel.preference_table(drawings, by_label),
    }
    _describe_panel(result, drawings, "repeated_scores" in tables, alpha)
    if "mirrored_scores" in tables:
        _add_mirror(result, drawings, with_fixed_names(tables["mirrored_scores"], drawings.factors), units)
    if "control_twins" in tables:
        known = result.tables["known_answers"] = probes.known_answers_table(tables["control_twins"])
        for lower, pairs in known.filter(can_pass(alpha)).sort("lower").head(1)["lower", "pairs"].rows():
            result.numbers["fewest planted defects found"] = f"{lower} of {pairs}"
        for judge in known.filter(~can_pass(alpha))["judge"]:
            result.limits.append(
                f"The judge {judge} rated too few drawings with planted defects to be tested."
            )
    if off := [f"grid.checks.{key}" for key, table in EXTRA_CALLS.items() if table not in tables]:
        result.limits.append(f"These checks on the judges cost calls and were not made: {listed(off)}.")

    add_unreadable_judges(result, drawings.verdicts)
    result.add(*verdicts_from(result.tables, alpha, margin, units))
    for name, display, rows in displayed(result.tables):
        form = ranged(display.value, percent if display.is_share else decimal, "ci")
        columns: Columns = {"Judge": "judge", display.detail[0]: "detail", display.counts[0]: "count"}
        rows = rows.with_columns(detail=display.detail[1], count=display.counts[1])
        add_table(result, name, display.caption, rows, {**columns, f"{display.measure} (95% interval)": form})
    return result


def _describe_panel(result: Result, drawings: DrawingTable, repeated: bool, alpha: float) -> None:
    judges = drawings.verdicts.drop_nulls("score")["judge"].n_unique()
    for check, name, is_expected in [
        ("retest", "test-retest agreement", repeated),
        ("between judges", "agreement between judges", judges > 1),
    ]:
        icc = result.tables["judge_agreement"].filter(measure="score", check=check)["icc"].drop_nulls()
        if len(icc):
            result.numbers[f"lowest {name}"] = decimal(min(icc))
        elif is_expected:
            result.limits.append(
                f"Too few drawings with differing scores were rated twice to give the {name}."
            )
    if judges == 1:
        result.limits.append("All scores come from one judge, whose preferences cannot be told from quality.")

    at_ceiling, ratings = result.tables["judge_ceiling"].filter(measure="score")["at_ceiling", "ratings"]
    if len(ratings):
        result.numbers["share of scores at ceiling"] = percent(sum(at_ceiling) / sum(ratings))

    preferences = result.tables["judge_preferences"]
    if len(preferences) and not preferences["own_family"].any():
        result.notes.append("By their names and `family` settings, no judge is related to a model.")
    if preferences.filter("own_family")["p"].count():
        unrelated = preferences.filter(~pl.col("own_family"))["p_adjusted"].drop_nulls()
        result.notes.append(
            f"For comparison, in {(unrelated < alpha).sum()} of {counted(len(unrelated), 'unrelated pair')} "
            "of judge and model, the judge scores the model differently from the other judges."
        )


def _add_mirror(result: Result, drawings: DrawingTable, mirrored: pl.DataFrame, units: Scale) -> None:
    changes = result.tables["mirror_changes"] = probes.mirror_changes_table(drawings, mirrored, units.span)
    if changes["p"].count():
        result.limits.append("A mirror also reverses writing, which a judge may rightly mark down.")
    else:
        result.limits.append("Too few mirror images were scored to test whether scores change.")

    facing = result.tables["mirror_facing"] = probes.mirror_facing_table(drawings, mirrored)
    if (facing := facing.filter(pl.col("drawings") > 0)).is_empty():
        result.limits.append("No drawing that faces a side was described in the mirror as well.")
    for flipped, pairs in facing["flipped", "drawings"].rows():
        result.numbers["mirror images flipped"] = f"{flipped} of {pairs}"
    caption = "Drawings that face left or right, and how many the extractor saw turn round when mirrored."
    columns: Columns = {"Drawings": "drawings", "Turned round": "flipped", "Not described": "failed"}
    add_table(result, "mirror_facing", caption, facing, columns)
