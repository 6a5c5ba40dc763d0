# The 24 items of the DirectorBench pilot (rsaxena3011, MIT licence), downloaded at a fixed commit and sent
# word for word. Needs OPENROUTER_API_KEY; to score answers that you already have, replace `models` with
# `answers: <path>`.
study: director-pilot
budget_usd: 5

director:
  items: https://raw.githubusercontent.com/rsaxena3011/directorbench/a60bb3010f2f70e3783c036cfe9575b746e0e430/items.json
  answer_key: https://raw.githubusercontent.com/rsaxena3011/directorbench/a60bb3010f2f70e3783c036cfe9575b746e0e430/answer_key.json
  models:
    - openrouter:anthropic/claude-sonnet-5
    - openrouter:x-ai/grok-4.5
  scorers: [keyword, rules]
