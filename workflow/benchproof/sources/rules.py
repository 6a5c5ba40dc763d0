"""Other tools' checks as plain data, so that any text can be graded as the tool would grade it."""

import json
import math
import re
import string
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import regex

from benchproof.core.answers import Grade
from benchproof.replies.markup import BOLD

SECONDS_PER_MATCH = 1.0
MAX_PATTERN, MAX_REPEATS = 5_000, 100_000
BANS_MARKDOWN = re.compile(r"markdown|plain text|json|bold", re.IGNORECASE)
_BRACKETS = "!?:;()[]{}'\"`\uff01\uff1f\uff1a\uff1b\uff08\uff09\u3002\u300c\u300d"
_KINDS = {"equals": "equals", "pattern": "pattern", "groups": "pattern", "number": "number"}
_TOO_SLOW: set[str] = set()  # A pattern that has timed out once would do so for thousands of answers.

# The name of a function in STEPS, and its arguments after the text.
Step = Sequence[Any]


class Rule(NamedTuple):
    test: str  # in TESTS
    targets: Sequence[str]
    every: bool = False  # Otherwise one target is enough.
    negated: bool = False
    ignore_case: bool = False
    extract: Sequence[Step] = ()  # done to the answer
    tidy: Sequence[Step] = ()  # then done to both the answer and the target
    option: str = ""  # where a number must stand, or the pattern as Python spells it

    def columns(self) -> dict[str, Any]:
        """Its part of a row of answers, which is nothing if a pattern in it is unsafe or not understood."""
        patterns = [step[1] for step in [*self.extract, *self.tidy] if step[0] in {"find", "delete"}]
        patterns += [self.option] if self.test in {"pattern", "groups"} else []
        if not self.targets or not all(_compiled(pattern) for pattern in patterns):
            return {}
        return {
            "kind": _KINDS.get(self.test, "contains"),
            "expected": (" and " if self.every else " or ").join(self.targets),
            "negated": self.negated,
            "rule": json.dumps(self._asdict()),
        }


def regrade(rule: str, text: str) -> Grade:
    parsed = _parsed(rule)
    if rule in _TOO_SLOW:
        return Grade(None, status="timed_out")
    try:
        answer = _tidied(_after(parsed.extract, text), parsed)
        results = (TESTS[parsed.test](answer, _tidied(target, parsed), parsed) for target in parsed.targets)
        return Grade(float((all if parsed.every else any)(results) != parsed.negated))
    except TimeoutError:
        _TOO_SLOW.add(rule)
        return Grade(None, status="timed_out")


@lru_cache(maxsize=4096)
def _parsed(rule: str) -> Rule:
    return Rule(**json.loads(rule))


@lru_cache(maxsize=4096)
def _compiled(pattern: str) -> regex.Pattern[str] | None:
    """Counted repeats are unrolled as a pattern is compiled, where no time limit holds."""
    repeats = math.prod(max(1, int(count[:9])) for count in re.findall(r"\{(\d+)", pattern[:MAX_PATTERN]))
    try:
        return regex.compile(pattern) if len(pattern) <= MAX_PATTERN and repeats <= MAX_REPEATS else None
    except (regex.error, RecursionError, ValueError):
        return None


def _pattern(pattern: str) -> regex.Pattern[str]:
    if compiled := _compiled(pattern):
        return compiled
    raise TimeoutError(pattern)


def _after(steps: Sequence[Step], text: str) -> str:
    for name, *arguments in steps:
        text = STEPS[name](text, *arguments)
    return text


def _tidied(text: str, rule: Rule) -> str:
    text = _after(rule.tidy, text)
    return text.casefold() if rule.ignore_case and rule.test != "groups" else text


def _find(text: str, pattern: str, which: int, otherwise: str) -> str:
    matches = _pattern(pattern).findall(text, timeout=SECONDS_PER_MATCH)
    if not -len(matches) <= which < len(matches):
        return otherwise
    found: str | tuple[str, ...] = matches[which]
    return (found if isinstance(found, str) else next(filter(None, found), otherwise)).strip()


def _has_group(answer: str, target: str, rule: Rule) -> bool:
    found = _pattern(rule.option).search(answer, timeout=SECONDS_PER_MATCH)
    groups = [group for group in (found.groups() or [found[0]] if found else []) if group]
    return target.lower() in map(str.lower, groups) if rule.ignore_case else target in groups


def number_in(word: str) -> float | None:
    try:
        value = float(word.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def without_number_marks(text: str) -> str:
    """Currency signs, commas, emphasis, and full stops that are not decimal points."""
    return re.sub(r"\.(?!\d)", "", re.sub(r"\\?[$£€,*_]", "", text))


def _has_number(answer: str, target: str, rule: Rule) -> bool:
    """Whole numbers must be equal, and others agree to five figures."""
    wanted = number_in(target.strip(_BRACKETS))
    words = [answer] if rule.option == "exact" else [word.strip(_BRACKETS) for word in answer.split()]
    numbers = [number for number in map(number_in, words) if number is not None]
    chosen = {"begin": numbers[:1], "end": numbers[-1:]}.get(rule.option, numbers)
    if wanted is None:
        return False
    exact = [number for number in chosen if number.is_integer() and wanted.is_integer()]
    return wanted in exact or any(f"{each:.5g}" == f"{wanted:.5g}" for each in chosen if each not in exact)


def _bare_words(text: str) -> str:
    """As question-answering benchmarks compare: no articles or punctuation, and one spelling of a number."""
    words = []
    for word in re.split(r"\s|(?<=[^\s(\[{])-|-(?!\.?\d)", text.casefold()):
        core = word.strip(string.punctuation)
        signed = "-" * word.partition(core or " ")[0].endswith("-") + core
        bare = word.translate(str.maketrans("", "", string.punctuation))
        number = next((each for each in map(number_in, (word, signed, bare)) if each is not None), None)
        words.append(bare if number is None else str(number))
    # An article may be the whole answer, as the choice "A" is.
    return " ".join([word for word in words if word not in {"", "a", "an", "the"}] or filter(None, words))


STEPS: dict[str, Callable[..., str]] = {
    "trim": str.strip,
    "lower": str.lower,
    "upper": str.upper,
    "trim_punctuation": lambda text: text.strip().strip(string.whitespace + string.punctuation),
    "no_punctuation": lambda text: text.translate(str.maketrans("", "", string.punctuation)),
    "no_digits": lambda text: text.translate(str.maketrans("", "", string.digits)),
    "no_number_marks": lambda text: without_number_marks(text.strip()),
    "delete": lambda text, pattern: _pattern(pattern).sub("", text, timeout=SECONDS_PER_MATCH),
    "find": _find,
    "bare_words": _bare_words,
}
TESTS: dict[str, Callable[[str, str, Rule], bool]] = {
    "equals": lambda answer, target, _: answer == target,
    "contains": lambda answer, target, _: target in answer,
    "begins": lambda answer, target, _: answer.startswith(target),
    "ends": lambda answer, target, _: answer.endswith(target),
    "pattern": lambda answer, _, rule: bool(_pattern(rule.option).search(answer, timeout=SECONDS_PER_MATCH)),
    "groups": _has_group,
    "number": _has_number,
}


def fails_for_bold(rule: str, text: str, prompt: str) -> bool:
    """Whether a failed answer would pass without its bold type, which nothing forbade."""
    is_banned = BANS_MARKDOWN.search(prompt) or re.search(r"[\\^]\*", rule)
    return not is_banned and bool(regrade(rule, BOLD.sub(r"\1", text)).score)
