# Needs the config's swap section; gives the tables under swap/, and the topic's findings and figures.

SWAP = STUDY.swap
SWAP_JUDGES = by_file_name(SWAP.judges)
FROZEN = {"pairs": f"{RESULTS}/swap/pairs.csv", "manifest": f"{RESULTS}/swap/manifest.json"}
TOPICS.append("swap")


if SWAP.pairs:

    rule import_pairs:
        input:
            table=SWAP.pairs,
        output:
            **FROZEN,
        log:
            f"{RESULTS}/logs/import_pairs.log",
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
            prompts=SWAP.prompts,
        output:
            **FROZEN,
            receipts=f"{RESULTS}/receipts/generate_pairs.json",
        log:
            f"{RESULTS}/logs/generate_pairs.log",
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
            scores=SWAP.drawings.scores,
        output:
            **FROZEN,
            pictures=directory(f"{RESULTS}/swap/pictures"),
        log:
            f"{RESULTS}/logs/pair_drawings.log",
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
            **FROZEN,
            table=source(SWAP.verdicts),
        output:
            verdicts=f"{RESULTS}/swap/recorded.csv",
        log:
            f"{RESULTS}/logs/import_verdicts.log",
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
            **FROZEN,
        output:
            verdicts=f"{RESULTS}/swap/judges/{{judge}}.csv",
            receipts=f"{RESULTS}/receipts/judge_pairs/{{judge}}.json",
        log:
            f"{RESULTS}/logs/judge_pairs/{{judge}}.log",
        localrule: CALLS_ARE_LOCAL
        conda:
            ENVIRONMENT
        threads: 0
        params:
            **step(
                "swap.judge:judge_pairs",
                judge=lambda wildcards: SWAP_JUDGES[wildcards.judge],
                design=SWAP.design(),
                pattern=SWAP.verdict_pattern,
            ),
        shell:
            STEP

    VERDICT_PARTS = expand(rules.judge_pairs.output.verdicts, judge=SWAP_JUDGES)
    RECEIPTS.extend(expand(rules.judge_pairs.output.receipts, judge=SWAP_JUDGES))


rule analyse_swap:
    input:
        **FROZEN,
        parts=VERDICT_PARTS,
    output:
        verdicts=f"{RESULTS}/swap/verdicts.csv",
        per_pair=f"{RESULTS}/swap/per_pair.csv",
        summary=f"{RESULTS}/swap/summary.csv",
        variants=f"{RESULTS}/swap/variants.csv",
        findings=findings_of("swap"),
    log:
        f"{RESULTS}/logs/analyse_swap.log",
    conda:
        ENVIRONMENT
    params:
        **step(
            "swap.analysis:analyse_swap",
            judges=SWAP.judges,
            candidates=SWAP.candidates,
            sides=SWAP.sides,
            margin=SWAP.margin,
        ),
    shell:
        STEP


rule plot_swap:
    input:
        summary=rules.analyse_swap.output.summary,
        variants=rules.analyse_swap.output.variants,
    output:
        folder=figures_of("swap"),
    log:
        f"{RESULTS}/logs/plot_swap.log",
    conda:
        ENVIRONMENT
    params:
        **step("swap.figures:plot_swap", sides=SWAP.sides, style=STUDY.figures),
    shell:
        STEP
