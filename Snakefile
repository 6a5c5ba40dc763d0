include: "workflow/Snakefile"


# Snakemake forgets a default target that an included file sets.
workflow.default_target = "all"
