"""Inspect AI's built-in scorers as plain data."""

from benchproof.sources.log import Record
from benchproof.sources.rules import Rule, number_in, without_number_marks

LOCATIONS = {"begin": "begins", "end": "ends", "any": "contains", "exact": "equals"}
MODEL_GRADED = {"model_graded_qa", "model_graded_fact"}


def rebuilt(kind: str, options: Record, targets: list[str]) -> Record:
    if kind in MODEL_GRADED and targets:
        return {"kind": "criterion", "expected": "\n".join(targets), "negated": False}
    rule = _rule(kind, options, targets)
    return rule.columns() if rule else {}


def _rule(kind: str, options: Record, targets: list[str]) -> Rule | None:
    ignore_case, location = bool(options.get("ignore_case", True)), options.get("location", "end")
    if kind == "includes":
        return Rule("contains", targets, ignore_case=ignore_case)
    if kind == "exact":
        return Rule("equals", targets, ignore_case=True, tidy=[["bare_words"]])
    if kind == "pattern" and "pattern" in options and not options.get("match_all"):
        return Rule(
            "groups", targets, ignore_case=ignore_case, option="(?i)" * ignore_case + options["pattern"]
        )
    if kind != "match" or location not in LOCATIONS:
        return None
    if not options.get("numeric"):
        return Rule(LOCATIONS[location], targets, ignore_case=ignore_case, tidy=[["trim_punctuation"]])
    if all(number_in(without_number_marks(target)) is not None for target in targets):
        return Rule("number", targets, ignore_case=ignore_case, tidy=[["no_number_marks"]], option=location)
    return None
