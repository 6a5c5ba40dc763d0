scores/leaderboard:
  row: task or group, model and method
  columns:
    task model: text
    method: text, `raw`
    items answers: count, that have a score
    score ci_low ci_high: number, with the model's failures as wrong and the harness's left out
    tool_score: number, read from the log, or else by the tool's rule
    rank: count
    rank_low rank_high: count, the ranks that the leads which hold leave possible
    could_be_first: flag
    unanswered: count, the model's failures
    score_answered: number, without them
    left_out: count, the harness's failures
    unanswered_share left_out_share: number, of all its answers
    metric: text
    higher_is_better: flag
    note: text, why the score is not the tool's
scores/graders:
  row: task, model and check, where a log has several checks
  columns:
    task model check: text
    grades failed: count
    score: number, the mean of the grades that did not fail
    tool_score: number, the mean as the tool counts them
