# Needs director.smk's items and answers; gives director/*.csv, and the topic's findings and figures.

import os

from benchproof.director.probes.trials import PARTS as PROBE_PARTS
from benchproof.paths import resource
from benchproof.runtime.code_hash import code_hash

DIRECTOR_LABELS = {"labels": source(DIRECTOR.labelled_checks)} if DIRECTOR.labelled_checks else {}
DIRECTOR_REWRITES = tables("director", "rewrites") if DIRECTOR.rewriter else {}
DIRECTOR_EXACT = {} if DIRECTOR.only_bundled else {"exact_rulings": f"{DIRECTOR_AT}/exact.json"}
DIRECTOR_SCORED = [f"director/scored/{name}" for name in DIRECTOR.built_in_scorers]
DIRECTOR_SCORED += [f"director/judged/{name}" for name in DIRECTOR_JUDGES]
DIRECTOR_PROBED = DIRECTOR_SCORED + ["director/exact"] * bool(DIRECTOR_EXACT)
DIRECTOR_MISGRADED = tables("director", "misgraded", "fixes") if DIRECTOR_EXACT else {}
DIRECTOR_TIDY = tables("director", "suite", "rubric", "answers", "checks", "labelled_checks", "notes")
DIRECTOR_PLOTTED = tables("director", "summary", "points_lost", "qc", "probes", "empty_handed")
DIRECTOR_PLOTTED |= tables("director", "rubric_audit", "scorer_accuracy")

RECEIPTS += [f"{RESULTS}/receipts/judge_checks/{name}.json" for name in DIRECTOR_JUDGES]
RECEIPTS += [f"{RESULTS}/receipts/grade_exact_checks.json"] * bool(DIRECTOR_EXACT)


rule grade_exact_checks:
    input:
        reruns(),
        **DIRECTOR_ANSWERED,
        **DIRECTOR_REWRITES,
        code=[*map(source, DIRECTOR_NEEDS.code)],
    output:
        **{part: table(f"director/exact.{part}") for part in PROBE_PARTS},
        **DIRECTOR_MISGRADED,
        rulings=f"{DIRECTOR_AT}/exact.json",
        receipts=f"{RESULTS}/receipts/grade_exact_checks.json",
    log:
        log_of("grade_exact_checks"),
    conda:
        ENVIRONMENT
    params:
        **step(
            "director.exact:grade_exact",
            functions={name: function.python for name, function in DIRECTOR_NEEDS.functions.items()},
            probes=DIRECTOR.probes is not False,
        ),
    shell:
        STEP


rule score_checks:
    input:
        reruns(),
        **DIRECTOR_LABELS,
        **DIRECTOR_ANSWERED,
        **DIRECTOR_REWRITES,
    output:
        **{part: table(f"director/scored/{{scorer}}.{part}") for part in PROBE_PARTS},
        rulings=f"{DIRECTOR_AT}/scored/{{scorer}}.json",
    log:
        log_of("score_checks/{scorer}"),
    conda:
        ENVIRONMENT
    threads: lambda wildcards: min(os.cpu_count(), 8) if wildcards.scorer.startswith("nli") else 1
    resources:
        mem_mb=4000,
    params:
        **step(
            "director.scoring:score_checks",
            scorer=lambda wildcards: wildcards["scorer"],
            version=lambda wildcards: code_hash(
                f"benchproof.graders.language.{wildcards['scorer'].partition('_')[0]}"
            ),
            probes=DIRECTOR.probes,
            per_check=0 if DIRECTOR.probes is False else DIRECTOR.probed_answers,
        ),
    shell:
        STEP


rule judge_checks:
    input:
        reruns(),
        **DIRECTOR_LABELS,
        **DIRECTOR_ANSWERED,
        **DIRECTOR_REWRITES,
        template=source(resource("director/prompts/scorer.txt")),
    output:
        **{part: table(f"director/judged/{{judge}}.{part}") for part in PROBE_PARTS},
        rulings=f"{DIRECTOR_AT}/judged/{{judge}}.json",
        receipts=f"{RESULTS}/receipts/judge_checks/{{judge}}.json",
    log:
        log_of("judge_checks/{judge}"),
    localrule: CALLS_ARE_LOCAL
    conda:
        ENVIRONMENT
    threads: 0
    params:
        **step(
            "director.scoring:judge_checks",
            judge=lambda wildcards: DIRECTOR_JUDGES[wildcards["judge"]],
            per_check=DIRECTOR.probed_answers if DIRECTOR.probes else 0,
        ),
    shell:
        STEP


rule tabulate_director:
    input:
        reruns(),
        **DIRECTOR_LABELS,
        **DIRECTOR_ANSWERED,
        **DIRECTOR_EXACT,
        **DIRECTOR_LOGGED,
        **DIRECTOR_NOTES,
        rulings=[f"{RESULTS}/{scored}.json" for scored in DIRECTOR_SCORED],
    output:
        **DIRECTOR_TIDY,
    log:
        log_of("tabulate_director"),
    group:
        "director"
    conda:
        ENVIRONMENT
    params:
        **step("director.tables:tabulate", scorers=DIRECTOR.scorer_names),
    shell:
        STEP


rule import_director:
    input:
        reruns(),
        **tables("director", "answers", "checks", "summary", "scorer_accuracy"),
        findings=findings_of("director"),
    output:
        imported=directory(data_of("director")),
    log:
        log_of("import_director"),
    group:
        "director"
    conda:
        ENVIRONMENT
    params:
        **step("director.leaderboard:import_director", scorers=DIRECTOR.scorer_names),
    shell:
        STEP


rule plot_director:
    input:
        reruns(),
        [data_of("director")] if DIRECTOR.items else [],
        **DIRECTOR_PLOTTED,
    output:
        figures=figures_of("director"),
    log:
        log_of("plot_director"),
    group:
        "director"
    conda:
        ENVIRONMENT
    params:
        **step("director.figures:draw_figures", style=STUDY.figures),
    shell:
        STEP


rule conclude_director:
    input:
        reruns(),
        **DIRECTOR_TIDY,
        **DIRECTOR_LOGGED,
        **logs_of("director"),
        **DIRECTOR_REWRITES,
        **DIRECTOR_MISGRADED,
        **users_tables("director", "answers", "labelled_checks"),
        **{part: [table(f"{probed}.{part}") for probed in DIRECTOR_PROBED] for part in PROBE_PARTS},
    output:
        **DIRECTOR_PLOTTED,
        **tables("director", "probe_kinds", "words_against_pixels", "disputes", "fooled"),
        **(tables("director", "rebuilt") if DIRECTOR_LOGGED else {}),
        **claims_of("director"),
        result=findings_of("director"),
    log:
        log_of("conclude_director"),
    group:
        "director"
    conda:
        ENVIRONMENT
    params:
        **step(
            "director.analysis:analyse",
            scorers=DIRECTOR.scorer_names,
            judges=[judge.label for judge in DIRECTOR.judges],
            probes=DIRECTOR.probes,
            bundled_items=DIRECTOR.is_bundled(*DIRECTOR.items),
            bundled_labels=DIRECTOR.is_bundled(DIRECTOR.labelled_checks),
        ),
    shell:
        STEP
