study: written
providers: [{name: lab, base_url: "http://127.0.0.1:8000/v1"}]
swap:
  prompts: prompts.txt
  candidates: ["lab:writer", "lab:other"]
  judges: ["lab:picker", "manual:person"]
  variants:
    - {name: reworded, rubric: resources/swap/rubric_reworded.txt}
    - {name: tagged, delimiters: ["<a>", "</a>"], around: first}
