# Needs grid/scores.csv, or the user's own table; gives the effects, the verdicts and the planner.

from benchproof.runtime.making import origin

TESTS = ["effects", "bounds", "overstatement", "placebo", "placebo_cells"]
GRID_SETTINGS = GRID.model_dump(include={"alpha", "power", "rule_out_boost", "target_boost", "scale", "task"})
TOPICS.insert(0, "grid")


if GRID.scores:

    rule import_scores:
        input:
            reruns(),
            table=source(GRID.scores, GRID.scores_sha256),
        output:
            **IMPORT_NOTES,
            scores=SCORES,
        log:
            log_of("import_scores"),
        group:
            "grid"
        conda:
            ENVIRONMENT
        params:
            **step("grid.import_scores:import_scores", factors=GRID.factors, scale=GRID.scale),
        shell:
            STEP


rule analyse_scores:
    input:
        reruns(),
        **sheets(),
        **tables("grid", "scores", *([] if GRID.scores else ["costs"])),
        **(IMPORT_NOTES if GRID.scores else {}),
        data=data_of("grid"),
    output:
        **tables("grid", *TESTS, *(f"without_alarms/{name}" for name in TESTS)),
        **tables("grid", "alarms", "variances", "planner", "designs"),
        **tables("grid", "judges", "grader_errors", "leaderboard"),
        **claims_of("grid"),
        result=findings_of("grid"),
    log:
        log_of("analyse_scores"),
    group:
        "grid"
    conda:
        ENVIRONMENT
    params:
        **step(
            "grid.inference.analysis:analyse",
            targets=GRID_TARGETS,
            source=GRID.scores and origin(GRID.scores),
            notes=GRID.listed.notes,
            asks_models=bool(GRID.models),
            **GRID_SETTINGS,
        ),
    shell:
        STEP


rule plot_grid:
    input:
        reruns(),
        **tables("grid", "effects", "bounds", "overstatement", "placebo_cells", "planner"),
    output:
        figures=figures_of("grid"),
    log:
        log_of("plot_grid"),
    group:
        "grid"
    conda:
        ENVIRONMENT
    params:
        **step(
            "grid.inference.figures:draw_figures", style=STUDY.figures, targets=GRID_TARGETS, **GRID_SETTINGS
        ),
    shell:
        STEP


rule simulate:
    """Measure the verdicts' error rates and the planner's accuracy. It runs only when asked for by name."""
    input:
        reruns(),
    output:
        **tables("grid", "simulation"),
    log:
        log_of("simulate"),
    benchmark:
        f"{RESULTS}/benchmarks/simulate.tsv"
    conda:
        ENVIRONMENT
    params:
        **step(
            "grid.inference.simulation:simulate_studies",
            studies=GRID.simulated_studies,
            alpha=GRID.alpha,
            power=GRID.power,
        ),
    shell:
        STEP
