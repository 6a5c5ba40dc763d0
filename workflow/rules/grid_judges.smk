# Needs grid/scores.csv and its pictures; gives the checks on the judges.

TOPICS.append("grid_judges")
JUDGE_TABLES = ["judge_agreement", "judge_ceiling", "judge_preferences"]
# The tables of extra calls that the config asks for.
EXTRA_CALLS = {}
JUDGING = {"judges": GRID.judges, "rubric": text_of(GRID.rubric)}
SUBSAMPLE = {"models": GRID.models, "drawings": GRID.checks.drawings, "factors": GRID.names}

if GRID.checks.repeats:

    rule repeat_ratings:
        input:
            PICTURES,
            scores=SCORES,
        output:
            table=f"{RESULTS}/grid/repeated_scores.csv",
            receipts=f"{RESULTS}/receipts/repeat_ratings.json",
        log:
            f"{RESULTS}/logs/repeat_ratings.log",
        localrule: CALLS_ARE_LOCAL
        conda:
            ENVIRONMENT
        threads: 0
        params:
            **step("grid.judges.ask:repeat_ratings", repeats=GRID.checks.repeats, **SUBSAMPLE, **JUDGING),
        shell:
            STEP

    EXTRA_CALLS["repeats"] = rules.repeat_ratings.output.table
    RECEIPTS.append(rules.repeat_ratings.output.receipts)


if GRID.checks.mirror:

    rule rate_mirror_images:
        input:
            PICTURES,
            scores=SCORES,
        output:
            table=f"{RESULTS}/grid/mirrored_scores.csv",
            receipts=f"{RESULTS}/receipts/rate_mirror_images.json",
        log:
            f"{RESULTS}/logs/rate_mirror_images.log",
        localrule: CALLS_ARE_LOCAL
        conda:
            ENVIRONMENT
        threads: 0
        params:
            **step(
                "grid.judges.ask:rate_mirror_images",
                extractor=GRID.extractor,
                template=text_of(GRID.extractor_prompt),
                **SUBSAMPLE,
                **JUDGING,
            ),
        shell:
            STEP

    EXTRA_CALLS["mirrored"] = rules.rate_mirror_images.output.table
    RECEIPTS.append(rules.rate_mirror_images.output.receipts)
    JUDGE_TABLES += ["mirror_facing", "mirror_changes"]


if GRID.checks.known_answers:

    rule rate_control_twins:
        output:
            table=f"{RESULTS}/grid/control_twins.csv",
            receipts=f"{RESULTS}/receipts/rate_control_twins.json",
        log:
            f"{RESULTS}/logs/rate_control_twins.log",
        localrule: CALLS_ARE_LOCAL
        conda:
            ENVIRONMENT
        threads: 0
        params:
            **step("grid.judges.ask:rate_control_twins", size=GRID.picture_size, **JUDGING),
        shell:
            STEP

    EXTRA_CALLS["twins"] = rules.rate_control_twins.output.table
    RECEIPTS.append(rules.rate_control_twins.output.receipts)
    JUDGE_TABLES.append("known_answers")


rule assess_judges:
    input:
        **EXTRA_CALLS,
        scores=SCORES,
    output:
        tables=expand(f"{RESULTS}/grid/{{name}}.csv", name=JUDGE_TABLES),
        findings=findings_of("grid_judges"),
    log:
        f"{RESULTS}/logs/assess_judges.log",
    conda:
        ENVIRONMENT
    params:
        **step(
            "grid.judges.assess:assess_judges",
            targets=GRID_TARGETS,
            entries=[
                each.model_dump(include={"model", "label", "family"}) for each in GRID.models + GRID.judges
            ],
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
    conda:
        ENVIRONMENT
    params:
        **step("grid.judges.figures:plot_judges", style=STUDY.figures),
    shell:
        STEP
