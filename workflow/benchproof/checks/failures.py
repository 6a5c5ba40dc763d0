"""Whose failure a missing grade is, what it does to a score, and whether a log bears out its figure."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from benchproof.checks.comparison import Board
from benchproof.checks.decide import decide
from benchproof.core.data import MODEL_FAILURES, Data
from benchproof.core.results import OUTCOMES, Estimate, Result, Verdict
from benchproof.core.scale import Scale
from benchproof.core.wording import counted, listed
from benchproof.sources.run import agree
from benchproof.sources.runs import grouped
from benchproof.stats.reducers import reducer_named

WHOLE = "Is the log whole, and do its rows give the tool's figure?"
HARNESS = "Does the reported score hide failed calls or grades?"
MODEL = "Did the model give an answer to grade?"
MATTERS = 0.01  # So many failed answers can move a score by a point.
EVIDENCE = ("leaderboard",)
HARNESS_FAILURES = {
    "error": "failed in the call",
    "grader_failed": "met a grader that failed",
    "ungraded": "never got a grade",
    "out_of_range": "got a grade outside the scale",
}
MEANS = {"", "accuracy", "mean", "acc", "acc_norm", "exact_match", "pass rate", "rating", "perplexity", "all"}


@dataclass(frozen=True)
class RunAccount:
    """What became of one run's answers."""

    row: Mapping[str, Any]  # of `Board.table`
    statuses: Counter[str]
    scale: Scale
    is_alone: bool  # Its task is the only one, and needs no naming.

    @property
    def model(self) -> str:
        return str(self.row["model"])

    @property
    def answers(self) -> str:
        return f"{self.model}'s {counted(self.statuses.total(), 'answer')}{self.where('to')}"

    def where(self, word: str = "on") -> str:
        return "" if self.is_alone else f" {word} {self.row['task']}"

    def shown(self, column: str) -> str:
        return self.scale.score(self.row[column])

    def share(self, column: str) -> float:
        return float(self.row[column] / max(self.statuses.total(), 1))

    @property
    def lost(self) -> float:
        return self.share("left_out") + self.share("unanswered")

    @property
    def difference(self) -> str:
        """Why the score is not the tool's. Empty if it is."""
        row = self.row
        if row["aggregation"] == "corpus":
            return f"{row['metric']} is taken over all the answers at once, so no item has a score"
        if row["tool_score"] is None or agree(row["score"], row["tool_score"]):
            return ""
        if row["is_partial"]:
            return f"the log holds {row['rows_found']:,} of its {counted(row['rows_expected'], 'answer')}"
        if row["unexplained"]:
            if row["rows_found"] > row["rows_expected"]:
                return (
                    f"the log holds {row['rows_found']:,} answers, "
                    f"and its figure is of {row['rows_expected']:,}"
                )
            if reducer_named(row["reducer"], pl.col("score")) is None:
                return f"its reducer, {row['reducer']}, is the task's own code"
            if (row["metric"] or "") not in MEANS:
                return f"the cause is unknown, though its metric, {row['metric']}, may be no mean"
            return "the cause is unknown"
        if row["counted_by_tool"]:
            return f"the tool scores {counted(row['counted_by_tool'], 'answer')} that got no sound grade"
        if self.statuses["empty"] and not row["higher_is_better"]:
            return "the tool gives an empty answer the best grade, and here it gets the worst"
        if row["unanswered"] and row["recomputed"] is not None and row["tool"] == "Inspect AI":
            return "the tool leaves out answers that the model failed to give"
        return "the tool counts every answer, and here an item counts once however often it was asked"


def accounts_of(board: Board, is_alone: bool) -> list[RunAccount]:
    statuses = {model: Counter[str]() for model in board.runs["model"]}
    for model, status, count in board.answers.group_by("model", "status").len().sort("status").rows():
        statuses[model][status] = count
    rows = board.table.iter_rows(named=True)
    return [RunAccount(row, statuses[row["model"]], board.scale, is_alone) for row in rows]


def verdicts_on(accounts: Sequence[RunAccount], margin: float) -> Iterator[Verdict]:
    """For each model and question, the verdict on its worst task. Nothing is clean in a doubtful log."""
    questions: list[Callable[[RunAccount], Verdict | None]] = [
        _whole,
        lambda each: _harness(each, margin),
        _model,
    ]
    for own in grouped(accounts, lambda each: each.model):
        tasks = [each for each in own if not each.row["members"]]
        groups = [each for each in own if each.row["members"]]
        # Among many tasks, some will have a failure or two. Their group then speaks for them.
        in_group = {task for each in groups for task, _ in json.loads(each.row["members"])}
        apart = [each for each in tasks if each.row["task"] not in in_group or each.lost >= margin]
        whole, harness, unanswered = (
            _worst([verdict for each in (own if ask is _whole else apart + groups) if (verdict := ask(each))])
            for ask in questions
        )
        yield from filter(None, [whole, harness, unanswered])
        if not whole and not harness and (graded := [each for each in tasks if each.row["answers"]]):
            yield _all_graded(own[0].model, graded)


