"""From battles and labels to verdicts, tables and words."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import polars as pl

from benchproof.core.data import Data
from benchproof.core.errors import StudyError
from benchproof.core.results import Result
from benchproof.core.wording import counted, some
from benchproof.files.tables import table_of
from benchproof.swap.battles import exhibits, standings
from benchproof.swap.battles.accuracy import accuracy, unlabelled
from benchproof.swap.battles.answer import Answer, Row
from benchproof.swap.battles.bouts import Bouts, split
from benchproof.swap.battles.cases import Material, cases, only_the_name
from benchproof.swap.battles.labels import matched, unlike_the_rest
from benchproof.swap.battles.leaderboard import leaderboard, table
from benchproof.swap.battles.lengths import by_gap
from benchproof.swap.battles.position import position, survival
from benchproof.swap.battles.tastes import tastes

TITLE = "Swap: can the judge be trusted?"
MARGIN = 0.05
MOST_HEADLINES = 3
EVEN_BASELINE = ("AlpacaEval", "Arena-Hard")
# Of each kind, shared among the judges. Without their text, a few are enough.
MOST_CASES, MOST_BARE_CASES = 250, 30


def analyse_logs(data: Data, margin: float = MARGIN) -> Result:
    if data.verdicts.is_empty():
        raise StudyError(
            "swap.logs: they hold no verdict on a pair of answers. `benchproof audit` says what they suit."
        )
    result = analyse_battles(data.verdicts, data.labels, margin)
    result.notes[:0], result.gaps = data.notes, [*data.gaps]
    return result


def analyse_battles(
    battles: pl.DataFrame,
    labels: pl.DataFrame,
    margin: float = MARGIN,
    families: Mapping[str, str] | None = None,
    material: Material | None = None,
) -> Result:
    """The frames are those of `Data`. `families` gives those of judges and models, where known."""
    result = Result("swap", TITLE, cases_title="Pairs that flipped, or went against the labels")
    votes, result.limits = matched(labels, battles)
    rows = defaultdict[str, list[Row]](list)
    limits = defaultdict[str, list[str]](list)
    boards = [table_of("swap/leaderboard")]
    most_cases = max((MOST_CASES if material else MOST_BARE_CASES) // max(battles["judge"].n_unique(), 1), 1)
    even = set(battles.filter(pl.col("tool").is_in(EVEN_BASELINE))["judge"].unique())

    def record(name: str, answer: Answer | None) -> None:
        if answer:
            result.verdicts.append(answer.verdict)
            rows[name].append(answer.row)

    for bouts in split(battles, votes):
        flips = survival(bouts, margin)
        record(
            "biases",
            order := position(bouts, margin, robust=bool(flips and flips.verdict.outcome == "clean")),
        )
        record("flips", flips)
        for taste in tastes(bouts, families or {}, margin):
            record("biases", taste)
        if bouts.votes.is_empty():
            result.verdicts.append(unlabelled(bouts, len(labels)))
        else:
            record("accuracy", accuracy(bouts, margin))
        unlike = unlike_the_rest(bouts)
        if board := leaderboard(bouts, order.verdict.estimate is not None, bouts.judge in even):
            boards.append(table(board, bool(unlike)))
            told = result.headlines if len(result.headlines) < MOST_HEADLINES else result.notes
            told.append(standings.headline(board))
            result.limits += standings.caveats(board)
            if board.miss:
                result.verdicts.append(standings.against_labels(board, board.miss, bouts, unlike, margin))
            elif verdict := standings.under_control(board, bouts, margin):
                result.verdicts.append(verdict)
        rows["lengths"] += by_gap(bouts)
        for limit in _limits(bouts, unlike):
            limits[limit].append(bouts.judge)
        result.cases += cases(bouts, material or only_the_name, most_cases)

    result.limits += [f"For {some(judges)}, {limit}." for limit, judges in limits.items()]
    result.tables = {"battles": battles, "leaderboard": pl.concat(boards, how="vertical_relaxed")}
    for name in ("biases", "flips", "accuracy", "lengths"):
        result.tables[name] = table_of(f"swap/{name}", rows[name]).fill_nan(None)
    if rows["accuracy"]:
        result.notes.append(
            f"{len(votes):,} of {counted(len(labels), 'label')} were matched to a judged pair."
        )
        result.limits.append(
            "The labels are taken as the standard. What they show holds for other pairs only if they are a "
            "random sample, which the data can contradict but never prove."
        )
    result.notes += _listing(battles)
    exhibits.describe(result, margin)
    return result


def _limits(bouts: Bouts, unlike: str) -> Iterator[str]:
    if unlike:
        yield f"the labelled pairs are no random sample: they differ from the others in {unlike}"
    unknown = [
        name
        for name, column in [("length", "length"), ("Markdown", "marks")]
        if bouts.pairs[column].is_null().all()
    ]
    if unknown and bouts.pairs["score"].is_not_null().any():
        yield f"nothing is known of the answers' {' or '.join(unknown)}, so no taste for it was looked for"


def _listing(battles: pl.DataFrame) -> Iterator[str]:
    """Worth knowing, to a user who can find out which answer the judge saw first."""
    decided = battles.lazy().filter(
        pl.col("shown_first").is_null(), pl.col("order") == "unknown", pl.col("score_a") != 0.5
    )
    shares = decided.group_by("judge", maintain_order=True).agg((pl.col("score_a") > 0.5).mean()).collect()
    for judge, share in shares.rows():
        yield (
            f"Where the order is unknown, {judge} gave {share:.0%} of its wins to the model listed first. "
            "That may be how the pairs are listed, so it is not called a bias."
        )
