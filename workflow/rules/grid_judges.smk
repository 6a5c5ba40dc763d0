# Needs grid/scores.csv and its pictures; gives the checks on the judges.

TOPICS.append("grid_judges")
JUDGE_TABLES = ["judge_agreement", "judge_ceiling", "judge_preferences"]
# The tables of extra calls that the config asks for.
EXTRA_CALLS = []
JUDGING = {"judges": GRID.judges, "rubric": text_of(GRID.rubric)}
SUBSAMPLE = {"models": GRID.models, "drawings": GRID.checks.drawings, "factors": GRID.names}

if GRID.checks.repeats:

    rule repeat_ratings:
        input:
            reruns(),
            PICTURES,
            scores=SCORES,
        output:
            **tables("grid", "repeated_scores"),
            receipts=f"{RESULTS}/receipts/repeat_ratings.json",
        log:
            log_of("repeat_ratings"),
        localrule: CALLS_ARE_LOCAL
        conda:
            ENVIRONMENT
        threads: 0
        params:
            **step("grid.judges.ask:repeat_ratings", repeats=GRID.checks.repeats, **SUBSAMPLE, **JUDGING),
        shell:
            STEP

    EXTRA_CALLS.append("repeated_scores")
    RECEIPTS.append(rules.repeat_ratings.output.receipts)


if GRID.checks.mirror:

    rule rate_mirror_images:
        input:
            reruns(),
            PICTURES,
            scores=SCORES,
        output:
            **tables("grid", "mirrored_scores"),
            receipts=f"{RESULTS}/receipts/rate_mirror_images.json",
        log:
            log_of("rate_mirror_images"),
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

    EXTRA_CALLS.append("mirrored_scores")
    RECEIPTS.append(rules.rate_mirror_images.output.receipts)
    JUDGE_TABLES += ["mirror_facing", "mirror_changes"]


if GRID.checks.known_answers:

    rule rate_control_twins:
        input:
            reruns(),
        output:
            **tables("grid", "control_twins"),
            receipts=f"{RESULTS}/receipts/rate_control_twins.json",
        log:
            log_of("rate_control_twins"),
        localrule: CALLS_ARE_LOCAL
        conda:
            ENVIRONMENT
        threads: 0
        params:
            **step("grid.judges.ask:rate_control_twins", size=GRID.picture_size, **JUDGING),
        shell:
            STEP

    EXTRA_CALLS.append("control_twins")
    RECEIPTS.append(rules.rate_control_twins.output.receipts)
    JUDGE_TABLES.append("known_answers")


rule assess_judges:
    input:
        reruns(),
        **tables("grid", "scores", *EXTRA_CALLS),
    output:
        **tables("grid", *JUDGE_TABLES),
        result=findings_of("grid_judges"),
    log:
        log_of("assess_judges"),
    group:
        "judges"
    conda:
        ENVIRONMENT
    params:
        **step(
            "grid.judges.analysis:analyse",
            targets=GRID_TARGETS,
            entries=[
                each.model_dump(include={"model", "label", "family"}) for each in GRID.models + GRID.judges
            ],
            scale=GRID.scale,
            margin=GRID.rule_out_boost / 2,
            alpha=GRID.alpha,
        ),
    shell:
        STEP


rule plot_judges:
    input:
        reruns(),
        **tables("grid", *JUDGE_TABLES),
    output:
        figures=figures_of("grid_judges"),
    log:
        log_of("plot_judges"),
    group:
        "judges"
    conda:
        ENVIRONMENT
    params:
        **step("grid.judges.figures:plot_judges", style=STUDY.figures),
    shell:
        STEP
