# Needs the scores of famous items and twins, or else drawings, a table or logs; gives the verdicts on them.

from benchproof.runtime.making import origin

TWINS = GRID.twins_study
TWIN_CRITERIA = TWINS.model_dump(include={"scale", "rule_out_boost", "alpha", "power"})
TWIN_DATA = logs_of("grid") or {"data": data_of("twins")}
IMPORTS_TWINS = GRID.scores and not GRID.twins
TOPICS.append("grid_twins")


if IMPORTS_TWINS:

    rule import_twin_scores:
        input:
            reruns(),
            table=source(GRID.scores, GRID.scores_sha256),
        output:
            **IMPORT_NOTES,
            scores=SCORES,
        log:
            log_of("import_twin_scores"),
        group:
            "grid"
        conda:
            ENVIRONMENT
        params:
            **step("grid.import_scores:import_twin_scores", scale=GRID.scale),
        shell:
            STEP


if GRID.draws and not GRID.twins:

    rule collect_twin_drawings:
        input:
            reruns(),
            items_table=source(GRID.items),
            drawings=expand(rules.draw_cell.output.drawings, cell=CELLS),
            ratings=expand(rules.judge_cell.output.ratings, cell=CELLS),
        output:
            scores=SCORES,
        log:
            log_of("collect_twin_drawings"),
        group:
            "grid"
        conda:
            ENVIRONMENT
        params:
            **step("grid.collect:collect_drawings"),
        shell:
            STEP


if GRID.logs:

    rule import_grid_logs:
        input:
            reruns(),
            **TWIN_DATA,
        output:
            scores=SCORES,
        log:
            log_of("import_grid_logs"),
        group:
            "grid"
        conda:
            ENVIRONMENT
        params:
            **step("grid.twins.view:twin_scores", scale=TWINS.scale),
        shell:
            STEP

else:

    rule import_twins:
        input:
            reruns(),
            scores=TWIN_SCORES,
        output:
            imported=directory(TWIN_DATA["data"]),
        log:
            log_of("import_twins"),
        group:
            "grid"
        conda:
            ENVIRONMENT
        params:
            **step("grid.twins.view:import_twins", scale=TWINS.scale),
        shell:
            STEP


rule analyse_twins:
    input:
        reruns(),
        TWIN_SCORES,
        **TWIN_DATA,
        **(sheets() if GRID.logs else {}),
        **(IMPORT_NOTES if IMPORTS_TWINS else {}),
    output:
        **tables("grid", "twins", "twins_shared", "twin_families", "twin_tasks", "unread"),
        **({} if GRID.logs else claims_of("grid_twins")),
        **({} if GRID.logs or GRID.twins else tables("grid", "leaderboard")),
        result=findings_of("grid_twins"),
    log:
        log_of("analyse_twins"),
    group:
        "grid"
    conda:
        ENVIRONMENT
    params:
        **step(
            "grid.twins.analysis:analyse_study",
            ranks=not GRID.logs,
            section="grid.twins" if GRID.twins else "grid" if GRID.models else None,
            notes=TWINS.listed.notes,
            source=origin(GRID.scores) if IMPORTS_TWINS else None,
            **TWIN_CRITERIA,
        ),
    shell:
        STEP


rule plot_twins:
    input:
        reruns(),
        **tables("grid", "twins", "twin_families", "twin_scores"),
    output:
        figures=figures_of("grid_twins"),
    log:
        log_of("plot_twins"),
    group:
        "grid"
    conda:
        ENVIRONMENT
    params:
        **step("grid.twins.figures:draw_figures", style=STUDY.figures, **TWIN_CRITERIA),
    shell:
        STEP
