verdicts:
  row: question asked of a model, judge or scorer
  columns:
    audit subject question: text
    outcome: text, `fault`, `clean` or `open`
    sentence next_step: text
costs:
  row: stage and model
  also: [grid/costs]
  columns:
    stage model: text
    calls tokens: count
    cost_usd: number, empty if unknown
    input_tokens output_tokens unpriced_calls unanswered_calls: count
    served_models served_providers: text
plan:
  row: stage and model, from the target `plan`
  columns: {stage model: text, stored to_make: count, cost_usd: number, basis: text}
