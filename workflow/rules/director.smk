# Needs the config's director section; gives the items, their answers (from models, a table or logs) and rewrites.

from benchproof.director import suite as director_suite

DIRECTOR = STUDY.director
DIRECTOR_AT = f"{RESULTS}/director"
DIRECTOR_MODELS = by_file_name(DIRECTOR.models)
DIRECTOR_JUDGES = by_file_name(DIRECTOR.judges)
DIRECTOR_NEEDS = checked(director_suite.dependencies, DIRECTOR.items)
DIRECTOR_ANSWERS = [f"{DIRECTOR_AT}/answers/{name}.json" for name in DIRECTOR_MODELS]
DIRECTOR_ANSWERS += [f"{DIRECTOR_AT}/imported_answers.json"] * bool(DIRECTOR.answers)
DIRECTOR_ANSWERS += [f"{DIRECTOR_AT}/logged_answers.json"] * bool(DIRECTOR.logs)
DIRECTOR_ANSWERED = {"items_file": f"{DIRECTOR_AT}/items.json", "answers": DIRECTOR_ANSWERS}
DIRECTOR_NOTES = {"notes": table("director/log_notes")} if DIRECTOR.logs and DIRECTOR.items else {}
DIRECTOR_LOGGED = {} if DIRECTOR.items else tables("director", "logged")

TOPICS.append("director")
RECEIPTS += [f"{RESULTS}/receipts/answer_items/{name}.json" for name in DIRECTOR_MODELS]
RECEIPTS += [f"{RESULTS}/receipts/rewrite_answers.json"] * bool(DIRECTOR.rewriter)

if DIRECTOR.items:
    RECEIPTS.append(f"{RESULTS}/receipts/freeze_items.json")

    rule freeze_items:
        input:
            reruns(),
            **({"answer_key": source(DIRECTOR.answer_key)} if DIRECTOR.answer_key else {}),
            files=[source(file, DIRECTOR.items_sha256) for file in DIRECTOR.items],
            watched=[*map(source, DIRECTOR_NEEDS.watched)],
        output:
            items_file=DIRECTOR_ANSWERED["items_file"],
            frames=directory(f"{DIRECTOR_AT}/frames"),
            receipts=f"{RESULTS}/receipts/freeze_items.json",
        log:
            log_of("freeze_items"),
        conda:
            ENVIRONMENT
        params:
            **step("director.freeze:freeze_items", tasks=DIRECTOR.tasks, per_task=DIRECTOR.items_per_task),
        shell:
            STEP

    rule match_logged_answers:
        input:
            reruns(),
            **logs_of("director"),
            items_file=DIRECTOR_ANSWERED["items_file"],
        output:
            **DIRECTOR_NOTES,
            answers=f"{DIRECTOR_AT}/logged_answers.json",
        log:
            log_of("match_logged_answers"),
        conda:
            ENVIRONMENT
        params:
            **step("director.logged:match_logs"),
        shell:
            STEP

else:

    rule rebuild_logged_checks:
        input:
            reruns(),
            **logs_of("director"),
        output:
            **DIRECTOR_LOGGED,
            items_file=DIRECTOR_ANSWERED["items_file"],
            answers=f"{DIRECTOR_AT}/logged_answers.json",
        log:
            log_of("rebuild_logged_checks"),
        conda:
            ENVIRONMENT
        params:
            **step("director.logged:import_logs", tasks=DIRECTOR.tasks, per_task=DIRECTOR.items_per_task),
        shell:
            STEP


rule answer_items:
    input:
        reruns(),
        items_file=DIRECTOR_ANSWERED["items_file"],
        frames=f"{DIRECTOR_AT}/frames",
    output:
        answers=f"{DIRECTOR_AT}/answers/{{model}}.json",
        receipts=f"{RESULTS}/receipts/answer_items/{{model}}.json",
    log:
        log_of("answer_items/{model}"),
    localrule: CALLS_ARE_LOCAL
    conda:
        ENVIRONMENT
    threads: 0
    params:
        **step("director.answers:answer_items", model=lambda wildcards: DIRECTOR_MODELS[wildcards["model"]]),
    shell:
        STEP


rule import_answers:
    input:
        reruns(),
        items_file=DIRECTOR_ANSWERED["items_file"],
        sheet=source(DIRECTOR.answers) if DIRECTOR.answers else [],
    output:
        answers=f"{DIRECTOR_AT}/imported_answers.json",
    log:
        log_of("import_answers"),
    conda:
        ENVIRONMENT
    params:
        **step("director.answers:import_answers"),
    shell:
        STEP


rule rewrite_answers:
    input:
        reruns(),
        **DIRECTOR_ANSWERED,
    output:
        **tables("director", "rewrites"),
        receipts=f"{RESULTS}/receipts/rewrite_answers.json",
    log:
        log_of("rewrite_answers"),
    localrule: CALLS_ARE_LOCAL
    conda:
        ENVIRONMENT
    threads: 0
    params:
        **step(
            "director.scoring:rewrite_answers", rewriter=DIRECTOR.rewriter, per_check=DIRECTOR.probed_answers
        ),
    shell:
        STEP


include: "director_grades.smk"
