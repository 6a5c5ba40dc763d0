# Needs the config's swap section; gives the tables under swap/, and the topic's findings and figures.

SWAP = STUDY.swap
SWAP_FIGURED = tables("swap", "leaderboard", "accuracy", "biases")
SWAP_BATTLES = SWAP_FIGURED | tables("swap", "battles", "flips", "lengths", "cases") | claims_of("swap")
TOPICS.append("swap")


if SWAP.logs:

    rule analyse_battles:
        input:
            reruns(),
            **sheets(),
            **logs_of("swap"),
        output:
            **SWAP_BATTLES,
            result=findings_of("swap"),
        log:
            log_of("analyse_battles"),
        group:
            "swap"
        conda:
            ENVIRONMENT
        params:
            **step("swap.battles.analysis:analyse_logs", margin=SWAP.margin),
        shell:
            STEP

    rule plot_battles:
        input:
            reruns(),
            **SWAP_FIGURED,
        output:
            figures=figures_of("swap"),
        log:
            log_of("plot_battles"),
        group:
            "swap"
        conda:
            ENVIRONMENT
        params:
            **step("swap.battles.figures:plot_battles", style=STUDY.figures),
        shell:
            STEP

else:

    include: "swap_calls.smk"
