"""Whose failure a missing grade is, what it does to a score, and whether a log bears out its figure."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import polars as pl

from benchproof.checks.cases import TEXTS, cases_in, each_gets
from benchproof.checks.claims import Standing
from benchproof.checks.comparison import Board
from benchproof.checks.decide import decide, urgency
from benchproof.core.data import MODEL_FAILURES, PLAIN_TABLE, Data
from benchproof.core.grouping import grouped
from benchproof.core.results import Estimate, Result, Row, Verdict
from benchproof.core.wording import counted, listed, percent
from benchproof.sources.run import agree
from benchproof.stats.reducers import reducer_named

WHOLE = "Is the log complete, and does it match the reported score?"
HARNESS = "Does the reported score hide failed calls or grades?"
MODEL = "Did the model give an answer to grade?"
ADD_ROWS = "Add the rows that {} lacks. Where it gave no answer, give it the worst score."
RAISE_CAP = "Raise the token cap or the limit that stopped some answers, and audit a whole new run instead."
MATTERS = 0.01  # So many failed answers can move a score by a point.
TABLE, COUNTS = "scores/failures.csv", "leaderboard.csv"
HARNESS_FAILURES = {
    "error": "had a failed call",
    "grader_failed": "had a failed grading",
    "ungraded": "never got a grade",
    "out_of_range": "got a grade outside the scale",
}
# By whose failure they are, the name and title of each sample of answers.
SAMPLES = {
    "harness": ("left_out", "Answers whose call or grade failed"),
    "model": ("unanswered", "Replies with no answer to grade"),
}
MEANS = {"", "accuracy", "mean", "acc", "acc_norm", "exact_match", "pass rate", "rating", "perplexity", "all"}


@dataclass(frozen=True)
class RunAccount:
    """What became of one run's answers."""

    board: Board
    row: Row  # of `Board.table`
    statuses: Counter[str]
    name: str  # the model, and its task if there are several
    is_settled: bool  # whether every lead that it has or suffers holds

    def shown(self, column: str) -> str:
        return self.board.scale.score(self.row[column])

    def share(self, column: str) -> float:
        return float(self.row[column] / max(self.statuses.total(), 1))

    @property
    def answers(self) -> str:
        return f"the {counted(self.statuses.total(), 'answer')} of {self.name}"

    @property
    def difference(self) -> str:
        """Why the score is not the tool's. Empty if it is."""
        row, found, expected = self.row, self.row["rows_found"], self.row["rows_expected"]
        if row["aggregation"] == "corpus":
            return f"{row['metric']} is taken over all the answers at once, so no item has a score"
        if row["tool_score"] is None or agree(row["score"], row["tool_score"]):
            return ""
        if row["is_partial"]:
            return f"the log holds {found:,} of its {counted(expected, 'answer')}"
        if row["unexplained"]:
            if found > expected:
                return f"the log holds {found:,} answers, and its figure is of {expected:,}"
            if reducer_named(row["reducer"], pl.col("score")) is None:
                return f"its reducer, {row['reducer']}, is the task's own code"
            if (row["metric"] or "") not in MEANS:
                return f"the cause is unknown, though its metric, {row['metric']}, may not be a mean"
            return "the cause is unknown"
        if row["counted_by_tool"]:
            return (
                f"that figure counts {counted(row['counted_by_tool'], 'answer')} whose call or grade failed"
            )
        if found > self.statuses.total():
            return "one run had calls that failed, and a later run made them again"
        if row["skipped_by_tool"]:
            repeats = ", and counts each repeat of an item" * (row["answers"] > row["items"])
            return f"that figure leaves out answers that the model failed to give{repeats}"
        if self.statuses["empty"] and not row["higher_is_better"]:
            return "that figure gives an empty answer the best grade, and here it gets the worst"
        return "that figure counts every answer, and here an item counts once however often it was asked"


