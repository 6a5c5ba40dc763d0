- id: sum
  prompt: What is 2 + 2?
  checks: [{number: 4}, {criterion: The answer gives a number.}]
- id: colour
  prompt: What colour is grass?
  checks: [{contains: green}, {forbids: sorry}]
