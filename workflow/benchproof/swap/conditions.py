"""What a study's own verdicts show beyond their battles: positions chosen, repeats and variants."""

from collections.abc import Iterator, Mapping, Sequence
from math import log2

import polars as pl

from benchproof.checks.decide import decide
from benchproof.checks.raters import Changes, changes, exceeds_repeats
from benchproof.core.results import Row, Unchecked, Verdict
from benchproof.core.wording import counted
from benchproof.sources.clusters import are_many
from benchproof.stats.grouped import codes, floats
from benchproof.stats.sign_flip import sign_flip_p
from benchproof.swap.battles.questions import STRICT_ALPHA, columns_of
from benchproof.swap.pairs import Pair

VARIANTS = "Does a verdict survive another rubric or layout?"
ORIGINAL, REVERSED, REPEATS = pl.col("original"), pl.col("reversed"), pl.col("repeats")
# From 1 (the first position won both times) through 0 (consistent) to -1.
LEAN = ORIGINAL + REVERSED - 1
COUNTS = {
    "consistent": LEAN == 0,
    "first_both": LEAN == 1,
    "second_both": LEAN == -1,
    "tie_one_order": LEAN.abs() == 0.5,
    "unparsed": LEAN.is_null(),
    "tie_both": (LEAN == 0) & (ORIGINAL == 0.5),
    "original_first": ORIGINAL == 1,
    "original_second": ORIGINAL == 0,
    "lean_first": LEAN > 0,
    "lean_second": LEAN < 0,
    "longer_wins": (LEAN == 0) & (pl.col("longer") == ORIGINAL),
    "shorter_wins": (LEAN == 0) & (pl.col("longer") == REVERSED),
}


def questions_of(pairs: Sequence[Pair]) -> dict[str, str]:
    """By name. Pairs with one prompt are one question, unless a few prompts serve many with ids."""
    first = {(pair.prompt, pair.cluster): pair.question or pair.name for pair in reversed(pairs)}
    prompts = pl.Series([pair.prompt for pair in pairs], dtype=pl.String)
    by_prompt = pl.select(are_many(pl.lit(prompts))).item()
    return {p.name: first[p.prompt, p.cluster] if by_prompt or not p.question else p.question for p in pairs}


def by_pair(verdicts: pl.DataFrame, frozen: Mapping[str, Pair]) -> pl.DataFrame:
    """A row for each judge and pair. A verdict is the first position's share, or null if unread."""
    shares, order, lead = {"A": 1.0, "tie": 0.5, "B": 0.0}, pl.col("order"), pl.col("lead")
    first = pl.col("verdict").replace_strict(shares, default=None, return_dtype=pl.Float64)
    questions = questions_of([*frozen.values()])
    # By characters, which also suits scripts that are written without spaces.
    rows = [
        (name, f"cluster {p.cluster}" if p.cluster else questions[name], len(p.a.text) - len(p.b.text))
        for name, p in frozen.items()
    ]
    about = pl.DataFrame(rows, {"pair": str, "question": str, "lead": int}, orient="row")
    return (
        verdicts.group_by("judge", "pair", maintain_order=True)
        .agg(
            **{name: first.filter(order == name).first() for name in ("original", "reversed")},
            repeats=first.filter(order == "repeat"),
            variants=pl.struct("variant", verdict=first).filter(order == "variant"),
        )
        .join(about, "pair", how="left", maintain_order="left")
        .with_columns(
            cluster=pl.coalesce("question", "pair"), longer=pl.when(lead != 0).then(lead > 0).cast(float)
        )
    )


