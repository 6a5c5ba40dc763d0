# Is a model tuned to the strawberry's r's, to 9.11 or 9.9, or to the bat and the ball?
# Name your model, and put OPENROUTER_API_KEY in .env. With four or more, each is also held against the others.
study: famous-prompts
budget_usd: 10

grid:
  design: twins
  task: text
  items: resources/twins/famous_prompts.csv
  grader: number
  # A pilot. An open verdict says how many more would decide it.
  samples: 5
  famous_samples: 30
  models:
    - openrouter:openai/gpt-5.6-luna
