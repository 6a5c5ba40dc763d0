- id: receipt
  prompt: What do I need for a refund?
  checks: [{criterion: A receipt is needed.}]
- id: repair
  prompt: Who pays for a repair?
  checks: [{criterion: Repairs are free.}]
- id: date
  prompt: When does the warranty end?
  checks: [{python: "negated_checks.py:has_target", target: "June 22, 2030"}]
