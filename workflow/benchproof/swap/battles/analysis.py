"""From battles and labels to claims, verdicts, tables and words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from benchproof.checks.claims import Standing
from benchproof.checks.label_plan import LabelCounts, plan_labels
from benchproof.checks.raters import best_judge
from benchproof.checks.votes import matched
from benchproof.core.data import Data
from benchproof.core.errors import StudyError
from benchproof.core.families import Entries
from benchproof.core.results import MARGIN, Result, Row, Verdict
from benchproof.files.tables import table_of
from benchproof.swap.battles import accuracy, cases, exhibits, position, standings
from benchproof.swap.battles.judged import Judged, panels, split
from benchproof.swap.battles.labels import RANDOM_LABELS, as_sample, were_picked_by_verdict
from benchproof.swap.battles.leaderboard import Leaderboard, leaderboard, table
from benchproof.swap.battles.lengths import by_gap
from benchproof.swap.battles.preferences import preferences, unexplained
from benchproof.swap.battles.questions import Asked


def analyse_logs(data: Data, margin: float = MARGIN) -> Result:
    if data.verdicts.is_empty():
        raise StudyError(
            "swap.logs: they hold no verdict on a pair of answers. `benchproof audit` says what they suit."
        )
    result = BattleAudit({}, tests_the_judge=False).run(data, margin, partial(cases.from_logs, data))
    result.notes[:0], result.gaps = data.notes, [*data.gaps]
    return result


class BattleAudit:
    """Where a study `tests_the_judge`, no flaw is harmless. `families` overrides what names suggest."""

    def __init__(self, families: Entries, tests_the_judge: bool) -> None:
        self.families, self.tests_the_judge = families, tests_the_judge
        self.result = Result("swap", "Swap: can the judge be trusted?")
        self.rows = defaultdict[str, list[Row]](list)
        self.boards, self.standings = list[pl.DataFrame](), list[Standing]()
        self.examples = list[pl.DataFrame]()
        self.pairs = dict[str, LabelCounts]()  # by judge or panel

    def run(self, data: Data, margin: float, cases_of: cases.CasesOf, *unjudged: pl.DataFrame) -> Result:
        result, battles = self.result, data.verdicts
        meetings = pl.concat([battles, *unjudged], how="diagonal")
        votes, unmatched = matched(data.labels, battles)
        are_most_lost = 2 * votes.height < data.labels.height
        result.limits = [] if are_most_lost else unmatched
        for panel, judges in (groups := panels(battles)).items():
            raters = {judge: [judge] for judge in judges} | {panel: judges}
            self._audit_panel(panel, judges, split(meetings, votes, raters, margin, data.rounds))
        if battles.height and not battles["score_a"].count():
            result.answers.append(f"All {battles.height:,} verdicts are missing or unreadable.")
            result.next_step = "Find out why, from the notes under Evidence and the judge's own replies."
        has_text = bool(battles["content_a"].count())
        counts = [self.pairs[panel] for panel in groups]
        in_all = LabelCounts(sum(each.done for each in counts), sum(each.left for each in counts))
        plan_labels(result, self.standings, "pair", in_all, data.rounds, has_text, own=self.pairs)
        for name in ("biases", "flips", "accuracy", "lengths"):
            result.tables[name] = table_of(f"swap/{name}", self.rows[name]).fill_nan(None)
        result.tables["leaderboard"] = _stacked("swap/leaderboard", self.boards)
        result.tables["claims"] = _stacked("claims", [each.claims for each in self.standings])
        result.tables["battles"] = battles
        result.answers += unmatched if are_most_lost else []
        result.answers += unexplained(self.rows["biases"], margin)
        if votes.height:
            result.notes.append(f"Labels that match a judged pair: {len(votes):,} of {len(data.labels):,}.")
            result.limits.append(
                "The labels are taken as the truth. They speak for the unlabelled pairs only if they are a "
                "random sample, which the data can disprove but never prove."
            )
        result.notes += _listing(battles)
        result.tables["cases"] = _stacked("swap/cases", self.examples)
        cases.add_samples(result, self.examples, cases_of)
        exhibits.describe(result, pl.DataFrame(self.rows["errors"]), margin, self.standings)
        return result

    def _audit_panel(self, panel: str, judges: Sequence[str], raters: Iterable[Judged]) -> None:
        """The `raters` are each judge and then, if there are several, all of them together."""
        agreed, answer, is_fair = [], [], True
        for judged, unlike in map(as_sample, raters):
            lean = position.lean_of(judged)
            board = leaderboard(judged, isinstance(lean, position.Lean), unlike)
            if judged.judge in judges:
                picked = RANDOM_LABELS.format(unlike) if were_picked_by_verdict(judged, unlike) else ""
                self._question(judged, lean, board, picked)
                agreed += [accuracy.agreed(judged)] if judges[1:] else []
                is_fair &= not picked
            groups = [*standings.standings(board)] if board else []
            self.boards += table(board, groups) if board else []
            if judged.judge == panel:
                answer += [self._answer(board, groups, judges)] if board else []
                # A pair with no verdict says nothing of the judge, so it is never drawn.
                left = judged.pairs.filter(pl.col("label").is_null(), repeat=0)["score"].count()
                counts = LabelCounts(judged.pairs["label"].count(), left)
                self.pairs |= dict.fromkeys([*judges, panel], counts)
        # All in one answer, so that the best judge does not read as a second winner.
        answer += best_judge(pl.concat(agreed), "label", " that are not ties") if agreed and is_fair else []
        self.result.answers += [" ".join(answer)] if answer else []

    def _question(
        self, judged: Judged, lean: position.Lean | str, board: Leaderboard | None, picked: str
    ) -> None:
        """Put every question to one judge. `picked` says what is wrong with its labels, if anything."""
        flips = position.flips_of(judged)
        harmless = "" if self.tests_the_judge else position.why_harmless(judged, lean, flips, board)
        self._record("biases", position.bias(judged, lean, flips, harmless))
        self._record("biases", *preferences(judged, self.families, picked))
        if flips:
            self._record("flips", position.survival(judged, flips, harmless))
        self._record("accuracy", accuracy.accuracy(judged, picked))
        if board and board.labelled:
            self._record("errors", standings.against_labels(board, board.labelled))
        self.rows["lengths"] += by_gap(judged)

    def _record(self, name: str, *asked: Asked) -> None:
        for found, row, examples in asked:
            if examples is not None and examples.height:
                self.examples.append(examples)
                if isinstance(found, Verdict):
                    found = replace(found, evidence=[*found.evidence, examples["kind"][0]])
            self.result.add(found)
            self.rows[name] += [row] if row else []

    def _answer(self, board: Leaderboard, groups: Sequence[Standing], judges: Sequence[str]) -> str:
        """It is about the largest group of models."""
        self.standings += groups
        words, ranking = standings.answer(board, groups[0], judges)
        self.result.rankings.append(ranking)
        step = standings.LABEL_AT_RANDOM if board.unlike else standings.next_step(groups[0])
        self.result.next_step = self.result.next_step or step
        self.result.limits += standings.caveats(board)
        return words


def _stacked(name: str, parts: Sequence[pl.DataFrame]) -> pl.DataFrame:
    empty = table_of(name)
    return pl.concat([empty, *parts], how="diagonal_relaxed").select(empty.columns)


def _listing(battles: pl.DataFrame) -> Iterator[str]:
    """Worth knowing, to a user who can find out which answer the judge saw first."""
    is_unknown = pl.col("shown_first").is_null() & (pl.col("order") == "unknown")
    decided = battles.lazy().filter(is_unknown.all().over("judge"), pl.col("score_a") != 0.5)
    shares = decided.group_by("judge", maintain_order=True).agg((pl.col("score_a") > 0.5).mean()).collect()
    for judge, share in shares.rows():
        yield (
            f"{judge} gave {share:.0%} of its wins to the model that the log lists first. The log does "
            "not say which answer the judge saw first, so this is not called a bias."
        )
