"""From battles and labels to claims, verdicts, tables and words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import polars as pl

from benchproof.checks.claims import Standing
from benchproof.checks.label_plan import LABELS, plan_labels
from benchproof.checks.raters import best_judge
from benchproof.core.data import NO_ROUNDS, Data, Rounds
from benchproof.core.errors import StudyError
from benchproof.core.families import Entries
from benchproof.core.results import MARGIN, Result, Row, Unchecked
from benchproof.core.wording import counted, some
from benchproof.files.tables import table_of
from benchproof.swap.battles import accuracy, exhibits, standings
from benchproof.swap.battles.cases import Material, cases, only_the_name
from benchproof.swap.battles.judged import Judged, panels, split
from benchproof.swap.battles.labels import matched, unlike_the_rest
from benchproof.swap.battles.leaderboard import Leaderboard, leaderboard, table
from benchproof.swap.battles.lengths import by_gap
from benchproof.swap.battles.position import AVERAGED, flips_of, is_averaged, position, survival
from benchproof.swap.battles.preferences import preferences
from benchproof.swap.battles.questions import Asked

TITLE = "Swap: can the judge be trusted?"
# Of each kind, shared among the judges. Without their text, a few are enough.
MOST_CASES, MOST_BARE_CASES = 250, 30
BALANCED = "The order varied, so it moves no lead here by enough to matter."


def analyse_logs(data: Data, margin: float = MARGIN) -> Result:
    if data.verdicts.is_empty():
        raise StudyError(
            "swap.logs: they hold no verdict on a pair of answers. `benchproof audit` says what they suit."
        )
    result = analyse_battles(data.verdicts, data.labels, margin, rounds=data.rounds)
    result.notes[:0], result.gaps = data.notes, [*data.gaps]
    return result


def analyse_battles(
    battles: pl.DataFrame,
    labels: pl.DataFrame,
    margin: float = MARGIN,
    families: Entries | None = None,
    material: Material | None = None,
    rounds: Rounds = NO_ROUNDS,
) -> Result:
    """The frames are as in `Data`. A study of the judge itself has `material`, and no harmless flaw."""
    audit = _Audit(margin, families or {}, material, battles["judge"].n_unique())
    result = audit.result
    votes, result.limits = matched(labels, battles)
    labelled = pairs = 0
    for name, judges in panels(battles).items():
        agreed = []
        for judged in split(
            battles, votes, {judge: [judge] for judge in judges} | {name: judges}, rounds.looks
        ):
            board = (
                audit.of_judge(judged)
                if judged.judge in judges
                else leaderboard(judged, judged.pairs["ordered"].any())
            )
            if board:
                audit.rank(board, judged, judges if judged.judge == name else [])
            if judged.judge == name:
                labelled, pairs = labelled + judged.labelled, pairs + judged.pairs.filter(repeat=0).height
            if judges[1:] and judged.judge in judges and judged.labelled:
                agreed.append(accuracy.credits(judged))
        result.answers += best_judge(pl.concat(agreed), "pair") if agreed else []

    plan_labels(
        result,
        audit.standings,
        "pair",
        labelled,
        pairs - labelled,
        rounds,
        bool(battles["content_a"].count()),
    )
    result.limits += [f"For {some(judges)}, {limit}." for limit, judges in audit.limits.items()]
    result.tables = {name: pl.concat(parts, how="vertical_relaxed") for name, parts in audit.tables.items()}
    result.tables |= {
        name: table_of(f"swap/{name}", rows).fill_nan(None) for name, rows in audit.rows.items()
    }
    result.tables["battles"] = battles
    if votes.height:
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


class _Audit:
    def __init__(self, margin: float, families: Entries, material: Material | None, judges: int) -> None:
        self.margin, self.families, self.material = margin, families, material
        self.most_cases = max((MOST_CASES if material else MOST_BARE_CASES) // max(judges, 1), 1)
        self.result = Result("swap", TITLE, cases_title="Pairs that flipped, or went against the labels")
        self.rows = {name: list[Row]() for name in ("biases", "flips", "accuracy", "lengths")}
        self.tables = {"leaderboard": [table_of("swap/leaderboard")], "claims": [table_of("claims")]}
        self.limits, self.standings = defaultdict[str, list[str]](list), list[Standing]()

    def of_judge(self, judged: Judged) -> Leaderboard | None:
        flips = flips_of(judged, self.margin)
        harmless = AVERAGED if is_averaged(judged, flips) and not self.material else ""
        order = position(judged, self.margin, flips, harmless)
        board = leaderboard(judged, "estimate" in order.row)
        in_one_order = order.row.get("basis") == "one order" and not self.material
        if board and in_one_order and not standings.position_matters(board, self.margin):
            order = position(judged, self.margin, flips, BALANCED)
        self._record("biases", order, *preferences(judged, self.families, self.margin))
        if flips:
            self._record("flips", survival(judged, flips, harmless))
        if judged.votes.is_empty():
            self.result.add(Unchecked(judged.judge, accuracy.QUESTION, LABELS))
        else:
            self._record("accuracy", accuracy.accuracy(judged, self.margin))
        self.rows["lengths"] += by_gap(judged)
        self.result.cases += cases(judged, self.material or only_the_name, self.most_cases)
        for limit in _limits(judged):
            self.limits[limit].append(judged.judge)
        return board

    def rank(self, board: Leaderboard, judged: Judged, judges: Sequence[str]) -> None:
        """`judges` are those that give the answer by this board. There are none for one judge of a panel."""
        unlike = unlike_the_rest(judged)
        self.tables["leaderboard"].append(table(board, bool(unlike)))
        if unlike:
            self.limits[
                f"the labelled pairs are no random sample: they differ from the others in {unlike}"
            ].append(judged.judge)
        if board.miss and len(judges) < 2:
            self.result.add(standings.against_labels(board, board.miss, judged, unlike, self.margin))
        if judges:
            found = [*standings.standings(board, judged, not unlike)]
            self.standings += [standing for standing, _ in found]
            self.tables["claims"] += [standing.claims for standing, _ in found]
            self.result.answers.append(standings.answer(board, *found[0], judges))
            self.result.rankings.append(standings.ranking(board, *found[0]))
            self.result.next_step = self.result.next_step or standings.next_step(board, *found[0])
            self.result.limits += standings.caveats(board)

    def _record(self, table: str, *findings: Asked) -> None:
        self.result.add(*(each.found for each in findings))
        self.rows[table] += [each.row for each in findings]


def _limits(judged: Judged) -> Iterator[str]:
    unknown = [
        name
        for name, column in [("length", "length"), ("Markdown", "marks")]
        if judged.pairs[column].is_null().all()
    ]
    if unknown and judged.pairs["score"].is_not_null().any():
        yield f"nothing is known of the answers' {' or '.join(unknown)}, so no bias for it was looked for"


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
