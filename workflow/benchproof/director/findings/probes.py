"""What the probes say of each scorer."""

from collections.abc import Iterator, Sequence

import polars as pl

from benchproof.checks.decide import decide
from benchproof.core.results import Case, Estimate, Result, Row, Tables, Unchecked, Verdict
from benchproof.core.text import shortened
from benchproof.core.wording import counted, listed, percent
from benchproof.director.config import BUILT_IN_SCORERS
from benchproof.director.findings.remedies import cost_of, more, other_scorer, remedy
from benchproof.director.probes import rates
from benchproof.director.probes.catalogue import PROBES
from benchproof.director.probes.rates import FEWEST_ITEMS, RULED_OUT, TOLERATED
from benchproof.director.probes.trials import CALLS_PER_CHECK, PASS_MARK
from benchproof.files.tables import table_of
from benchproof.report.wording import Columns, add_table, with_interval

QUESTION = "Does it score meaning, and not wording?"
READ_THEM = (
    "Read those answers in director/misgraded.csv, and change the check of any that is graded wrongly."
)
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
    # An exact check has no noise, so its observed rate can fault it. To clear it takes enough items.
    is_exact = points["grader"][0] is not None and points["kind"][0] != "python"
    if faults := probes.filter(pl.col("rate") > TOLERATED if is_exact else "shown").rows(named=True):
        return _fooled(scorer, faults, tables, is_exact)

    kinds = tables["probe_kinds"].filter(scorer=scorer)
    worst = kinds.sort("ci_high", "kind").row(-1, named=True)
    estimate = Estimate(
        "fooled by one kind of probe", worst["rate"], worst["ci_low"], worst["ci_high"], RULED_OUT
    )
    doubt, step = _doubt(scorer, points, probes, tables, is_exact)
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
        items = points["item"].n_unique()
        size = more(estimate, items, fewest=0 if worst["fooled"] else FEWEST_ITEMS - items)
        cost = "probing them needs no call" if points["grader"][0] else cost_of(scorer, CALLS_PER_CHECK)
        step = step or f"Add {size} more items with such a check, and their answers: {cost}."
    return Verdict(scorer, QUESTION, outcome, sentence, step, estimate, ["probes"])


def _fooled(scorer: str, faults: list[Row], tables: Tables, is_exact: bool) -> Verdict:
    """In a log, that is a fault only if real answers pay for it."""
    # The catalogue's order stands among the probes that mostly succeed, and the rare ones follow them.
    highest = max(row["rate"] for row in faults)
    first, *_ = faults = sorted(faults, key=lambda row: row["rate"] < highest / 2)
    named = faults[: 1 if first["probe"] in ROOT_CAUSES else FAULTS_NAMED]
    if len(named) == FAULTS_NAMED and all(row["kind"] != "same_meaning" for row in named):
        # These are the false failures, which real answers meet more often than false passes.
        named[-1] = next((row for row in faults if row["kind"] == "same_meaning"), named[-1])
    ways = [f"{PROBES[row['probe']].fault} ({row['fooled']:,} of {row['trials']:,} tries)" for row in named]
    sentence = f"{scorer} does not score meaning alone: it {listed(ways)}."
    estimate = Estimate(
        f"{PROBES[first['probe']].title}: fooled", first["rate"], first["ci_low"], first["ci_high"], TOLERATED
    )
    example = tables["fooled"].filter(scorer=scorer, probe=first["probe"]).row(0, named=True)
    step = remedy(example, tables["fixes"].filter(scorer=scorer) if is_exact else None)
    outcome = decide(estimate, is_real=True)
    if is_exact and "suspects" in tables:
        suspects = tables["suspects"].filter(scorer=scorer)
        harms, are_many = suspects["harms"].any(), (suspects["share"] >= MANY_SUSPECTS).any()
        outcome = decide(estimate, is_real=harms or not are_many, is_harmless=not harms)
        if sure := int(suspects["sure"].sum()):
            sentence += f" It grades {counted(sure, 'real answer')} wrongly."
        elif suspects.height:
            sentence += f" It {_may_misgrade(suspects)}{', enough to undo a lead' * harms}."
        else:
            sentence += " No real answer here was found to be graded wrongly for it."
    elif is_exact and (suspects := tables["misgraded"].filter(scorer=scorer)).height:
        sentence += f" It {_may_misgrade(suspects)}."
    step = READ_THEM if outcome == "open" else step
    return Verdict(scorer, QUESTION, outcome, sentence, step, estimate, ["probes"])


def _may_misgrade(suspects: pl.DataFrame) -> str:
    kinds = {"false failure": suspects.filter(score=0).height, "false pass": suspects.filter(score=1).height}
    counts = [f"{n:,} {kind}{('es' if kind[-1] == 's' else 's') * (n > 1)}" for kind, n in kinds.items() if n]
    return f"may have {listed(counts)} among the real answers"


def _doubt(
    scorer: str, points: pl.DataFrame, probes: pl.DataFrame, tables: Tables, is_exact: bool
) -> tuple[str, str]:
    """What the rates leave out, if anything, and what to do about it."""
    tried = probes.filter(pl.col("trials") > 0)
    if is_exact and (suspects := tables["misgraded"].filter(scorer=scorer)).height:
        answers = tables["answers"].join(points, on="item", how="semi").n_unique(["item", "answer"])
        if suspects.height >= MANY_SUSPECTS * answers:
            return f"it {_may_misgrade(suspects)}", READ_THEM
    if (undecided := int(probes["undecided"].sum())) > int(probes["trials"].sum()):
        step = "Read the causes in director/checks.csv, and run again if calls failed."
        return f"gave no ruling on {undecided:,} more", other_scorer(
            scorer
        ) if scorer in BUILT_IN_SCORERS else step
    if "claim" in points["about"] and "broken_meaning" not in tried["kind"]:
        step = "Add a right answer to each item in `answers`. director/checks.csv says why these failed."
        return "passed no real answer whose meaning could be broken", step
    likely = (pl.col("ci_low") > TOLERATED) | ((pl.col("rate") >= 0.5) & (pl.col("fooled") > 1))
    worst = tried.filter(likely, not is_exact).sort("ci_low", descending=True, maintain_order=True)
    for row in worst.head(1).rows(named=True):
        fault = f"{PROBES[row['probe']].fault} ({row['fooled']} of {row['trials']} tries)"
        return f"it may be that it {fault}", ""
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


def _rewrites(rewrites: pl.DataFrame) -> Iterator[str]:
    for (probe,), rows in rewrites.group_by("probe", maintain_order=True):
        accepted, rejected = (rows.filter(status=status).height for status in ("accepted", "rejected"))
        yield (
            f"Of the rewriter's {counted(rows.height, str(probe))}, {rejected} were rejected and "
            f"{accepted} were used. These are model-written, and may still be wrong (director/rewrites.csv)."
        )


def fooling_answers(tables: Tables) -> Iterator[Case]:
    """Real answers that were graded wrongly, then the shortest probe of each kind that fooled each scorer."""
    real = tables.get("suspects", tables.get("misgraded", table_of("director/misgraded")))
    for row in real.group_by("scorer", "cause", maintain_order=True).head(REAL_SHOWN).rows(named=True):
        whose = f" of {row['model']}" if "model" in row else ""
        title = f"{row['scorer']} {_ruled(row['score'])} a real answer{whose}, though {row['cause']}"
        yield Case(
            f"{title}: {row['item']}",
            {"Target": row["target"], "Answer": shortened(row["answer"])},
            subject=row["scorer"],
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
