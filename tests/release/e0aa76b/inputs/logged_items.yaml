- id: first
  prompt: Question 0
  checks: [{criterion: The answer gives a number.}]
