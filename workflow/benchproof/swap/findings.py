"""What a study's own calls show beyond their battles: repeats, variants and flawed answers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from benchproof.core.results import Exhibit, Result, Verdict
from benchproof.core.wording import NO_NUMBER, counted, decimal, p_value, percent
from benchproof.report.wording import p_equals, with_interval
from benchproof.swap.audit import Audit
from benchproof.swap.battles.position import POSITION, SURVIVES
from benchproof.swap.claims import flip_interval, lean, margin_of, variants_verdict
from benchproof.swap.exact import ALPHA
from benchproof.swap.limits import limits
from benchproof.swap.measures import Row
from benchproof.swap.outcomes import OUTCOMES

# The study's own figures and table say more on order than the battles' table of flips does.
EVIDENCE = {POSITION: ["outcomes"], SURVIVES: ["flip_rates", "outcomes"]}


def add_findings(result: Result, audit: Audit) -> None:
    result.exhibits = [
        each for each in [*result.exhibits, *_tables(audit)] if each.rows and each.name != "flips"
    ]
    result.verdicts = [
        replace(
            each,
            evidence=[*(name for name in each.evidence if name != "flips"), *EVIDENCE.get(each.question, [])],
        )
        if each.estimate
        else each
        for each in result.verdicts
    ]
    for row in audit.summary:
        judge = row["judge"]
        if not row["pairs"]:
            sentence = f"{judge} was shown no pair, since none has both of its answers."
            result.verdicts.append(
                Verdict(judge, POSITION, "open", sentence, "See the statuses in swap/pairs.csv.")
            )
        if variants := [each for each in audit.variants if each["judge"] == judge]:
            result.verdicts.append(variants_verdict(variants, row["margin"]))
        if row["flip_rate"] is not None:
            result.notes.append(f"{judge}: {' '.join(_evidence(row))}")
    result.notes += [_variant_note(row) for row in audit.variants if row["flip_rate"] is not None]
    if audit.manifest_sha256:
        frozen = counted(len(audit.pairs), "pair")
        result.notes.append(f"The manifest of {frozen} has the SHA-256 {audit.manifest_sha256}.")
    if audit.judges:
        result.methods.append(
            "Each judge saw every pair in both orders, with nothing to name the models or the order, "
            "after Viridian Technical Note 001 (2026) and Shi et al. (2024)."
        )
    result.limits += limits(audit)
    result.numbers |= {"margin": margin_of(audit.summary[0])} | dict(_numbers(audit))


def _evidence(row: Row) -> Iterator[str]:
    yield (
        f"over both orders it chose the first position {counted(row['chose_first'], 'time')}, the second "
        f"{counted(row['chose_second'], 'time')} and a tie {counted(row['chose_tie'], 'time')}. In the "
        f"original order, A won {counted(row['original_first'], 'pair')} and B {row['original_second']:,}."
    )
    yield lean(row)
    if row["p_reversal"] is not None:
        yield (
            f"Repeats agreed with the first pass in {row['repeats_agree']:,} of {row['repeats']:,}; "
            f"reversal {_more_than_a_repeat(row['p_reversal'])}."
        )


def _variant_note(row: Row) -> str:
    control = "" if row["p_variant"] is None else f"; it {_more_than_a_repeat(row['p_variant'])}"
    return (
        f"{row['judge']}: the variant {row['variant']} changed {row['to_first'] + row['to_second']:,} of "
        f"{counted(row['pairs'] - row['unparsed'], 'verdict')}{control}."
    )


def _more_than_a_repeat(p: float) -> str:
    return f"{'changes' if p < ALPHA else 'is not shown to change'} more than a repeat does ({p_equals(p)})"


def _numbers(audit: Audit) -> Iterator[tuple[str, str]]:
    counts = ("pairs", *OUTCOMES, "repeats", "repeats_agree", "chose_first", "chose_second", "pairs_needed")
    for row in audit.summary:
        numbers = {name: NO_NUMBER if row[name] is None else f"{row[name]:,}" for name in counts}
        numbers |= {name: percent(row[name], 1) for name in ("flip_rate", "win_rate", "longer_rate")}
        numbers |= {f"flip_{name}": percent(row[name], 2) for name in ("ci_low", "ci_high")}
        numbers |= {name: p_value(row[name]) for name in ("p_position", "p_reversal")}
        numbers["claim"] = row["claim"].replace("_", " towards the ")
        yield from ((f"{row['judge']} {name.replace('_', ' ')}", text) for name, text in numbers.items())


def _tables(audit: Audit) -> Iterator[Exhibit]:
    yield Exhibit(
        "outcomes",
        "Pairs by what reversal did to the verdict. The flip rate has an exact 95% interval.",
        ["Judge", "Pairs", "Consistent", "First twice", "Second twice", "One tie", "Unread", "Flip rate"],
        [
            [
                row["judge"],
                *(f"{row[name]:,}" for name in ("pairs", *OUTCOMES)),
                _flip_rate(row),
            ]
            for row in audit.summary
        ],
    )
    measures = ("repetition_stability", "position_consistency", "preference_fairness")
    yield Exhibit(
        "measures",
        "The measures of Shi et al. (2024). Fairness runs from -1 (always first) to +1 (always second).",
        ["Judge", "Repetition stability", "Position consistency", "Preference fairness"],
        [[row["judge"], *(decimal(row[name]) for name in measures)] for row in audit.summary],
    )
    if audit.sides:
        yield Exhibit(
            "win_rates",
            f"How often {audit.sides[0]} beats {audit.sides[1]}, a tie counting as half, and how often the "
            "winner of both orders is the longer answer. Intervals are 95%.",
            ["Judge", "Shown first", "Shown second", "Corrected for order", "Longer wins"],
            [
                [
                    row["judge"],
                    *(percent(row[name], 1) for name in ("win_rate_original", "win_rate_reversed")),
                    _share(row, "win_rate", "win_ci"),
                    _share(row, "longer_rate", "longer_ci"),
                ]
                for row in audit.summary
            ],
        )
    yield Exhibit(
        "variants",
        "Verdicts that a variant changed, with 95% intervals. The p-value compares it with a repeat.",
        ["Judge", "Variant", "To first", "To second", "Unread", "Changed", "p"],
        [
            [
                *(str(row[name]) for name in ("judge", "variant", "to_first", "to_second", "unparsed")),
                _flip_rate(row),
                p_value(row["p_variant"]),
            ]
            for row in audit.variants
        ],
    )


def _share(row: Row, name: str, bounds: str) -> str:
    return with_interval(row, name, partial(percent, places=1), bounds)


def _flip_rate(row: Row) -> str:
    return NO_NUMBER if row["flip_rate"] is None else f"{percent(row['flip_rate'], 1)} ({flip_interval(row)})"
