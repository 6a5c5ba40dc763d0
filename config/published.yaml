# Re-analyses the scores of Dylan Castillo's "Are AI labs pelicanmaxxing?" (2026, MIT licence). It makes no
# model call. `scores` may also be the path of a copy, which is checked against the same SHA-256.
study: published

grid:
  scores: https://raw.githubusercontent.com/dylanjcastillo/blog/a3b1f18e1421e991493c6755e798c0dfa9464ce0/_extras/pelicanmaxxing/data/analysis/dataset.csv
  scores_sha256: 18d929cf4aa278129a3f0302a2dc29064da77ecd90561d11c5bf544440894b65
  factors:
    - {name: animal, target: pelican}
    - {name: vehicle, target: bicycle}
