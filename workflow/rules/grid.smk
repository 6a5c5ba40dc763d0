# Needs the config's grid section; gives grid/scores.csv, and the same as core tables.

from benchproof.grid.saved import Saved, sort_folder

GRID = STUDY.grid
TWIN_SCORES = table("grid/twin_scores")
SCORES = TWIN_SCORES if GRID.design == "twins" else table("grid/scores")
IMPORT_NOTES = {"import_notes": f"{RESULTS}/grid/import_notes.json"}
GRID_TARGETS = dict(zip(GRID.names, GRID.targets))
SAVED = Saved({}, {})

if GRID.draws:
    CELLS = GRID.cells()
    if GRID.answers:
        FAMOUS = {factor.name: factor.target for factor in GRID.factors}
        SAVED = checked(sort_folder, GRID.answers, CELLS, FAMOUS, [model.label for model in GRID.models])
    CELL_STEPS = ["draw", "judge", "extract"] if GRID.extractor else ["draw", "judge"]
    GRID_RECEIPTS = expand(f"{RESULTS}/receipts/{{kind}}_cell/{{cell}}.json", kind=CELL_STEPS, cell=CELLS)
    RECEIPTS += GRID_RECEIPTS

    # These jobs mostly wait, so they take no core. But Snakemake runs at most cores + 5 jobs at once, so one
    # place is kept from drawing. Judging overlaps with it, and what is left fills the wait for the last drawings.
    CORES = workflow.resource_settings.cores
    if CORES and "drawing_jobs" not in workflow.global_resources:
        workflow.register_resource("drawing_jobs", CORES + 4)

    rule draw_cell:
        input:
            reruns(),
        output:
            drawings=f"{RESULTS}/grid/drawings/{{cell}}.json",
            receipts=f"{RESULTS}/receipts/draw_cell/{{cell}}.json",
        log:
            log_of("draw_cell/{cell}"),
        priority: 1
        localrule: CALLS_ARE_LOCAL
        conda:
            ENVIRONMENT
        threads: 0
        resources:
            drawing_jobs=1,
        params:
            **step(
                "grid.draw:draw_cell",
                prompt=lambda wildcards: CELLS[wildcards["cell"]]["prompt"],
                models=GRID.models,
                samples=lambda wildcards: CELLS[wildcards["cell"]]["samples"],
                saved=lambda wildcards: SAVED.files(wildcards["cell"]),
                attempts=GRID.attempts,
                size=GRID.picture_size,
            ),
        shell:
            STEP

    rule render_cell:
        input:
            reruns(),
            drawings=rules.draw_cell.output.drawings,
        output:
            pictures=directory(f"{RESULTS}/grid/pictures/{{cell}}"),
        log:
            log_of("render_cell/{cell}"),
        group:
            "pictures"
        conda:
            ENVIRONMENT
        threads: 0
        params:
            **step("grid.draw:render_cell", size=GRID.picture_size),
        shell:
            STEP

    rule judge_cell:
        input:
            reruns(),
            drawings=rules.draw_cell.output.drawings,
            pictures=rules.render_cell.output.pictures,
        output:
            ratings=f"{RESULTS}/grid/ratings/{{cell}}.json",
            receipts=f"{RESULTS}/receipts/judge_cell/{{cell}}.json",
        log:
            log_of("judge_cell/{cell}"),
        localrule: CALLS_ARE_LOCAL
        conda:
            ENVIRONMENT
        threads: 0
        params:
            **step(
                "grid.judge:judge_cell",
                rubric=text_of(GRID.rubric),
                judges=GRID.judges,
                factors=GRID.names,
                prompt=lambda wildcards: CELLS[wildcards["cell"]]["prompt"],
            ),
        shell:
            STEP

    rule extract_cell:
        input:
            reruns(),
            drawings=rules.draw_cell.output.drawings,
            pictures=rules.render_cell.output.pictures,
        output:
            features=f"{RESULTS}/grid/features/{{cell}}.json",
            receipts=f"{RESULTS}/receipts/extract_cell/{{cell}}.json",
        log:
            log_of("extract_cell/{cell}"),
        localrule: CALLS_ARE_LOCAL
        conda:
            ENVIRONMENT
        threads: 0
        params:
            **step(
                "grid.extract:extract_cell",
                template=text_of(GRID.extractor_prompt),
                extractor=GRID.extractor,
                factors=GRID.names,
            ),
        shell:
            STEP

    if GRID.design != "twins":

        rule collect_scores:
            input:
                reruns(),
                drawings=expand(rules.draw_cell.output.drawings, cell=CELLS),
                ratings=expand(rules.judge_cell.output.ratings, cell=CELLS),
                features=expand(rules.extract_cell.output.features, cell=CELLS if GRID.extractor else []),
            output:
                scores=SCORES,
                attempts=f"{RESULTS}/grid/attempts.csv",
            log:
                log_of("collect_scores"),
            group:
                "grid"
            conda:
                ENVIRONMENT
            params:
                **step(
                    "grid.collect:collect",
                    cells=CELLS,
                    judges=[judge.label for judge in GRID.judges],
                    factors=GRID.names,
                ),
            shell:
                STEP

    rule total_grid_costs:
        input:
            reruns(),
            bills=GRID_RECEIPTS,
        output:
            costs=table("grid/costs"),
        log:
            log_of("total_grid_costs"),
        group:
            "grid"
        conda:
            ENVIRONMENT
        params:
            **step("runtime.spending.costs:total_costs"),
        shell:
            STEP


if GRID.design != "twins":

    rule import_grid:
        input:
            reruns(),
            scores=SCORES,
            labels=[source(GRID.labels)] if GRID.labels else [],
        output:
            imported=directory(data_of("grid")),
        log:
            log_of("import_grid"),
        group:
            "grid"
        conda:
            ENVIRONMENT
        params:
            **step("grid.drawings.table:import_grid", targets=GRID_TARGETS, scale=GRID.scale),
        shell:
            STEP


if GRID.design == "crossed":

    include: "grid_inference.smk"


if GRID.crossed_drawings:

    include: "grid_drawings.smk"
    include: "grid_judges.smk"


if GRID.twins_study:

    include: "grid_twins.smk"


if GRID.text_study:

    include: "grid_text.smk"
