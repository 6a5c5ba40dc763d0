"""Any chat model as a scorer. Its verdict counts only if the words that it quotes are really in the text."""

import json
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from benchproof.director.prompts import TEMPLATES, template
from benchproof.director.reading import as_text
from benchproof.director.rulings import Ruling
from benchproof.director.scorers.interface import Check, Finding
from benchproof.llm.calls import Call, Model, UnreadableError
from benchproof.llm.client import Client
from benchproof.llm.structured import json_object, object_schema

STAGE = "director_judge"
ATTEMPTS = 2
PROMPT = TEMPLATES / "scorer.txt"
SCHEMA = object_schema(
    {"evidence": {"type": "string"}, "verdict": {"type": "string", "enum": ["pass", "fail"]}}
)
SCORES = {"pass": 1.0, "fail": 0.0}
# The judge did reply. These count as abstentions, so that a judge cannot gain accuracy by them.
UNUSABLE = ("no_json", "invalid_json", "no_verdict", "no_evidence", "invented_evidence")
WORD = re.compile(r"[^\W_]+")


def rule_on(checks: Sequence[Check], judge: Model, prompt_file: Path, client: Client) -> list[Ruling]:
    def rule(check: Check) -> Ruling:
        prompt = template(prompt_file).render(check=check, text=json.dumps(check.text, ensure_ascii=False))
        call = Call(STAGE, judge, prompt, schema=SCHEMA, defaults={"temperature": 0})
        outcome = client.ask_until(call, partial(read_finding, check), ATTEMPTS)
        if outcome.value is not None:
            return Ruling.of(outcome.value)
        return Ruling(
            None, "", "abstained" if outcome.status in UNUSABLE else "scorer_failed", outcome.status
        )

    return client.map(rule, checks)


def read_finding(check: Check, reply: str) -> Finding:
    given = json_object(reply, ["evidence", "verdict"])
    if (score := SCORES.get(as_text(given["verdict"]).lower())) is None:
        raise UnreadableError("no_verdict")
    if quotation := WORD.findall(as_text(given["evidence"])):
        return Finding(score, _quoted(quotation, check.text))
    # Only a ruling that something is absent has nothing to quote.
    if bool(score) == (check.kind in {"mentions", "conveys"}):
        raise UnreadableError("no_evidence")
    return Finding(score, "")


def _quoted(quotation: list[str], text: str) -> str:
    """The text's own spelling of these whole words. Case, spacing and punctuation may differ."""
    words = list(WORD.finditer(text))
    flat = " ".join(["", *(word[0].casefold() for word in words), ""])
    if (place := flat.find(f" {' '.join(quotation).casefold()} ")) < 0:
        raise UnreadableError("invented_evidence")
    first = flat.count(" ", 0, place)
    return text[words[first].start() : words[first + len(quotation) - 1].end()]
