# A swap study with pairs or replies of its own: freezes the pairs, asks the judges, and analyses their verdicts.

from benchproof.swap.pictures import picture_files

SWAP_JUDGES = by_file_name(SWAP.judges)
FROZEN = {"pairs": f"{RESULTS}/swap/pairs.csv", "manifest": f"{RESULTS}/swap/manifest.json"}
SWAP_PICTURES = picture_files(SWAP.pairs) if SWAP.pairs else []


if SWAP.pairs:
    RENDERED = {}
    if SWAP_PICTURES:
        RENDERED["pictures"] = directory(f"{RESULTS}/swap/pictures")
        RENDERED["receipts"] = f"{RESULTS}/receipts/import_pairs.json"
        RECEIPTS.append(RENDERED["receipts"])

    rule import_pairs:
        input:
            reruns(),
            table=source(SWAP.pairs),
            files=[source(file) for file in SWAP_PICTURES],
        output:
            **FROZEN,
            **RENDERED,
        log:
            log_of("import_pairs"),
        localrule: True
        conda:
            ENVIRONMENT
        params:
            **step("swap.sources:import_pairs"),
        shell:
            STEP

elif SWAP.candidates:

    rule generate_pairs:
        input:
            reruns(),
            prompts=source(SWAP.prompts),
        output:
            **FROZEN,
            receipts=f"{RESULTS}/receipts/generate_pairs.json",
        log:
            log_of("generate_pairs"),
        localrule: CALLS_ARE_LOCAL
        conda:
            ENVIRONMENT
        threads: 0
        params:
            **step("swap.sources:generate_pairs", candidates=SWAP.candidates),
        shell:
            STEP

    RECEIPTS.append(rules.generate_pairs.output.receipts)

elif SWAP.drawings:

    rule pair_drawings:
        input:
            reruns(),
            scores=SCORES if SWAP.drawings.is_own else source(SWAP.drawings.scores),
        output:
            **FROZEN,
            pictures=directory(f"{RESULTS}/swap/pictures"),
        log:
            log_of("pair_drawings"),
        conda:
            ENVIRONMENT
        params:
            **step("swap.sources:pair_drawings", models=SWAP.drawings.models),
        shell:
            STEP

else:
    FROZEN = {}


if SWAP.verdicts:

    rule import_verdicts:
        input:
            reruns(),
            **FROZEN,
            table=source(SWAP.verdicts),
        output:
            verdicts=f"{RESULTS}/swap/recorded.csv",
        log:
            log_of("import_verdicts"),
        group:
            "swap"
        conda:
            ENVIRONMENT
        params:
            **step("swap.recorded:import_verdicts", pattern=SWAP.verdict_pattern),
        shell:
            STEP

    VERDICT_PARTS = [rules.import_verdicts.output.verdicts]

else:

    rule judge_pairs:
        input:
            reruns(),
            **FROZEN,
        output:
            verdicts=f"{RESULTS}/swap/judges/{{judge}}.csv",
            receipts=f"{RESULTS}/receipts/judge_pairs/{{judge}}.json",
        log:
            log_of("judge_pairs/{judge}"),
        localrule: CALLS_ARE_LOCAL
        conda:
            ENVIRONMENT
        threads: 0
        params:
            **step(
                "swap.judge:judge_pairs",
                judge=lambda wildcards: SWAP_JUDGES[wildcards["judge"]],
                design=SWAP.design(),
                pattern=SWAP.verdict_pattern,
                pictured=bool(SWAP.drawings),
            ),
        shell:
            STEP

    VERDICT_PARTS = expand(rules.judge_pairs.output.verdicts, judge=SWAP_JUDGES)
    RECEIPTS.extend(expand(rules.judge_pairs.output.receipts, judge=SWAP_JUDGES))


rule import_battles:
    input:
        reruns(),
        **FROZEN,
        **logs_of("swap"),
        verdicts=VERDICT_PARTS,
    output:
        imported=directory(data_of("swap")),
    log:
        log_of("import_battles"),
    group:
        "swap"
    conda:
        ENVIRONMENT
    params:
        **step("swap.study_battles:import_battles"),
    shell:
        STEP


rule analyse_swap:
    input:
        reruns(),
        **sheets(),
        **users_tables("swap", "pairs", "prompts", "verdicts"),
        **FROZEN,
        data=data_of("swap"),
        verdicts=VERDICT_PARTS,
    output:
        **SWAP_BATTLES,
        **tables("swap", "verdicts", "summary", "variants"),
        result=findings_of("swap"),
    log:
        log_of("analyse_swap"),
    group:
        "swap"
    conda:
        ENVIRONMENT
    params:
        **step(
            "swap.analysis:analyse",
            judges=SWAP.judges,
            candidates=SWAP.candidates,
            margin=SWAP.margin,
        ),
    shell:
        STEP


rule plot_swap:
    input:
        reruns(),
        **SWAP_FIGURED,
        **tables("swap", "summary", "variants"),
    output:
        figures=figures_of("swap"),
    log:
        log_of("plot_swap"),
    group:
        "swap"
    conda:
        ENVIRONMENT
    params:
        **step("swap.battles.figures:plot_battles", margin=SWAP.margin, style=STUDY.figures),
    shell:
        STEP
