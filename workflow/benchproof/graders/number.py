"""The number that a reply gives has the target's value. Which number it gives is read without the target."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from benchproof.core.answers import Answer, Check, Grade
from benchproof.graders.numerals import MYRIADS, Numeral, numerals
from benchproof.graders.opening import answers_first
from benchproof.graders.protocol import BAD_TARGET, NO_ANSWER, SEVERAL_ANSWERS, one_by_one
from benchproof.graders.statements import DECLINES, asserted, sentences, statements, states_none
from benchproof.replies.markup import comparable
from benchproof.replies.scripts import UNSPACED, UNSPACED_LETTER, is_foreign, spaced

DIGIT = re.compile(r"\d")
# As much of the world writes them: 3,5 and 70.000,25
CONTINENTAL = re.compile(r"(?<![\d.,])(?:[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?|\d+,\d+)(?![.,]?\d)")
SWAPPED = str.maketrans(",.", ".,")
ASKS_CENTS = re.compile(r"\b(?:many|in) cents\b")
LIST_NUMBER = re.compile(r"^[ \t]*(?:step )?\d{1,2}[.):][ \t]+(?=\S)", re.MULTILINE)
UNIT = re.compile(rf"(?: [{UNSPACED}]{{1,4}})?[.! ]*")  # Other scripts say "18 dollars" for a bare "18".
BOLD = re.compile(r"\*\*([^*\n]{1,200})\*\*(?!:)")
ASIDE = re.compile(r"\([^()]*\)")
REASON = re.compile(r"(?<=\w)(?:,? (?:because|since)\b|, (?:as|at|namely)\b)")
CHECKING = re.compile(
    r"(?:let me |to )?(?:double[- ])?(?:check|verif|note\b)"
    r"|(?:let me know|if you|feel free|(?:i )?hope|confidence)\b"
)
CORRECTS = re.compile(r"\b(?:wait|actually|correction|sorry|i mean)\b")
# Each of these is matched against the words just before a number.
DENIED = re.compile(
    r"(?:\b(?:can)?not|n't|\bnever|\bno longer|\brather than|\binstead of|\b(?:less|fewer|more) than|≠|!=)"
    r"(?: (?:be|have|equal to|(?:equal|take|cost|last|weigh|contain|total)s?|come to|\w+ly))? ?$"
)
CIRCUMSTANCE = re.compile(
    r"\b(?:after|in|over|for|per|within|(?<!total )of|from|at|among|across|on|with|than|step|all)(?: the)? $"
)
RESULT = re.compile(
    r"(?:[=≈]|\b(?:is|are|was|were|be|equals?|gives?|gets?|ha[sd]|have|makes?|leaves?|total of)|'s)"
    r"(?: (?:about|exactly|only|just|approximately|therefore|now))? ?$"
)
# This one is matched against the words just after it.
REJECTED = re.compile(
    r"(?: [a-z]+)? is(?: wrong|(?: not |n't | in)(?:correct|right|the (?:right |correct )?answer))\b"
)
# What lies between numbers that are offered together, or that are a sum not yet worked out.
JOINED = re.compile(
    r" ?[-+*/\u00d7x,;] ?|[ :]|,? (?:and|to|或者?) |(?: ?[a-z']+)?,? or (?:maybe |perhaps |possibly )?"
)

# What lies between two forms of one number
RESTATES = re.compile(r",? ?(?:[=≈(]|or)(?: ?(?:about|approximately|≈))? ?")
SUM = re.compile(r"[^,;=]*=")
# "The ball costs 5 and the bat costs 105" and "9.11 is smaller than 9.9" leave open which was asked for.
PARALLEL = re.compile(r"[a-z ]*,? (?:and|while|whereas) the (?!total|sum|result|answer)[a-z ]+")
LESSER = re.compile(r"\d is (smaller|lower) than \d")


@one_by_one
def grade(answer: Answer, check: Check) -> Grade:
    if (wanted := _target(check.target or "")) is None:
        return BAD_TARGET
    prompt = spaced(check.prompt).lower()
    found = _graded(answer.text, wanted, prompt)
    if not found.score and CONTINENTAL.search(answer.text) and _may_use_commas(prompt or answer.text):
        respelt = CONTINENTAL.sub(lambda number: number[0].translate(SWAPPED), answer.text)
        other = _graded(respelt, wanted, prompt)
        return found if other.score is None else other
    return found


def _may_use_commas(text: str) -> bool:
    """For decimals. The languages of East Asia do not."""
    return is_foreign(text) and not UNSPACED_LETTER.search(text)


def _graded(reply: str, wanted: Numeral, prompt: str) -> Grade:
    found = _read(reply, prompt)
    if isinstance(found, Grade):
        return found
    return Grade(float(any(_equal(each, wanted, prompt) for each in (found, *found.also))), found.text)


def target_fault(target: str) -> str | None:
    return None if _target(target) else "it is not one number"


@lru_cache(maxsize=4096)
def _target(target: str) -> Numeral | None:
    """A target may be a worked solution that ends by stating its answer, as GSM8K's do."""
    found = numerals(comparable(spaced(next(statements(target), target))))
    return found[0] if len(found) == 1 and found[0].value is not None else None


