"""Needs every topic's findings and figures; gives the report."""


rule all:
    default_target: True
    input:
        [findings_of(topic) for topic in TOPICS],
        [f"{RESULTS}/figures/{topic}" for topic in TOPICS if topic != "calls"],
