# snakemake --profile profiles/slurm
# It needs the package snakemake-executor-plugin-slurm. Memory is in MB, and run time in minutes.
executor: slurm
jobs: 50
cores: 8 # The most that one job asks for.
local-cores: 8
latency-wait: 60
keep-going: true
resources: {drawing_jobs: 40} # Leaves some of the jobs for judging.
# On a cluster with no accounting database (`sacct` fails), Snakemake waits for ever without this:
# slurm-status-command: squeue

default-resources:
  mem_mb: 2500
  # A job that takes no core waits for models, for as long as the slowest takes.
  runtime: "60 if threads else 240"
  cpus_per_task: "max(threads, 1)"
  # slurm_account: my-project
  # slurm_partition: short

# So many cells are rendered in one submission.
group-components:
  pictures: 8
