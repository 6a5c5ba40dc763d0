"""Any chat model as a scorer. Its verdict counts only if the words that it quotes are really in the text."""

import json
import re
from functools import partial
from pathlib import Path

from benchproof.core.answers import Answer, Check, Grade
from benchproof.core.errors import UnreadableError
from benchproof.director.film.prompts import template
from benchproof.director.film.reading import as_text
from benchproof.graders.chat import SCORES, ask_for_verdict
from benchproof.graders.language.words import alternatives
from benchproof.graders.protocol import Grader, Question
from benchproof.llm.calls import Model
from benchproof.llm.client import Client
from benchproof.replies.reading import json_object

STAGE = "director_judge"
WORD = re.compile(r"[^\W_]+")
OMISSION = re.compile(r"\.\.\.|…|;|[\"”],? (?:and )?[\"“]")  # between quotations from several shots
MOST_PIECES = 20


def film_grader(judge: Model, prompt_file: Path, client: Client) -> Grader:
    def rule(asked: Question) -> Grade:
        answer, check = asked
        prompt = template(prompt_file).render(
            check=check._asdict() | {"alternatives": alternatives(check)},
            text=json.dumps(answer.text, ensure_ascii=False),
        )
        outcome = ask_for_verdict(client, STAGE, judge, prompt, [*SCORES], partial(read_grade, answer, check))
        return outcome.value or Grade(None, status=outcome.status)

    return partial(client.map, rule)


def read_grade(answer: Answer, check: Check, reply: str) -> Grade:
    given = json_object(reply, ["evidence", "verdict"])
    if (score := SCORES.get(as_text(given["verdict"]).lower())) is None:
        raise UnreadableError("no_verdict")
    if pieces := [*filter(None, map(WORD.findall, OMISSION.split(as_text(given["evidence"]))))]:
        if min(map(len, pieces)) < 2 or pieces[MOST_PIECES:]:  # Scattered words prove nothing.
            pieces = [[word for piece in pieces for word in piece]]
        return Grade(score, " … ".join(_quoted(piece, answer.text) for piece in pieces))
    # Only a ruling that something is absent has nothing to quote.
    if bool(score) == (check.kind in {"mentions", "conveys"}):
        raise UnreadableError("no_evidence")
    return Grade(score, "")


def _quoted(quotation: list[str], text: str) -> str:
    """The text's own spelling of these whole words. Case, spacing and punctuation may differ."""
    words = list(WORD.finditer(text))
    flat = " ".join(["", *(word[0].casefold() for word in words), ""])
    if (place := flat.find(f" {' '.join(quotation).casefold()} ")) < 0:
        raise UnreadableError("invented_evidence")
    first = flat.count(" ", 0, place)
    return text[words[first].start() : words[first + len(quotation) - 1].end()]
