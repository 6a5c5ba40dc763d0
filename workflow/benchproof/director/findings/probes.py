"""What the probes say of each scorer."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import ceil
from typing import Any

import polars as pl

from benchproof.core.results import Case, Estimate, Result, Tables, Verdict
from benchproof.core.wording import counted, listed, percent
from benchproof.director.findings.mends import CURE, WORD_MATCHERS, mend
from benchproof.director.probes import rates
from benchproof.director.probes.catalogue import PROBES
from benchproof.director.probes.rates import RULED_OUT, TOLERATED
from benchproof.director.probes.trials import CALLS_PER_CHECK, PASS_MARK
from benchproof.report.wording import Columns, add_table, with_interval

QUESTION = "Does it score meaning, and not wording?"
FAULTS_NAMED = 3
ITEMS_TO_CLEAR = 14
# A scorer that passes these passes nearly anything, so its other faults follow and are not named.
ROOT_CAUSES = ("empty", "filler")


def add_probes(
    findings: Result, tables: Tables, rubric: pl.DataFrame, scorers: Sequence[str], unpaid: Sequence[str]
) -> None:
    """`rubric` holds the checks to be probed. The `unpaid` scorers were not, to save their calls."""
    probes = tables["probes"]
    for scorer in [*rubric["grader"].drop_nulls().unique(maintain_order=True), *scorers]:
        points = rubric.filter(
            pl.col("grader").is_null() if scorer in scorers else pl.col("grader") == scorer
        )
        own = probes.filter(scorer=scorer)
        if own["trials"].sum():
            findings.verdicts.append(_verdict(scorer, points, own, tables))
            findings.numbers[f"{scorer} probes fooled"] = (
                f"{own['fooled'].sum():,} of {own['trials'].sum():,}"
            )
        elif points.height:
            findings.verdicts.append(_untried(scorer, points, own, scorer in unpaid))
    columns: Columns = {
        "Scorer": "scorer",
        "Probe": lambda row: PROBES[row["probe"]].title,
        "Fooled": lambda row: f"{row['fooled']:,} of {row['trials']:,}",
        "Rate": lambda row: with_interval(row, "rate", percent),
    }
    caption = "The probes that fooled a scorer, worst first, with 95% intervals."
    worst = probes.filter(pl.col("fooled") > 0).sort("ci_low", descending=True, maintain_order=True)
    add_table(findings, "probes", caption, worst, columns)
    findings.notes += _rewrites(tables["rewrites"]) if "rewrites" in tables else []
    if trials := probes["trials"].sum():
        findings.methods.append(
            f"Scorers were given {counted(int(trials), 'probe')}: answers changed so that the right grade "
            "was known, and replies that answered nothing. Rates have Clopper-Pearson intervals at the "
            "effective sample size, clustered by item. A scorer was faulted if a probe fooled it more than "
            f"{percent(TOLERATED)} of the time: as observed for an exact check, and otherwise by a one-sided "
            "test at 5% with Bonferroni's correction over its probes."
        )
        findings.limits.append(
            "The probes read English, and count only where the right grade is sure. A scorer that withstands "
            "them may still be fooled in other ways."
        )


def _verdict(scorer: str, points: pl.DataFrame, probes: pl.DataFrame, tables: Tables) -> Verdict:
    # An exact check has no noise, and all of its answers are probed: the rate observed is its rate.
    is_exact = points["grader"][0] is not None and points["kind"][0] != "python"
    faults = probes.filter(pl.col("rate") > TOLERATED if is_exact else "shown").rows(named=True)
    if faults:
        return _fault(scorer, faults, tables["fooled"], is_exact)

    trials = tables["trials"].filter(scorer=scorer)
    whole = rates.overall(trials).row(0, named=True)
    estimate = Estimate("fooled by all probes", whole["share"], whole["ci_low"], whole["ci_high"], TOLERATED)
    tally = f"was fooled by {whole['count'] or 'none'} of {counted(whole['n'], 'probe')}"
    evidence = ["probes"]
    if doubt := _doubt(scorer, points, probes, None if is_exact else trials):
        return Verdict(
            scorer, QUESTION, "open", f"{scorer} {tally}, but {doubt[0]}.", doubt[1], estimate, evidence
        )
    kinds = set(probes.filter(pl.col("trials") > 0)["kind"])
    holds = "scores meaning" if "broken_meaning" in kinds else "is not swayed by wording"
    sentence = f"{scorer} {holds}, as far as the probes can tell: it {tally}."
    return Verdict(scorer, QUESTION, "clean", sentence, estimate=estimate, evidence=evidence)


def _fault(scorer: str, faults: list[dict[str, Any]], fooled: pl.DataFrame, is_exact: bool) -> Verdict:
    # The catalogue's order stands among the probes that mostly succeed, and the rare ones follow them.
    highest = max(row["rate"] for row in faults)
    first, *_ = faults = sorted(faults, key=lambda row: row["rate"] < highest / 2)
    named = faults[: 1 if first["probe"] in ROOT_CAUSES else FAULTS_NAMED]
    ways = [f"{PROBES[row['probe']].fault} ({row['fooled']:,} of {row['trials']:,} tries)" for row in named]
    name = f"{PROBES[first['probe']].title}: fooled"
    return Verdict(
        scorer,
        QUESTION,
        "fault",
        f"{scorer} does not score meaning alone: it {listed(ways)}.",
        mend(fooled.filter(scorer=scorer, probe=first["probe"]).row(0, named=True), is_exact),
        Estimate(name, first["rate"], first["ci_low"], first["ci_high"], TOLERATED),
        ["probes"],
    )


def _doubt(
    scorer: str, points: pl.DataFrame, probes: pl.DataFrame, trials: pl.DataFrame | None
) -> tuple[str, str] | None:
    """Why a scorer with no fault shown is not cleared, and what to do. Exact checks need no `trials`."""
    tried, items = probes.filter(pl.col("trials") > 0), points["item"].n_unique()
    if (undecided := int(probes["undecided"].sum())) > int(probes["trials"].sum()):
        return f"gave no ruling on {undecided:,} more", _for_silence(scorer)
    if "claim" in points["about"] and "broken_meaning" not in tried["kind"]:
        step = "Add an answer that it passes to each item, and read director/checks.csv for why these failed."
        return "passed no real answer whose meaning could be broken", step
    if trials is None:
        return None
    more = f"Add {counted(max(items, ITEMS_TO_CLEAR - items), 'item')} with such checks, and read its cases."
    likely = (pl.col("ci_low") > TOLERATED) | ((pl.col("rate") >= 0.5) & (pl.col("fooled") > 1))
    if (suspect := tried.filter(likely).sort("ci_low", descending=True, maintain_order=True)).height:
        row = suspect.row(0, named=True)
        tries = f"{row['fooled']} of {row['trials']} tries"
        return f"it may be that it {PROBES[row['probe']].fault} ({tries})", more
    widest = rates.bounds(trials).sort("bound").row(-1, named=True)
    if widest["bound"] < RULED_OUT:
        return None
    if widest["share"] < TOLERATED:
        # The bound nears the rate about as the root of the number of items, and faster from a rate of 0.
        ratio = (widest["bound"] - widest["share"]) / (RULED_OUT - widest["share"])
        needed = ceil(items * ratio**2) if widest["share"] else max(ceil(items * ratio), ITEMS_TO_CLEAR)
        more = f"Add about {counted(max(needed - items, 1), 'item')} with such checks."
    return f"the items are too few to rule out that up to {percent(widest['bound'])} of one kind would", more


def _untried(scorer: str, points: pl.DataFrame, probes: pl.DataFrame, is_unpaid: bool) -> Verdict:
    verdict = partial(Verdict, scorer, QUESTION, "open")
    if undecided := int(probes["undecided"].sum()):
        return verdict(
            f"{scorer} gave no ruling on any of {counted(undecided, 'probe')}.", _for_silence(scorer)
        )
    if not is_unpaid or set(points["about"]) == {"form"}:
        return verdict(
            f"No probe has a sure grade for the checks of {scorer}, which seem to set a form or to forbid.",
            "Give `about: claim` to those that ask for a fact. director/rubric.csv shows how each was read.",
        )
    calls = CALLS_PER_CHECK * points.height
    return verdict(
        f"{scorer} was not probed, since that takes calls.",
        f"Set `probes: true` under director: about {counted(calls, 'call')}, which the plan prices.",
    )


def _for_silence(scorer: str) -> str:
    if scorer in WORD_MATCHERS:
        return f"Use a scorer that reads meaning: {CURE}."
    return "See the causes in director/checks.csv. Finish any failed calls, or use a scorer that can rule."


def _rewrites(rewrites: pl.DataFrame) -> Iterator[str]:
    for (probe,), rows in rewrites.group_by("probe", maintain_order=True):
        accepted, rejected = (rows.filter(status=status).height for status in ("accepted", "rejected"))
        yield (
            f"Of the rewriter's {counted(rows.height, str(probe))}, {rejected} were rejected and "
            f"{accepted} were used. These are model-written, and may still be wrong (director/rewrites.csv)."
        )


def fooling_answers(tables: Tables) -> Iterator[Case]:
    """The shortest for each scorer and probe."""
    firsts = tables["fooled"].unique(["scorer", "probe"], keep="first", maintain_order=True)
    for row in firsts.sort("scorer", rates.ORDER).iter_rows(named=True):
        check = f"{row['kind']}: {row['target']}" if row["target"] else row["check"]
        altered = f"{'Altered answer' if row['original'] else 'Reply'}, {_ruled(row['score'])}"
        texts, changed = {"Check": check}, []
        if row["original"]:
            changed = [f"Real answer, {_ruled(row['score_before'])}", altered]
            texts[changed[0]] = row["original"]
        texts[altered] = row["answer"] or "(nothing at all)"
        if row["evidence"]:
            texts["What it relied on"] = row["evidence"]
        title = f"{row['scorer']} {PROBES[row['probe']].fault}: {row['item']}, {row['check']}"
        yield Case(title, texts, subject=row["scorer"], changed=changed)


def _ruled(score: float) -> str:
    return "passed" if score >= PASS_MARK else "failed"
