swap/pairs:
  row: pair
  columns:
    pair prompt response_a response_b status_a status_b picture_a picture_b: text
    cut_off leaks_reasoning identical empty: count, responses with that flaw
    question model_a model_b: text, where they are known
    gaps_a gaps_b: text, features of a drawing that the renderer gets wrong
swap/verdicts:
  row: judge, pair and condition
  also: [swap/judges/*, swap/recorded]
  columns:
    pair judge: text
    order: text, `original`, `repeat`, `reversed` or `variant`
    repeat: count
    variant status: text
    verdict: text, the position chosen (`A`, `B`, `tie`)
    reply detail served_model evaluation_id first_sha256 second_sha256 shown_sha256: text
swap/per_pair:
  row: judge and pair
  columns: {judge pair original reversed outcome winner longer: text, repeats repeats_agree: count}
swap/summary:
  row: judge
  columns:
    judge: text
    pairs consistent first_both second_both tie_one_order unparsed repeats repeats_agree: count
    flip_rate ci_low ci_high: number, the share of read pairs that are not consistent
    tie_both: count, a part of `consistent`
    repeats_unparsed: count
    repeat_flip_rate repeat_ci_low repeat_ci_high: number, repeats that disagree with the original
    p_reversal: number, of more changes on reversal than on a repeat
    chose_first chose_second chose_tie original_first original_second: count
    repetition_stability position_consistency preference_fairness: number, after Shi et al. (2024)
    lean_first lean_second: count, pairs that a position won twice, or once beside a tie
    p_position: number, of first against second, by prompt
    longer_wins shorter_wins: count, among winners of both orders, by characters
    longer_rate longer_ci_low longer_ci_high: number
    win_rate_original win_rate_reversed win_rate win_ci_low win_ci_high: number, of `response_a`
    margin: number
    pairs_needed: count, in all to show robustness if no other pair flips
    pairs_needed_at_rate: count, in all for an 80% chance to show it at the present rate
    claim: text, `biased_first`, `biased_second`, `robust` or `inconclusive`, about order alone
    within_margin: flag, the flip rate is shown to be below the margin, with unread pairs as flips
swap/variants:
  row: judge and variant
  columns:
    judge variant: text
    pairs consistent to_first to_second unparsed: count
    flip_rate ci_low ci_high: number, verdicts that the variant changed
    p_position: number, of a shift to one position
    p_variant: number, of more changes than a repeat brings
    within_margin: flag
swap/battles:
  row: verdict
  like: data/battles
swap/leaderboard:
  row: judge, model and method
  columns:
    judge model: text
    method: text, `raw`, `fitted` (Bradley-Terry), `controlled` or `labelled` (`raw` corrected by labels)
    battles: count, verdicts, or labelled pairs
    win_rate ci_low ci_high: number, if fitted, against the baseline or else a random rival
    strength: number, centred natural log
    rank rank_low rank_high: count
    group: count, models in different groups never meet
    note: text
swap/biases:
  row: judge and bias
  columns:
    judge: text
    bias: text, `position`, `length`, `style` or `own_family`
    estimate ci_low ci_high: number, the win rate of the first, longer, more marked-up or related answer, less the other's
    p: number
    basis: text, `both orders`, `one order`, `labels`, `same models` or `all pairs`
    pairs: count
    win_rate label_win_rate: number, how often the judge, and the labels, pick that answer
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
    decisive_accuracy: number, where both name a winner
    kappa: number, Cohen's
    overlapping: count, labels on a pair that someone else labelled too
    labellers_accuracy labellers_agreement labellers_kappa: number, the same measures between labellers
swap/lengths:
  row: judge, rater and range of gaps in length
  columns:
    judge: text
    rater: text, `judge` or `labels`
    gap: number, the range's median
    pairs: count
    win_rate ci_low ci_high: number, of the longer answer
