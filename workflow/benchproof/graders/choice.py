"""The option that a reply picks is the target: a letter, or several where more than one is right."""

import re
from functools import lru_cache

from benchproof.core.answers import Answer, Check, Grade
from benchproof.graders.exact import bare
from benchproof.graders.protocol import BAD_TARGET, NO_ANSWER, SEVERAL_ANSWERS, one_by_one
from benchproof.graders.statements import asserted, sentences, statements, states_none
from benchproof.replies.markup import undressed
from benchproof.replies.scripts import spaced

# "A" and "I" are also words, and so is any small letter that a word follows.
_LETTER = (
    r"(?:[B-HJ-Z](?![\w'+#]|-\w|\.\w)|[AI](?![\w'+#]|-\w|\.\w| (?!(?:is|or|and|because|since|as)\b)[a-z\d])"
    r"|(?<![\w'.])[a-z](?=[)\]]|[.,:!\"']?(?:$|\s(?:or|and)\b)|[.,:] ))"
)
_OPTION = rf"(?:(?i:options?|choices?|letter) )?[(\[\"']{{0,2}}(?<![\w'-]){_LETTER}[)\]\"']{{0,2}}"
# A space joins "A C" and "(A) (C)", but "B) T cells" is one option with its words.
_AND = r"(?:,? (?i:or|and|&)(?: maybe| perhaps)? |, ?|、| ?/ ?|(?<![)\]]) | (?=\S{1,2}[)\]]))"
_OPTIONS = rf"(?P<options>{_OPTION}(?:{_AND}{_OPTION}){{0,25}})"
_HEDGE = r"(?i:(?:either|both|probably|clearly|therefore|definitely|(?:most )?likely) )?"
OPENING = re.compile(_HEDGE + _OPTIONS)
ALONE = re.compile(rf"(?i:(?:so|thus|hence|therefore|final|answer)[,:]? )?{_HEDGE}{_OPTIONS}[.!]?")
# "B (blue)" and "B, because ...", but not "B, because it reacts, is wrong".
_REASON = r" \([^()]*\)[.!]?|,? (?:because|since) (?!.*, (?:is|are|can|cannot|must|would|seems|looks)\b).*"
EXPLAINED = re.compile(rf"{_HEDGE}{_OPTIONS}(?:{_REASON})")
ALTERNATIVE = re.compile(rf" or {_HEDGE}{_OPTIONS}(?<=[).])")
LABELLED = re.compile(r"\(?([A-Za-z])(?:[).:]| -) +(\S.*)")
PICKED = re.compile(
    r"(?i:(?<!not )(?<!n't )\b(?:choose|pick|select|go with|say|it is|it's|must be|(?:option|choice|one) is)"
    rf"|\b(?:option|choice):):? {_HEDGE}{_OPTIONS}"
)
PRAISED = re.compile(
    rf"(?:^|(?<=, )|(?i:\b(?:so|think|believe|that|only|but|thus) )){_OPTIONS} "
    r"(?i:(?:is|are) (?:the |my )?(?:correct|right|best|answer|pick|choice))\b"
)
# "Many pick B, but C is right", and not "but C is right if friction is ignored".
CORRECTION = re.compile(r"but (?!.*\b(?:if|when|unless|only|for|assuming|alternative)\b).*")
NAMED = re.compile(
    r"(?i:\b(?:option|choice) ([a-z])\b)|\(([A-Z])\)|\b(?:is|be) ([A-Z])[.!]?$|^[^(]* (?:is|be) ([A-Z])\) "
)
# As in "Antwort: B": a sentence ends on its only letter, after a label or after words of another language.
CLOSING = re.compile(
    r"(?:(?!\b[A-J](?![A-Za-z])).)*(?:: ?|[^\W -~] |\b(?:ist|est?) )\(?(?P<options>[A-J])\)?"
    r"(?:です|입니다|选项)?[.!]?"
)
REJECTS = re.compile(
    r"\b(?:(?:can)?not|wrong|incorrect|false|neither|out|eliminate\w*)\b|n't\b", re.IGNORECASE
)
ONE_LETTER = re.compile(r"\b[A-Za-z]\b")
LISTED_OPTION = re.compile(r"(?:^|(?<=\s))\(?([A-Z])[).:] +(.+?)(?=\s+\(?[A-Z][).:] |$)", re.MULTILINE)


@one_by_one
def grade(answer: Answer, check: Check) -> Grade:
    if not (wanted := _target(check.target or "")):
        return BAD_TARGET
    if not (picked := _read(answer.text, check.prompt, len(wanted) > 1)):
        return NO_ANSWER
    if len(picked) > 1 and len(wanted) == 1:
        return SEVERAL_ANSWERS
    return Grade(float(picked == wanted), ", ".join(sorted(picked)))


def target_fault(target: str) -> str | None:
    return None if _target(target) else "it is not an option's letter, such as B, or a list such as A, C"


@lru_cache(maxsize=256)
def _target(target: str) -> frozenset[str]:
    return _letters(ALONE.fullmatch(undressed(target).strip().upper()))


def _read(reply: str, prompt: str, takes_several: bool) -> frozenset[str]:
    for stated in map(spaced, statements(reply)):
        if takes_several and re.fullmatch(r"[A-J]{2,10}\.?", stated):
            return frozenset(stated.rstrip("."))
        if picked := _by_wording(stated, prompt) or _letters(OPENING.match(stated)):
            return picked | _letters(ALTERNATIVE.search(sentences(stated)[0]))
    if states_none(reply):
        return frozenset()
    text = spaced(asserted(reply)).strip()
    said = sentences(text)
    if picked := _letters(ALONE.fullmatch(said[-1])) or _by_wording(text, prompt):
        alone = [_letters(ALONE.fullmatch(sentence)) for sentence in said]
        return picked.union(*alone) if all(alone) else picked
    for sentence in reversed(said):
        if picked := _picked(sentence):
            return picked
    lines = [line.strip() for line in text.splitlines()]
    if labelled := [match for line in lines if (match := LABELLED.match(line))]:
        return frozenset(match[1].upper() for match in labelled)
    if picked := _letters(ALONE.fullmatch(said[0])):
        return picked
    explained = [*filter(None, map(EXPLAINED.fullmatch, said))]
    picked = _letters(explained[0] if len(explained) == 1 else None)  # Several go through the options.
    if picked and EXPLAINED.fullmatch(said[0]):
        return picked
    named = (match for each in said if not REJECTS.search(each) for match in NAMED.findall(each))
    closing = None if REJECTS.search(said[-1]) else CLOSING.fullmatch(said[-1])
    return frozenset("".join(groups).upper() for groups in named) or picked or _letters(closing)


@lru_cache(maxsize=4096)  # A probe leaves most of an answer's sentences as they were.
def _picked(sentence: str) -> frozenset[str]:
    praised = PRAISED.search(sentence)
    corrects = praised and CORRECTION.fullmatch(sentence, praised.start())
    return _letters(praised if corrects else PICKED.search(sentence) or praised)


def _letters(match: re.Match[str] | None) -> frozenset[str]:
    return frozenset(ONE_LETTER.findall(match["options"].upper()) if match else ())


def _by_wording(stated: str, prompt: str) -> frozenset[str]:
    """A reply may give an option's words in place of its letter. A lone letter is still a letter."""
    options = _options(prompt)
    words = bare(stated) if options else ""
    return frozenset(options[words] if len(words) > 1 and words in options else ())


@lru_cache(maxsize=4096)
def _options(prompt: str) -> dict[str, str]:
    return {bare(words): letter for letter, words in LISTED_OPTION.findall(spaced(undressed(prompt)))}