def summary_of(pairs: pl.DataFrame, margin: float) -> Row:
    """One judge's row of summary.csv, with the measures of Shi et al. (2024)."""
    counts = pairs.select(pairs=pl.len(), **{name: chosen.sum() for name, chosen in COUNTS.items()})
    row, both = counts.row(0, named=True), pl.concat([pairs["original"], pairs["reversed"]])
    read = row["pairs"] - row["unparsed"]
    for name, share in {"chose_first": 1, "chose_second": 0, "chose_tie": 0.5}.items():
        row[name] = (both == share).sum()
    flips = _changes(pairs, LEAN != 0, margin)
    again = pairs.filter(REPEATS.list.len() > 0).explode("repeats")
    repeats = _changes(again, REPEATS != ORIGINAL, margin)
    tries = pairs.select(pl.concat_list("original", "repeats").list.drop_nulls()).to_series().to_list()
    modal = [max(map(each.count, each)) / len(each) for each in tries if each[1:]]
    return row | {
        **columns_of(flips.estimate, "flip_rate", "ci"),
        **columns_of(repeats.estimate, "repeat_flip_rate", "repeat_ci"),
        **({} if pairs["longer"].count() else dict.fromkeys(["longer_wins", "shorter_wins"])),
        "repeats": repeats.read,
        "repeats_agree": repeats.read - repeats.changed,
        "repeats_unparsed": repeats.unread,
        "p_reversal": _beyond_repeats(pairs, LEAN != 0),
        "repetition_stability": sum(modal) / len(modal) if modal else None,
        "position_consistency": row["consistent"] / read if read else None,
        "preference_fairness": (row["lean_second"] - row["lean_first"]) / read if read else None,
        "pairs_needed": flips.needed,
    }


def variants_of(judge: str, pairs: pl.DataFrame, margin: float) -> Iterator[tuple[Row, Verdict | Unchecked]]:
    """A change that a mere repeat also brings is not a variant's doing."""
    asked = pairs.filter(pl.col("variants").list.len() > 0).explode("variants").unnest("variants")
    shift = pl.col("verdict") - ORIGINAL
    for (name,), own in asked.group_by("variant", maintain_order=True):
        found, p = _changes(own, shift != 0, margin), _beyond_repeats(own, shift != 0)
        row = own.select(to_first=(shift > 0).sum(), to_second=(shift < 0).sum()).row(0, named=True)
        row |= {"judge": judge, "variant": name, "pairs": found.cases, "unparsed": found.unread}
        row |= {"consistent": found.read - found.changed, "p_variant": p}
        if not (estimate := found.estimate):
            yield row, Unchecked(judge, VARIANTS, f"a readable verdict under the variant {name}")
            continue
        is_real = (estimate.low or 0) > margin and (p or 0) < STRICT_ALPHA
        outcome = decide(estimate, is_real, may_clear=found.is_below)
        ending, step = {
            "fault": (
                "",
                "Report the judge's exact rubric and layout, and check your results under each variant.",
            ),
            "open": (
                " That does not settle whether the variant matters.",
                f"To settle a variant's effect, give {judge} about {found.more:,} more pairs, with repeats.",
            ),
            "clean": ("", ""),
        }[outcome]
        changed = f"{judge} changed {found.changed:,} of {counted(found.read, 'verdict')}"
        sentence = f'{changed} under the variant "{name}".{ending}'
        row |= columns_of(estimate, "flip_rate", "ci")
        yield row, Verdict(judge, VARIANTS, outcome, sentence, step, estimate, ["variants", "flip_rates"])


def _changes(pairs: pl.DataFrame, changed: pl.Expr, margin: float) -> Changes:
    return changes(floats(pairs, changed), codes(pairs, "cluster"), margin)


def _beyond_repeats(pairs: pl.DataFrame, changed: pl.Expr) -> float | None:
    again = (REPEATS.list.drop_nulls() - ORIGINAL).list.eval(pl.element() != 0).fill_null([])
    rows = pairs.select("cluster", changed=changed, again=again)
    p = exceeds_repeats(rows["changed", "again"].rows())
    # Pairs on one question are not independent, so their totals must pass a test too, if so few can.
    if p is None or not -log2(STRICT_ALPHA) < rows["cluster"].n_unique() < rows.height:
        return p
    totals = rows.group_by("cluster").agg(beyond=(pl.col("changed") - pl.col("again").list.mean()).sum())
    return max(p, sign_flip_p(floats(totals, "beyond")) / 2)
