"""From a study's own verdicts to the audit's tables and findings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchproof.core.data import Data
from benchproof.core.records import digest
from benchproof.core.results import MARGIN, OUTCOMES, Result, Row, Tables, Unchecked, Verdict
from benchproof.core.wording import NO_NUMBER, counted, decimal, p_value, percent
from benchproof.files.tables import table_of
from benchproof.llm.calls import Model
from benchproof.report.wording import add_table, cell, share, with_interval
from benchproof.swap import limits
from benchproof.swap.battles.analysis import analyse_battles
from benchproof.swap.battles.position import POSITION
from benchproof.swap.conditions import VARIANTS, summary_of, variants_of
from benchproof.swap.pairs import manifest_of
from benchproof.swap.study_battles import StudyBattles, import_battles

HEADINGS = {
    **{
        "Pairs": "pairs",
        "Consistent": "consistent",
        "First twice": "first_both",
        "Second twice": "second_both",
    },
    **{
        "One tie": "tie_one_order",
        "Unread": "unparsed",
        "Repeats": "repeats",
        "Repeats agree": "repeats_agree",
    },
    **{"Chose first": "chose_first", "Chose second": "chose_second"},
}
MEASURES = ("repetition_stability", "position_consistency", "preference_fairness")


@dataclass(frozen=True)
class Settings:
    judges: Sequence[Model] = ()  # none for recorded replies
    candidates: Sequence[Model] = ()
    margin: float = MARGIN


def analyse(tables: Tables, settings: Settings, data: Data | None = None) -> Result:
    """From `verdicts` and, where they are known, `pairs`. `data` is what `import_battles` gave."""
    verdicts, margin, own = tables["verdicts"], settings.margin, StudyBattles(tables)
    frozen, judged, data = own.pairs, own.judged, data or import_battles(tables)
    families = {model["label"]: model for model in [*settings.judges, *settings.candidates]}
    result = analyse_battles(data.verdicts, data.labels, margin, families, own.material, data.rounds)

    summary, variants = [], []
    for judge in dict.fromkeys([*(each["label"] for each in settings.judges), *judged["judge"]]):
        pairs = judged.filter(judge=judge)
        summary.append({"judge": judge} | summary_of(pairs, margin))
        found = [*variants_of(judge, pairs, margin)]
        variants += [row for row, _ in found]
        result.add(
            min(
                (each for _, each in found),
                key=_urgency,
                default=Unchecked(judge, VARIANTS, "`swap.variants`"),
            )
        )
        result.add(
            None if pairs.height else Unchecked(judge, POSITION, "a pair that has both of its answers")
        )
    result.tables |= {"verdicts": verdicts, "summary": table_of("swap/summary", summary)}
    result.tables["variants"] = table_of("swap/variants", variants)
    result.limits += [
        *limits.of_repeats(summary),
        *limits.of_pairs(frozen, verdicts),
        *limits.of_replies(verdicts),
    ]
    result.limits += limits.of_judges(settings.judges, settings.candidates)
    if frozen:
        manifest = digest(manifest_of(frozen.values()))
        result.notes.append(f"The manifest of {counted(len(frozen), 'pair')} has the SHA-256 {manifest}.")
    if settings.judges:
        result.methods.append(
            "Each judge saw every pair in both orders, with nothing to name the models or the order, "
            "after Viridian Technical Note 001 (2026) and Shi et al. (2024)."
        )
    _add_exhibits(result)
    result.numbers |= {
        f"{row['judge']} {name}": text
        for row in result.tables["summary"].to_dicts()
        for name, text in _numbers(row)
    }
    return result


def _urgency(found: Verdict | Unchecked) -> tuple[float, float]:
    """A judge has one verdict, on the variant that does the most."""
    if isinstance(found, Verdict) and found.estimate:
        return OUTCOMES.index(found.outcome), -found.estimate.value
    return OUTCOMES.index("open"), 0


def _numbers(row: Row) -> Iterator[tuple[str, str]]:
    for name in [*HEADINGS.values(), "pairs_needed"]:
        yield name.replace("_", " "), NO_NUMBER if row[name] is None else f"{row[name]:,}"
    yield from ((f"flip ci {end}", percent(row[f"ci_{end}"], 2)) for end in ("low", "high"))
    yield "p reversal", p_value(row["p_reversal"])


def _add_exhibits(result: Result) -> None:
    summary = result.tables["summary"]
    caption = (
        "Pairs by what reversal did to the verdict, repeats in the same order, and the positions chosen."
    )
    add_table(result, "outcomes", caption, summary, {"Judge": "judge", **HEADINGS})
    add_table(
        result,
        "measures",
        "The measures of Shi et al. (2024). Fairness runs from -1 (always first) to +1 (always second). The "
        "p-value is of reversal changing more verdicts than a repeat does.",
        summary,
        {
            "Judge": "judge",
            **{name.replace("_", " ").capitalize(): cell(name, decimal) for name in MEASURES},
            "p": lambda row: p_value(row["p_reversal"]),
        },
    )
    add_table(
        result,
        "variants",
        "Verdicts that a variant changed, with 95% intervals. The p-value compares it with a repeat.",
        result.tables["variants"],
        {
            **{"Judge": "judge", "Variant": "variant", "To first": "to_first", "To second": "to_second"},
            "Unread": "unparsed",
            "Changed": lambda row: with_interval(row, "flip_rate", share),
            "p": lambda row: p_value(row["p_variant"]),
        },
    )
