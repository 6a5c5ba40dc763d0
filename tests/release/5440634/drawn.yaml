study: drawn
providers: [{name: lab, base_url: "http://127.0.0.1:8000/v1"}]
grid:
  prompt: "Draw a {animal} on a {vehicle}"
  factors:
    - {name: animal, target: pelican, levels: [pelican, otter]}
    - {name: vehicle, target: bicycle, levels: [bicycle, boat]}
  samples: 1
  picture_size: 256
  models: ["lab:one", {model: "lab:two", temperature: 0.5, max_tokens: 900, reasoning_effort: low}]
  judges: ["lab:judge"]
  extractor: "lab:extractor"
  checks: {repeats: 1, mirror: true, known_answers: true, drawings: 2}
swap:
  drawings: {models: [one, two]}
  judges: ["lab:picker"]
director:
  items_per_task: 1
  models: ["lab:writer"]
  scorers: [keyword, "lab:scorer"]
