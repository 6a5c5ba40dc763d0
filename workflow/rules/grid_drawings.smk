# Needs grid/scores.csv; gives the tables and figures that describe the drawings, or a plain grid's ranking.

# Steps find the pictures through the tables. As inputs too, any that were deleted are made again.
PICTURES = [] if GRID.scores else expand(rules.render_cell.output.pictures, cell=CELLS)
FAILURES = tables("grid", "retries", "failures", "renderer_gaps")

if GRID.design == "plain":
    TOPICS.insert(0, "grid")

    rule rank_drawings:
        input:
            reruns(),
            **sheets(),
            **users_tables("grid", "items"),
            scores=SCORES,
            data=data_of("grid"),
        output:
            **FAILURES,
            **tables("grid", "judges", "grader_errors", "leaderboard"),
            **claims_of("grid"),
            result=findings_of("grid"),
        log:
            log_of("rank_drawings"),
        group:
            "grid"
        conda:
            ENVIRONMENT
        params:
            **step("grid.plain:analyse", targets=GRID_TARGETS, unused=SAVED.notes()),
        shell:
            STEP

    rule plot_ranking:
        input:
            reruns(),
            **tables("grid", "leaderboard"),
        output:
            figures=figures_of("grid"),
        log:
            log_of("plot_ranking"),
        group:
            "grid"
        conda:
            ENVIRONMENT
        params:
            **step("scores.figures:draw_figures", style=STUDY.figures),
        shell:
            STEP

else:
    TOPICS.append("grid_drawings")
    PLOTTED = tables("grid", "drawings", "rankings", "cell_ranking", "facing", "top_elements")

    rule describe_drawings:
        input:
            reruns(),
            scores=SCORES,
        output:
            **PLOTTED,
            **tables("grid", "elements", "memorised_scenes", "copied_scenes", "recognition", "defects"),
            **FAILURES,
            result=findings_of("grid_drawings"),
        log:
            log_of("describe_drawings"),
        group:
            "grid"
        conda:
            ENVIRONMENT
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
            reruns(),
            PICTURES,
            **PLOTTED,
        output:
            figures=figures_of("grid_drawings"),
        log:
            log_of("plot_drawings"),
        group:
            "grid"
        conda:
            ENVIRONMENT
        params:
            **step("grid.drawings.figures:plot_drawings", targets=GRID_TARGETS, style=STUDY.figures),
        shell:
            STEP
