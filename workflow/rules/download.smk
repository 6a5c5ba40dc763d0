# Fetches the published files that the config names by URL.


rule download:
    output:
        file=f"{RESULTS}/downloads/{{name}}",
    localrule: True
    params:
        **step("runtime.downloads:download", download=lambda wildcards: WIRING.downloads[wildcards["name"]]),
    shell:
        STEP
