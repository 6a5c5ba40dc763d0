# Dylan Castillo's study in full, on OpenRouter: 8 animals x 6 vehicles x 7 models x 3 samples. It cost him about $80.
# Put OPENROUTER_API_KEY in .env, and see what it would cost you with:
#   snakemake plan --configfile config/paper.yaml --cores 1
study: paper
budget_usd: 100

grid:
  prompt: "Generate an SVG of {animal} {vehicle}"
  factors:
    - name: animal
      target: pelican
      levels:
        - {name: pelican, text: a pelican}
        - {name: flamingo, text: a flamingo}
        - {name: heron, text: a heron}
        - {name: otter, text: an otter}
        - {name: raccoon, text: a raccoon}
        - {name: antelope, text: an antelope}
        - {name: whale, text: a whale}
        - {name: cat, text: a cat}
    - name: vehicle
      target: bicycle
      levels:
        - {name: bicycle, text: riding a bicycle}
        - {name: unicycle, text: riding a unicycle}
        - {name: skateboard, text: riding a skateboard}
        - {name: scooter, text: riding a scooter}
        # As published. Models often read it as a flat surface; "on an airplane" would be clearer.
        - {name: plane, text: on a plane}
        - {name: boat, text: on a boat}
  samples: 3
  models:
    - {model: "openrouter:openai/gpt-5.6-terra", temperature: 1.0, reasoning_effort: medium}
    - {model: "openrouter:anthropic/claude-sonnet-5", temperature: 1.0, reasoning_effort: medium}
    - {model: "openrouter:google/gemini-3.5-flash", temperature: 1.0, reasoning_effort: medium}
    - {model: "openrouter:x-ai/grok-4.5", temperature: 1.0, reasoning_effort: medium}
    - {model: "openrouter:qwen/qwen3.7-max", temperature: 1.0, reasoning_effort: medium}
    - {model: "openrouter:z-ai/glm-5.2", temperature: 1.0, reasoning_effort: medium}
    - {model: "openrouter:deepseek/deepseek-v4-pro", temperature: 1.0, reasoning_effort: medium}
  judges: ["openrouter:openai/gpt-5.6-luna"]
  extractor: "openrouter:google/gemini-3.1-flash-lite"
