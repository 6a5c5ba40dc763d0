"""What the ratings themselves say about the judges: agreement, ceiling and preferences."""

from itertools import combinations

import polars as pl

from benchproof.checks.ratings import agreement, favours
from benchproof.core.families import Entries
from benchproof.files.tables import table_of
from benchproof.grid.drawings.table import DRAWING, LEVELS, DrawingTable
from benchproof.stats.grouped import shares_by


def copies_among(drawings: DrawingTable, entries: Entries) -> list[str]:
    """Judges with an earlier one's model and ratings, as when a default setting is spelt out."""
    model = pl.col("judge").replace({label: each["model"] for label, each in entries.items()})
    ratings = pl.struct(*DRAWING, "score").hash().sum()
    judges = drawings.verdicts.group_by("judge", maintain_order=True).agg(ratings=ratings)
    return judges.filter(~pl.struct(model, "ratings").is_first_distinct())["judge"].to_list()


def agreement_table(drawings: DrawingTable, repeats: pl.DataFrame) -> pl.DataFrame:
    """Each judge against its own repeats, and against each other judge."""
    first = _rated(drawings.verdicts).partition_by("judge", as_dict=True)
    judges = sorted(str(judge) for (judge,) in first)
    comparisons = [
        ("retest", judge, None, [first[judge,], *again.sort("repeat").partition_by("repeat")])
        for judge in judges
        if len(again := _rated(repeats).filter(judge=judge))
    ] + [("between judges", a, b, [first[a,], first[b,]]) for a, b in combinations(judges, 2)]
    rows = []
    for check, judge, other, passes in comparisons:
        about = {"check": check, "judge": judge, "other_judge": other}
        for measure, name in drawings.measure_names.items():
            if found := agreement(passes, measure):
                rows.append(about | found | {"measure": name, "drawings": found["answers"]})
    return table_of("grid/judge_agreement", rows)


def ceiling_table(drawings: DrawingTable, top: float) -> pl.DataFrame:
    """The share of each judge's ratings at the top of the scale, where no boost can show."""
    return pl.concat(
        shares_by(
            drawings.verdicts.with_columns(measure=pl.lit(name)), ["judge", "measure"], pl.col(measure) >= top
        )
        for measure, name in drawings.measure_names.items()
    ).rename({"n": "ratings", "count": "at_ceiling"})


def preference_table(drawings: DrawingTable, entries: Entries) -> pl.DataFrame:
    rows = favours(_rated(drawings.verdicts), entries)
    return table_of("grid/judge_preferences", (row | {"drawings": row["answers"]} for row in rows))


def _rated(verdicts: pl.DataFrame) -> pl.DataFrame:
    prompt = pl.struct(LEVELS).rank("dense")
    return verdicts.drop_nulls("score").with_columns(answer=pl.struct(DRAWING).hash(), cluster=prompt)
