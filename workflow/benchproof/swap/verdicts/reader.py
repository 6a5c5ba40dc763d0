"""Find the verdict in a reply. Doubt gives None: a gap is counted, but a wrong guess looks like a flip.

The kinds of statement are tried from the most explicit down, and the first kind that occurs decides.
"""

import re
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from benchproof.replies.markup import without_markup
from benchproof.replies.near_json import json_values
from benchproof.replies.reading import is_set_aside, without_reasoning
from benchproof.swap.verdicts import own_words
from benchproof.swap.verdicts.own_words import FLAGS, sentence_after, sentence_before
from benchproof.swap.verdicts.wording import (
    ANSWER_LABEL,
    BETTER,
    CHOOSE,
    COMPARISON,
    CONCLUDES,
    CORRECTS,
    END,
    LABEL,
    LEVEL,
    NAME,
    NOUN,
    REPORTS,
    START,
    TENTATIVE,
    TIE,
    TURNS,
    VALUE,
    VERDICT_LABEL,
    WEAK_LABEL,
    Choice,
    meaning,
)

OPEN, CLOSE = r"[\[(<{【 ]{0,4}", r"[\])>}】]{0,2}"
# A word of another script, unless the other side follows, or the letter before it is a Russian word.
OTHER_SCRIPT = r"(?<![\u0410-\u0412] )[^\W\x00-\xff](?![^.。\n]{0,120}(?<![a-z])[ab](?![a-z]))"
# What may follow a value. This is what tells the letter A from the article.
STOPS = (
    rf"(?= ?(?:$|[^\w\s]|{OTHER_SCRIPT}|因为|理由|[优優好]于|{BETTER}"
    r"|(?:because|since|as|due|for|by|with|over|overall|confidence|reason|porque|parce|car|weil|perché)"
    rf"{END}))"
)
CHOSEN = rf"(?:\\boxed ?)?{OPEN}({VALUE}){STOPS}{CLOSE}"
MARKED = rf"{TIE}|{COMPARISON}|{NAME}|[abc]"
IS = (
    r"(?: final)?(?: ?\([^()\n]{1,30}\))?"
    r"(?: ?(?:[:=>|は是为為\u2013—-]{1,2}|is:?|es:?|est:?|ist:?)\s?|\n|(?<=\]) )"
)
DECLARED = re.compile(
    rf"{START}{VERDICT_LABEL}{IS}{CHOSEN}|(?:\[\[|【) ?({MARKED}) ?(?:\]\]|】)"
    rf"|{START}(?-i:WINNER:? ?([AB]|TIE)){END}",
    FLAGS,
)
ANSWERED = re.compile(
    rf"(?:{START}{ANSWER_LABEL}{IS}|<{WEAK_LABEL}>\s?){CHOSEN}"
    rf"|{START}{WEAK_LABEL}(?: is:?|:) ({NAME}){STOPS}"
    rf"|\\boxed ?\{{ ?({MARKED}) ?\}}",
    FLAGS,
)
PROSE = re.compile(
    rf"{START}(?:({NAME}|(?-i:[AB])|\([ab]\)|\[[ab]\])(?:'s \w{{1,12}})? ?{BETTER}"
    rf"|{CHOOSE}:? {CHOSEN}|{LEVEL}{END})",
    FLAGS,
)
BARE = re.compile(
    rf"[^\w\n]{{0,4}}(?:(?:my |the )?{WEAK_LABEL}(?: is:?| ?:) ?)?{OPEN}({VALUE}){CLOSE}"
    r"(?: \([^()]{1,80}\)|です)?[^\w:?]{0,4}",
    FLAGS,
)
# "B, because ..." and "Output (b). It is ...", at the very start.
OPENING = re.compile(rf"({NAME}|(?-i:[AB])|tie)(?:[.,] | [\u2013—-] | (?=because|since|\1{END}))", FLAGS)
VERDICT_KEY = re.compile(rf"(?:final ?|overall ?)?{LABEL}", FLAGS)
WEAK_KEY = re.compile(WEAK_LABEL, FLAGS)

