"""What the study says about its own rubric."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import polars as pl

from benchproof.core.results import Case, Estimate, Exhibit, Result, Tables, Verdict
from benchproof.core.wording import counted, percent
from benchproof.director.findings.mends import CURE, WORD_MATCHERS
from benchproof.director.items import title_of
from benchproof.director.rubric import PLACE
from benchproof.report.wording import Row, add_table, out_of, signed

QUESTION = "Does it agree with the labels?"
EXACT = "exact"
GOOD_ENOUGH, CHANCE = 0.8, 0.5
# What each of the bundled tasks' checks asks, since their targets are bare words.
ASKS = {
    "mentions": "This is in the picture: {}",
    "avoids": "None of these is named: {}",
    "no_on_screen_text": "Nothing legible is on screen.",
    "promise": "The shots show this promise: {}",
}
METHODS = {"keyword": "It matches words.", "rules": "It matches word forms, and minds negation."}


def exact_tasks(checks: pl.DataFrame) -> list[str]:
    """Those with no check for a scorer, so that every scorer's leaderboard is the same."""
    texts = checks.group_by("task").agg(pl.col("text").count())
    return texts.filter(text=0)["task"].to_list()


def or_exact(tables: Tables) -> pl.Expr:
    return (
        pl.when(pl.col("task").is_in(exact_tasks(tables["checks"]))).then(pl.lit(EXACT)).otherwise("scorer")
    )


def lead_scorer(tables: Tables, scorers: list[str], verdicts: Sequence[Verdict] = ()) -> str:
    """The one that the headlines quote: the most accurate on the labels, or else the soundest."""
    accuracy = dict(tables["scorer_accuracy"].select("scorer", "accuracy").rows())
    faulted = {verdict.subject for verdict in verdicts if verdict.outcome == "fault"}

    def merit(name: str) -> tuple[float, ...]:
        board = tables["summary"].filter(scorer=name)
        return (
            not board["scorer_failed"].sum(),
            name != "keyword",
            accuracy.get(name) or 0,
            name not in WORD_MATCHERS,
            name not in faulted,
            -int(board["abstained"].sum()),
        )

    return max(reversed(scorers), key=merit, default="")


def add_accuracy(findings: Result, tables: Tables) -> None:
    overall = tables["scorer_accuracy"].rows(named=True)
    if not overall:
        return
    for row in overall:
        name = row["scorer"]
        findings.numbers[f"{name} accuracy"] = percent(row["accuracy"])
        findings.verdicts.append(_accuracy_verdict(row))
        if row["scorer_failed"]:
            findings.notes.append(
                f"The calls of {name} failed on {counted(row['scorer_failed'], 'labelled check')}. "
                "Its accuracy leaves those out."
            )
    findings.exhibits.append(
        Exhibit(
            "scorer_accuracy",
            "Each scorer on the labelled checks, with exact 95% intervals. Abstaining is not right.",
            ["Scorer", "Check", "Right", "Abstained", "Good text failed", "Bad text passed"],
            [
                [
                    *(row["scorer"], row["check"], out_of(row, "correct", "rows")),
                    *(str(row[name]) for name in ("abstained", "false_fails", "false_passes")),
                ]
                for row in tables["rubric_audit"].rows(named=True)
            ],
        )
    )


def _accuracy_verdict(row: Row) -> Verdict:
    name, low, high = row["scorer"], row["ci_low"], row["ci_high"]
    verdict = partial(Verdict, name, QUESTION, evidence=["scorer_accuracy"])
    if not row["rows"]:
        return verdict("open", f"{name} gave no ruling.", "See the causes in director/labelled_checks.csv.")
    estimate = Estimate("accuracy", row["accuracy"], low, high, GOOD_ENOUGH)
    sentence = f"{name} is right on {percent(row['accuracy'])} of {counted(row['rows'], 'labelled check')}"
    sentence += f" and abstains on {row['abstained']:,}" if row["abstained"] else ""
    if low >= GOOD_ENOUGH:
        return verdict("clean", f"{sentence}.", estimate=estimate)
    if high < GOOD_ENOUGH:
        chance = ", which is no better than chance" if low <= CHANCE else ", which is too few"
        step = (
            f"Use a scorer that reads meaning: {CURE}."
            if name in WORD_MATCHERS
            else "Use a stronger chat model."
        )
        return verdict("fault", f"{sentence}{chance}.", step, estimate)
    more = f"Label {counted(3 * row['rows'], 'more check')} to halve the doubt."
    return verdict(
        "open", f"{sentence}, too few to tell whether it reaches {percent(GOOD_ENOUGH)}.", more, estimate
    )