def _worst(verdicts: Sequence[Verdict]) -> Verdict | None:
    if not verdicts:
        return None
    worst = min(
        verdicts,
        key=lambda each: (OUTCOMES.index(each.outcome), -each.estimate.value if each.estimate else 0),
    )
    others = f" The like holds on {counted(len(verdicts) - 1, 'other task')}." if verdicts[1:] else ""
    return replace(worst, sentence=worst.sentence + others)


def _whole(account: RunAccount) -> Verdict | None:
    row, log = account.row, f"The log of {account.model}{account.where()}"
    figure = "" if row["tool_score"] is None else f" The tool's figure is {account.shown('tool_score')}"
    if row["is_partial"] or row["unfinished"]:
        found = f"holds {row['rows_found']:,} of its {counted(row['rows_expected'], 'answer')}"
        sentence = f"{log} {found if row['is_partial'] else 'did not finish: ' + row['unfinished']}."
        if account.difference and row["score"] is not None:
            sentence += f"{figure}, and these give {account.shown('score')}."
        step = "Finish the run, or copy the whole log, and audit it again."
        return Verdict(account.model, WHOLE, "open", sentence, step, evidence=EVIDENCE)
    if row["unexplained"]:
        sentence = (
            f"{log} says {account.shown('tool_score')}, but its rows give "
            f"{account.shown('recomputed')}: {account.difference}."
        )
        step = (
            "Find out how the task works out its figure, and whether the log was edited, "
            "before quoting either."
        )
        return Verdict(account.model, WHOLE, "open", sentence, step, evidence=EVIDENCE)
    return None


def _harness(account: RunAccount, margin: float) -> Verdict | None:
    row, share = account.row, account.share("left_out")
    strays = account.statuses["out_of_range"]
    # One grade of 10 among 0s and 1s weighs as much as ten others.
    moved = abs(row["tool_score"] - row["score"]) if strays and row["score"] is not None else 0
    estimate = Estimate("failed answers", max(share, moved), None, None, MATTERS)
    if decide(estimate) == "clean":
        return None
    kinds = {
        status: count for status, count in account.statuses.items() if status not in ("ok", *MODEL_FAILURES)
    }
    causes = [
        f"{count:,} {HARNESS_FAILURES.get(status, f'ended as {status}')}" for status, count in kinds.items()
    ]
    sentence = f"Of {account.answers}, {listed(causes)}"
    step = (
        f"Run or grade {'that answer' if row['left_out'] == 1 else 'those answers'} again before "
        "quoting the score."
    )
    is_off = False
    if row["score"] is None:
        sentence += ", so it has no score."
    elif not row["counted_by_tool"] or row["is_partial"] or row["unexplained"] or not account.difference:
        sentence += f", so its score of {account.shown('score')} rests on the rest."
    else:
        sentence += (
            f". The tool counts them, for {account.shown('tool_score')}; "
            f"without them it is {account.shown('score')}."
        )
        is_off = abs(row["tool_score"] - row["score"]) > margin * account.scale.span
        is_off |= not row["ci_low"] <= row["tool_score"] <= row["ci_high"]
    return Verdict(account.model, HARNESS, decide(estimate, is_off), sentence, step, estimate, EVIDENCE)


def _model(account: RunAccount) -> Verdict | None:
    row, share = account.row, account.share("unanswered")
    estimate = Estimate("unanswered", share, None, None, MATTERS)
    if (outcome := decide(estimate, is_real=False)) == "clean":
        return None
    kinds = Counter[str]()
    for status, words in MODEL_FAILURES.items():
        kinds[words] += account.statuses[status]
    causes = listed(f"{count:,} came back {words}" for words, count in kinds.items() if count)
    rest = (
        "" if row["score_answered"] is None else f"; on the rest it scores {account.shown('score_answered')}"
    )
    sentence = f"Of {account.answers}, {causes}. They count as wrong, for {account.shown('score')}{rest}."
    step = (
        "The cap or the limit may be the cause: raise it, and run those items again."
        if account.statuses["cut_off"] or account.statuses["limit"]
        else "Read some of them in the report. If they hold a right answer, correct the prompt or the grader."
    )
    return Verdict(account.model, MODEL, outcome, sentence, step, estimate, EVIDENCE)


def _all_graded(model: str, accounts: Sequence[RunAccount]) -> Verdict:
    failed = sum(each.row["left_out"] for each in accounts)
    total = sum(each.statuses.total() for each in accounts)
    sentence = (
        f"All{f' but {failed:,}' if failed else ''} of {model}'s {counted(total, 'answer')} were graded."
    )
    return Verdict(
        model,
        HARNESS,
        "clean",
        sentence,
        "",
        Estimate("failed answers", failed / total, None, None, MATTERS),
        EVIDENCE,
    )


def withhold_clean(result: Result, data: Data) -> None:
    """Rows that do not give their log's own figure may have been misread, so they can clear nothing."""
    whole = data.runs.filter(pl.col("rows_found") >= pl.col("rows_expected")).drop_nulls(
        ["tool_score", "recomputed"]
    )
    if not all(agree(*figures) for figures in whole.select("tool_score", "recomputed").rows()):
        result.verdicts = [each for each in result.verdicts if each.outcome != "clean"]
        result.limits.append("Nothing is called clean here, since a log's rows do not give its own figure.")
