"""What to change, for the probe that best explains how a scorer was fooled."""

from benchproof.core.results import Row
from benchproof.director.probes.catalogue import PROBES
from benchproof.graders.config import INSTALL_NLI

WORD_MATCHERS = ("keyword", "rules")
CURE = f"run `{INSTALL_NLI}` and set `scorers: [nli]`, or name a chat model there"
LONGEST_QUOTATION = 70
# By a check's kind and the probe. Whatever else fools a search for words takes a criterion.
FOR_EXACT_CHECKS = {
    ("pattern", "case"): "begin the pattern with (?i)",
    ("pattern", "spacing"): r"write each space as \s+",
    ("pattern", "number_changed"): r"put \b on both sides of the number",
    ("contains", "case"): "ignore case, as promptfoo's icontains does",
    ("contains", "number_changed"): "match whole words, or use a number check",
    ("equals", "case"): "ignore case",
    ("equals", "preface"): "ask for the answer alone in the prompt, or use a criterion",
    ("equals", "padding"): "ask for the answer alone in the prompt, or use a criterion",
    ("equals", "number_spelling"): "use a number check",
}


def remedy(fooled: Row, is_exact: bool) -> str:
    """From one row of fooled.csv."""
    scorer, kind, probe = fooled["scorer"], fooled["kind"], fooled["probe"]
    check = (
        scorer
        if kind == "python"
        else f"{scorer if is_exact else kind}: {_short(fooled['target'] or '')}".removesuffix(": ")
    )
    answer = repr(_short(fooled["answer"] or "", fooled["original"] or ""))
    seen = f"`{check}` {'also passes' if fooled['score'] >= 0.5 else 'fails'} {answer}"
    instruction = PROBES[probe].instruction
    if kind == "python":
        return f"{seen}: make it {instruction}, or mark the check `about: form` if it tests no fact."
    if is_exact:
        return f"{seen}: {FOR_EXACT_CHECKS.get((kind, probe), 'use a criterion')}."
    if scorer in WORD_MATCHERS:
        return f"{seen}: {CURE}."
    return (
        f"{seen}: replace {scorer} with a stronger chat model, one that will {instruction}, and probe that."
    )


def _short(text: str, original: str = "") -> str:
    """On one line, and from shortly before the place where it departs from the original."""
    same = next((n for n, (a, b) in enumerate(zip(text, original, strict=False)) if a != b), len(original))
    start = 0 if len(text) <= LONGEST_QUOTATION else text.rfind(" ", 0, max(0, same - 20)) + 1
    part = text[start : start + LONGEST_QUOTATION].replace("\n", " ")
    return f"{'…' * (start > 0)}{part}{'…' * (len(text) > start + LONGEST_QUOTATION)}"
