# Needs the config's director section; gives director/*.csv, and the topic's findings and figures.

import os

from benchproof.director import suite as director_suite
from benchproof.paths import resource
from benchproof.runtime.code_hash import code_hash

DIRECTOR = STUDY.director
DIRECTOR_MODELS = by_file_name(DIRECTOR.models)
DIRECTOR_JUDGES = by_file_name(DIRECTOR.judges)
DIRECTOR_ANSWERS = [f"{RESULTS}/director/answers/{name}.json" for name in DIRECTOR_MODELS]
if DIRECTOR.answers:
    DIRECTOR_ANSWERS.append(f"{RESULTS}/director/imported_answers.json")
DIRECTOR_LABELS = {"labels": source(DIRECTOR.labelled_checks)} if DIRECTOR.labelled_checks else {}
DIRECTOR_TIDY = tables("director", "suite", "answers", "checks", "labelled_checks")
DIRECTOR_PLOTTED = tables("director", "summary", "points_lost", "qc", "rubric_audit")

TOPICS.append("director")
RECEIPTS.append(f"{RESULTS}/receipts/freeze_items.json")
RECEIPTS += [f"{RESULTS}/receipts/answer_items/{name}.json" for name in DIRECTOR_MODELS]
RECEIPTS += [f"{RESULTS}/receipts/judge_checks/{name}.json" for name in DIRECTOR_JUDGES]


rule freeze_items:
    input:
        **({"answer_key": source(DIRECTOR.answer_key)} if DIRECTOR.answer_key else {}),
        files=[source(file, DIRECTOR.items_sha256) for file in DIRECTOR.items],
        watched=[*map(source, checked(director_suite.dependencies, DIRECTOR.items))],
    output:
        items_file=f"{RESULTS}/director/items.json",
        frames=directory(f"{RESULTS}/director/frames"),
        receipts=f"{RESULTS}/receipts/freeze_items.json",
    params:
        **step("director.freeze:freeze_items", tasks=DIRECTOR.tasks, per_task=DIRECTOR.items_per_task),
    shell:
        STEP


rule answer_items:
    input:
        items_file=rules.freeze_items.output.items_file,
        frames=rules.freeze_items.output.frames,
    output:
        answers=f"{RESULTS}/director/answers/{{model}}.json",
        receipts=f"{RESULTS}/receipts/answer_items/{{model}}.json",
    localrule: CALLS_ARE_LOCAL
    threads: 0
    params:
        **step("director.answers:answer_items", model=lambda wildcards: DIRECTOR_MODELS[wildcards["model"]]),
    shell:
        STEP


rule import_answers:
    input:
        items_file=rules.freeze_items.output.items_file,
        sheet=source(DIRECTOR.answers) if DIRECTOR.answers else [],
    output:
        answers=f"{RESULTS}/director/imported_answers.json",
    params:
        **step("director.answers:import_answers"),
    shell:
        STEP


rule score_checks:
    input:
        **DIRECTOR_LABELS,
        items_file=rules.freeze_items.output.items_file,
        answers=DIRECTOR_ANSWERS,
    output:
        rulings=f"{RESULTS}/director/scored/{{scorer}}.json",
    threads: lambda wildcards: min(os.cpu_count(), 8) if wildcards.scorer == "nli" else 1
    resources:
        mem_mb=4000,
    params:
        **step(
            "director.scoring:score_checks",
            scorer=lambda wildcards: wildcards["scorer"],
            version=lambda wildcards: code_hash(f"benchproof.graders.language.{wildcards['scorer']}"),
        ),
    shell:
        STEP


rule judge_checks:
    input:
        **DIRECTOR_LABELS,
        items_file=rules.freeze_items.output.items_file,
        answers=DIRECTOR_ANSWERS,
        template=source(resource("director/prompts/scorer.txt")),
    output:
        rulings=f"{RESULTS}/director/judged/{{judge}}.json",
        receipts=f"{RESULTS}/receipts/judge_checks/{{judge}}.json",
    localrule: CALLS_ARE_LOCAL
    threads: 0
    params:
        **step("director.scoring:judge_checks", judge=lambda wildcards: DIRECTOR_JUDGES[wildcards["judge"]]),
    shell:
        STEP


rule tabulate_director:
    input:
        **DIRECTOR_LABELS,
        items_file=rules.freeze_items.output.items_file,
        answers=DIRECTOR_ANSWERS,
        rulings=[
            *expand(rules.score_checks.output.rulings, scorer=DIRECTOR.built_in_scorers),
            *expand(rules.judge_checks.output.rulings, judge=DIRECTOR_JUDGES),
        ],
    output:
        **DIRECTOR_TIDY,
    group:
        "director"
    params:
        **step("director.tables:tabulate", scorers=DIRECTOR.scorer_names),
    shell:
        STEP


rule plot_director:
    input:
        **DIRECTOR_PLOTTED,
    output:
        figures=figures_of("director"),
    group:
        "director"
    params:
        **step("director.figures:draw_figures", scorers=DIRECTOR.scorer_names, style=STUDY.figures),
    shell:
        STEP


rule conclude_director:
    input:
        **DIRECTOR_TIDY,
    output:
        **DIRECTOR_PLOTTED,
        **tables("director", "comparisons", "words_against_pixels", "disputes", "rank_changes"),
        **tables("director", "scorer_accuracy"),
        result=findings_of("director"),
    group:
        "director"
    params:
        **step(
            "director.analysis:analyse",
            scorers=DIRECTOR.scorer_names,
            bundled_items=DIRECTOR.is_bundled(*DIRECTOR.items),
            bundled_labels=DIRECTOR.is_bundled(DIRECTOR.labelled_checks),
        ),
    shell:
        STEP
