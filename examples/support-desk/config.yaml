# A support desk's rubric, probed for free. The items and the three sets of answers are model-written examples.
study: support

director:
  items: examples/support-desk/items.yaml
  answers: examples/support-desk/answers.csv
  # A baseline that only matches words, so that the probes have a fault to find.
  # Delete this line for a rubric of your own: nli then marks the criteria.
  scorers: [keyword]
