study: scored_twins
grid: {design: twins, scores: inputs/twin_scores.csv}
