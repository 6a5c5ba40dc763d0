swap/pairs:
  row: pair
  columns:
    pair prompt response_a response_b status_a status_b picture_a picture_b: text
    cut_off leaks_reasoning identical empty: count, responses with that flaw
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
    flip_rate ci_low ci_high: number
    tie_both repeats_unparsed: count
    repeat_flip_rate repeat_ci_low repeat_ci_high p_reversal: number
    chose_first chose_second chose_tie original_first original_second: count
    repetition_stability position_consistency preference_fairness: number, after Shi et al. (2024)
    lean_first lean_second: count
    p_position: number
    longer_wins shorter_wins: count
    longer_rate longer_ci_low longer_ci_high: number
    win_rate_original win_rate_reversed win_rate win_ci_low win_ci_high: number, of `response_a`
    margin: number
    pairs_needed pairs_needed_at_rate: count
    claim: text, `biased_first`, `biased_second`, `robust` or `inconclusive`
swap/variants:
  row: judge and variant
  columns:
    judge variant: text
    pairs consistent to_first to_second unparsed: count
    flip_rate ci_low ci_high p_position p_variant: number
