study: regraded
providers: [{name: lab, base_url: "http://127.0.0.1:8000/v1"}]
director:
  items: inputs/logged_items.yaml
  logs: [logs/graded/first.json]
  scorers: ["lab:scorer"]