def add_dependence(findings: Result, tables: Tables) -> None:
    """Whether the choice of scorer changes any ruling, and any ranking."""
    language = tables["checks"].drop_nulls("text")
    shared = language.group_by(PLACE).agg(pl.col("score").count()).filter(pl.col("score") > 1)
    if shared.height:
        disputed = tables["disputes"].n_unique(PLACE) if tables["disputes"].height else 0
        findings.numbers |= {"checks compared": str(shared.height), "checks disputed": str(disputed)}
        findings.headlines.append(
            f"The scorers disagree on {disputed:,} of {counted(shared.height, 'check')} that two decide."
        )
    if (
        language["scorer"].n_unique() > 1
        and language["model"].n_unique() > 1
        and (shared.height or "logged" not in tables)
    ):
        compared = language.n_unique(PLACE)
        findings.verdicts.append(_ranking(tables["rank_changes"], shared, compared, "logged" in tables))
    columns: dict[str, str | Callable[[Row], str]] = {
        "Task": lambda row: title_of(row["task"]),
        "Model": "model_a",
        "Against": "model_b",
    }
    for suffix, heading in (("", "By one scorer"), ("_other", "By another")):
        columns[heading] = partial(_gap, suffix)
    caption = (
        "The pairs of models that two scorers order differently: the first model's score less the second's."
    )
    add_table(findings, "rank_changes", caption, tables["rank_changes"], columns)


def _gap(suffix: str, row: Row) -> str:
    return f"{signed(row[f'gap{suffix}'])} ({row[f'scorer{suffix}']})"


def _ranking(changes: pl.DataFrame, shared: pl.DataFrame, compared: int, is_logged: bool) -> Verdict:
    verdict = partial(Verdict, "the ranking", "Does the ranking of models survive a change of scorer?")
    reversals = changes.filter(change="reversed").sort(
        "established", -pl.col("gap") * pl.col("gap_other"), descending=True, maintain_order=True
    )
    if reversals.is_empty():
        # Scorers that abstain agree cheaply, and exact checks stand under all of them.
        if 2 * shared.height < compared and not is_logged:
            sentence = (
                f"The ranking could not be compared, since only {shared.height:,} of "
                f"{counted(compared, 'check')} were decided by two scorers."
            )
            return verdict(
                "open", sentence, "Add one more scorer that rules on them, such as nli or a chat model."
            )
        ties = ", though one ties models that another tells apart" if changes.height else ""
        return verdict(
            "clean",
            f"On these items, the ranking survives a change of scorer: none reverses another's order{ties}.",
        )
    row = reversals.row(0, named=True)
    first, second = (row["model_a"], row["model_b"])[:: 1 if row["gap"] > 0 else -1]
    sentence = (
        f"The ranking {'depends' if row['established'] else 'may depend'} on the scorer: "
        f"on {title_of(row['task'])}, {row['scorer']} puts {first} above {second} "
        f"and {row['scorer_other']} puts it below."
    )
    if row["established"]:
        step = "Read the checks that the two dispute, and rank by a scorer that has no fault."
        return verdict("fault", sentence, step, evidence=["rank_changes"])
    items = shared.filter(task=row["task"])["item"].n_unique()
    step = f"Add {counted(max(items, 10), 'item')}, to see whether the two orders hold."
    return verdict("open", sentence, step, evidence=["rank_changes"])


def disputed_checks(tables: Tables) -> Iterator[Case]:
    bundled = set(tables["rubric"].filter("bundled")["task"])
    for (task, model, item, check), rulings in tables["disputes"].group_by(PLACE, maintain_order=True):
        rows = rulings.rows(named=True)
        target = next((row["target"] for row in rows if row["target"]), "")
        asks = (
            ASKS[str(check).partition(":")[0]].format(target.replace("|", ", "))
            if task in bundled
            else target
        )
        texts = {"Criterion": asks, "Text": rows[0]["text"]}
        texts |= {f"Scorer {row['scorer']}": _reason(row) for row in rows}
        title = f"{title_of(str(task))} {item}, {check}: {model}"
        yield Case(title, {heading: text for heading, text in texts.items() if text}, subject="the ranking")


def _reason(row: Row) -> str:
    if row["score"] is None:
        return str(row["status"]).replace("_", " ")
    ruling = {1: "Passed", 0: "Failed"}.get(row["score"], f"Gave {row['score']:g}")
    if row["evidence"]:
        return (
            f"{ruling}, on the words \u201c{row['evidence']}\u201d. {METHODS.get(row['scorer'], '')}".strip()
        )
    if row["evidence"] is None:
        return f"{ruling}, as logged."
    if row["scorer"] not in (*METHODS, "nli", "nli_commercial"):
        return f"{ruling}, and quoted nothing."
    found = "breaks" if row["score"] else "meets"
    return f"{ruling}: it found nothing that {found} the criterion. {METHODS.get(row['scorer'], '')}".strip()
