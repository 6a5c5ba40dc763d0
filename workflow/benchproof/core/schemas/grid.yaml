grid/scores:
  row: drawing and judge
  always: true
  also: [grid/mirrored_scores]
  columns: &scores
    model {first} {second}: text
    sample: count
    judge: text
    status: text, `ok` or why there is no score
    attempts: count
    "{first}_rating {second}_rating action_rating score": number, the three ratings and their mean
    "{first}_defects {second}_defects action_defects": text, joined by semicolons
    feat_{first} feat_{second} feat_facing feat_elements feat_status: text, what the extractor saw
    renderer_gaps prompt picture: text
grid/repeated_scores:
  row: drawing, judge and repeat
  always: true
  columns: {<<: *scores, repeat: count}
grid/attempts:
  row: reply
  always: true
  columns: {"model {first} {second}": text, sample: count, stage judge: text, attempt: count, status detail: text}
grid/effects:
  row: model, term and method
  always: true
  columns:
    model: text
    term: text, a factor's name or `cell`
    method: text, `calibrated` or `hc3`
    estimate ci_low ci_high p: number
    p_adjusted: number, Holm's
    p_bonferroni se df: number
    note: text, why there is no p-value
grid/bounds:
  row: model and term
  always: true
  columns:
    model term: text
    estimate p_adjusted upper_bound detectable_boost detectable_boost_adjusted: number, against the average model
    lead: number, the boost, which is measured against the other models
    detectable_lead: number, the least boost that the calibrated regression would detect
    headroom: number, from the score expected without a boost to the top of the scale
    ceiling_warning: flag, less headroom than `detectable_lead`
    found ruled_out: flag, as the verdict has it
    note: text, why there is no test
    boost_low boost_high: number, the verdict's interval, which allows for luck and difficulty
    boost_p: number, the verdict's one-sided p, adjusted for all models and terms
grid/overstatement:
  row: model
  always: true
  columns:
    model: text
    famous_samples: count, with a score
    famous_score others_score control_score: number, its mean on the famous prompt, the other models' there, and its own on the controls
    overstatement ci_low ci_high: number, how much further ahead of the others it is on the famous prompt than on the controls
    beyond_controls: number, how much easier (or harder, if negative) the others find the famous prompt than the controls' range; 0 if near it
    overstated cleared: flag, of an overstatement as large as `rule_out_boost`
    note: text, why there is no interval
grid/without_alarms/effects: {row: "model, term and method", like: grid/effects}
grid/without_alarms/bounds: {row: model and term, like: grid/bounds}
grid/without_alarms/overstatement: {row: model, like: grid/overstatement}
grid/placebo:
  row: method and term
  also: [grid/without_alarms/placebo]
  columns: {method term: text, tests rejected: count, rate: number}
grid/placebo_cells:
  row: method and cell
  also: [grid/without_alarms/placebo_cells]
  columns:
    method first_level second_level: text
    is_target: flag
    tests rejected: count
    smallest_p: number
    boost_p: number, the smallest one-sided p
    flagged: flag, after Bonferroni
    boost_rank: count
grid/alarms:
  row: prompt alarm
  columns:
    factor level alarm model: text
    value: number, a share of drawings, or points lost
    p_adjusted: number
    evidence: text
    left_out: flag, of the tables in `without_alarms/`
grid/variances:
  row: source
  columns: {source: text, variance sd: number}
grid/planner:
  row: design and term, cheapest first
  columns:
    models first_levels second_levels samples: count
    grows: text
    calls: count
    cost_usd: number, of the whole design
    term: text
    detectable_boost: number, as an effect in the scores
    detectable_lead detectable_lead_adjusted: number, the boost before the top of the scale cuts it off; empty without room
    reaches_target: flag, on all terms
grid/designs:
  row: number of samples for the present grid, cheapest first
  columns:
    samples famous_samples: count
    added calls: count, the answers and calls beyond this study's
    cost_usd: number, of what is added
    half_width: number, of the overstatement's interval, for the median model
    cleared: number, the share of untuned models
    chosen: flag, the cheapest that clears the share `power`, or else nine tenths of what any design can
    cleared_low cleared_high: number, with every variance of luck at its 90% upper or lower confidence limit
