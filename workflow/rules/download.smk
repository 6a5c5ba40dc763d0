# Fetches the published files that the config names by URL.


rule download:
    output:
        file=f"{RESULTS}/downloads/{{name}}",
    log:
        f"{RESULTS}/logs/download/{{name}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **step(
            "files.download:download",
            url=lambda wildcards: WIRING.downloads[wildcards.name]["url"],
            sha256=lambda wildcards: WIRING.downloads[wildcards.name]["sha256"],
        ),
    shell:
        STEP
