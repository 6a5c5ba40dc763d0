study: text
providers: [{name: lab, base_url: "http://127.0.0.1:8000/v1"}]
grid:
  task: text
  prompt: How many times is {letter} in {word}?
  factors:
    - {name: word, target: strawberry, levels: [strawberry, pepper]}
    - {name: letter, target: r, levels: [r, e]}
  items: inputs/crossed.csv
  grader: number
  models: ["lab:counter", "lab:other"]
  samples: 1
