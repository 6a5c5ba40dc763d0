director/suite:
  row: item
  columns: {item task: text, "pair verdict codes frame picture": "text, of a QC item"}
director/answers:
  row: model and item
  columns: {model item call_status answer: text, made_up: "flag, no real model gave it"}
director/checks:
  row: model, item, check and scorer
  columns:
    model task item check scorer: text
    score: number
    evidence: text
    status: text, `ok`, `abstained`, `scorer_failed` or `missing`
    cause: text
    weight: number
    target text: text, what a scorer looked for, and in what
director/labelled_checks:
  row: labelled check and scorer
  columns: {id scorer kind check target text: text, expected score: number, evidence status cause: text}
director/summary:
  row: model, task and scorer
  columns:
    model task scorer: text
    items: count
    score ci_low ci_high: number
    rank missing abstained scorer_failed: count
    score_min score_max: number, with undecided checks at 0 and at 1
director/comparisons:
  row: task, scorer and two models
  columns:
    task scorer model_a model_b: text
    items items_differing: count
    difference ci_low ci_high p p_adjusted: number
    outcome: text, `a_ahead`, `b_ahead`, `not_separated` or `too_few_items`
director/words_against_pixels:
  row: model
  columns:
    model task_a task_b: text
    items items_differing: count
    difference ci_low ci_high p p_adjusted: number
    outcome: text
director/points_lost:
  row: model, task, scorer and kind of check
  columns: {model task scorer check: text, rows failed undecided: count, points_lost: "number, of 100"}
director/qc:
  row: model, task and measure
  columns: {model task measure: text, count total: count, rate ci_low ci_high: number}
director/disputes:
  row: disputed check and scorer
  columns: {task model item check scorer: text, score: number, status evidence target text: text}
director/rank_changes:
  row: two models that two scorers order differently
  columns:
    task model_a model_b scorer: text
    gap: number
    scorer_other: text
    gap_other: number
    change: text, `reversed` or `tied_by_one`
    established: flag, each order passes its paired test
director/rubric_audit:
  row: scorer and kind of labelled check
  columns:
    scorer check: text
    rows correct abstained false_fails false_passes scorer_failed: count
    accuracy ci_low ci_high accuracy_when_decided: number
director/scorer_accuracy:
  row: scorer
  columns:
    scorer: text
    rows correct abstained false_fails false_passes scorer_failed: count
    accuracy ci_low ci_high accuracy_when_decided: number