def _equal(given: Numeral, wanted: Numeral, prompt: str) -> bool:
    """35% is both 35 and 0.35. A third equals the 15 digits of it that a spreadsheet saves."""
    assert given.value is not None
    assert wanted.value is not None
    values = [given.value]
    # If the question asks in myriads, either side may leave that unit out.
    if (unit := given.text[-1]) in MYRIADS and unit in prompt:
        values.append(given.value / MYRIADS[unit])
    if (other := wanted.text[-1]) != unit and other in MYRIADS and other in prompt:
        values.append(given.value * MYRIADS[other])
    if given.in_hundredths and not wanted.in_hundredths:
        values.append(given.value / 100)
    elif not given.in_hundredths and (wanted.in_hundredths or (given.is_money and ASKS_CENTS.search(prompt))):
        values.append(given.value * 100)
    is_rounded = wanted.value.denominator > 10**9
    return any(
        value == wanted.value or (is_rounded and abs(value - wanted.value) * 10**9 < abs(wanted.value))
        for value in values
    )


def _read(reply: str, prompt: str) -> Numeral | Grade:
    for stated in statements(reply):
        first = sentences(spaced(stated).lower())[0]
        if DECLINES.search(first):
            return NO_ANSWER
        if first.rstrip(".! ") == "none" and "how many" in prompt:
            first = "0"
        bold = _stressed(reply.rstrip().rpartition("\n")[2])
        stressed = bold if first.rstrip(".! ").endswith(f" {bold}") else ""
        if found := _in_sentence(first, prompt, is_stated=True, stressed=stressed):
            return found
    return NO_ANSWER if states_none(reply) else next(filter(None, _in_prose(reply, prompt)), NO_ANSWER)


def _in_prose(reply: str, prompt: str) -> Iterator[Numeral | Grade | None]:
    """Where an unmarked answer may be, from the surest place to the least."""
    text = spaced(asserted(reply)).lower()
    if "\n" in text and len(LIST_NUMBER.findall(text)) > 1:
        text = LIST_NUMBER.sub("", text)
    said = sentences(text)
    if len(said) > 1:
        said = [each for each in said if not each.endswith("?") and not CHECKING.match(each)]
    said = [each for each in said if each.count(" ") < 3 or each not in prompt]
    if not said:
        return
    stressed = _stressed(reply)
    if stressed and (holding := [each for each in (said[-1], said[0]) if _place(stressed, each) >= 0]):
        yield _in_sentence(holding[0], prompt, stressed=stressed)
    if len(said) > 1 and not CORRECTS.search(text):
        if said[0] != "1." and _is_bare(said[0]) and not any(map(_is_bare, said[1:])):  # "1." opens a list.
            yield _in_sentence(said[0], prompt)
        with_numbers = [each for each in said if numerals(each)]
        if with_numbers[1:] and answers_first(with_numbers, comparable(prompt)):
            yield _in_sentence(with_numbers[0], prompt)
    has_digits = bool(DIGIT.search(text))
    for sentence in reversed(said):
        if DECLINES.search(sentence) and not DIGIT.search(sentence):
            yield NO_ANSWER
        yield _in_sentence(sentence, prompt, doubts_words=has_digits)


def _stressed(reply: str) -> str:
    """The words in bold, if they are the only ones with a number and are no heading."""
    bold = {comparable(spaced(words)) for words in BOLD.findall(reply) if not words.endswith(":")}
    stressed = [words for words in bold if numerals(words) and not words.startswith("step")]
    return stressed[0] if len(stressed) == 1 else ""


def _place(words: str, sentence: str) -> int:
    """Where they last stand, or -1. "5 cents" does not stand in "105 cents" or "0.5 cents"."""
    places = re.finditer(rf"(?<!\d)(?<!\d[.,/]){re.escape(words)}(?![.,/]?\d)", sentence)
    return max((each.start() for each in places), default=-1)


