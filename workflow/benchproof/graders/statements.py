"""Find where a reply says what its answer is."""

import re
from collections.abc import Iterator

from benchproof.graders.markup import undressed

# A reply that loops may hold thousands of marks. Only the last few are read, and only so far.
MOST_MARKS, LONGEST_STATEMENT = 20, 2000
# GSM8K's mark, which a Markdown heading of the fourth level must not be taken for.
HASHES = re.compile(r"(?im)^#### ?(?=[-$]{0,2}\d(?:[,./]?\d)*(?: ?[%a-z]+)?[. \t\r]*$)")
MARK = re.compile(
    r"\\(?:boxed|fbox) ?(?P<box>\{)|(?P<tag><answer>)"
    r"""|\banswer(?:["']?[ \t]{0,9}[:=]|[ \t]{0,9}\r?\n| -(?= )"""
    r"|(?: to [^\n.:]{1,60}?)?\s{1,9}(?:is|(?:would|must|should|will) be)\b:?)",
    re.IGNORECASE,
)
# What stands before an answer that is not the reply's own.
DISOWNED = re.compile(
    r"\b(?:(?:if|whether|unless|suppose|assume|assuming)(?: that)? (?:the|my|our)"
    r"|(?:people|many|some|you might) (?:think|say)(?: that)? the"
    r"|wrong|incorrect|common|tempting|intuitive|obvious|naive|usual|classic|previous|earlier|your) $",
    re.IGNORECASE,
)
BRACE = re.compile(r"[{}]")
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\s*")
DECLINES = re.compile(
    r"\b(?:can ?not|can't|unable to|impossible to|no way to|(?:do not|don't)) (?:be )?"
    r"(?:tell|say|know|determine|answer|help|work|solve)|\bnot (?:\w+ )?enough (?:information|to)\b",
    re.IGNORECASE,
)


def statements(reply: str) -> Iterator[str]:
    """What each mark such as "Answer:" points to, undressed. The last is first: it corrects the rest."""
    lower = reply.lower()
    if not ("answer" in lower or "box" in lower or "####" in lower):
        return
    text = undressed(HASHES.sub("Answer: ", reply))
    for mark in reversed(list(MARK.finditer(text))[-MOST_MARKS:]):
        if DISOWNED.search(text, max(0, mark.start() - 30), mark.start()):
            continue
        rest = text[mark.end() : mark.end() + LONGEST_STATEMENT]
        if mark["box"]:
            stated = _to_closing_brace(rest)
        elif mark["tag"]:
            stated = rest.partition("</")[0]
        else:
            stated = rest.lstrip().partition("\n")[0]
        if stated := stated.strip():
            yield stated


def sentences(text: str) -> list[str]:
    return SENTENCE_END.split(text.strip())


def _to_closing_brace(text: str) -> str:
    depth = 1
    for brace in BRACE.finditer(text):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return text[: brace.start()]
    return ""
