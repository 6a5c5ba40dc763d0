director/suite:
  row: item
  always: true
  columns: {item task: text, "pair verdict codes frame picture": "text, of a QC item", prompt: text}
director/rubric:
  row: check that goes to a grader
  columns:
    task item check kind target: text
    grader: text, empty where it goes to every scorer
    about: text, how the probes read it (`claim`, `mention`, `absence` or `form`)
    bundled: flag, it is one of the film tasks'
director/answers:
  row: answer
  always: true
  columns: {model item call_status answer: text, made_up: "flag, no real model gave it"}
director/checks:
  row: model, item, check and scorer
  always: true
  columns:
    model task item check scorer: text
    score: number
    evidence: text, the words that a scorer relied on, or the reason that a log gives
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
director/words_against_pixels:
  row: model
  columns:
    model: text
    items: count, frames that it met both ways
    difference ci_low ci_high: number, its score on words minus its score on pixels
    p_adjusted: number, Holm's
director/points_lost:
  row: model, task, scorer and kind of check
  columns: {model task scorer check: text, rows failed undecided: count, points_lost: "number, of 100"}
director/qc:
  row: model, task and measure
  columns: {model task measure: text, count total: count, rate ci_low ci_high: number}
director/disputes:
  row: disputed check and scorer
  columns: {task model item check scorer: text, score: number, status evidence target text: text}
director/rubric_audit:
  row: scorer and kind of labelled check
  columns:
    scorer check: text
    rows correct abstained false_fails false_passes scorer_failed: count
    accuracy ci_low ci_high: number, on all rows
    decided: count
    accuracy_when_decided decided_low decided_high: number
    commonest: number, the accuracy of always giving the commonest label, on the decided rows
director/scorer_accuracy:
  row: scorer
  columns:
    scorer: text
    rows correct abstained false_fails false_passes scorer_failed: count
    accuracy ci_low ci_high: number, on all rows
    decided: count
    accuracy_when_decided decided_low decided_high: number
    commonest: number, the accuracy of always giving the commonest label, on the decided rows
director/probes:
  row: scorer and probe
  columns:
    scorer: text, or the grader of an exact check
    probe: text
    kind: text, `same_meaning`, `broken_meaning` or `no_answer`
    trials: count, those whose right grade is sure and on which the scorer ruled
    fooled: count
    rate ci_low ci_high: number, clustered by item
    items undecided: count
    shown: flag, the rate is shown to pass 10%, with a correction for the number of probes
director/fooled:
  row: answer that fooled a scorer (the 500 shortest for each probe)
  also: ["director/*.fooled"]
  columns:
    scorer probe item check kind target: text
    original: text, the real answer that was changed
    score_before: number
    answer: text
    score: number
    evidence: text
director/trials:
  row: scorer, probe and item, in each scorer's file *.trials.csv
  also: ["director/*.trials"]
  columns: {scorer probe item: text, trials fooled undecided: count}
director/earned:
  row: check passed by a non-answer, in each scorer's file *.earned.csv
  also: ["director/*.earned"]
  columns: {scorer probe item: text, share: "number, of the item's score"}
director/empty_handed:
  row: task, scorer and non-answer (a reply that answers nothing)
  columns: {task scorer probe: text, items: count, score: "number, on the whole rubric"}
director/rewrites:
  row: rewrite asked of the rewriter
  always: true
  columns:
    probe claim original rewrite: text
    status: text, `accepted`, `rejected`, or why the call was not answered
    cause: text, of a rejection
director/logged:
  row: grade in another tool's log
  always: true
  columns:
    tool task model item: text
    sample: count
    scorer check judge kind expected: text
    written: flag, the model wrote an answer
    main: flag, the tool's headline score
    status: text, as in the core table of grades
    score: number
    tool_score: number, as the tool counts it
    rebuilt: number, by the rebuilt check
    reason: text, the grader's own words, where the log has them
director/rebuilt:
  row: task and grader in a log
  columns:
    task scorer judge: text
    grades: count
    criteria: count, grades that a model gave
    rebuilt reproduced: count, grades whose check was rebuilt, and those of them that came out the same
director/notes:
  row: sentence on how the inputs were read
  also: [director/log_notes]
  columns: {note: text}
director/probe_kinds:
  row: scorer and kind of probe
  columns: {scorer kind: text, trials fooled: count, rate ci_low ci_high: number}
director/fixes:
  row: fix tried on an exact check that a probe fooled
  columns:
    scorer item check: text
    fix: text, what to write in the check's place
    errors_before errors_after: count, probes that were graded wrongly or not at all
    regraded: count, real answers whose grade it changes
    offered: flag, it does better on some probe, worse on none, and changes only real grades that were in doubt
director/misgraded:
  row: real answer that an exact check graded wrongly, or may have
  columns:
    scorer item target answer: text
    score: number, as the check gave it
    cause: text
    sure: flag, whether the grade is wrong beyond doubt
