study: drawn_twins
providers: [{name: lab, base_url: "http://127.0.0.1:8000/v1"}]
grid:
  design: twins
  items: inputs/drawn_twins.csv
  models: ["lab:one"]
  judges: ["lab:judge"]
  samples: 1
  picture_size: 256
