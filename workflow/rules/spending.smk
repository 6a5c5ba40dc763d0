# Needs the receipts of every job that calls; gives costs.csv. The plan needs only the config and the store.

import os

from benchproof.runtime.design import design_of, rubrics_of

TOPICS.append("calls")


rule plan:
    input:
        reruns(),
    output:
        table=f"{RESULTS}/plan.csv",
    log:
        log_of("plan"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        # Snakemake cannot see the store, so a plan is never up to date.
        **step("runtime.spending.plan:plan", asked=os.urandom(8).hex()),
    shell:
        STEP


rule total_costs:
    input:
        reruns(),
        bills=RECEIPTS,
    output:
        costs=table("costs"),
        failed_calls=table("failed_calls"),
        result=findings_of("calls"),
    log:
        log_of("total_costs"),
    group:
        "report"
    conda:
        ENVIRONMENT
    params:
        **step("runtime.spending.costs:total_costs", design=design_of(STUDY), rubrics=rubrics_of(STUDY)),
    shell:
        STEP
