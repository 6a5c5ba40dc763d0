swap/pairs:
  row: pair
  always: true
  columns:
    pair prompt response_a response_b status_a status_b picture_a picture_b: text
    cut_off leaks_reasoning identical empty: count, responses with that flaw
    question model_a model_b: text, where they are known
    cluster: text, shared by pairs that were declared not independent
    turn: count, where it was given
    gaps_a gaps_b: text, features of a drawing that the renderer gets wrong
swap/verdicts:
  row: judge, pair and condition
  always: true
  also: [swap/judges/*, swap/recorded]
  columns:
    pair judge: text
    order: text, `original`, `repeat`, `reversed` or `variant`
    repeat: count
    variant status: text
    verdict: text, the position chosen (`A`, `B`, `tie`)
    reply detail served_model evaluation_id first_sha256 second_sha256 shown_sha256: text
swap/summary:
  row: judge in a study's own calls
  always: true
  columns:
    judge: text
    pairs consistent first_both second_both tie_one_order unparsed repeats repeats_agree: count
    flip_rate ci_low ci_high: number, as in flips.csv
    tie_both: count, a part of `consistent`
    repeats_unparsed: count
    repeat_flip_rate repeat_ci_low repeat_ci_high: number, repeats that disagree with the original
    p_reversal: number, of more changes on reversal than on a repeat
    chose_first chose_second chose_tie original_first original_second: count
    repetition_stability position_consistency preference_fairness: number, after Shi et al. (2024)
    lean_first lean_second: count, pairs that a position won twice, or once beside a tie
    longer_wins shorter_wins: count, among winners of both orders, by characters
    pairs_needed: count, in all to show robustness if no other pair flips
swap/variants:
  row: judge and variant
  columns:
    judge variant: text
    pairs consistent to_first to_second unparsed: count
    flip_rate ci_low ci_high: number, verdicts that the variant changed
    p_variant: number, of more changes than a repeat brings
swap/battles:
  row: verdict
  always: true
  like: data/battles
swap/leaderboard:
  row: judge, model and method
  columns:
    judge: text, or `panel` for the judges together
    model: text
    method: text, `raw`, `fitted` (Bradley-Terry), `controlled`, `labelled` (`raw` corrected by labels) or `labelled_fit` (`fitted` corrected by labels, where some models met more often than others)
    battles: count, verdicts, or labelled pairs, with those that a missing answer decided
    win_rate ci_low ci_high: number, if fitted, against the baseline or else a random rival
    error error_low error_high: number, if labelled, the judge's rate less the corrected one, on the pairs that it decided
    strength: number, centred natural log
    rank rank_low rank_high: count, by the leads that hold in the rows that the ranking rests on, and by luck alone in the others
    group: count, models in different groups never meet
    note: text
swap/biases:
  row: judge and bias
  columns:
    judge: text
    bias: text, `position`, `length`, `style` or `own_family`
    estimate ci_low ci_high: number, the win rate of the first, longer, more marked-up or related answer, less the other's
    p: number
    basis: text, `both orders`, `one order`, `labels` or `same models`
    pairs: count
    win_rate label_win_rate: number, of that answer by the judge and by the labels, with a tie as half
    excess excess_low excess_high: number, half of the estimate, which is how far that win rate is off
    cases: count, its pairs in cases.csv
    note: text
swap/flips:
  row: judge that saw both orders
  columns: {judge: text, pairs unread flips: count, flip_rate ci_low ci_high: number}
swap/accuracy:
  row: judge with labels
  columns:
    judge: text
    labelled: count, labels on its pairs
    accuracy ci_low ci_high: number, verdicts that equal the label, with an unread one as wrong
    agreement agreement_low agreement_high: number, where the label names a winner, with the judge's tie as half
    commonest: number, the agreement of always giving the commonest verdict
    rare_agreement rare_low rare_high: number, on the other labels, if `commonest` is over 80%
    decisive_accuracy: number, where both name a winner
    kappa: number, Cohen's
    against_labels: count, pairs in which it chose the answer that the labels rejected
    overlapping: count, labels on a pair that someone else labelled too
    labellers_accuracy labellers_agreement labellers_kappa: number, the same measures between labellers
    gap gap_low gap_high: number, the judge's agreement less the labellers', on the labels that overlap
swap/cases:
  row: judge and pair that is an example for a verdict
  columns:
    judge: text
    kind: text, `flipped`, `against_labels`, or the bias that it is an example of (`length`, `style` or `own_family`)
    question: text
    turn: count
    model_a model_b: text, in order of name
    score_a: number, the mean of the judge's verdicts, from 0 (model_b won) to 1 (model_a won)
    a_shown_first a_shown_second: number, the verdict in each order
    label_a: number, the mean of the labels
swap/lengths:
  row: judge, rater and range of gaps in length
  columns:
    judge: text
    rater: text, `judge` or `labels`
    gap: number, the range's median
    pairs: count
    win_rate ci_low ci_high: number, of the longer answer
