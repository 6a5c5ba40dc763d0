"""What the probes say of each scorer."""

from collections.abc import Iterator, Sequence

import polars as pl

from benchproof.checks.decide import decide, more_needed
from benchproof.core.results import Case, Estimate, Result, Row, Tables, Unchecked, Verdict
from benchproof.core.text import shortened
from benchproof.core.wording import counted, listed, percent
from benchproof.director.findings.remedies import CURE, WORD_MATCHERS, remedy
from benchproof.director.probes import rates
from benchproof.director.probes.catalogue import PROBES
from benchproof.director.probes.rates import RULED_OUT, TOLERATED
from benchproof.director.probes.trials import CALLS_PER_CHECK, PASS_MARK
from benchproof.report.wording import Columns, add_table, with_interval

QUESTION = "Does it score meaning, and not wording?"
FAULTS_NAMED, REAL_SHOWN = 3, 10
MANY_SUSPECTS = 0.05  # of a model's answers. So many doubtful grades are not shown to be harmless.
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
            findings.add(_untried(scorer, points, own, scorer in unpaid))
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
    if faults := probes.filter(pl.col("rate") > TOLERATED if is_exact else "shown").rows(named=True):
        return _fooled(scorer, faults, tables, is_exact)

    kinds = tables["probe_kinds"].filter(scorer=scorer)
    worst = kinds.sort("rate" if is_exact else "ci_high", "kind").row(-1, named=True)
    low, high = (None, None) if is_exact else (worst["ci_low"], worst["ci_high"])
    estimate = Estimate("fooled by one kind of probe", worst["rate"], low, high, RULED_OUT)
    doubt, step = _doubt(scorer, points, probes, is_exact)
    outcome = decide(estimate, is_real=False, may_clear=not doubt)
    tally = (
        f"was fooled by {kinds['fooled'].sum() or 'none'} of {counted(int(kinds['trials'].sum()), 'probe')}"
    )
    holds = "scores meaning" if "broken_meaning" in kinds["kind"] else "is not swayed by wording"
    sentence = f"{scorer} {holds}, as far as the probes can tell: it {tally}."
    if outcome == "open":
        doubt = (
            doubt
            or f"the items are too few to rule out that up to {percent(worst['ci_high'])} of one kind would"
        )
        sentence = f"{scorer} {tally}, but {doubt}."
        step = (
            step
            or f"Add about {counted(more_needed(estimate, points['item'].n_unique()), 'item')} with "
            "such checks."
        )
    return Verdict(scorer, QUESTION, outcome, sentence, step, estimate, ["probes"])


def _fooled(scorer: str, faults: list[Row], tables: Tables, is_exact: bool) -> Verdict:
    """In a log, that is a fault only if real answers pay for it."""
    # The catalogue's order stands among the probes that mostly succeed, and the rare ones follow them.
    highest = max(row["rate"] for row in faults)
    first, *_ = faults = sorted(faults, key=lambda row: row["rate"] < highest / 2)
    named = faults[: 1 if first["probe"] in ROOT_CAUSES else FAULTS_NAMED]
    ways = [f"{PROBES[row['probe']].fault} ({row['fooled']:,} of {row['trials']:,} tries)" for row in named]
    sentence = f"{scorer} does not score meaning alone: it {listed(ways)}."
    estimate = Estimate(
        f"{PROBES[first['probe']].title}: fooled", first["rate"], first["ci_low"], first["ci_high"], TOLERATED
    )
    step = remedy(tables["fooled"].filter(scorer=scorer, probe=first["probe"]).row(0, named=True), is_exact)
    if not (is_exact and "suspects" in tables):
        return Verdict(scorer, QUESTION, decide(estimate, is_real=True), sentence, step, estimate, ["probes"])
    suspects = tables["suspects"].filter(scorer=scorer)
    harms, are_many = suspects["harms"].any(), (suspects["share"] >= MANY_SUSPECTS).any()
    outcome = decide(estimate, is_real=harms or not are_many, is_harmless=not harms)
    if sure := int(suspects["sure"].sum()):
        sentence += f" It grades {counted(sure, 'real answer')} wrongly."
    elif suspects.height:
        sentence += (
            f" It may grade {counted(suspects.height, 'real answer')} "
            f"wrongly{', enough to undo a lead' * harms}."
        )
    else:
        sentence += " No real answer here was found to be graded wrongly for it."
    step = (
        "Read those answers in the report, and see whether their grades are right."
        if outcome == "open"
        else step
    )
    return Verdict(scorer, QUESTION, outcome, sentence, step, estimate, ["probes"])


def _doubt(scorer: str, points: pl.DataFrame, probes: pl.DataFrame, is_exact: bool) -> tuple[str, str]:
    """What the rates leave out, if anything, and what to do about it."""
    tried = probes.filter(pl.col("trials") > 0)
    if (undecided := int(probes["undecided"].sum())) > int(probes["trials"].sum()):
        return f"gave no ruling on {undecided:,} more", _for_silence(scorer)
    if "claim" in points["about"] and "broken_meaning" not in tried["kind"]:
        step = "Add an answer that it passes to each item, and read director/checks.csv for why these failed."
        return "passed no real answer whose meaning could be broken", step
    likely = (pl.col("ci_low") > TOLERATED) | ((pl.col("rate") >= 0.5) & (pl.col("fooled") > 1))
    suspects = tried.filter(likely, not is_exact).sort("ci_low", descending=True, maintain_order=True)
    for row in suspects.head(1).rows(named=True):
        return (
            f"it may be that it {PROBES[row['probe']].fault} ({row['fooled']} of {row['trials']} tries)",
            "",
        )
    return "", ""


def _untried(scorer: str, points: pl.DataFrame, probes: pl.DataFrame, is_unpaid: bool) -> Unchecked:
    if undecided := int(probes["undecided"].sum()):
        takes = f"a scorer that rules on probes, where this one ruled on none of {undecided:,}"
    elif not is_unpaid or set(points["about"]) == {"form"}:
        takes = (
            "`about: claim` on the checks that ask for a fact. "
            "In director/rubric.csv they set a form or forbid, so no probe has a sure grade"
        )
    else:
        takes = (
            f"`probes: true` under director: about {counted(CALLS_PER_CHECK * points.height, 'call')}, "
            "which the plan prices"
        )
    return Unchecked(scorer, QUESTION, takes)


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
    """Real answers that were graded wrongly, then the shortest probe of each kind that fooled each scorer."""
    for row in (
        tables["suspects"].group_by("scorer", "cause", maintain_order=True).head(REAL_SHOWN).rows(named=True)
        if "suspects" in tables
        else []
    ):
        title = (
            f"{row['scorer']} {_ruled(row['score'])} a real answer of {row['model']}, though {row['cause']}: "
            f"{row['item']}"
        )
        yield Case(
            title, {"Target": row["target"], "Answer": shortened(row["answer"])}, subject=row["scorer"]
        )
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
