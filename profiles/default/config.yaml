# Snakemake reads this by itself.

# Redoing a job that was killed pays for nothing that was stored.
rerun-incomplete: true
# The usual scheduler starts a solver for every choice among many small jobs.
scheduler: greedy
