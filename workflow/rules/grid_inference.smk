"""Needs grid/scores.csv, or the user's own table; gives the effects, the verdicts and the planner."""

GRID_TARGETS = dict(zip(GRID.names, GRID.targets))

if GRID.scores:

    rule import_scores:
        input:
            table=source(GRID.scores, GRID.scores_sha256),
        output:
            scores=SCORES,
        log:
            f"{RESULTS}/logs/import_scores.log",
        params:
            **step(
                "grid.import_scores:import_scores",
                factors=[
                    {"name": each.name, "target": each.target, "levels": [level.name for level in each.levels]}
                    for each in GRID.factors
                ],
                scale=GRID.scale,
            ),
        shell:
            STEP
