"""Find where a reply says what its answer is."""

import re
from collections.abc import Iterator
from functools import lru_cache

import regex

from benchproof.replies.markup import undressed

# A reply that loops may hold thousands of marks. Only the last few are read, and only so far.
MOST_MARKS, MOST_SENTENCES, LONGEST_STATEMENT = 20, 50, 2000
# GSM8K's mark, which a Markdown heading of the fourth level must not be taken for.
HASHES = re.compile(r"(?im)^#### ?(?=[-$]{0,2}\d(?:[,./]?\d)*(?: ?[%a-z]+)?[. \t\r]*$)")
MARK = re.compile(
    r"(?=[\\<acsw答])"  # The first characters of the marks, so that the search passes quickly over the rest.
    r"(?:\\(?:boxed|fbox) ?(?P<box>\{)|(?P<tag><answer>)"
    r"""|\banswer(?:["']?[ \t]{0,9}[:=]|[ \t]{0,9}\r?\n| -(?= )"""
    r"|(?: to [^\n.:]{1,60}?)?\s{1,9}(?:is|(?:would|must|should|will) be)\b:?)"
    r"|(?:(?<![^\n。])|(?<=最终|正确|所以|因此)|(?<=所以,|因此,))答[案え](?: ?:|[是为為は]:?)"
    r"(?= ?[-$负]?[\dA-Z])(?! ?1 ?[日人個])"
    r"|\b(?:actually|wait|sorry|correction)[,:.!]?(?: no[,.]?)? "
    r"(?:it is|it's|it should be|I choose|I meant?)\b(?! (?:right|correct|fine|true)\b))",
    re.IGNORECASE,
)
MARK_WORDS = ("answer", "box", "####", "答", "actually", "wait", "sorry", "correction")
# What stands before an answer that is not the reply's own.
DISOWNED = re.compile(
    r"\b(?:(?:if|whether|unless|suppose|assume|assuming)(?: that)? (?:the|my|our)"
    r"|(?:people|many|some|you might) (?:think|say)(?: that)? the"
    r"|wrong|incorrect|common|tempting|intuitive|obvious|naive|usual|classic|previous|earlier|your) $",
    re.IGNORECASE,
)
# After "Answer: 18", the remark "If she ate 4, the answer would be 16" corrects nothing.
SUPPOSED = re.compile(
    r"(?i)\banswer ?: *\S.{0,40}\n(?s:(?!wait|actually).)*"
    r"\b(?:if|otherwise|assuming)\b(?:(?![.!?]\s).)* the $"
)
# A clause that the reply denies as a whole. It ends with its sentence, or where a correction begins.
DENIED_CLAUSE = re.compile(
    r"(?=[nifuw])"  # the first letters, as in MARK
    r"(?:(?:\bnot|n't) (?:(?:true|the case|correct|right) that|true for|think|believe)|\bI doubt"
    r"|\b(?:false|untrue|wrong|incorrect) (?:that|to say)) "
    r"(?:(?![.!?;](?:\s|$)|(?<!is):\s| - |,? but |, (?:it|so|rather|instead|the|I|\d+)\b).){0,500}",
    re.IGNORECASE,
)
DENIAL_WORDS = ("that", "true for", "think", "believe", "doubt", "to say")  # quicker to look for
BOXED_RIVALS = re.compile(r"\} ?(,|or|and) ?\\boxed\{")
WORKING = re.compile(r"(?:first,? \w|step \d|let's |let me |let us |1\. \w)", re.IGNORECASE)
TO_CLOSING_BRACE = regex.compile(r"((?:[^{}]++|\{(?1)\})*+)\}")  # Inner braces come in pairs.
SENTENCE_END = re.compile(r"[\s。](?:(?<=[.!?]\s)|(?<=[\n。]))\s*")  # Opening with the look-behind is slower.
NOTHING = re.compile(
    r"(?i)(?:answer ?: *|\\boxed\{)(?:there (?:is|are) )?(?:no (?:\w+ )?(?:solution|answer)s?|neither"
    r"|undefined|none(?: of (?:the above|these))?|unknown|n/a|does not exist|impossible)[.}\s]*\Z"
)
DECLINES = re.compile(
    r"\b(?:can ?not|can't|unable to|impossible to|no way to|(?:do not|don't)) (?:be )?"
    r"(?:tell|say|know|determine|answer|help|work|solve)|\bnot (?:\w+ )?enough (?:information|to)\b",
    re.IGNORECASE,
)


@lru_cache(maxsize=256)
def asserted(reply: str) -> str:
    """The reply undressed, and without what follows words such as "It is not true that"."""
    text = undressed(reply)
    lower = text.lower()
    return DENIED_CLAUSE.sub("", text) if any(word in lower for word in DENIAL_WORDS) else text


def statements(reply: str) -> Iterator[str]:
    """What each mark such as "Answer:" points to, undressed. The last is first: it corrects the rest."""
    lower = reply.lower()
    if not any(word in lower for word in MARK_WORDS):
        return
    text = asserted(HASHES.sub("Answer: ", reply) if "####" in reply else reply)
    text = BOXED_RIVALS.sub(r" \1 ", text) if "boxed" in text else text
    for mark in reversed(list(MARK.finditer(text))[-MOST_MARKS:]):
        if DISOWNED.search(text, max(0, mark.start() - 30), mark.start()):
            continue
        if "would" in mark[0].lower() and SUPPOSED.search(text, max(0, mark.start() - 600), mark.start()):
            continue
        rest = text[mark.end() : mark.end() + LONGEST_STATEMENT]
        if mark["box"]:
            stated = boxed[1] if (boxed := TO_CLOSING_BRACE.match(rest)) else ""
        elif mark["tag"]:
            stated = rest.partition("</")[0]
        else:
            stated = rest.lstrip().partition("\n")[0].partition("</answer>")[0]
        if (stated := stated.strip()) and not WORKING.match(stated):
            yield stated


def states_none(reply: str) -> bool:
    """Whether it ends as in "Answer: No solution". Its working must not then stand in for an answer."""
    return bool(NOTHING.search(undressed(reply)[-100:]))


def sentences(text: str) -> list[str]:
    """Of a very long text, the first and the last ones."""
    found = SENTENCE_END.split(text.strip().removesuffix("。"))
    return [sentence[-LONGEST_STATEMENT:] for sentence in found[:1] + found[1:][-MOST_SENTENCES:]]
