# Needs grid/scores.csv; gives the tables and figures that describe the drawings.

TOPICS.append("grid_drawings")
# Steps find the pictures through the tables. As inputs too, any that were deleted are made again.
PICTURES = [] if GRID.scores else expand(rules.render_cell.output.pictures, cell=CELLS)
PLOTTED_TABLES = ["drawings", "rankings", "cell_ranking", "facing", "top_elements"]
OTHER_TABLES = [
    "elements",
    "memorised_scenes",
    "recognition",
    "defects",
    "retries",
    "failures",
    "renderer_gaps",
]


rule describe_drawings:
    input:
        scores=SCORES,
    output:
        tables=expand(f"{RESULTS}/grid/{{name}}.csv", name=PLOTTED_TABLES + OTHER_TABLES),
        findings=findings_of("grid_drawings"),
    log:
        f"{RESULTS}/logs/describe_drawings.log",
    conda:
        ENVIRONMENT
    params:
        **step(
            "grid.drawings.describe:describe_drawings",
            targets=GRID_TARGETS,
            scale=GRID.scale,
            alpha=GRID.alpha,
        ),
    shell:
        STEP


rule plot_drawings:
    input:
        PICTURES,
        tables=expand(f"{RESULTS}/grid/{{name}}.csv", name=PLOTTED_TABLES),
    output:
        folder=figures_of("grid_drawings"),
    log:
        f"{RESULTS}/logs/plot_drawings.log",
    conda:
        ENVIRONMENT
    params:
        **step(
            "grid.drawings.figures:plot_drawings",
            targets=GRID_TARGETS,
            style=STUDY.figures,
        ),
    shell:
        STEP
