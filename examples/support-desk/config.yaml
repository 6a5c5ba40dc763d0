# A support desk's rubric, probed for free. The items and the three sets of answers are model-written examples.
study: support

director:
  items: examples/support-desk/items.yaml
  answers: examples/support-desk/answers.csv
