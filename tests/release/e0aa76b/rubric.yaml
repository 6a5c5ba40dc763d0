study: rubric
providers: [{name: lab, base_url: "http://127.0.0.1:8000/v1"}]
director:
  items: inputs/items.yaml
  models: ["lab:counter", "lab:other"]
  scorers: [keyword, "lab:scorer"]
  probes: true
