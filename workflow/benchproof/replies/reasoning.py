"""Tell the reasoning that a server left in a reply from the answer, which may itself name a reasoning tag."""

import re
from bisect import bisect
from enum import IntEnum
from typing import NamedTuple

_TAG = re.compile(
    r"[<\[◁](?P<slash>/?)(?:[a-z]{1,12}:)?(?P<name>think|thinking|thought|reasoning|scratchpad) ?[>\]▷]"
    r"|<\|(?:begin_of|start|(?P<end>end_of|end))_(?P<token>thought|thinking)\|>"
    # Harmony's and Gemma's channels. A server that drops special tokens leaves "analysis…assistantfinal".
    r"|<\|channel\|?>(?:analysis|commentary|thought)(?:<\|message\|>)?|(?-i:\A\s*analysis(?=[A-Z][a-z ]))"
    r"|(?P<final>(?:<\|end\|><\|start\|>assistant)?<\|channel\|>final[^\n]{0,40}?<\|message\|>"
    r"|(?-i:assistantfinal)|<channel\|>)",
    re.IGNORECASE,
)
# Every tag holds one of these, and they are far quicker to look for.
_TAG_SIGN = re.compile(r"<|\[|◁|analysis|assistantfinal")
_STOP_TOKEN = re.compile(r"<\|(?:return|end)\|>\Z")
_FENCE = re.compile(r"^[ \t]*```", re.MULTILINE)
_NOT_A_QUOTE = re.compile(r'\\"|```')
_LONGEST_QUOTATION = 1000
_LONGEST_WORD = 20

_IDEOGRAPH = "[\u3040-\u9fff]"
_INTRODUCED = re.compile(
    r"(?:\b(?:an?|[Tt]he|its|stray|literal|raw|with|of|contains?|includes?|leaks?|reads|shows|has) "
    r"|\s['\u2018“(])\Z"
)
_CALLED_A_TAG = re.compile(r" (?:tag|marker|token|block|section|delimiter|element)s?\b")
_AFTER_A_WORD = re.compile(rf"(?:[A-Za-zà-ÿ,:] | \*\*|{_IDEOGRAPH})\Z")
_SENTENCE_GOES_ON = re.compile(r" [a-zà-ÿ]|[.,;:)](?:\s|\Z)")


class _Named(IntEnum):
    """Whether a tag is spoken of, rather than used."""

    NO = 0
    PERHAPS = 1
    SURELY = 2


class _Tag(NamedTuple):
    start: int
    end: int
    family: str
    closes: bool
    named: _Named = _Named.NO


def without_reasoning(reply: str) -> str:
    """Drop reasoning blocks, also one that never closes or whose opening tag was in the chat template."""
    if not _TAG_SIGN.search(reply):
        return reply
    tags = [tag for tag in _tags(reply) if tag.named < _Named.SURELY]
    last_closing = {tag.family: tag.start for tag in tags if tag.closes}
    kept: list[str] = []
    position, inside = 0, None
    for tag in tags:
        if inside:
            if tag.closes and tag.family == inside:
                position, inside = tag.end, None
        elif not tag.closes:
            if not tag.named or last_closing.get(tag.family, 0) > tag.start:
                kept.append(reply[position : tag.start])
                position, inside = tag.end, tag.family
        elif not tag.named:
            is_left_over = position and tag is tags[-1] and not reply[tag.end :].strip()
            kept = [*kept, reply[position : tag.start]] if is_left_over else []
            position = tag.end
    if not position:
        return reply
    parts = kept if inside else [*kept, reply[position:]]
    return _STOP_TOKEN.sub("", "\n".join(parts).strip())


def _tags(reply: str) -> list[_Tag]:
    # A fence that opens the reply wraps all of it, and quotes nothing.
    fences = [] if reply.lstrip().startswith("```") else [fence.start() for fence in _FENCE.finditer(reply)]
    tags: list[_Tag] = []
    for match in _TAG.finditer(reply):
        closes = bool(match["slash"] or match["end"] or match["final"])
        family = (match["name"] or match["token"] or "channel").lower()
        tag = _Tag(*match.span(), "think" if match[0][0] == "<" and family == "thinking" else family, closes)
        fences_before = bisect(fences, tag.start)
        is_fenced = fences_before % 2 and (len(fences) - fences_before) % 2
        is_named = is_fenced or (tags and _ends_named_pair(reply, tags[-1], tag))
        tags.append(tag._replace(named=_Named.SURELY if is_named else _named(reply, tag)))
    return tags


def _ends_named_pair(reply: str, opening: _Tag, tag: _Tag) -> bool:
    """As in "it shows its <think>...</think> notes"."""
    if not tag.closes or opening.closes or opening.named < _Named.SURELY:
        return False
    between = reply[opening.end : tag.start]
    return not between.startswith(" ") and "\n" not in between


def _named(reply: str, tag: _Tag) -> _Named:
    before = reply[max(0, tag.start - _LONGEST_QUOTATION) : tag.start].rpartition("\n")[2]
    after = reply[tag.end : tag.end + _LONGEST_QUOTATION].partition("\n")[0]
    word = before[-_LONGEST_WORD:]
    if _is_quoted(before, after) or _CALLED_A_TAG.match(after):
        return _Named.SURELY
    goes_on = _SENTENCE_GOES_ON.match(after)
    if _INTRODUCED.search(word):
        return _Named.PERHAPS if tag.closes and not after.startswith(" ") and not goes_on else _Named.SURELY
    follows_a_word = _AFTER_A_WORD.search(word)
    if tag.closes:
        ends_its_line = not after.strip() and tag.end + len(after) < len(reply)
        in_a_sentence = (follows_a_word and not ends_its_line) or (goes_on and not word[-1:].strip())
        return _Named.PERHAPS if in_a_sentence or before.startswith("> ") else _Named.NO
    if follows_a_word and goes_on:
        return _Named.SURELY
    is_heading = reply[tag.start] == "[" and tag.family != "think"
    is_empty = not after.strip() or after.startswith(("</", " -->"))
    in_a_line = before.strip() and (goes_on or is_empty or (follows_a_word and not after[:1].isalnum()))
    return _Named.PERHAPS if is_heading or in_a_line else _Named.NO


def _is_quoted(before: str, after: str) -> bool:
    sides = _NOT_A_QUOTE.sub("", before), _NOT_A_QUOTE.sub("", after)
    return any(all(side.count(quote) % 2 for side in sides) for quote in '"`')
