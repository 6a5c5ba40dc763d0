# Fetches the published files that the config names by URL.


rule download:
    input:
        reruns(),
    output:
        file=f"{RESULTS}/downloads/{{name}}",
    log:
        log_of("download/{name}"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **step("runtime.downloads:download", download=lambda wildcards: WIRING.downloads[wildcards["name"]]),
    shell:
        STEP
