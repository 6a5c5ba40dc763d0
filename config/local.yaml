# Real small models on your own machine, with no key: `make local`. They are far too weak to be good judges
# or directors; the point is to see the audits at work on real replies.
study: local

swap:
  prompts: resources/swap/prompts.csv
  candidates:
    - {model: "local:HuggingFaceTB/SmolLM2-135M-Instruct", label: SmolLM2-135M}
    - {model: "local:HuggingFaceTB/SmolLM2-360M-Instruct", label: SmolLM2-360M}
  judges:
    - {model: "local:HuggingFaceTB/SmolLM2-360M-Instruct", label: SmolLM2-360M, max_tokens: 12}
  # Given the default rubric, this judge copies the empty form back.
  rubric: resources/swap/rubric_brief.txt

director:
  answers: resources/director/example_answers.jsonl
  models:
    - {model: "local:HuggingFaceTB/SmolLM2-360M-Instruct", max_tokens: 300}
  scorers: [keyword, rules, nli]
  labelled_checks: resources/director/labelled_checks.jsonl
  # The small model takes no pictures, and writes slowly on a CPU.
  tasks: [promptcraft, shotlist, qc_judge]
  items_per_task: 2