def accounts_of(board: Board, standing: Standing, is_alone: bool) -> Iterator[RunAccount]:
    statuses = {model: Counter[str]() for model in board.runs["model"]}
    for model, status, count in board.answers.group_by("model", "status").len().sort("status").rows():
        statuses[model][status] = count
    settled = (standing.holds | standing.holds.T).sum(1) >= len(standing.order) - 1
    for row, is_settled in zip(board.table.iter_rows(named=True), settled.tolist(), strict=True):
        name = row["model"] if is_alone else f"{row['model']} on {board.task}"
        yield RunAccount(board, row, statuses[row["model"]], name, is_settled)


def check_failures(result: Result, accounts: Sequence[RunAccount], margin: float) -> None:
    """For each model and question, the verdict on its worst task. Nothing is clean in a doubtful log."""
    models = [*grouped(accounts, lambda each: each.row["model"])]
    for own in models:
        tasks = [each for each in own if not each.row["members"]]
        groups = [each for each in own if each.row["members"]]
        # Among many tasks, some will have a failure or two. Their group then speaks for them.
        in_group = {task for each in groups for task, _ in json.loads(each.row["members"])}
        apart = [
            each
            for each in tasks
            if each.row["task"] not in in_group or each.share("left_out") + each.share("unanswered") >= margin
        ]
        found = {
            "log": [(verdict, each) for each in own if (verdict := _whole(each, margin))],
            "harness": [(verdict, each) for each in apart + groups if (verdict := _harness(each, margin))],
            "model": [(verdict, each) for each in apart + groups if (verdict := _unanswered(each))],
        }
        for whose, verdicts in found.items():
            if verdicts:
                worst, account = min(verdicts, key=lambda pair: urgency(pair[0]))
                others = f" The same happens on {counted(len(verdicts) - 1, 'other task')}."
                result.add(replace(worst, sentence=worst.sentence + others) if verdicts[1:] else worst)
                if whose in SAMPLES:
                    _add_sample(result, account, whose, each_gets(len(models)))
        if not found["log"] and not found["harness"]:
            result.add(_all_graded([each for each in tasks if each.row["answers"]]))


def _add_sample(result: Result, account: RunAccount, whose: str, most: int) -> None:
    (name, title), model = SAMPLES[whose], account.row["model"]
    rows = account.board.answers.filter(model=model, failure=whose)
    # Each kind of failure in turn.
    shown = rows.sort(pl.int_range(pl.len()).over("status"), maintain_order=True)
    cases = cases_in(shown, TEXTS | {"Cause": "detail"}, lambda row: row["status"].replace("_", " "), most)
    result.add_sample(name, model, title, cases, rows.height, TABLE)


def _whole(account: RunAccount, margin: float) -> Verdict | None:
    row, log, tools = account.row, f"The log of {account.name}", account.shown("tool_score")
    if row["is_partial"] or row["unfinished"]:
        found = f"holds {row['rows_found']:,} of its {counted(row['rows_expected'], 'answer')}"
        sentence = f"{log} {found if row['is_partial'] else 'did not finish: ' + row['unfinished']}."
        if account.difference and row["score"] is not None:
            sentence += f" The tool's figure is {tools}, and these give {account.shown('score')}."
        step = "Finish the run, or copy the whole log, and audit it again."
    elif row["unexplained"]:
        sentence = (
            f"{log} says {tools}, but its rows give {account.shown('recomputed')}: {account.difference}."
        )
        step = "Before quoting a score, find out how the task computes it, and whether the log was edited."
    elif row["lacking"] > margin:
        sentence = (
            f"{account.name} lacks {percent(row['lacking'])} of the rows that other models have. If it "
            "failed on those, its score is too good."
        )
        step = ADD_ROWS.format(row["model"])
    else:
        return None
    return Verdict(row["model"], WHOLE, "open", sentence, step, evidence=[COUNTS])


