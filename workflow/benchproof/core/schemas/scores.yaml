scores/leaderboard:
  row: task or group, model and method
  columns:
    task model: text
    method: text, `raw`, or `labelled` (corrected by the labels)
    items answers: count, that have a score, or for `answers` a label
    score ci_low ci_high: number, with the model's failures as wrong and the harness's left out
    tool_score: number, read from the log, or else by the tool's rule
    rank: count
    rank_low rank_high: count, the ranks that the leads which hold leave possible
    could_be_first: flag
    tier: count, 1 could be first, 2 could be first without those, and so on
    unanswered: count, the model's failures
    score_answered: number, without them
    left_out: count, the harness's failures
    unanswered_share left_out_share: number, of all its answers
    metric: text
    higher_is_better: flag
    note: text, why the score is not the tool's
scores/graders:
  row: task, model and check
  columns:
    task model check: text
    grades failed: count
    score: number, the mean of the grades that did not fail
    tool_score: number, the mean as the tool counts them
scores/failures:
  row: answer that failed, or that a rule failed though it seems to give the target
  columns:
    task model item: text
    sample: count
    failure: text, whose it is (`model`, `harness`, or `grader` if it seems to give the target)
    status detail answer: text
scores/judges:
  row: judge with labelled answers
  columns:
    judge: text
    labelled items: count, its labelled answers, and the items or clusters that they are on
    accuracy accuracy_low accuracy_high: number, how often it passes or fails an answer as the label does
    sensitivity sensitivity_low sensitivity_high: number, the good answers that it passes
    specificity specificity_low specificity_high: number, the bad answers that it fails
    kappa kappa_low kappa_high: number, Cohen's, with quadratic weights for ratings
    commonest to_beat: number, the accuracy of always giving the commonest label, and the least that is worth having
    overlapping: count, answers that several people labelled
    labellers_accuracy: number, how often two of them agree
    gap gap_low gap_high: number, on those answers, its accuracy minus theirs
    length_bias length_bias_low length_bias_high length_bias_p: number, its extra score for long answers with the same label
scores/grader_errors:
  row: judge and model with labelled answers
  columns:
    judge model: text
    labelled wrongly_passed wrongly_failed: count
    sensitivity sensitivity_low sensitivity_high specificity specificity_low specificity_high: number
    bias bias_low bias_high bias_p: number, its grade minus the label, as a share of the scale, with Holm's p
    favour favour_low favour_high favour_p: number, its extra score for this model's answers with the same label
scores/wrong_grades:
  row: judge and labelled answer on which it went against the label, or gave another rating
  columns:
    judge task model item: text
    sample: count
    score label: number
    answer reason: text
scores/trials:
  row: task, model and k, where items were tried several times and passed or failed
  columns:
    task model: text
    k items: count
    pass_any: number, pass@k, the chance that one of k trials passes
    pass_all: number, pass^k, the chance that all do
scores/noise:
  row: task and model with several trials
  columns:
    task model: text
    noise_from_trials: number, the share of the score's variance that endless trials would remove
    by_more_trials by_more_items: number, how much narrower twice as many would make the interval
scores/items:
  row: item, the most suspect first
  columns:
    task item: text
    models: count
    mean_score: number
    flag: text, `broken` if a person has ruled so, `wrong_key`, `duplicate`, `solved_by_none` or `solved_by_all`
    target rival_answer: text, the key, and the wrong answer that most models give
    rival_share suspicion: number, the share of models that give it, and what the rows are ordered by
    duplicate_of: text
scores/tasks:
  row: task or group
  columns:
    task: text
    items models: count
    best median: number, of the models' scores, as a share of the way from the worst grade to the best
    resolution: number, the smallest gap between two models that it shows with 80% power
    broken wrong_key duplicate: count, items with each flag
    solved_by_none solved_by_all: count, items with three answers or more, all wrong or all right, whatever their flag
    with_rival: count, items with a wrong answer that could be read
    wrong_key_share duplicate_share: number
    letter: text, the commonest in a key of letters
    letter_share letter_even: number, its share, and that in an even key
    letter_excess letter_low letter_high letter_p: number, the difference of the two
compare/changes:
  row: model, and all its items, one task or one cluster
  columns:
    model: text
    part: text, `all`, `labelled` (all, corrected by the labels), `task` or `cluster`
    name: text
    items: count, that both runs have a score on, or the fewer of their labelled items
    old new: number, the scores on those items
    difference ci_low ci_high: number, above 0 where the new run is the better
    p_adjusted: number, Holm's over the tasks or clusters; for `all` and `labelled`, Bonferroni's over the models, which also widens the interval
    least most: number, `ci_low` with failed calls and grades counted against the new run, and `ci_high` with them counted for it
    broke fixed: count
compare/items:
  row: item that changed, or that only one run has
  columns:
    model task item: text
    change: text, `broke`, `fixed`, `only_old` or `only_new`
    old new: number
    prompt target old_answer new_answer: text
