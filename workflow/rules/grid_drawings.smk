# Needs grid/scores.csv; gives the tables and figures that describe the drawings.

TOPICS.append("grid_drawings")
# Steps find the pictures through the tables. As inputs too, any that were deleted are made again.
PICTURES = [] if GRID.scores else expand(rules.render_cell.output.pictures, cell=CELLS)
PLOTTED = tables("grid", "drawings", "rankings", "cell_ranking", "facing", "top_elements")


rule describe_drawings:
    input:
        scores=SCORES,
    output:
        **PLOTTED,
        **tables("grid", "elements", "memorised_scenes", "copied_scenes", "recognition", "defects"),
        **tables("grid", "retries", "failures", "renderer_gaps"),
        result=findings_of("grid_drawings"),
    group:
        "grid"
    params:
        **step(
            "grid.drawings.analysis:analyse",
            targets=GRID_TARGETS,
            scale=GRID.scale,
            alpha=GRID.alpha,
            unused=SAVED.notes(),
        ),
    shell:
        STEP


rule plot_drawings:
    input:
        PICTURES,
        **PLOTTED,
    output:
        figures=figures_of("grid_drawings"),
    group:
        "grid"
    params:
        **step("grid.drawings.figures:plot_drawings", targets=GRID_TARGETS, style=STUDY.figures),
    shell:
        STEP
