"""The answer for the rubric as a whole, from those for its checks and scorers."""

from dataclasses import replace

from benchproof.core.results import OUTCOMES, Result, Unchecked, Verdict
from benchproof.core.wording import listed

SUBJECT = "the rubric"
QUESTION = "Does the rubric score meaning or wording?"


def add_rubric(result: Result, scorers: list[str], has_untried_checks: bool) -> None:
    """Every exact check must be sound. Of the scorers one is enough, since the user can choose it."""
    worst = {each.subject: each for each in sorted(result.verdicts, key=_urgency, reverse=True)}
    tried = [worst[name] for name in scorers if name in worst]
    chosen = sorted(tried, key=_urgency)[-1:]
    exact = [each for name, each in worst.items() if name not in scorers]
    is_settled = "fault" in [each.outcome for each in exact] or "clean" in [each.outcome for each in chosen]
    if len(tried) < len(scorers) and not is_settled:  # A scorer that was not tried may be the sound one.
        result.add(Unchecked(SUBJECT, QUESTION, "`probes: true` or `labelled_checks` under director"))
    elif has_untried_checks and [each.outcome for each in chosen] == ["clean"]:
        result.add(Unchecked(SUBJECT, QUESTION, "`probes: true` under director, to try the exact checks"))
    elif exact or chosen:
        verdict = min(exact + chosen, key=_urgency)
        concerned = exact + tried if verdict in chosen else exact
        subjects = listed(sorted(f'"{v.subject}"' for v in concerned if v.outcome == verdict.outcome))
        under = "".join(f' when the scorer "{each.subject}" grades it' for each in chosen)
        sentence = {
            "fault": f"The rubric scores wording as well as meaning: grading by {subjects} can be fooled.",
            "open": f"It is not yet shown that the rubric scores meaning: grading by {subjects} is in doubt.",
            "clean": f"The rubric scores meaning{under}, as far as these tests can tell.",
        }[verdict.outcome]
        # A sample is about one grader, so only that grader's verdict links to it.
        evidence = [name for name in verdict.evidence if name not in {each.name for each in result.samples}]
        whole = replace(verdict, subject=SUBJECT, question=QUESTION, sentence=sentence, evidence=evidence)
        result.verdicts.insert(0, whole)


def _urgency(verdict: Verdict) -> int:
    return OUTCOMES.index(verdict.outcome)
