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


def remedy(fooled: Row, fixes: pl.DataFrame | None) -> str:
    """From one row of fooled.csv and, for an exact check, the fixes that were tried on its kind."""
    scorer, kind = fooled["scorer"], fooled["kind"]
    if fixes is not None and fixes["offered"].any():
        offered = fixes.filter("offered")
        before, after, regraded = offered.select("errors_before", "errors_after", "regraded").sum().row(0)
        return (
            f"Change {counted(offered.height, 'check')} as in director/fixes.csv, such as item "
            f"{offered['item'][0]}'s to `{offered['fix'][0]}`. In a trial, that cut their errors on probes "
            f"from {before:,} to {after:,}, and changed {counted(regraded, 'real grade')}. It needs no call."
        )
    check = f"{kind if fixes is None else scorer}: {_short(fooled['target'] or '')}".removesuffix(": ")
    answer = repr(_short(fooled["answer"] or "", fooled["original"] or ""))
    verb = "passes" if fooled["score"] >= PASS_MARK else "fails"
    seen = f"`{scorer if kind == 'python' else check}` {verb} {answer}."
    if kind == "python":
        instruction = PROBES[fooled["probe"]].instruction
        return f"{seen} Make it {instruction}, or mark it `about: form` if it tests no fact, and run again."
    if fixes is None:
        return f"{seen} {other_scorer(scorer)}"
    if kind in ("number", "choice"):
        return f"{seen} No fix is known to do better, so keep it, and read its grades in director/checks.csv."
    return (
        f"{seen} No fix is known to do better. To try a `criterion`, add one beside it and run again "
        "(free with nli). Keep the check until that is clean."
    )


def other_scorer(scorer: str) -> str:
    if scorer in WORD_MATCHERS:
        return f"To try nli, which is free, run `{INSTALL_NLI}` and set `scorers: [nli]`."
    return (
        "To try a stronger chat model, add it to `scorers` and set `probes: true`: "
        f"about {CALLS_PER_CHECK} calls for each criterion."
    )


def more(estimate: Estimate, count: int, precision: float | None = None, fewest: int = 0) -> str:
    """A range. The first number will do with luck, and the second decides four times in five."""
    far = max(abs(end - estimate.margin) for end in (estimate.low, estimate.high) if end is not None)
    sizes = sorted(
        {max(fewest, 0) or more_needed(estimate, count, far), more_needed(estimate, count, precision)}
    )
    return " to ".join(f"{size:,}" for size in sizes)


def cost_of(scorer: str, calls: int) -> str:
    return "that needs no call" if scorer in BUILT_IN_SCORERS else f"about {counted(calls, 'call')} each"


def _short(text: str, original: str = "") -> str:
    """On one line, and from shortly before the place where it departs from the original."""
    same = next((n for n, (a, b) in enumerate(zip(text, original, strict=False)) if a != b), len(original))
    start = 0 if len(text) <= LONGEST_QUOTATION else text.rfind(" ", 0, max(0, same - 20)) + 1
    part = text[start : start + LONGEST_QUOTATION].replace("\n", " ")
    return f"{'…' * (start > 0)}{part}{'…' * (len(text) > start + LONGEST_QUOTATION)}"
