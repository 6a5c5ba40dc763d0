"""The pairs worth reading: those that flipped, and those on which the judge and the labels differ."""

from collections.abc import Callable, Iterator

import polars as pl

from benchproof.core.results import Case, Row
from benchproof.swap.battles.judged import Judged, side
from benchproof.swap.battles.position import FLIPPED

# What a judge was shown and what it replied, by the judge and the pair's place.
Place = tuple[str, int, str, str]  # question, turn, and the two models in order of name
Material = Callable[[str, Place], Case]
CONTRADICTED = pl.col("winner") * side(pl.col("label")) < 0


def only_the_name(judge: str, place: Place) -> Case:
    """Logs are read without their text."""
    question, turn, _, _ = place
    return Case(f"question {question}" + f", turn {turn}" * (turn != 1), {})


def cases(judged: Judged, material: Material, most: int) -> Iterator[Case]:
    """Up to `most` of each kind."""
    for kind in (FLIPPED & pl.col("both"), CONTRADICTED):
        for pair in judged.pairs.filter(kind).head(most).iter_rows(named=True):
            a, b = judged.models[pair["a"]], judged.models[pair["b"]]
            shown = material(judged.judge, (pair["question"], pair["turn"], a, b))
            what, winners = _winners(pair, a, b)
            yield Case(
                f"{judged.judge}, {shown.title}: {what}", winners | shown.texts, shown.pictures, judged.judge
            )


def _winners(pair: Row, a: str, b: str) -> tuple[str, dict[str, str]]:
    if a == b:
        a, b = f"{a} (A)", f"{b} (B)"

    def winner(score: float) -> str:
        return "a tie" if score == 0.5 else a if score > 0.5 else b

    if pair["winner"]:
        picked, labelled = winner(pair["score"]), winner(pair["label"])
        return f"{picked} won, but the labels chose {labelled}", {
            "The judge's winner": picked,
            "The labels' winner": labelled,
        }
    first, second = winner(pair["as_first"]), winner(pair["as_second"])
    texts = {f"Winner with {a} shown first": first, f"Winner with {b} shown first": second}
    if "a tie" in (first, second):
        return f"{second if first == 'a tie' else first} won in one order, and the other was a tie", texts
    return f"{a} and {b} each won when shown {'first' if first == a else 'second'}", texts
