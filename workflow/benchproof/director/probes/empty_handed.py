"""What a reply that answers nothing would score on the whole rubric."""

import polars as pl

from benchproof.core.results import Tables
from benchproof.director.probes.catalogue import PROBES
from benchproof.director.probes.rates import ORDER
from benchproof.files.tables import table_of

REPLIES = [name for name, probe in PROBES.items() if probe.kind == "no_answer"]


def scores(tables: Tables) -> pl.DataFrame:
    """For each leaderboard of the user's own items whose scorer was probed. Only a pass earns anything."""
    rubric, earned, probed = tables["rubric"].filter(~pl.col("bundled")), tables["earned"], tables["trials"]
    rows = []
    for (task,), points in rubric.group_by("task", maintain_order=True):
        checks = tables["checks"].filter(task=task)
        boards = checks["scorer"].unique(maintain_order=True).to_list()
        # A rubric's exact checks stand under every scorer. In a log, each has a leaderboard of its own.
        exact = [grader for grader in points["grader"].drop_nulls().unique() if grader not in boards]
        tried = set(probed.filter(pl.col("item").is_in(points["item"].implode()))["scorer"])
        for board in boards if points["grader"].has_nulls() or not exact else boards[:1]:
            if board in tried or (exact and tried and not points["grader"].has_nulls()):
                own = points if exact else points.filter(pl.col("grader").fill_null(board) == board)
                items = own.join(checks.filter(scorer=board), on="item", how="semi")["item"].unique()
                mine = earned.filter(
                    pl.col("scorer").is_in([board, *exact]), pl.col("item").is_in(items.implode())
                )
                totals = dict(mine.group_by("probe").agg(pl.col("share").sum()).rows())
                rows += [
                    (task, board, r, len(items), round(totals.get(r, 0) / len(items), 10)) for r in REPLIES
                ]
    table = table_of("director/empty_handed", rows)
    return table.sort("task", "scorer", -pl.col("score"), ORDER)
