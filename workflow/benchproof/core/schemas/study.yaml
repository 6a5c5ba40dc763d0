verdicts:
  row: question asked of a model, judge or scorer
  columns:
    audit subject question: text
    outcome: text, `fault`, `weakness`, `open` or `clean`
    sentence next_step: text
    estimate ci_low ci_high: number, what the outcome rests on
    margin: number, the size that would matter
claims:
  row: task and pair of models
  also: [findings/*.claims]
  columns:
    task: text, for a judge of pairs its name, or `panel`
    model_a: text, reported ahead
    model_b: text
    items: count, that both have a score on; for a judge of pairs, the battles of the model with fewer
    difference ci_low ci_high: number, the lead of model_a, which is above 0 where it is the better
    p_adjusted: number, Holm's, over all the task's pairs
    fate: text, `holds`, `not_shown` or `reversed`
    under: text, the reading under which it does not hold
costs:
  row: stage and model
  also: [grid/costs]
  columns:
    stage model: text
    calls tokens: count
    cost_usd: number, known spending; empty if unknown
    input_tokens: count
    output_tokens: count, thinking included
    unpriced_calls: count, answered at an unknown cost
    unanswered_calls: count, gaps that a later run fills
    served_models served_providers: text, as the server named them
    possible_extra_usd: number, the worst case of the calls and tries whose bill never came; empty if it has no bound
    broken_tries: count, tries that timed out, broke off or were killed, and may have been billed
    failed_calls: count, answered but cut off, empty, refused, rejected or unreadable
    settings_left_out: text, fields of the request that the server did not take
failed_calls:
  row: call whose reply was cut off, empty, refused, rejected or unreadable
  columns:
    stage model status: text
    why: text, what the server or the reader said of it
    key: text, the name of its record in the response store
plan:
  row: stage and model, from the target `plan`
  always: true
  columns: {stage model: text, stored to_make: count, cost_usd: number, basis: text}