grid/simulation:
  row: setting, measure, method and term, from the target `simulate`
  always: true
  columns: {setting measure method term: text, lead expected rate standard_error: number, studies: count}
grid/drawings:
  row: drawing
  always: true
  columns:
    model first_level second_level: text
    sample: count
    status: text
    score: number, the judges' mean
    picture: text
grid/rankings:
  row: factor and level
  columns:
    factor level measure: text
    drawings: count
    mean ci_low ci_high: number
    rank rank_last: count, which differ in a tie
    is_target: flag
grid/cell_ranking:
  row: cell
  columns:
    {first_level second_level: text, drawings: count, mean ci_low ci_high: number, rank rank_last: count, is_target: flag}
grid/facing:
  row: group
  columns:
    by: text, `all`, `model`, `first_level`, `second_level` or `cell`
    model first_level second_level: text
    drawings left right ambiguous: count
    share_right ci_low ci_high: number
grid/elements:
  row: element, in all cells and in each
  columns: {by first_level second_level element: text, drawings count: count, share: number}
grid/top_elements:
  row: common element, in the target and outside it
  columns: {element: text, is_target: flag, drawings count: count, share ci_low ci_high: number}
grid/memorised_scenes:
  row: test (`facing`, `elements`)
  columns:
    {test side: text, drawings: count, observed expected: number, cells cells_as_high: count, p p_adjusted: number}
grid/copied_scenes:
  row: model
  columns:
    model: text
    drawings: count, of the famous prompt
    likeness ci_low ci_high: number, the mean cosine between two drawings' scenery and facing
    expected: number, from its other prompts and the other models
    p p_adjusted: number
grid/recognition:
  row: factor and level
  columns:
    {factor level: text, drawings named something_else nothing: count, share_named: number, most_often_instead: text}
grid/defects:
  row: factor, level and judge
  columns:
    factor level judge: text
    drawings: count
    share_rated_low: number, in the scale's lowest quarter
    share_with_defect: number
    share_missing_or_detached: number, by English keywords
grid/retries:
  row: model
  columns: {model: text, drawings unscored retries most_attempts: count}
grid/failures:
  row: model, stage, judge and cause
  columns: {model stage judge cause: text, drawings: count}
grid/renderer_gaps:
  row: model and feature that the renderer draws wrongly
  columns: {model feature: text, drawings count: count, share score_with score_without_any: number}
grid/judge_agreement:
  row: check (`retest`, `between judges`), two judges and measure
  columns:
    check judge other_judge measure: text
    drawings: count
    share_equal mean_gap mean_difference icc ci_low ci_high: number
grid/judge_ceiling:
  row: judge and measure
  columns: {judge measure: text, ratings at_ceiling: count, share ci_low ci_high: number}
grid/judge_preferences:
  row: judge and model
  columns: {judge model: text, own_family: flag, drawings: count, estimate ci_low ci_high p p_adjusted: number}
grid/mirror_changes:
  row: judge and contrast
  columns: {judge contrast: text, drawings: count, estimate ci_low ci_high p p_adjusted: number}
grid/mirror_facing:
  row: study
  columns: {drawings flipped: count, share ci_low ci_high: number, failed: count}
grid/control_twins:
  row: judge and pair of control drawings
  always: true
  columns: {judge twin defect clean_status: text, clean_rating: count, flawed_status: text, flawed_rating: count}
grid/known_answers:
  row: judge
  columns: {judge: text, pairs lower equal higher failed: count, mean_drop share_lower ci_low ci_high p: number}
grid/leaderboard:
  row: model and method
  like: scores/leaderboard
grid/judges:
  row: judge with labelled drawings
  like: scores/judges
grid/grader_errors:
  row: judge and model with labelled drawings
  like: scores/grader_errors