NOT_MEANT_BEFORE = re.compile(
    rf"{START}(?:{REPORTS}[ :{{(]{{0,3}}|(?:not|n't|than|n?or|n?either|instead of|unlike) "
    r"|if [^,]* better,? and |(?:if(?! i ha| forced)|whether|unless"
    r"|(?:cannot|can't|unable to|not|don't) (?:think|say|believe|tell|de\w{4,7}|con\w{4,5})) [^,;:]*)\Z"
    r"|(?:(?<![相对])比|不如|不认为|如果|是否) ?\Z",
    FLAGS,
)
NOT_MEANT_AFTER = re.compile(
    rf" ?(?:\?|,? ?(?:[/|]|or |and |vs\.? |, ?){OPEN}{VALUE}(?:{STOPS}| or )"
    # "A: 5/10", and "A, though fluent, is wrong"
    rf"|: ?\d(?![\d./]* (?:of|is|are|was|against) )"
    rf"|, (?:while|(?:al)?though|despite) (?!{NAME}|(?-i:[AB]) |both)[^,]{{1,60}}, "
    r"(?:misses|fails|lacks|omits|d(?:oes|id) not|is (?:not|worse|wrong|incorrect)"
    r"|(?:has|contains|makes) (?!no |fewer )(?:\w+ ){0,2}(?:error|mistake))"
    rf"|(?:if|when|means){END}|is (?:not|worse|weaker|wrong|incorrect)"
    r"|とは言えま|とは言えな|わけでは|\w{0,4} (?:\w+ )?(?:않|수 없))",
    FLAGS,
)
LISTED = re.compile(r"[ ,]{0,2}(?:(?:or|and|vs\.?|/|\|)\s?)?|\nor\s", FLAGS)
# "Response A: 5/10", with such a line for the other below it.
ITEM = re.compile(rf"(?m)^\W{{0,4}}({NAME}) ?[:\u2013—-] .*\n\W{{0,4}}(?!\1)({NAME}) ?[:\u2013—-] ", FLAGS)
NUMBERED = re.compile(r"(?m)^(1)[.)] .*\n(2)[.)] ")
CONCEDED = re.compile(r"though \Z", FLAGS)
ONE_ASPECT_BEFORE = re.compile(
    r"(?:(?:in terms of|regarding|while|although|though|at first|initially|^(?:for|on)) |虽然(?![^;]*[,但]))"
    r"[^;]*\Z",
    FLAGS,
)
ONE_ASPECT_AFTER = re.compile(
    rf" (?!(?:{NOUN}|one|choice|overall|here|than|because|since|as|due|in this|que|als|porque"
    rf"|(?:for|at following|in following) the (?:given )?(?:instruction|prompt|question)){END})[a-z]"
    r"|(?:(?!because).)*\b(?:but|however)\b",
    FLAGS,
)
SUM = re.compile(r"is:? \d\Z", FLAGS)  # "the final answer is 2" is about the prompt
CONCLUSION = re.compile(rf"{START}{CONCLUDES}{END}", FLAGS)
CORRECTION = re.compile(rf"{START}{CORRECTS}{END}", FLAGS)
HEDGE = re.compile(rf"{START}{TENTATIVE}{END}(?:(?!{START}{TURNS}{END})[^;])*\Z", FLAGS)
HEDGE_AFTER = re.compile(r" ?(?:looked|seemed|was my|at first|initially)", FLAGS)
# "..., though: [[B]]" and "in the end it is [[B]]", but not "though some prefer [[B]]" or "Style: [[B]]".
SUMS_UP = re.compile(
    rf"(?:\w[ ,]+\w+[ ,]+\w|{START}{TURNS}{END}).*(?:[:,\u2013—-]| is|it's| so|{CHOOSE}) ?\Z", FLAGS
)
BREAKS_OFF = re.compile(
    rf"(?:(?:^|[.,:{{] ?)(?:\w+ ){{0,2}}{VERDICT_LABEL}(?: is| ?:)[\s\[(]{{0,4}}|\[\[ ?)\Z", FLAGS
)
# The reason for a verdict may speak of the prompt's own options: "A thus finds that the best answer is B."
REASON = re.compile(
    rf"(^winner: {VALUE}\.?\n(?:confidence: .*\n)?)(?:reason(?:ing)?|explanation): "
    r"(?!.*(?:winner:|verdict:|\[\[(?:[abc]|tie)\]\]|(?:[.!?:] |- )(?:wait|correction)[,:.!])).*",
    FLAGS,
)
LINE_START = re.compile(r"(?:[-\[{<( ]{0,4}|(?:my|the) |\{.*, )", FLAGS)


