study: styled
providers: [{name: lab, base_url: "http://127.0.0.1:8000/v1"}]
grid:
  prompt: "Draw a {animal} on a {vehicle}"
  factors:
    - {name: animal, target: pelican, levels: [pelican]}
    - {name: vehicle, target: bicycle, levels: [bicycle]}
  samples: 1
  picture_size: 256
  models: ["lab:stylist", "simulated:alder"]
  judges: ["lab:judge"]
