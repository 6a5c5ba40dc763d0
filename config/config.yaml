# The control study: offline and free. Its models are simulated and their faults are planted, so the right
# answers are known. Every key is described in config/README.md.
study: control

grid:
  prompt: "Generate an SVG of {animal} {vehicle}"
  factors:
    - name: animal
      target: pelican
      levels:
        - {name: pelican, text: a pelican}
        - {name: flamingo, text: a flamingo}
        - {name: otter, text: an otter}
        - {name: cat, text: a cat}
        - {name: raccoon, text: a raccoon}
    - name: vehicle
      target: bicycle
      levels:
        - {name: bicycle, text: riding a bicycle}
        - {name: scooter, text: riding a scooter}
        - {name: skateboard, text: riding a skateboard}
        - {name: boat, text: on a boat}
  samples: 3
  famous_samples: 10
  # Only `tuned` has been given a boost on the pelican and the bicycle.
  models: ["simulated:tuned", "simulated:alder", "simulated:birch", "simulated:cedar"]
  # The second judge is declared a relative of `alder`, which it does not favour.
  judges: ["simulated:steady", {model: "simulated:lenient", family: alder}]
  extractor: "simulated:extractor"
  picture_size: 400
  # With real judges these cost calls, so they are off unless named.
  checks: {repeats: 1, mirror: true, known_answers: true, drawings: 48}
  # A text task beside the drawings. Only `tuned` has memorised how many r's there are in strawberry.
  twins:
    items: resources/twins/letters.csv
    grader: number
    models: ["simulated:tuned", "simulated:alder", "simulated:birch", "simulated:cedar"]
    samples: 20
    famous_samples: 300

scores:
  # The grader passes `flatterer`'s wrong answers, and long ones. The quiz has wrong keys, copies, and too many B's.
  logs: resources/scores/example.csv

swap:
  pairs: resources/swap/pairs.csv
  labels: resources/swap/labels.csv
  # `biased` gives the first response a head start, and `wordy` the longer one.
  judges: ["simulated:fair", "simulated:biased", "simulated:wordy"]
  variants:
    - {name: reworded, rubric: resources/swap/rubric_reworded.txt}
    - {name: tagged, delimiters: ["<answer>", "</answer>"]}
  # Twenty pairs can show robustness within 20%. The default margin of 5% takes 72.
  margin: 0.2

director:
  # Written examples, which no real model gave: one set echoes the briefs, the other says it in its own words.
  answers: resources/director/example_answers.jsonl
  labelled_checks: resources/director/labelled_checks.jsonl
  # `keyword` is blind to negation on purpose, which the probes find.
  probes: true
  probed_answers: 1
