"""Does a reply give its number first and explain afterwards, or does it work towards its last one?"""

import re
from collections.abc import Sequence

from benchproof.graders.numerals import numerals
from benchproof.graders.statements import sentences

STEM = 4  # letters
STOP_WORDS = (
    "an the of in on at to for by and as it its is are was were be has have had do does did will would can "
    "must that there this you we he she they his her their them how many much what which when find calculate "
    "compute convert determine give work out number about just only still exactly get gets come comes equals"
)
WORD = re.compile(rf"\b(?!(?:{STOP_WORDS.replace(' ', '|')})\b)(?:[a-z]{{2,}}|[^\W\d_]{{3,}})")
ASKS = re.compile(r"\?|\b(?:find|calculate|compute|convert|count|determine|evaluate|solve|work out)\b")
UNIT = re.compile(r"\bhow many (?!times)([a-z]+)|\bconvert .{1,99} to ([a-z]+)")
SIGN = r"[-+*/\u00d7\u00f7]"
# The marks of a step on the way, unless the question has them too.
ON_THE_WAY = re.compile(
    r"[+*/\u00d7\u00f7](?![a-z])|\b(?:let|to find|first|initial\w*|start\w*|after|before|if|since|so|each|per"
    r"|every|more|with(?:out)?|for (?:the|his|her))\b"
)
GOES_ON = re.compile(
    r"^(?:so|then|now|finally|overall|together|but|no)\b|\b(?:therefore|thus|hence|in total|altogether"
    r"|of (?:them|that|those)|remaining|left|oops|hmm+|however|hold on|second thought|scratch|i|me|my)\b"
)


def answers_first(said: Sequence[str], prompt: str) -> bool:
    """Of a reply's sentences that have a number. In doubt it is False, since most replies end with theirs."""
    opening, *rest = said
    question = next(filter(ASKS.search, reversed(sentences(prompt))), prompt)
    given, found = {each.value for each in numerals(prompt)}, numerals(opening)
    is_partial_sum = "=" in opening and not given <= {each.value for each in found}
    is_a_step = is_partial_sum or {*ON_THE_WAY.findall(opening)} - {*ON_THE_WAY.findall(question)}
    if not question or is_a_step or any(map(GOES_ON.search, rest)):
        return False
    new = [each for each in found if each.value not in given] or found
    own = re.escape(new[0].text)
    if new[1:] or re.search(rf"(?<![\d.]){own} ?{SIGN}|{SIGN} ?{own}(?!\.?\d)", " ".join(rest)):
        return False  # The reply goes on to calculate with it.
    if "what percent" in question and not re.search("%|per ?cent", opening) and "%" in " ".join(rest):
        return False
    if not (words := _stems(opening)):
        return True  # "That is 391."
    asked, unit = _stems(question), UNIT.search(question)
    has_unit = not unit or _stems(unit[1] or unit[2]) <= words
    echoed = asked & words
    return has_unit and 3 * len(echoed) > len(asked) and all(asked & _stems(each) < echoed for each in rest)


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:STEM] for word in WORD.findall(text)}
