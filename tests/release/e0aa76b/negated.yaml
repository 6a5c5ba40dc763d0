study: negated
providers: [{name: lab, base_url: "http://127.0.0.1:8000/v1"}]
director:
  items: inputs/negated_items.yaml
  answers: inputs/negated_answers.csv
  scorers: ["lab:passer"]
  probes: true
