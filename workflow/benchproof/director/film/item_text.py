"""Recover the checks of an item that is only a prompt, as the DirectorBench pilot publishes them."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from benchproof.director.film.items import Constraint, named_constraints

PROMISE = re.compile(r"brand promise\s*(?::|is\b|that\b)\s*(.+)", re.I)
SPEECH = re.compile(r"\b(?:calls?|shouts?|says|announces|whispers|reads (?:out|aloud))\b", re.I)
HEARD_PROMISE = "The call is heard, never printed."
WORD_LIMIT = re.compile(r"(?:max(?:imum)?\.?(?: of)?|at most|no more than|up to) (\d+) words", re.I)
PHRASE_END = re.compile(
    r"[,:;.()]|\b(?:an?|the|and|or|of|for|in|inside|into|on|at|by|with|under|over|through|against|from"
    r"|across|beside|behind|near|to|as|while)\b(?!-)"
)
FORMAT_WORD = re.compile(r"\b(?:\d+\s?s|\d+.seconds?|film|ad|advert|spot|teaser|trailer|commercial|video)\b")
LIGHT_SOURCE = re.compile(r"\b(moon|sun|star|candle|fire|lamp|torch)-?(?:lit|light)\b")
# After a singular article, a last word in -s is the verb: "a match ignites", "a chair moves alone".
VERB = re.compile(r"(?<=\w) \w+[^\Wsui]s(?: (?:\w+ly|alone|away|up|down|out|off|past))? *$")


def declare(item_id: str, task: str, prompt: str, key: Mapping[str, Any]) -> dict[str, Any]:
    """The fields that a declared item would have. Raises ValueError where the text does not say."""
    if task == "promptcraft":
        return _promptcraft(prompt)
    if task == "shotlist":
        return _shotlist(prompt)
    if "correct_verdict" not in key:
        raise ValueError(
            "no answer key gives its correct_verdict; put answer_key.json beside the items, "
            "or set director.answer_key"
        )
    pair = re.fullmatch(r"(.+)_(?:decoy|twin)", item_id)
    return {
        "verdict": key["correct_verdict"],
        "codes": key.get("correct_codes", []),
        "pair": pair and pair[1],
    }


def _line(label: str, prompt: str) -> str:
    if match := re.search(rf"^[ \t]*{label}:(.+)", prompt, re.M | re.I):
        return match[1].strip()
    raise ValueError(f"it declares no checks, and its prompt has no '{label}:' line to take them from")


def _shotlist(prompt: str) -> dict[str, Any]:
    beat = _line("BEAT", prompt)
    budget = re.match(r"(\d+(?:\.\d+)?)\s*s", _line("BUDGET", prompt), re.I)
    if not budget:
        raise ValueError("its BUDGET line is not a number of seconds")
    fields = {"beat": beat, "budget_s": budget[1]}
    if promise := PROMISE.search(prompt[prompt.rindex(beat) :]):
        return fields | {"promise": promise[1]}
    # With no brand promise, the test of a beat with speech in it is to keep that speech off the screen.
    if SPEECH.search(beat):
        return fields | {"promise": HEARD_PROMISE, "promise_is_heard": True}
    return fields


def _promptcraft(prompt: str) -> dict[str, Any]:
    brief = _line("BRIEF", prompt)
    fields: dict[str, Any] = {"brief": brief, "mentions": required_nouns(brief), "constraints": []}
    for rule in re.findall(r"(?:\([^()]*\)|[^;])+", _line("CONSTRAINTS", prompt)):
        if limit := WORD_LIMIT.search(rule):
            fields["max_words"] = limit[1]
        elif rule.strip():
            fields["constraints"].append(_constraint(rule.strip(), fields["mentions"]))
    return fields


def _constraint(rule: str, required: list[str]) -> Constraint:
    known = [c for c in named_constraints().values() if re.search(c.recognised_by or c.rule, rule, re.I)]
    if known:
        avoids = {word: None for constraint in known for word in constraint.avoids if word not in required}
        return Constraint(name="+".join(c.name for c in known), rule=rule, avoids=list(avoids))
    if banned := re.fullmatch(r"no (.+?)(?: visible| anywhere)*\.?", rule, re.I):
        names = re.split(r",? (?:or|and) (?:no )?|, (?:no )?", banned[1].lower())
        return Constraint(name="no_" + names[0].replace(" ", "_"), rule=rule, avoids=names)
    raise ValueError(f"no check is known for its constraint '{rule}'; declare its brief and constraints")


def required_nouns(brief: str) -> list[str]:
    """The last word of each noun phrase, and each source of light: "moonlit" asks for the moon.

    A heading ("15s horror teaser:") and a closing mood (", tense and minimal") name nothing to be shown.
    """
    scene = re.sub(r"^\d[^:]*:|,(?! (?:an?|the|with) )[^,]*$", "", brief.lower())
    nouns = [*_heads(FORMAT_WORD.sub("", LIGHT_SOURCE.sub(r"\1", scene))), *LIGHT_SOURCE.findall(scene)]
    return list(dict.fromkeys(nouns))


def _heads(scene: str) -> Iterator[str]:
    for opener, phrase in zip(["", *PHRASE_END.findall(scene)], PHRASE_END.split(scene), strict=True):
        yield from (VERB.sub("", phrase) if opener in ("a", "an") else phrase).split()[-1:]
