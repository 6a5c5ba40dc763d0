"""What graded answers show: each model's score, which leads hold, and what became of the failures."""

import polars as pl

from benchproof.checks.claims import ONLY_SHARED
from benchproof.checks.comparison import FAILURES
from benchproof.checks.failures import HARNESS, WHOLE, check_failures, withhold_clean
from benchproof.checks.grader_verdicts import check_graders
from benchproof.checks.leaderboard import RankedBoard, ranked_boards
from benchproof.checks.misreads import as_right, check_misreads, misread
from benchproof.core.data import CLUSTER, PERSON, PLAIN_TABLE, RUN, Data
from benchproof.core.errors import StudyError
from benchproof.core.results import ALL_MODELS, MARGIN, Result, Unchecked, Verdict
from benchproof.core.wording import some
from benchproof.files.tables import table_of
from benchproof.report.leaderboard import add_boards
from benchproof.scores.exhibits import add_exhibits
from benchproof.scores.tasks import check_tasks
from benchproof.scores.trials import add_trials
from benchproof.sources.clusters import tasks_of_few_prompts

TUNED = "Does the model do better on the famous wording than its skill explains?"
TWINS = "twins: items that need the same skill in other words, with a `family` and `famous` in their metadata"
FEW_PROMPTS = {  # by whether they were taken as trials
    False: "On {}, a few prompts serve many items, which count as independent. If they are repeated trials "
    "of those prompts, the intervals are too narrow: give each prompt's trials one `item`, or one `cluster`.",
    True: "On {}, the items with one prompt count as its repeated trials. If each has a picture or a "
    "document of its own, the intervals are too wide: give each item a `cluster` of its own.",
}
METHODS = (
    "A score followed the metric, reducer and direction in its log, with each item counting once. A model's "
    "failure to answer counted as wrong, and a failed call or grade was left out. Intervals are Gaffke's, at "
    "the effective sample size where items came in clusters. Models were compared on the items that both "
    "had, by a sign-flip test with Holm's adjustment. A lead had to hold with failures counted either way."
)


def analyse(data: Data, margin: float = MARGIN) -> Result:
    if data.runs.is_empty() and not data.gaps:
        raise StudyError("These logs hold no graded answers. A judge's verdicts on pairs go under swap.logs.")
    result = Result("scores", "Scores: can they be trusted?", notes=[*data.notes], gaps=[*data.gaps])
    misreads = misread(data)
    ranked = [*ranked_boards(data, as_right(data, misreads) if misreads.height else None)]
    boards = [each.board for each in ranked]
    add_boards(result, ranked, data.runs)

    failed = [data.scored.drop_nulls("failure"), misreads.with_columns(failure=pl.lit("grader"))]
    grades = data.grades.filter(pl.col("scorer").ne_missing(PERSON))
    graders = grades.group_by(*RUN, "check", maintain_order=True).agg(
        pl.mean("score", "tool_score"), grades=pl.len(), failed=pl.col("score").null_count()
    )
    result.tables |= {
        "graders": graders.select(table_of("scores/graders").columns),
        "failures": pl.concat(each.select(table_of("scores/failures").columns) for each in failed),
    }
    check_failures(result, [account for each in ranked for account in each.accounts], margin)
    result.next_step = _next_step(ranked[0], result.verdicts) if ranked else ""
    check_misreads(result, misreads)
    check_graders(result, data, margin, [each.standing for each in ranked])
    add_trials(result, ranked, data.scored)
    check_tasks(result, ranked, data, margin)
    withhold_clean(result, data)
    if not data.items["family"].count() and (data.runs["tool"] != PLAIN_TABLE).any():
        result.unchecked.append(Unchecked(ALL_MODELS, TUNED, TWINS))
    for as_trials, limit in FEW_PROMPTS.items():
        if tasks := tasks_of_few_prompts(data.items, as_trials):
            result.limits.append(limit.format(some(tasks)))
    result.methods[:0] = [METHODS] * bool(boards)
    add_exhibits(result, {board.task: board.scale for board in boards})
    return result


def _next_step(ranked: RankedBoard, verdicts: list[Verdict]) -> str:
    """More items would settle nothing while the leader's own are missing, or failed calls undo its lead."""
    standing, top = ranked.standing, ranked.standing.order[:2]
    urgent = [(standing.models[code], WHOLE) for code in top[:1]]
    if top[1:] and standing.under[*top] in (FAILURES, ONLY_SHARED):
        urgent += [(standing.models[code], HARNESS) for code in top]
    steps = (each.next_step for each in verdicts if (each.subject, each.question) in urgent)
    in_clusters = ranked.board.answers.select(2 * CLUSTER.n_unique() < pl.n_unique("item")).item()
    noun = "labelled items" if ranked.labelled else "items" + ", in new clusters" * in_clusters
    return next(filter(None, steps), standing.next_step(noun, for_all=not ranked.labelled))
