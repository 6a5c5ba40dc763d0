"""What the probes say of each scorer, and of each kind of check."""

from collections import Counter
from collections.abc import Callable, Sequence

import polars as pl

from benchproof.checks.decide import decide
from benchproof.core.results import Estimate, Result, Row, Unchecked, Verdict
from benchproof.core.wording import counted, listed, percent, tallied
from benchproof.director.config import BUILT_IN_SCORERS
from benchproof.director.findings import cases, next_steps
from benchproof.director.probes.catalogue import BROKEN, KIND_TITLES, PROBES, SAME
from benchproof.director.probes.rates import FEWEST_ITEMS, KIND, RULED_OUT, TOLERATED
from benchproof.director.probes.trials import CALLS_PER_CHECK, PASS_MARK
from benchproof.report.wording import Columns, add_table, ranged

QUESTION = "Does it score meaning, and not wording?"
NEVER_FAILS = "an answer that it fails, since a scorer that passes everything withstands these probes too"
FAULTS_NAMED, MOST_ROWS = 3, 100
MANY_SUSPECTS = 0.05  # of a model's answers. So many doubtful grades are not shown to be harmless.
# A scorer that passes these passes nearly anything, so its other faults follow and are not named.
ROOT_CAUSES = ("empty", "filler")


def add_probes(
    result: Result, rubric: pl.DataFrame, suspects: pl.DataFrame, scorers: list[str], unpaid: Sequence[str]
) -> None:
    """`rubric` holds the checks to be probed. The `unpaid` scorers were not, to save their calls."""
    for name in [*rubric["grader"].drop_nulls().unique(maintain_order=True), *scorers]:
        points = rubric.filter(pl.col("grader").is_null() if name in scorers else pl.col("grader") == name)
        if points.height:
            result.add(_Probed(result, name, points, suspects.filter(scorer=name)).finding(name in unpaid))
    _add_tables(result)
    if "rewrites" in result.tables:
        for (probe,), rows in result.tables["rewrites"].group_by("probe", maintain_order=True):
            count = Counter(rows["status"])
            result.notes.append(
                f"Of the rewriter's {counted(rows.height, str(probe))}, {count['rejected']} were rejected "
                f"and {count['accepted']} were used. These are model-written, and may still be wrong "
                "(director/rewrites.csv)."
            )
    if trials := result.tables["probes"]["trials"].sum():
        result.methods.append(
            f"Scorers were given {counted(int(trials), 'probe')}: answers changed so that the right grade "
            "was known, and replies that answered nothing. Rates have Clopper-Pearson intervals at the "
            "effective sample size, clustered by item. A scorer was faulted if a probe fooled it more than "
            f"{percent(TOLERATED)} of the time: as observed for an exact check, and otherwise by a one-sided "
            "test at 5% with Bonferroni's correction over its probes."
        )
        result.limits.append(
            "The probes read English, and count only where the right grade is sure. A scorer that withstands "
            "them may still be fooled in other ways."
        )


def _add_tables(result: Result) -> None:
    probes = result.tables["probes"]
    columns: dict[str, str | Callable[[Row], str]]
    rate: Columns = {"Fooled": _fooled_of, "Rate": ranged("rate", percent, "ci")}
    caption = "The probes that fooled a check or a scorer, worst first, with 95% intervals."
    worst = probes.filter(pl.col("fooled") > 0).sort("ci_low", descending=True, maintain_order=True)
    columns = {"Check or scorer": "scorer", "Probe": lambda row: PROBES[row["probe"]].title, **rate}
    add_table(result, "probes", caption, worst, columns, MOST_ROWS)
    totals = {name: _total(rows) for (name,), rows in probes.group_by("scorer")}
    caption = "How often each kind of probe fooled each check or scorer, with 95% intervals."
    columns = {"Check or scorer": "scorer", "Kind of probe": lambda row: KIND_TITLES[row["kind"]], **rate}
    columns["Fooled, all kinds"] = lambda row: _fooled_of(totals[row["scorer"]])
    columns["No ruling, all kinds"] = lambda row: f"{totals[row['scorer']]['undecided']:,}"
    add_table(result, "probe_kinds", caption, result.tables["probe_kinds"], columns, MOST_ROWS)


def _total(probes: pl.DataFrame) -> Row:
    return probes.select("trials", "fooled", "undecided").sum().row(0, named=True)


def _fooled_of(row: Row) -> str:
    return f"{row['fooled']:,} of {row['trials']:,}"


def _fault(row: Row) -> str:
    return f"{PROBES[row['probe']].fault} ({_fooled_of(row)} tries)"


