# Needs grid/scores.csv, or the user's own table; gives the effects, the verdicts and the planner.

GRID_TARGETS = dict(zip(GRID.names, GRID.targets))
ANALYSIS = ["effects", "bounds", "verdicts", "placebo", "placebo_cells"]
TOPICS.insert(0, "grid")


if GRID.scores:

    rule import_scores:
        input:
            table=source(GRID.scores, GRID.scores_sha256),
        output:
            scores=SCORES,
        log:
            f"{RESULTS}/logs/import_scores.log",
        conda:
            ENVIRONMENT
        params:
            **step(
                "grid.import_scores:import_scores",
                factors=[
                    {
                        "name": each.name,
                        "target": each.target,
                        "levels": [level.name for level in each.levels],
                    }
                    for each in GRID.factors
                ],
                scale=GRID.scale,
            ),
        shell:
            STEP


rule analyse_scores:
    input:
        scores=SCORES,
    output:
        tables=[f"{RESULTS}/grid/{name}.csv" for name in ANALYSIS],
        alarms=f"{RESULTS}/grid/alarms.csv",
        tables_without_alarms=[f"{RESULTS}/grid/without_alarms/{name}.csv" for name in ANALYSIS],
    log:
        f"{RESULTS}/logs/analyse_scores.log",
    benchmark:
        f"{RESULTS}/benchmarks/analyse_scores.tsv"
    conda:
        ENVIRONMENT
    params:
        **step(
            "grid.inference.analysis:analyse_scores",
            targets=GRID_TARGETS,
            criteria=GRID.model_dump(include={"alpha", "power", "rule_out_boost", "scale"}),
        ),
    shell:
        STEP


rule plan_designs:
    input:
        scores=SCORES,
        verdicts=f"{RESULTS}/grid/verdicts.csv",
        costs=[] if GRID.scores else f"{RESULTS}/grid/costs.csv",
    output:
        variances=f"{RESULTS}/grid/variances.csv",
        planner=f"{RESULTS}/grid/planner.csv",
    log:
        f"{RESULTS}/logs/plan_designs.log",
    conda:
        ENVIRONMENT
    params:
        **step(
            "grid.inference.planning:plan_designs",
            targets=GRID_TARGETS,
            goal={"boost": GRID.target_boost, "alpha": GRID.alpha, "power": GRID.power},
        ),
    shell:
        STEP


rule summarise_grid:
    input:
        tables=[
            *rules.analyse_scores.output.tables,
            rules.analyse_scores.output.alarms,
            *rules.plan_designs.output,
        ],
        tables_without_alarms=rules.analyse_scores.output.tables_without_alarms,
    output:
        findings=findings_of("grid"),
    log:
        f"{RESULTS}/logs/summarise_grid.log",
    conda:
        ENVIRONMENT
    params:
        **step(
            "grid.inference.findings:summarise",
            targets=GRID_TARGETS,
            alpha=GRID.alpha,
            power=GRID.power,
            target_boost=GRID.target_boost,
            source=GRID.scores,
        ),
    shell:
        STEP


rule plot_grid:
    input:
        tables=[f"{RESULTS}/grid/{name}.csv" for name in ["effects", "placebo_cells", "planner"]],
    output:
        folder=figures_of("grid"),
    log:
        f"{RESULTS}/logs/plot_grid.log",
    conda:
        ENVIRONMENT
    params:
        **step(
            "grid.inference.figures:draw_figures",
            style=STUDY.figures,
            targets=GRID_TARGETS,
            alpha=GRID.alpha,
            target_boost=GRID.target_boost,
        ),
    shell:
        STEP


rule simulate:
    """Measure the tests' error rates and the planner's accuracy. It runs only when asked for by name."""
    output:
        table=f"{RESULTS}/grid/simulation.csv",
    log:
        f"{RESULTS}/logs/simulate.log",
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
