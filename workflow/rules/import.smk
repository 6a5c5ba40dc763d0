# Needs the logs and labels that the config names; gives the core tables, under data/.

IMPORTS = {each.name: each for each in STUDY.imports.values()}


for name, (_, logs, labels, columns) in IMPORTS.items():

    rule:
        name:
            f"import_{name}"
        input:
            reruns(),
            logs=[*map(source, logs)],
            labels=[source(labels)] if labels else [],
        output:
            imported=directory(data_of(name)),
        log:
            log_of(f"import_{name}"),
        conda:
            ENVIRONMENT
        params:
            **step("sources.read:import_logs", columns=columns),
        shell:
            STEP