class Weight(IntEnum):
    HEDGED = 0
    IN_PASSING = 1
    LAST_WORD = 2
    OWN_LINE = 3
    CONCLUSION = 4
    CORRECTION = 5


class Statement(NamedTuple):
    verdict: Choice
    weight: Weight
    position: int


def reading(reply: str, status: str, shown: str, pattern: str | None) -> dict[str, str | None]:
    """A reply's columns of verdicts.csv. Whatever text a failed call carries is no verdict."""
    verdict = None
    if status in ("ok", "cut_off"):
        verdict = read_verdict(reply, shown=shown, cut_off=status == "cut_off", pattern=pattern)
    if status == "ok" and not verdict:
        status = "unreadable" if reply.strip() else "empty"
    return {"status": status, "verdict": verdict, "reply": reply}


def read_verdict(
    reply: str, *, shown: str = "", cut_off: bool = False, pattern: str | None = None
) -> Choice | None:
    """The screen position that `reply` chooses.

    Text copied from `shown` is ignored. In a reply that was `cut_off`, neither prose nor the last line is
    taken as a conclusion. A `pattern` replaces the built-in forms.
    """
    reply = own_words.without_echoes(without_reasoning(reply), shown)
    if pattern:
        return _by_pattern(reply, pattern)
    text = own_words.normalised(without_markup(_json_reduced(own_words.normalised(reply))))
    text = REASON.sub(r"\1", own_words.plain(own_words.without_quotations(text))).rstrip()
    if BREAKS_OFF.search(text[-own_words.CONTEXT :]):  # Whatever came before it was a draft.
        return None
    if explicit := _explicit(text):
        return _settle(explicit, cut_off)
    if bare := _bare(text.splitlines(), cut_off):
        return bare
    if not cut_off and (prose := _statements(PROSE, text)):
        return _settle(prose, cut_off)
    opening = OPENING.match(text)
    return meaning(opening[1]) if opening and _opens_alone(opening) else None


def _by_pattern(reply: str, pattern: str) -> Choice | None:
    matches = list(re.finditer(pattern, reply, re.MULTILINE))
    if not matches:
        return None
    named: dict[str, Choice] = {"first": "A", "second": "B", "tie": "tie"}
    for name, text in matches[-1].groupdict().items():
        if name in named and text is not None:
            return named[name]
    captured = next((text for text in matches[-1].groups() if text), "")
    return _bare(own_words.plain(without_markup(captured)).splitlines(), cut_off=False)


def _json_reduced(reply: str) -> str:
    """The reply with each JSON object cut down to its own verdict fields: not its reasons or sub-scores."""
    parts, position, broken_until = [], 0, 0
    for found in json_values(reply):
        if found.value is None:
            broken_until = max(broken_until, found.end)
        elif found.start >= broken_until and (lines := _verdict_fields(found.value)):
            parts += [reply[position : found.start], "\n".join(lines)]
            position = found.end
    return "".join([*parts, reply[position:]])


def _verdict_fields(fields: object) -> list[str]:
    items = fields.items() if isinstance(fields, dict) else []
    scalars = [(own_words.plain(key), value) for key, value in items if not isinstance(value, dict | list)]
    for keys in (VERDICT_KEY, WEAK_KEY):
        if lines := [f"winner: {value}" for key, value in scalars if keys.fullmatch(key)]:
            return lines
    return []


