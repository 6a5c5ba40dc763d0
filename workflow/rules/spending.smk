# Needs the receipts of every job that calls; gives costs.csv. The plan needs only the config and the store.

TOPICS.append("calls")


rule plan:
    output:
        table=f"{RESULTS}/plan.csv",
    log:
        f"{RESULTS}/logs/plan.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **step("runtime.spending.plan:plan"),
        # Snakemake cannot see the store, so a plan is never up to date.
        this_run=WIRING.run.id,
    shell:
        STEP


rule total_costs:
    input:
        bills=RECEIPTS,
    output:
        costs=f"{RESULTS}/costs.csv",
        findings=findings_of("calls"),
    log:
        f"{RESULTS}/logs/total_costs.log",
    conda:
        ENVIRONMENT
    params:
        **step("runtime.spending.costs:total_costs"),
    shell:
        STEP