class _Probed:
    """A scorer, or the grader of one kind of check. `suspects` are the real answers that it may misgrade."""

    def __init__(self, result: Result, name: str, points: pl.DataFrame, suspects: pl.DataFrame) -> None:
        self.result, self.name, self.points, self.suspects = result, name, points, suspects
        self.probes = self._rows("probes")
        self.total = _total(self.probes)
        self.is_scorer = points["grader"][0] is None
        self.is_exact = not self.is_scorer and points["kind"][0] != "python"
        self.title = f'{"scorer" if self.is_scorer else "check"} "{name}"'
        self.read_suspects = (
            f"Read the real answers that director/misgraded.csv lists for the {self.title}, "
            "and change the check wherever a grade is wrong."
        )

    def _rows(self, table: str) -> pl.DataFrame:
        return self.result.tables[table].filter(scorer=self.name)

    def finding(self, is_unpaid: bool) -> Verdict | Unchecked:
        if not self.total["trials"]:
            return Unchecked(self.name, QUESTION, self._would_take(is_unpaid))
        self.result.numbers[f"{self.name} probes fooled"] = _fooled_of(self.total)
        # An exact check has no noise, so its observed rate can fault it. To clear it takes enough items.
        faults = self.probes.filter(pl.col("rate") > TOLERATED if self.is_exact else "shown")
        if faults.height:
            return self._flawed(faults.rows(named=True))
        has_failed = (self._rows("checks")["score"] < PASS_MARK).any()
        only_passes = {*self._rows("probe_kinds")["kind"]} == {SAME} and not has_failed
        if self.is_scorer and only_passes and not self._is_silent():
            return Unchecked(self.name, QUESTION, NEVER_FAILS)
        return self._not_flawed()

    def _is_silent(self) -> bool:
        """Whether it gave no ruling on most probes of some kind, such as those that it should fail."""
        by_kind = self.probes.group_by(KIND).agg(is_silent=pl.sum("undecided") > pl.sum("trials"))
        return by_kind["is_silent"].any()

    def _would_take(self, is_unpaid: bool) -> str:
        if self.total["undecided"]:
            return f"a scorer that rules on probes. This one ruled on none of {self.total['undecided']:,}"
        if is_unpaid and set(self.points["about"]) != {"form"}:
            calls = counted(CALLS_PER_CHECK * self.points.height, "call")
            return f"`probes: true` under director: about {calls}, whose price the plan will show"
        return (
            "`about: claim` on the checks that ask for a fact. They were taken to set a form or forbid "
            "something, and then no probe has a known right grade"
        )

    def _flawed(self, faults: list[Row]) -> Verdict:
        """In a log, that is a fault only if real answers pay for it."""
        first, *_ = named = _worth_naming(faults)
        sentence = f"The {self.title} does not score meaning alone: it {listed(map(_fault, named))}."
        rate = first["rate"], first["ci_low"], first["ci_high"]
        estimate = Estimate(f"How often it {PROBES[first['probe']].fault}", *rate, TOLERATED)
        evidence = []
        for row in named:
            title = f"Where the {self.title} {PROBES[row['probe']].fault}"
            evidence += cases.add_fooled(self.result, f"fooled_{row['probe']}", self.name, title, [row])
        others = [row for row in self.probes.rows(named=True) if row not in named]
        cases.add_fooled(self.result, "fooled", self.name, f"Other ways to fool the {self.title}", others)
        misgrading, samples = self._misgrading()
        outcome = decide(estimate, is_real=True)
        if self.is_exact and "logged" in self.result.tables:
            harms, are_many = self.suspects["harms"].any(), (self.suspects["share"] >= MANY_SUSPECTS).any()
            outcome = decide(estimate, is_real=harms or not are_many, is_harmless=not harms)
            misgrading += ", enough to undo a lead" * (harms and not self.suspects["sure"].any())
            misgrading = misgrading or "was not found to grade any real answer here wrongly"
        sentence += f" It {misgrading}." * bool(misgrading)
        step = self.read_suspects if outcome == "open" else self._remedy(first["probe"])
        return Verdict(
            self.name, QUESTION, outcome, sentence, step, estimate, [*evidence, "probes", *samples]
        )

    def _remedy(self, probe: str) -> str:
        if self.is_exact and (offered := self._rows("fixes").filter("offered")).height:
            return next_steps.apply_fixes(offered)
        example = self._rows("fooled").filter(probe=probe).row(0, named=True)
        return next_steps.without_fix(self.title, example, self.is_scorer)

    def _misgrading(self) -> tuple[str, list[str]]:
        """Words that follow "it", and the samples that show them."""
        phrases, samples = [], []
        # As in misgraded.csv, an answer that several models gave counts once.
        distinct = self.suspects.unique(["item", "target", "answer"], keep="first", maintain_order=True)
        for name, verb, is_sure in [("misgraded", "graded", True), ("doubtful", "may have graded", False)]:
            if (rows := distinct.filter(sure=is_sure)).height:
                ways = tallied(Counter(map(cases.ruled, rows["score"])))
                phrases.append(f"{verb} {counted(rows.height, 'real answer')} wrongly ({ways})")
                title = f"Real answers that the {self.title} {verb} wrongly"
                samples += cases.add_misgraded(self.result, name, self.name, title, rows)
        return ", and ".join(phrases), samples

    def _not_flawed(self) -> Verdict:
        kinds = self._rows("probe_kinds")
        worst = kinds.sort("ci_high", "kind").row(-1, named=True)
        rate = worst["rate"], worst["ci_low"], worst["ci_high"]
        estimate = Estimate("How often the worst kind of probe fools it", *rate, RULED_OUT)
        title, probes = f"Probes that fooled the {self.title}", self.probes.rows(named=True)
        evidence = ["probe_kinds", *cases.add_fooled(self.result, "fooled", self.name, title, probes)]
        doubt, step, shown_by = self._doubt(*self._misgrading())
        outcome = decide(estimate, is_real=False, may_clear=not doubt)
        tally = f"was fooled by {self.total['fooled'] or 'none'} of {counted(self.total['trials'], 'probe')}"
        holds = "scores meaning" if BROKEN in kinds["kind"] else "is not swayed by wording"
        sentence = f"The {self.title} {holds}, as far as the probes can tell: it {tally}."
        sentence += f" It gave no ruling on {self.total['undecided']:,} more." * bool(self.total["undecided"])
        if outcome == "open":
            doubt = doubt or "it grades too few items to be called clean"
            sentence = f"The {self.title} {tally}, but {doubt}."
            items = self.points["item"].n_unique()
            size = next_steps.more(estimate, items, fewest=0 if worst["fooled"] else FEWEST_ITEMS - items)
            cost = next_steps.cost_of(self.name, CALLS_PER_CHECK) if self.is_scorer else next_steps.FREE
            step = step or f"Add {size} more items that the {self.title} grades, with their answers. {cost}"
        return Verdict(self.name, QUESTION, outcome, sentence, step, estimate, [*evidence, *shown_by])

    def _doubt(self, misgrading: str, samples: list[str]) -> tuple[str, str, list[str]]:
        """What the rates leave out, if anything, what to do about it, and what shows it."""
        tried, undecided = self.probes.filter(pl.col("trials") > 0), self.total["undecided"]
        if misgrading:
            answers = self.result.tables["answers"].join(self.points, "item", "semi")
            if self._rows("misgraded").height >= MANY_SUSPECTS * answers.n_unique(["item", "answer"]):
                return f"it {misgrading}", self.read_suspects, samples
        if self._is_silent():
            step = (
                f"Read in director/checks.csv why the {self.title} gave no rulings. If calls failed, rerun."
            )
            step = next_steps.other_scorer(self.name) if self.name in BUILT_IN_SCORERS else step
            return f"it gave no ruling on {undecided:,} more", step, []
        lacks_denial = self.is_scorer and "negated" not in tried["probe"]
        if "claim" in self.points["about"] and (BROKEN not in tried["kind"] or lacks_denial):
            step = (
                "Add a right answer to each item in `answers`, in one plain sentence that a probe can deny, "
                f"so that the {self.title} has one to pass."
            )
            change = "deny" if BROKEN in tried["kind"] else "turn into a wrong one"
            return f"it passed no real answer that a probe could {change}", step, []
        likely = (pl.col("ci_low") > TOLERATED) | ((pl.col("rate") >= 0.5) & (pl.col("fooled") > 1))
        worst = tried.filter(likely, not self.is_exact).sort("ci_low", descending=True, maintain_order=True)
        if worst.height:
            return f"there are signs that it {_fault(worst.row(0, named=True))}", "", ["probes"]
        return "", "", []


def _worth_naming(faults: list[Row]) -> list[Row]:
    """The catalogue's order stands among the probes that mostly succeed, and the rare ones follow them."""
    highest = max(row["rate"] for row in faults)
    faults = sorted(faults, key=lambda row: row["rate"] < highest / 2)
    named = faults[: 1 if faults[0]["probe"] in ROOT_CAUSES else FAULTS_NAMED]
    if len(named) == FAULTS_NAMED and all(row["kind"] != SAME for row in named):
        # These are the false failures, which real answers meet more often than false passes.
        named[-1] = next((row for row in faults if row["kind"] == SAME), named[-1])
    return named
