"""The pairs worth reading: all of them in cases.csv, and the first few of each kind with their text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import polars as pl

from benchproof.core.data import Data
from benchproof.core.results import Case, Result, Row
from benchproof.sources.frames import Shown
from benchproof.sources.pair_texts import texts_of
from benchproof.swap.battles.judged import NAMELESS, Judged

MOST_CASES = 48  # of each kind, shared among the judges
NO_TEXT = "The log does not hold the prompt, the answers or the judge's replies."
NOT_AT_HAND = "The text is not at hand: the logs have moved or changed, or an archive left them out."

CasesOf = Callable[[pl.DataFrame], Iterable[Case]]  # a case for each of some battles


def listed(judged: Judged, kind: str, title: str, pairs: pl.Series) -> pl.DataFrame:
    """The rows of cases.csv for all the pairs of one kind, with the title and their `row` of the battles."""
    models = pl.lit(pl.Series(judged.models))
    return judged.pairs.filter(pl.col("pair").is_in(pairs.implode())).select(
        "row",
        "question",
        "turn",
        judge=pl.lit(judged.judge),
        kind=pl.lit(kind),
        title=pl.lit(title),
        model_a=models.gather("a"),
        model_b=models.gather("b"),
        score_a="score",
        a_shown_first="as_first",
        a_shown_second="as_second",
        label_a="label",
    )


def add_samples(result: Result, lists: Sequence[pl.DataFrame], cases_of: CasesOf) -> None:
    """`lists` are `listed`. All text is fetched at once, since that opens the logs."""
    battles = result.tables["battles"]
    most = max(MOST_CASES // (battles["judge"].n_unique() or 1), 1)
    rows = sorted({row for pairs in lists for row in pairs["row"].head(most)})
    texts = dict(zip(rows, cases_of(battles[rows]), strict=True)) if rows else {}
    for pairs in lists:
        cases = [_titled(texts[pair["row"]], pair) for pair in pairs.head(most).to_dicts()]
        kind, judge, title = pairs["kind", "judge", "title"].row(0)
        result.add_sample(kind, judge, title, cases, len(pairs), "swap/cases.csv")


def from_logs(data: Data, battles: pl.DataFrame) -> Iterator[Case]:
    for battle, shown in zip(battles.to_dicts(), texts_of(data, battles), strict=True):
        name = f"Question {battle['question']}" + f", turn {battle['turn']}" * (battle["turn"] != 1)
        lacking = Case(name, {"Text": NOT_AT_HAND if battle["file"] else NO_TEXT})
        yield case_of(name, battle, shown) if shown else lacking


def case_of(name: str, battle: Row, shown: Shown, pictures: Sequence[str] = ()) -> Case:
    """The prompt, both answers and both replies. Texts that follow each other are shown side by side."""
    sides = _sides(battle)
    headings = [side if side in NAMELESS else f"Answer of {side}" for side in sides]
    texts = {"Prompt": shown.prompt}
    if not pictures:
        texts |= zip(headings, [shown.a, shown.b], strict=True)
    if len(shown.replies) == 2 and any(shown.replies):
        for side, reply in zip(sides, shown.replies, strict=True):
            texts[f"The judge's reply with {side} shown first, as A"] = reply
    else:
        texts["The judge's reply"] = "\n\n".join(shown.replies).strip() or "None was found in the log."
    return Case(name, texts, dict(zip(headings, pictures, strict=False)))


def _sides(pair: Row) -> tuple[str, str]:
    a, b = pair["model_a"], pair["model_b"]
    return (f"{a} (A)", f"{b} (B)") if a == b else (a, b)


def _titled(case: Case, pair: Row) -> Case:
    a, b = _sides(pair)

    def verdict(score: float) -> str:
        return "it was a tie" if score == 0.5 else f"{a if score > 0.5 else b} won"

    if pair["kind"] != "flipped":
        winner, loser = (a, b) if pair["score_a"] > 0.5 else (b, a)
        is_opposed = pair["label_a"] is not None and (pair["label_a"] - 0.5) * (pair["score_a"] - 0.5) < 0
        what = f"{winner} beat {loser}" + f", but the labels chose {loser}" * is_opposed
    elif pair["a_shown_first"] is None:
        what = f"the two orders gave different verdicts on {a} and {b}"
    else:
        first, second = verdict(pair["a_shown_first"]), verdict(pair["a_shown_second"])
        what = f"with {a} shown first, {first}; with {b} shown first, {second}"
    return replace(case, title=f"{case.title}: {what}")
