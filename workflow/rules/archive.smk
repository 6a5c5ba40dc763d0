# Needs the finished study and the store; gives archive.zip, which `benchproof replay` rebuilds it from.

from benchproof.runtime.jobs import made_for


rule archive:
    input:
        reruns(),
        results=made_for(rules.all, WIRING.own(workflow.rules)),
        bills=RECEIPTS,
        downloads=[f"{RESULTS}/downloads/{name}" for name in WIRING.downloads],
    output:
        archive=f"{RESULTS}/archive.zip",
    log:
        log_of("archive"),
    conda:
        ENVIRONMENT
    params:
        **step("runtime.archive.pack:pack", config=WIRING.run.file("config.json")),
    shell:
        STEP
