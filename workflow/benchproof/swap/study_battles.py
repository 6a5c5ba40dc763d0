"""A study's own verdicts and labels as battles, so that they get the audit that logs get."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, count
from pathlib import Path
from statistics import fmean

import polars as pl

from benchproof.core.answers import Answer
from benchproof.core.data import Data
from benchproof.core.grouping import grouped
from benchproof.core.results import Case, Row, Tables
from benchproof.core.text import folded
from benchproof.files.tables import table_of
from benchproof.sources.frames import BATTLES, BY_PAIR, STYLES, Meeting, Shown, checksum, frame_of
from benchproof.sources.style import NO_STYLE, style_of
from benchproof.swap.battles.cases import case_of
from benchproof.swap.battles.judged import RESPONSES, UNJUDGED
from benchproof.swap.conditions import by_pair, questions_of
from benchproof.swap.pairs import ABSENT, Pair, pairs_in, sha256

Place = tuple[str, int, str, str]  # question, turn, and the two models in order of name
NO_TEXT = "Not at hand. To see it, give the pairs as swap.pairs."
SHOWN_FIRST = {"original": "a", "reversed": "b"}
UNKNOWN = Pair("", NO_TEXT, Answer(NO_TEXT), Answer(NO_TEXT))


def import_battles(tables: Tables, data: Data | None = None) -> Data:
    """From `verdicts` and, where they are known, `pairs`. `data` holds the labels."""
    own = StudyBattles(tables)
    return Data(battles=pl.concat([own.battles(), own.labels((data or Data()).battles)]))


class StudyBattles:
    def __init__(self, tables: Tables) -> None:
        verdicts, frozen = tables["verdicts"], tables.get("pairs", table_of("swap/pairs"))
        pairs = self.pairs = {pair.name: pair for pair in pairs_in(frozen, Path("swap"))}
        self.judged = by_pair(verdicts, pairs)
        self._meetings = dict(_meetings({name: pairs.get(name) for name in [*pairs, *verdicts["pair"]]}))
        self._names = {_place(meeting._asdict()): name for name, meeting in self._meetings.items()}
        self._replies = {
            tuple(key): reply for *key, reply in verdicts["judge", "pair", "order", "reply"].rows()
        }

    def battles(self) -> pl.DataFrame:
        return self._battles(self.judged.select("judge", "pair", "original", 1 - pl.col("reversed")).rows())

    def unjudged(self, labels: pl.DataFrame) -> pl.DataFrame:
        """Pairs that lack an answer say nothing of the judge, or of length, but they do of the models."""
        labelled = {self._names.get(_place(each), "") for each in labels.drop_nulls("turn").to_dicts()}
        matchups = grouped(self.pairs.values(), lambda pair: frozenset([pair.a.model, pair.b.model]))
        rows = [
            (judge, pair.name, pair.forfeit_score, pair.forfeit_score)
            for (judge,), own in self.judged.group_by("judge", maintain_order=True)
            for pair in _fair_share(matchups, own, labelled)
        ]
        return self._battles(rows).drop(STYLES).with_columns(status=pl.lit(UNJUDGED))

    def _battles(self, rows: Sequence[tuple[str, str, float | None, float | None]]) -> pl.DataFrame:
        """From each judge and pair, with the score of `a` in the two orders."""
        meetings = ((self._meetings[pair]._replace(judge=judge), scores) for judge, pair, *scores in rows)
        shown = {(judge, SHOWN_FIRST.get(order)) for judge, _, order in self._replies}
        battles = (
            each.battle(score, first)
            for each, scores in meetings
            for score, first in zip(scores, "ab", strict=True)
            if (each.judge, first) in shown  # A table may have only one order.
        )
        declared = {
            self._meetings[p.name].question: checksum(p.cluster) for p in self.pairs.values() if p.cluster
        }
        cluster = pl.col("question").replace_strict(declared, default=None, return_dtype=pl.Int64)
        return frame_of(battles, BATTLES).with_columns(cluster=cluster)

    def labels(self, given: pl.DataFrame) -> pl.DataFrame:
        """A label may give a pair's name, or its question or prompt with its two models."""
        by_name = {folded(name): [meeting] for name, meeting in self._meetings.items()}
        by_question = defaultdict[str, list[Meeting]](list)
        for name, pair in self.pairs.items():
            for words in {folded(pair.prompt), folded(pair.question), folded(self._meetings[name].question)}:
                by_question[words].append(self._meetings[name])
        has_turns = bool((given["turn"] > 1).any())

        def placed(label: Row) -> Row:
            models = {folded(label[side]) for side in ("model_a", "model_b") if label[side]}
            # Both may be numbered, so the heading of the labels' column says which is meant.
            for known in [by_name, by_question] if label["tool"] == BY_PAIR else [by_question, by_name]:
                found = [
                    meeting
                    for meeting in known.get(folded(label["question"]), [])
                    if models <= {folded(meeting.model_a), folded(meeting.model_b)}
                    and (meeting.turn == label["turn"] or not has_turns)
                ]
                if len(found) == 1:
                    a, b = found[0].model_a, found[0].model_b
                    if label["model_a"] and folded(label["model_a"]) != folded(a):
                        a, b = b, a
                    question, turn = found[0].question, found[0].turn
                    return label | {"question": question, "turn": turn, "model_a": a, "model_b": b}
            return label | {"turn": None}

        return pl.DataFrame([*map(placed, given.iter_rows(named=True))], given.schema)

    def pair_at(self, place: Place) -> Pair:
        return self.pairs[self._names[place]]

    def cases_of(self, battles: pl.DataFrame) -> Iterator[Case]:
        for battle in battles.to_dicts():
            judge, name = battle["judge"], self._names[_place(battle)]
            replies = [self._replies.get((judge, name, order)) or "" for order in ("original", "reversed")]
            pair = self.pairs.get(name, UNKNOWN)
            pictures = [str(each.picture) for each in (pair.a, pair.b) if each.picture]
            yield case_of(name, battle, Shown(pair.prompt, pair.a.text, pair.b.text, replies), pictures)


