study: twins
providers: [{name: lab, base_url: "http://127.0.0.1:8000/v1"}]
grid:
  design: twins
  task: text
  items: inputs/twins.csv
  grader: "lab:scorer"
  models: ["lab:counter", "lab:other"]
  samples: 2
