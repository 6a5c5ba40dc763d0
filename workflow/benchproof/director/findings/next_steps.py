"""Next steps. A change is called a fix only if it was tried here. Any other is given as a trial to run."""

import polars as pl

from benchproof.checks.decide import more_needed
from benchproof.core.results import Estimate, Row
from benchproof.core.wording import counted
from benchproof.director.config import BUILT_IN_SCORERS, WORD_MATCHERS
from benchproof.director.probes.catalogue import PROBES
from benchproof.director.probes.trials import CALLS_PER_CHECK, PASS_MARK
from benchproof.graders.config import INSTALL_NLI

LONGEST_QUOTATION = 70
FREE = "Grading them needs no call."


def apply_fixes(offered: pl.DataFrame) -> str:
    first = offered.row(0, named=True)
    before, after, regraded = offered.select("errors_before", "errors_after", "regraded").sum().row(0)
    fix = "a more tolerant pattern" if first["fix"].startswith("pattern:") else f"`{first['fix']}`"
    change = f'Change the check "{first["check"]}" of item {first["item"]} to {fix}'
    change += f", and mend {counted(offered.height - 1, 'more check')}" * (offered.height > 1)
    return (
        f"{change}, as director/fixes.csv says. In a trial, that cut the wrong grades of the probes from "
        f"{before:,} to {after:,}, and changed the grade of {counted(regraded, 'real answer')}. "
        "It costs nothing."
    )


def without_fix(title: str, fooled: Row, is_scorer: bool) -> str:
    """From one row of fooled.csv."""
    verb = "passes" if fooled["score"] >= PASS_MARK else "fails"
    target = f' for the target "{_short(fooled["target"]).rstrip(".")}"' if fooled["target"] else ""
    target = f" in item {fooled['item']}" if fooled["kind"] == "pattern" else target
    seen = f'The {title} {verb} "{_short(fooled["answer"] or "", fooled["original"] or "")}"{target}.'
    if is_scorer:
        return f"{seen} {other_scorer(fooled['scorer'])}"
    if fooled["kind"] == "python":
        return (
            f"{seen} Change the function so that it no longer {PROBES[fooled['probe']].fault}, "
            "or mark the check `about: form` if it tests no fact. Then run again."
        )
    if fooled["kind"] in ("number", "choice"):
        return f"{seen} No fix is known to do better, so keep it, and read its grades in director/checks.csv."
    return (
        f"{seen} No fix is known to do better. Add a `criterion` beside it that says the same in a sentence, "
        "and run again (free with nli). Keep both until the probes find no fault in the criterion's scorer."
    )


def other_scorer(scorer: str) -> str:
    if scorer in WORD_MATCHERS:
        return f"Try nli, a free scorer that reads for meaning: run `{INSTALL_NLI}` and set `scorers: [nli]`."
    return (
        f'Try a chat model that is stronger than the scorer "{scorer}": add it to `scorers` and set '
        f"`probes: true`. That takes about {CALLS_PER_CHECK} calls for each criterion."
    )


def more(estimate: Estimate, count: int, precision: float | None = None, fewest: int = 0) -> str:
    """A range. The first number will do with luck, and the second decides four times in five."""
    far = max(abs(end - estimate.margin) for end in (estimate.low, estimate.high) if end is not None)
    sizes = {max(fewest, 0) or more_needed(estimate, count, far), more_needed(estimate, count, precision)}
    return " to ".join(f"{size:,}" for size in sorted(sizes))


def cost_of(scorer: str, calls: int) -> str:
    return FREE if scorer in BUILT_IN_SCORERS else f"Each takes about {counted(calls, 'call')}."


def _short(text: str, original: str = "") -> str:
    """On one line, and from shortly before the place where it departs from the original."""
    same = next((n for n, (a, b) in enumerate(zip(text, original, strict=False)) if a != b), len(original))
    start = 0 if len(text) <= LONGEST_QUOTATION else text.rfind(" ", 0, max(0, same - 20)) + 1
    part = text[start : start + LONGEST_QUOTATION].replace("\n", " ")
    return f"{'…' * (start > 0)}{part}{'…' * (len(text) > start + LONGEST_QUOTATION)}"
