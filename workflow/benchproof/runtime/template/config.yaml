# As it stands this study is simulated, offline and free: run `benchproof run`.
# An audit runs when its section is present, so delete those that you do not need.
# Every key is described in config/README.md.
#
# To switch to real models:
#   1. Put the line OPENROUTER_API_KEY=... in a file called .env, beside the Snakefile.
#   2. Replace each line that is marked "simulated" with the "real" line below it, and choose your models.
#   3. See the calls and their cost with `benchproof run -- plan`, and set budget_usd.
study: {study}
budget_usd: 10

# For a server of your own, name it here and write its models as "lab:<id>".
# providers:
#   - {name: lab, base_url: "http://127.0.0.1:8000/v1", api_key_env: LAB_KEY, max_concurrency: 16}

# Is a model tuned to a famous prompt? The two targets make the famous one.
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
  models: ["simulated:tuned", "simulated:alder", "simulated:birch"]  # simulated
  # real: models: ["openrouter:x-ai/grok-4.5", "openrouter:google/gemini-3.5-flash"]
  judges: ["simulated:steady"]  # simulated
  # real: judges: ["openrouter:openai/gpt-5.6-luna"]
  extractor: "simulated:extractor"  # simulated
  # real: extractor: "openrouter:google/gemini-3.1-flash-lite"
  picture_size: 400  # simulated
  # real: picture_size: 800

# Does a pairwise judge favour a position?
swap:
  # Your own table has the columns pair, prompt, response_a and response_b. This one comes with benchproof.
  pairs: resources/swap/pairs.csv
  judges: ["simulated:fair", "simulated:biased"]  # simulated
  # real: judges: ["openrouter:openai/gpt-5.6-luna"]
  # Twenty pairs can show robustness within 20%. The default margin of 5% takes 72.
  margin: 0.2

# Does a rubric score meaning or wording?
director:
  answers: resources/director/example_answers.jsonl  # simulated
  # real: models: ["openrouter:x-ai/grok-4.5", "openrouter:google/gemini-3.5-flash"]
