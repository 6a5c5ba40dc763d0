grid/twin_scores:
  row: answer in a study of twins
  always: true
  also: [grid/answers/*]
  columns:
    model family item: text
    famous: flag
    control_for: text, on the seed of a control family the famous family that it stands in for
    sample: count
    status: text, `ok` or why there is no score
    score: number, for a drawing the mean over the judges; rescaled where the tasks' scales differ
    prompt target answer: text
    detail: text, what the grader read as the answer or why it could not
    picture: text
    cluster: text, shared by items that are not independent
grid/twins:
  row: model
  always: true
  columns:
    model: text
    families: count, famous ones in which both sides have a score
    famous_score twin_score: number, each family counting once
    gap gap_low gap_high: number, the famous score minus the twins'; like the excess, a mean over the famous prompts
    excess excess_low excess_high: number, the part of the gap that the twins' difficulty does not explain
    p_adjusted: number, one-sided and for all models and tests at once; of all the famous prompts together
    against: text, what shows the twins' difficulty (`models`, `controls` or `nothing`)
grid/twin_tasks:
  row: model and task of a benchmark with several tasks
  columns:
    model task: text
    families: count
    famous_score twin_score gap gap_low gap_high excess excess_low excess_high: number, as in twins.csv
    p_adjusted: number, for all models and tasks at once
    against: text
grid/twins_shared:
  row: famous prompt or benchmark with four models or more
  columns:
    family: text, the famous prompt; empty for a benchmark, and for all the prompts together
    models: count, those with no excess of their own
    control_families: count
    gap gap_low gap_high: number, the mean over those models
    excess excess_low excess_high p: number, against the control families
grid/twin_families:
  row: model and family
  columns:
    model family control_for: text
    twins: count
    famous_score: number, or a control family's seed's
    twin_score gap: number
    gap_low gap_high excess excess_low excess_high p_adjusted: number, empty in a benchmark and a control family
grid/unread:
  row: model
  columns:
    model: text
    famous_answers famous_unread twin_answers twin_unread: count, unread ones came but gave nothing to grade
    difference ci_low ci_high: number, the share unread on famous items minus that on twins
    failed: count, calls and graders that failed; in none of the other columns
