# Eleven fine-tuned copies of a small real model. Three saw the benchmark's originals; see fine_tune.py.
study: positive-control

grid:
  design: twins
  scores: examples/positive-control/scores.csv
