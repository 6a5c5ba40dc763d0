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
  mem_mb: 2000
  runtime: 20
  # slurm_account: my-project
  # slurm_partition: short

set-resources:
  # These wait for models, for as long as the slowest takes. They may render too, in a child capped at 1.5 GB.
  draw_cell: &calls {mem_mb: 2500, runtime: 240, cpus_per_task: 1}
  judge_cell: *calls
  extract_cell: *calls
  repeat_ratings: *calls
  rate_mirror_images: *calls
  rate_control_twins: *calls
  generate_pairs: *calls
  judge_pairs: *calls
  answer_items: *calls
  judge_checks: *calls

  render_cell: &renders {mem_mb: 2000, runtime: 20}
  freeze_items: *renders

  collect_scores: &short {mem_mb: 2000, runtime: 10}
  total_grid_costs: *short
  import_scores: *short
  analyse_scores: *short
  plan_designs: *short
  summarise_grid: *short
  plot_grid: *short
  describe_drawings: *short
  plot_drawings: &long {mem_mb: 4000, runtime: 60}
  assess_judges: *short
  plot_judges: *short
  import_pairs: *short
  pair_drawings: *short
  import_verdicts: *short
  analyse_swap: *short
  plot_swap: *short
  import_answers: *short
  score_checks: *long
  tabulate_director: *short
  plot_director: *short
  conclude_director: *short
  total_costs: *short
  gather_drawings: *short
  write_report: *short
  write_latex: *short
  download: *short
  plan: *long
  simulate: *long
  archive: *long

set-threads:
  render_cell: 1

# Short jobs share a submission. A rule that calls is in no group, since that would send it to a compute node.
groups:
  render_cell: pictures
  collect_scores: grid
  total_grid_costs: grid
  import_scores: grid
  analyse_scores: grid
  plan_designs: grid
  summarise_grid: grid
  plot_grid: grid
  describe_drawings: grid
  plot_drawings: grid
  assess_judges: judges
  plot_judges: judges
  import_verdicts: swap
  analyse_swap: swap
  plot_swap: swap
  tabulate_director: director
  plot_director: director
  conclude_director: director
  total_costs: report
  gather_drawings: report
  write_report: report
  write_latex: report

group-components:
  pictures: 8
