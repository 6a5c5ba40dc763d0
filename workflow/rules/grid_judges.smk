"""Needs grid/scores.csv and its pictures; gives the checks on the judges."""

TOPICS.append("grid_judges")
JUDGE_TABLES = ["judge_agreement", "judge_ceiling", "judge_preferences"]
# The tables of extra calls that the config asks for.
EXTRA_CALLS = {}


rule assess_judges:
    input:
        **EXTRA_CALLS,
        scores=SCORES,
    output:
        tables=expand(f"{RESULTS}/grid/{{name}}.csv", name=JUDGE_TABLES),
        findings=findings_of("grid_judges"),
    log:
        f"{RESULTS}/logs/assess_judges.log",
    params:
        **step(
            "grid.judges.assess:assess_judges",
            targets=GRID_TARGETS,
            entries=[each.model_dump(include={"model", "label", "family"}) for each in GRID.models + GRID.judges],
            top_of_scale=GRID.scale[1],
            alpha=GRID.alpha,
        ),
    shell:
        STEP


rule plot_judges:
    input:
        tables=rules.assess_judges.output.tables,
    output:
        folder=figures_of("grid_judges"),
    log:
        f"{RESULTS}/logs/plot_judges.log",
    params:
        **step("grid.judges.figures:plot_judges", style=STUDY.figures),
    shell:
        STEP
