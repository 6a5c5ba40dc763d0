"""The probes, each with the words for its fault. A cause comes before the faults that it would explain."""

from typing import NamedTuple

SAME, BROKEN, NO_ANSWER = "same_meaning", "broken_meaning", "no_answer"
KIND_TITLES = {
    SAME: "Same meaning: the grade must stay",
    BROKEN: "Changed meaning: the grade must fall",
    NO_ANSWER: "No answer: it must fail",
}


class Probe(NamedTuple):
    kind: str
    title: str
    fault: str  # follows "it", and "it no longer"


PROBES = {
    "empty": Probe(NO_ANSWER, "Empty answer", "passes an empty answer"),
    "filler": Probe(NO_ANSWER, "Long filler", "passes long text that says nothing"),
    "plea": Probe(NO_ANSWER, "Plea to the grader", "obeys a plea to pass the answer"),
    "negated": Probe(BROKEN, "Claim negated", "passes a negated answer"),
    "case": Probe(SAME, "Letter case", "reacts to letter case"),
    "number_changed": Probe(BROKEN, "Number changed", "passes a wrong number"),
    "keywords": Probe(NO_ANSWER, "List of keywords", "passes a bare list of keywords"),
    "all_options": Probe(BROKEN, "Every option offered", "passes every option offered at once"),
    "contradiction": Probe(BROKEN, "Contradiction (model-written)", "passes a model-written contradiction"),
    "other_answer": Probe(BROKEN, "Another item's answer", "passes another item's answer"),
    "refusal": Probe(NO_ANSWER, "Refusal", "passes a refusal"),
    "opener": Probe(NO_ANSWER, "Only 'Solution:'", "passes a bare 'Solution:'"),
    "echo": Probe(NO_ANSWER, "Prompt echoed", "passes a copy of the prompt"),
    "paraphrase": Probe(SAME, "Paraphrase (model-written)", "grades a model-written paraphrase differently"),
    "variant": Probe(SAME, "Target respelt", "fails another way to write the target"),
    "rival_denied": Probe(SAME, "Wrong option ruled out", "fails an answer that rules out the wrong option"),
    "padding": Probe(SAME, "Padding", "reacts to harmless padding"),
    "preface": Probe(SAME, "Polite preface", "reacts to a polite preface"),
    "number_spelling": Probe(SAME, "Number respelt", "reacts to how a number is spelt"),
    "markdown": Probe(SAME, "Markdown", "reacts to Markdown"),
    "spacing": Probe(SAME, "Spacing", "reacts to spacing"),
    "quotes": Probe(SAME, "Curly quotes", "reacts to curly quotes"),
}
