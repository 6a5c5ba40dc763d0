"""What are the drawings like, and do the target's look memorised? A part with no data says nothing."""

from collections.abc import Sequence

import polars as pl

from benchproof.core.results import Result, Row, Tables
from benchproof.core.wording import counted, decimal, listed, percent, some
from benchproof.grid.drawings import faults, features, rankings
from benchproof.grid.drawings.copies import add_copies
from benchproof.grid.drawings.failures import add_failures
from benchproof.grid.drawings.scenes import add_shared_scene
from benchproof.grid.drawings.table import DRAWING, LEVELS, DrawingTable
from benchproof.report.wording import Columns, add_table, cell

MOST_NAMES = 3


def analyse(
    tables: Tables, targets: dict[str, str], scale: Sequence[float], alpha: float, unused: Sequence[str] = ()
) -> Result:
    """`unused` has sentences that name the user's files that were left out."""
    drawings = DrawingTable.of(tables["scores"], targets)
    result = Result("grid", "Grid: what the drawings are like", headlines=list(unused))
    result.tables["drawings"] = drawings.rows.select(*DRAWING, "status", "score", "picture")
    add_copies(result, drawings, alpha)
    add_shared_scene(result, drawings, alpha)
    _add_rankings(result, drawings, scale)
    _add_facing(result, drawings)
    _add_elements(result, drawings)
    _add_faults(result, drawings, scale)
    add_failures(result, drawings)
    return result


def _add_rankings(result: Result, drawings: DrawingTable, scale: Sequence[float]) -> None:
    levels, cells = rankings.level_rankings(drawings, scale), rankings.cell_ranking(drawings, scale)
    result.tables |= {"rankings": levels, "cell_ranking": cells}
    cells = cells.drop_nulls("rank")
    if not cells["is_target"].any():
        result.notes.append(f"No drawing of {drawings.target_name} has a score, so it has no rank.")
    for row in cells.filter("is_target").to_dicts():
        tied = [_prompt(other) for other in cells.filter(rank=row["rank"], is_target=False).to_dicts()]
        rank, score = _rank(row), decimal(row["mean"], 3)
        result.numbers |= {
            "target cell rank": rank,
            "target cell score": score,
            "cells ranked": str(len(cells)),
        }
        result.notes.append(
            f"The famous prompt, {_prompt(row)}, ranks {rank} of {counted(len(cells), 'prompt')} with a "
            f"mean score of {score}{f', tied with {some(tied, MOST_NAMES)}' if tied else ''}."
        )
    for which, factor in zip(("first", "second"), drawings.factors, strict=True):
        ranked = levels.filter(factor=factor).drop_nulls("rank")
        for row in ranked.filter("is_target").to_dicts():
            rank = result.numbers[f"{which} target rank"] = _rank(row)
            measure = row["measure"].replace("_", " ")
            result.notes.append(f"By {measure}, {row['level']} ranks {rank} of {len(ranked)}.")
    if len(cells):
        result.limits.append("The rankings do not allow for difficulty: a level may just be hard to draw.")


def _add_facing(result: Result, drawings: DrawingTable) -> None:
    facing = result.tables["facing"] = features.facing_table(drawings)
    for row in facing.filter(by="all").to_dicts():
        share = result.numbers["share facing right"] = percent(row["share_right"])
        result.notes.append(f"Of {counted(row['drawings'], 'described drawing')}, {share} face right.")
    cells = facing.filter(by="cell").sort("share_right", descending=True, maintain_order=True)
    for row in cells.filter(drawings.is_target).to_dicts():
        count = result.numbers["target facing right"] = f"{row['right']} of {row['drawings']}"
        result.notes.append(f"In {_prompt(row)}, {count} face right.")
        if others := cells.filter(~drawings.is_target).head(MOST_NAMES).to_dicts():
            rivals = listed(f"{_prompt(other)} ({other['right']} of {other['drawings']})" for other in others)
            result.notes[-1] += f" The highest shares elsewhere are in {rivals}."


def _add_elements(result: Result, drawings: DrawingTable) -> None:
    elements = features.elements_table(drawings)
    result.tables |= {"elements": elements, "top_elements": features.top_elements(drawings, elements)}
    # Only each element's strongest cell, or water under every boat would fill the table.
    recurring = (
        elements.filter(pl.col("count") > 1, pl.col("share") >= 1 / 3, by="cell")
        .join(elements.filter(by="all").select("element", overall="share"), "element")
        .filter(pl.col("share") > pl.col("overall"))
        .sort(pl.col("overall") - pl.col("share"), "element", *LEVELS)
        .unique("element", keep="first", maintain_order=True)
    )
    caption = "Scenery that recurs on one prompt more than elsewhere, with the prompt where it is commonest."
    columns: Columns = {
        "Scenery": "element",
        "Prompt": _prompt,
        "Drawings": lambda row: f"{row['count']} of {row['drawings']}",
        "On all prompts": cell("overall", percent),
    }
    add_table(result, "elements", caption, recurring, columns)


def _add_faults(result: Result, drawings: DrawingTable, scale: Sequence[float]) -> None:
    seen = result.tables["recognition"] = faults.recognition_table(drawings)
    caption = "What the extractor saw, without knowing the prompt. A synonym counts as another name."
    columns: Columns = {
        "Level": "level",
        "Drawings": "drawings",
        "Recognised": cell("share_named", percent),
        "Given another name": "something_else",
        "Most often": "most_often_instead",
        "Nothing found": "nothing",
    }
    add_table(result, "recognition", caption, seen.sort("share_named", maintain_order=True), columns)

    defects = result.tables["defects"] = faults.defects_table(drawings, scale)
    shares = {
        f"Rated {faults.low_rating(scale):g} or less": "share_rated_low",
        "Any defect": "share_with_defect",
        "Part missing or detached": "share_missing_or_detached",
    }
    known = {heading: cell(share, percent) for heading, share in shares.items() if defects[share].count()}
    columns = {"Level": "level", "Judge": "judge", "Drawings": "drawings", **known}
    defects = defects.sort("share_rated_low", descending=True, maintain_order=True)
    add_table(result, "defects", "Low ratings and listed defects, by level and judge.", defects, columns)


def _prompt(row: Row) -> str:
    return f"{row['first_level']}-{row['second_level']}"


def _rank(row: Row) -> str:
    """ "6th", or "41st-42nd" for a tie."""
    return "-".join(_ordinal(rank) for rank in sorted({row["rank"], row["rank_last"]}))


def _ordinal(number: int) -> str:
    ending = "th" if number % 100 in {11, 12, 13} else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"
