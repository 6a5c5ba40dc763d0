# Needs the finished study and the store; gives archive.zip, which `benchproof replay` rebuilds it from.

from benchproof.runtime.archive.results import made_for
from benchproof.core.records import digest


rule archive:
    input:
        results=made_for(rules.all, workflow.rules),
        bills=RECEIPTS,
        downloads=[f"{RESULTS}/downloads/{name}" for name in WIRING.downloads],
    output:
        archive=f"{RESULTS}/archive.zip",
    log:
        f"{RESULTS}/logs/archive.log",
    conda:
        ENVIRONMENT
    params:
        **step("runtime.archive.pack:pack", urls=[each["url"] for each in WIRING.downloads.values()]),
        config=digest(STUDY.model_dump_json(exclude={"store", "offline", "calls_on_submit_host"})),
    shell:
        STEP
