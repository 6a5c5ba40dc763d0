# Snakemake reads this by itself. Its usual scheduler starts a solver for every choice among many small jobs.
scheduler: greedy
