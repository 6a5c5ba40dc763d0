# Needs the core tables of the logs; gives the leaderboard, the claims, and the topic's findings and figures.

TOPICS.append("scores")


rule analyse_runs:
    input:
        reruns(),
        **sheets(),
        **logs_of("scores"),
    output:
        **tables("scores", "leaderboard", "failures", "trials", "noise", "tasks"),
        **tables("scores", "graders", "judges", "grader_errors", "wrong_grades"),
        **claims_of("scores"),
        suspects=table("scores/items"),
        result=findings_of("scores"),
    log:
        log_of("analyse_runs"),
    group:
        "scores"
    conda:
        ENVIRONMENT
    params:
        **step("scores.analysis:analyse", margin=STUDY.scores.margin),
    shell:
        STEP


rule plot_runs:
    input:
        reruns(),
        **tables("scores", "leaderboard"),
    output:
        figures=figures_of("scores"),
    log:
        log_of("plot_runs"),
    group:
        "scores"
    conda:
        ENVIRONMENT
    params:
        **step("scores.figures:draw_figures", style=STUDY.figures),
    shell:
        STEP
