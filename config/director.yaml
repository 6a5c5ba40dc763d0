# The bundled suite for six models on OpenRouter, on words and on pixels. Needs OPENROUTER_API_KEY.
# Add nli to the scorers if you have installed the `local` extra.
study: director
budget_usd: 30

director:
  models:
    - openrouter:openai/gpt-5.6-terra
    - openrouter:anthropic/claude-sonnet-5
    - openrouter:google/gemini-3.5-flash
    - openrouter:x-ai/grok-4.5
    - openrouter:openai/gpt-5.6-luna
    - openrouter:google/gemini-3.1-flash-lite
  scorers: [keyword, rules, "openrouter:deepseek/deepseek-v4-pro"]
  labelled_checks: resources/director/labelled_checks.jsonl
