# Needs a text study's items; gives its table of scores.

from benchproof.graders.config import code_files, grader_name

TEXT = GRID.text_study
BATCHES = range(TEXT.batches)
ANSWER_RECEIPTS = expand(f"{RESULTS}/receipts/answer_batch/{{batch}}.json", batch=BATCHES)
RECEIPTS += ANSWER_RECEIPTS


rule answer_batch:
    input:
        reruns(),
        items_table=source(TEXT.items),
        code=[*map(source, code_files(TEXT.grader))],
    output:
        answers=f"{RESULTS}/grid/answers/{{batch}}.csv",
        receipts=f"{RESULTS}/receipts/answer_batch/{{batch}}.json",
    log:
        log_of("answer_batch/{batch}"),
    localrule: CALLS_ARE_LOCAL
    conda:
        ENVIRONMENT
    threads: 0
    params:
        **step(
            "grid.text.answer:answer_batch",
            crossing=TEXT.crossing,
            batch=lambda wildcards: (int(wildcards["batch"]), len(BATCHES)),
            models=TEXT.models,
            grader=TEXT.grader,
            samples=TEXT.samples,
            famous_samples=TEXT.samples_of(famous=True),
        ),
    shell:
        STEP


rule collect_answers:
    input:
        reruns(),
        answers=expand(rules.answer_batch.output.answers, batch=BATCHES),
    output:
        scores=TWIN_SCORES if GRID.twins else SCORES,
    log:
        log_of("collect_answers"),
    group:
        "grid"
    conda:
        ENVIRONMENT
    params:
        **step(
            "grid.collect:collect_answers",
            models=[model.label for model in TEXT.models],
            factors=GRID.names if TEXT.crossing else [],
            grader=grader_name(TEXT.grader),
        ),
    shell:
        STEP


if TEXT.crossing:

    rule total_answer_costs:
        input:
            reruns(),
            bills=ANSWER_RECEIPTS,
        output:
            **tables("grid", "costs"),
        log:
            log_of("total_answer_costs"),
        group:
            "grid"
        conda:
            ENVIRONMENT
        params:
            **step("runtime.spending.costs:total_costs"),
        shell:
            STEP