def _harness(account: RunAccount, margin: float) -> Verdict | None:
    row, statuses, score = account.row, account.statuses, account.shown("score")
    # One grade of 10 among 0s and 1s weighs as much as ten others.
    moved = abs(row["tool_score"] - row["score"]) if statuses["out_of_range"] and row["answers"] else 0
    estimate = Estimate("Failed calls and grades", max(account.share("left_out"), moved), None, None, MATTERS)
    if decide(estimate) == "clean":
        return None
    causes = listed(
        f"{count:,} {HARNESS_FAILURES.get(status, f'ended as {status}')}"
        for status, count in statuses.items()
        if status not in ("ok", *MODEL_FAILURES)
    )
    sentence, is_off = f"Of {account.answers}, {causes}", False
    if row["score"] is None:
        sentence += ", so it has no score."
    elif not row["counted_by_tool"] or row["is_partial"] or row["unexplained"] or not account.difference:
        sentence += f", so its score of {score} uses only the others."
    else:
        sentence += (
            f". The tool counts them and reports {account.shown('tool_score')}. The rest give {score}."
        )
        is_off = abs(row["tool_score"] - row["score"]) > margin * account.board.scale.span
        is_off |= not row["ci_low"] <= row["tool_score"] <= row["ci_high"]
    step = "Repeat the failed calls and grades before you quote the score."
    is_harmless = estimate.value < margin and account.is_settled and not is_off
    sentence += " They are too few to change its place." * is_harmless
    outcome = decide(estimate, is_off or is_harmless, is_harmless)
    return Verdict(row["model"], HARNESS, outcome, sentence, step, estimate, [COUNTS, "left_out"])


def _unanswered(account: RunAccount) -> Verdict | None:
    row, statuses = account.row, account.statuses
    estimate = Estimate("Replies with no answer", account.share("unanswered"), None, None, MATTERS)
    if (outcome := decide(estimate, is_real=False)) == "clean":
        return None
    kinds = Counter(MODEL_FAILURES[status] for status in statuses.elements() if status in MODEL_FAILURES)
    causes = listed(f"{count:,} came back {words}" for words, count in kinds.items())
    rest = f"; on the rest it scores {account.shown('score_answered')}" * (row["score_answered"] is not None)
    sentence = (
        f"Of {account.answers}, {causes}. They count as wrong, which gives {account.shown('score')}{rest}."
    )
    step = "Read the replies with no answer. If some do hold one, correct the prompt or the grader."
    if statuses["cut_off"] or statuses["limit"]:
        step = RAISE_CAP
    elif statuses["refused"] == row["unanswered"]:
        step = "Quote the share of refusals beside the score. If a filter caused them, run without it."
    return Verdict(row["model"], MODEL, outcome, sentence, step, estimate, [COUNTS, "unanswered"])


def _all_graded(accounts: Sequence[RunAccount]) -> Verdict | None:
    if not accounts:
        return None
    model, failed = accounts[0].row["model"], sum(each.row["left_out"] for each in accounts)
    total = sum(each.statuses.total() for each in accounts)
    sentence = (
        f"All{f' but {failed:,}' if failed else ''} of {model}'s {counted(total, 'answer')} were graded."
    )
    if accounts[0].row["tool"] == PLAIN_TABLE and not failed:
        sentence += " The table marks no call as failed. If it scores such calls as wrong, nobody can tell."
    estimate = Estimate("Failed calls and grades", failed / total, None, None, MATTERS)
    return Verdict(model, HARNESS, "clean", sentence, "", estimate, [COUNTS])


def withhold_clean(result: Result, data: Data) -> None:
    """Rows that do not give their log's own figure may have been misread, so they can clear nothing."""
    whole = data.runs.filter(pl.col("rows_found") >= pl.col("rows_expected"))
    if not all(agree(*figures) for figures in whole.select("tool_score", "recomputed").drop_nulls().rows()):
        result.verdicts = [each for each in result.verdicts if each.outcome != "clean"]
        result.limits.append("Nothing is called clean here, since a log's rows do not give its own figure.")