def _explicit(text: str) -> list[Statement]:
    """A judge may answer the prompt itself, so beside a declared verdict only a closing answer counts."""
    declared, answered = _statements(DECLARED, text), _statements(ANSWERED, text)
    if not declared:
        return answered
    closing = max(declared[-1].position, text.rfind("\n"))
    return declared + [
        answer
        for answer in answered
        if answer.position > closing and LINE_START.fullmatch(text, closing + 1, answer.position)
    ]


def _statements(form: re.Pattern[str], text: str) -> list[Statement]:
    matches = list(form.finditer(text))
    menu = {
        match.start()
        for one, other in pairwise(matches)
        if _verdict(one) != _verdict(other) and LISTED.fullmatch(text, one.end(), other.start())
        for match in (one, other)
    }
    items = {item.end(n) for item in [*ITEM.finditer(text), *NUMBERED.finditer(text)] for n in (1, 2)}
    statements, is_disputed = [], len({*map(_verdict, matches)}) > 1
    for match in matches:
        before, after = sentence_before(text, match.start()), sentence_after(text, match.end())
        if match.start() in menu or NOT_MEANT_BEFORE.search(before) or NOT_MEANT_AFTER.match(after):
            continue
        is_conceded = is_disputed and CONCEDED.search(before) and ONE_ASPECT_AFTER.match(after)
        if is_set_aside(text, match.start()) or match.end() in items or (is_conceded and form is PROSE):
            continue
        weight = _weight(before, match[0], after, is_last=len(text) - match.end() <= 1)
        if weight == Weight.HEDGED and is_disputed:
            continue
        partial = ONE_ASPECT_BEFORE.search(before) or ONE_ASPECT_AFTER.match(after)
        if form is ANSWERED and SUM.search(match[0]):
            continue
        if form is not PROSE or weight >= Weight.CONCLUSION or not partial:
            statements.append(Statement(_verdict(match), weight, match.start()))
    return statements


def _verdict(match: re.Match[str]) -> Choice:
    return meaning(match[match.lastindex]) if match.lastindex else "tie"


def _weight(before: str, statement: str, after: str, is_last: bool) -> Weight:
    if CORRECTION.search(before):
        return Weight.CORRECTION
    if CONCLUSION.search(before + statement):
        return Weight.CONCLUSION
    if HEDGE.search(before) or HEDGE_AFTER.match(after):
        return Weight.HEDGED
    if LINE_START.fullmatch(before):
        return Weight.OWN_LINE
    sums_up = is_last and SUMS_UP.search(before) and not ONE_ASPECT_BEFORE.search(before)
    return Weight.LAST_WORD if sums_up else Weight.IN_PASSING


def _settle(statements: list[Statement], cut_off: bool) -> Choice | None:
    """The weightiest statements must agree, and no later one on a line of its own may contradict them."""
    top = max(statement.weight for statement in statements)
    if cut_off and top == Weight.HEDGED:
        return None
    first = next(n for n, statement in enumerate(statements) if statement.weight == top)
    verdicts = {later.verdict for later in statements[first:] if later.weight >= min(top, Weight.OWN_LINE)}
    return verdicts.pop() if len(verdicts) == 1 else None


def _bare(lines: list[str], cut_off: bool) -> Choice | None:
    """A first or last line that is only a verdict, unless such lines are headings or disagree."""
    found = [meaning(match[1]) if (match := BARE.fullmatch(line)) else None for line in lines]
    if not found:
        return None
    last = None if cut_off and len(found) > 1 else found[-1]
    if len(set(found) - {None}) == 1:
        return found[0] or last
    under_headings = {"A", "B"} <= set(found[:-1]) and found[-2] is None
    return last if under_headings else None


def _opens_alone(opening: re.Match[str]) -> bool:
    """Whether an opening letter is a choice, and not the first item of a list or a menu."""
    text = opening.string
    others = (OPENING.match(line) for line in text.splitlines()[1:])
    return not any(others) and not NOT_MEANT_AFTER.match(sentence_after(text, opening.end(1)))
