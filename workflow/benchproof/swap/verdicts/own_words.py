"""What is left of a reply without its echoes, its quotations and its Markdown."""

import re
import unicodedata
from itertools import pairwise

from benchproof.swap.verdicts.wording import CHOOSE, END, LABEL, NAME, REPORTS, START

FLAGS = re.IGNORECASE | re.MULTILINE
# An atomic group, since Python before 3.11.5 gets `(...)*+` wrong.
BLOCK = re.compile(r"^```[^\n`]*\n(?>(?:(?!```).*\n)*)```|^>.*(?:\n>.*)*", FLAGS)
QUOTATION = re.compile(
    r'"[^"\n]{1,500}"|“[^“”]{1,500}”|«[^«»]{1,500}»|「[^「」]{1,500}」|`[^`\n]{1,500}`'
    r"|(?<!\w)'[^'\n]{1,500}'(?!\w)"
)
REPORTED = re.compile(rf"{START}{REPORTS}{END}", FLAGS)
HEADS_A_RESPONSE = re.compile(rf"{NAME}(?:'s \w+)?[*]{{0,2}}:[*]{{0,2}}\Z", FLAGS)
ANNOUNCED = re.compile(rf"(?:{LABEL}(?: is)?|{CHOOSE}|[\"']:)[ :*\n]{{0,6}}\Z", FLAGS)
SENTENCE_END = re.compile(r"(?<!e\.g)[.!?] |[。\n]")
DECORATION = re.compile(
    r"[*#`\"“”«»「」$\u200b-\u200f\ufeff]|(?<!\w)'|'(?!\w)|\\(?=[\[\]])"
    r"|[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]|<\|\w{1,20}\|>|</s>|<end_of_turn>"  # emoji and stop tokens
    r"|\x1b\[[\d;]{0,12}m"  # a terminal's colours
)
CONTEXT = 120  # characters on either side of a match that can change its meaning
DISTINCTIVE_LINE = 60  # a shorter line could be the judge's own as well as a copy


def without_echoes(reply: str, shown: str) -> str:
    """Drop lines copied from what the judge was shown: long ones, and any two in a row."""
    written = [line for line in reply.splitlines() if line.strip()]
    lines, source = [*map(normalised, written)], normalised(shown).splitlines()
    distinctive = {line for line in source if len(line) >= DISTINCTIVE_LINE}
    neighbours = set(pairwise(source))
    copied = {n + step for n, two in enumerate(pairwise(lines)) if two in neighbours for step in (0, 1)}
    return "\n".join(line for n, line in enumerate(written) if not (n in copied or lines[n] in distinctive))


def without_quotations(text: str) -> str:
    """Drop blocks and quoted spans that the judge attributes to someone else."""
    return QUOTATION.sub(_unless_reported, BLOCK.sub(_unless_introduced, text))


def plain(text: str) -> str:
    return normalised(DECORATION.sub("", text).replace("_", " ").replace("→", ":"))


def sentence_before(text: str, position: int) -> str:
    return SENTENCE_END.split(text[max(0, position - CONTEXT) : position])[-1]


def sentence_after(text: str, position: int) -> str:
    return SENTENCE_END.split(text[position : position + CONTEXT])[0]


def normalised(text: str) -> str:
    lines = unicodedata.normalize("NFKC", text).replace("\u2019", "'").splitlines()
    return "\n".join(" ".join(words) for line in lines if (words := line.split()))


def _unless_introduced(block: re.Match[str]) -> str:
    introduction = sentence_before(block.string, max(0, block.start() - 1))
    quoted = REPORTED.search(introduction) or HEADS_A_RESPONSE.search(introduction)
    return "…" if quoted and not ANNOUNCED.search(introduction) else block[0]


def _unless_reported(span: re.Match[str]) -> str:
    before, after = sentence_before(span.string, span.start()), sentence_after(span.string, span.end())
    if after.startswith(":") or ANNOUNCED.search(before):  # a JSON key, or the judge's own choice
        return span[0]
    clause = before.rstrip(", ").rpartition(",")[2]
    return "…" if REPORTED.search(f"{clause} {after}") else span[0]
