# Two simulated judges on the bundled pairs. Put your own judge and pairs in their place.
study: judge

swap:
  judges: ["simulated:fair", "simulated:biased"]
  pairs: resources/swap/pairs.csv
  labels: resources/swap/labels.csv