@lru_cache(maxsize=4096)
def _is_bare(sentence: str) -> bool:
    found = numerals(sentence) if len(sentence) < 30 else []
    opens = len(found) == 1 and not sentence[: found[0].start].strip(".! ")
    return opens and bool(UNIT.fullmatch(sentence, found[0].end))


@lru_cache(maxsize=4096)  # A probe leaves most of an answer's sentences as they were.
def _in_sentence(
    sentence: str, prompt: str, is_stated: bool = False, doubts_words: bool = False, stressed: str = ""
) -> Numeral | Grade | None:
    """None if it holds no number."""
    if not (found := _offered(sentence, doubts_words)):
        return None
    main = REASON.split(ASIDE.sub(_unless_alternative, sentence))[0]
    if main != sentence and (fewer := _offered(main, doubts_words)):
        sentence, found = main, fewer
    left = [each for each in found if not _is_denied(each, sentence)]
    if not left or DECLINES.search(sentence):
        return NO_ANSWER
    if is_stated and left[0].start <= 1 and not SUM.match(sentence, left[0].end):
        left = left[:1]
    if len(left) > 1:
        left = _likeliest(left, sentence, prompt, stressed)
    if len(found) > 1 and _has_rival(left, found, sentence, prompt):
        return SEVERAL_ANSWERS
    return NO_ANSWER if left[-1].value is None else left[-1]


def _offered(sentence: str, doubts_words: bool) -> list[Numeral]:
    """Beside digits, a number in words is seldom the answer."""
    is_strict = doubts_words and not _is_bare(sentence)
    found = _with_other_forms(sentence)
    return [each for each in found if not (is_strict and each.in_words) or _follows(RESULT, each, sentence)]


def _with_other_forms(sentence: str) -> list[Numeral]:
    """Its numbers, each with any that restates it."""
    found: list[Numeral] = []
    for each in numerals(sentence):
        if found and RESTATES.fullmatch(sentence, found[-1].end, each.start) and _restates(found[-1], each):
            first = found.pop()
            if re.search("[=≈]", sentence[first.end : each.start]):  # What follows the sign is a result.
                found += [first._replace(also=(*first.also, each)), each._replace(also=(*first.also, first))]
            else:
                found.append(first._replace(end=each.end, also=(*first.also, each)))
        else:
            found.append(each)
    return found


def _restates(first: Numeral, then: Numeral) -> bool:
    """As 0.417 and 41.7% restate 5/12."""
    if first.value is None or then.value is None or not ("/" in first.text or "%" in then.text):
        return False
    scale = 100 if then.in_hundredths and not first.in_hundredths else 1
    places = len(then.text.partition(".")[2].rstrip("% "))
    return then.value == (round(first.value * scale, places) if places else first.value * scale)


def _likeliest(left: list[Numeral], sentence: str, prompt: str, stressed: str) -> list[Numeral]:
    """Those in bold; not those of "after 3 days"; those of "is 21"; or else those that the prompt lacks."""
    if stressed:
        start = _place(stressed, sentence)
        left = [each for each in left if start <= each.start < start + len(stressed)] or left
    main = [each for each in left if not _follows(CIRCUMSTANCE, each, sentence)] or left
    if results := [each for each in main if _follows(RESULT, each, sentence)]:
        return results
    given = {each.value for each in numerals(comparable(prompt))}
    new = [each for each in left if each.value not in given]
    return [each for each in new if each in main] or new or main


def _has_rival(left: list[Numeral], found: list[Numeral], sentence: str, prompt: str) -> bool:
    """Whether another number has as good a claim as the last one left."""
    pairs = [(JOINED, *pair) for pair in pairwise(found) if left[-1] in pair]
    pairs += [(PARALLEL, *pair) for pair in pairwise(left[-2:])]
    if any(a.value != b.value and between.fullmatch(sentence, a.end, b.start) for between, a, b in pairs):
        return True
    lesser = LESSER.search(sentence)
    return lesser is not None and lesser[1] not in prompt


def _is_denied(numeral: Numeral, sentence: str) -> bool:
    return _follows(DENIED, numeral, sentence) or bool(REJECTED.match(sentence, numeral.end))


def _follows(words: re.Pattern[str], numeral: Numeral, sentence: str) -> bool:
    return bool(words.search(sentence, max(0, numeral.start - 25), numeral.start))


def _unless_alternative(aside: re.Match[str]) -> str:
    return aside[0][1:-1] if aside[0].startswith("(or ") else ""