def _fair_share(matchups: list[list[Pair]], judged: pl.DataFrame, labelled: set[str]) -> Iterator[Pair]:
    """Of each two models' pairs that lack an answer, as large a share as was decided of the others."""
    listed = {*judged["pair"]}
    decided = {*judged.filter(pl.coalesce("original", "reversed").is_not_null())["pair"]}
    decided |= labelled & listed
    were_decided = [[pair.name in decided for pair in same if pair.judgeable] for same in matchups]
    overall = fmean([*chain(*were_decided)] or [True])
    for same, others in zip(matchups, were_decided, strict=True):
        lacking = [
            pair
            for pair in same
            if not (pair.judgeable or pair.name in listed or ABSENT in (pair.a.status, pair.b.status))
        ]
        lacking.sort(key=lambda pair: (pair.a.model, str(pair.forfeit_score)))
        share = fmean(others) if others else overall
        yield from (pair for n, pair in enumerate(lacking) if round((n + 1) * share) > round(n * share))


def _meetings(pairs: Mapping[str, Pair | None]) -> Iterator[tuple[str, Meeting]]:
    questions = questions_of([*filter(None, pairs.values())])
    turns = defaultdict[tuple[str, ...], set[int]](set)
    for name, pair in pairs.items():
        if pair is None:
            yield name, Meeting("benchproof", name, *RESPONSES, "")
            continue
        question = questions[name]
        a, b = (pair.a.model, pair.b.model) if pair.a.model else RESPONSES
        taken = turns[question, *sorted([a, b])]
        turn = next(n for n in chain([pair.turn], count(len(taken) + 1)) if n is not None and n not in taken)
        taken.add(turn)
        place = None, *(checksum(sha256(each)) for each in (pair.a, pair.b))
        style_a, style_b = (NO_STYLE if each.picture else style_of(each.text) for each in (pair.a, pair.b))
        yield name, Meeting("benchproof", question, a, b, "", turn, style_a, style_b, place=place)


def _place(battle: Row) -> Place:
    low, high = sorted([battle["model_a"], battle["model_b"]])
    return battle["question"], battle["turn"], low, high
