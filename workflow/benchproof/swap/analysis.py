"""From a study's own verdicts to the audit's tables and findings."""

from collections.abc import Sequence

from benchproof.checks.decide import urgency
from benchproof.core.data import Data
from benchproof.core.records import digest
from benchproof.core.results import MARGIN, OUTCOMES, Result, Tables, Unchecked, Verdict
from benchproof.core.wording import NO_NUMBER, counted, p_value, percent
from benchproof.files.tables import table_of
from benchproof.llm.calls import Model
from benchproof.report.wording import Columns, add_table, cell, ranged, share
from benchproof.swap import limits
from benchproof.swap.battles.analysis import BattleAudit
from benchproof.swap.battles.position import POSITION
from benchproof.swap.conditions import VARIANTS, summary_of, variants_of
from benchproof.swap.pairs import manifest_of
from benchproof.swap.study_battles import StudyBattles, import_battles

COUNTS = {
    "Pairs": "pairs",
    "Consistent": "consistent",
    "First twice": "first_both",
    "Second twice": "second_both",
    "One tie": "tie_one_order",
    "No verdict": "unparsed",
    "Repeats": "repeats",
    "Repeats agree": "repeats_agree",
    "Chose first": "chose_first",
    "Chose second": "chose_second",
}


def analyse(
    tables: Tables,
    data: Data | None = None,
    judges: Sequence[Model] = (),
    candidates: Sequence[Model] = (),
    margin: float = MARGIN,
) -> Result:
    """From `verdicts` and, where they are known, `pairs`. `data` is what `import_battles` gave."""
    verdicts, own = tables["verdicts"], StudyBattles(tables)
    audit = BattleAudit({model["label"]: model for model in [*judges, *candidates]}, tests_the_judge=True)
    data = data or import_battles(tables)
    result = audit.run(data, margin, own.cases_of, own.unjudged(data.labels))
    for sentence in limits.of_forfeits(own.pairs):
        result.answers.append(sentence)
        result.methods.append(sentence)

    summary, variants = [], []
    for judge in dict.fromkeys([*(each["label"] for each in judges), *own.judged["judge"]]):
        pairs = own.judged.filter(judge=judge)
        summary.append({"judge": judge} | summary_of(pairs, margin))
        found = [*variants_of(judge, pairs, margin)]
        variants += [row for row, _ in found]
        untried = Unchecked(judge, VARIANTS, "another rubric or layout to try, under `swap.variants`")
        result.add(min((each for _, each in found), key=_urgency, default=untried))
        if pairs.is_empty():
            result.add(Unchecked(judge, POSITION, "a pair that has both of its answers"))
    result.tables |= {"verdicts": verdicts, "summary": table_of("swap/summary", summary)}
    result.tables["variants"] = table_of("swap/variants", variants)
    result.limits += [*limits.of_repeats(summary), *limits.of_pairs(own.pairs, verdicts)]
    result.limits += [*limits.of_replies(verdicts), *limits.of_judges(judges, candidates)]
    if own.pairs:
        manifest = digest(manifest_of(own.pairs.values()))
        result.notes.append(f"The manifest of {counted(len(own.pairs), 'pair')} has the SHA-256 {manifest}.")
    if judges:  # Recorded replies have none.
        result.methods.append(
            "Each judge saw every pair in both orders, with nothing to name the models or the order, "
            "after Viridian Technical Note 001 (2026) and Shi et al. (2024)."
        )
    _describe(result)
    return result


def _urgency(found: Verdict | Unchecked) -> tuple[float, float]:
    """A judge has one verdict, on the variant that does the most."""
    return urgency(found) if isinstance(found, Verdict) else (OUTCOMES.index("open"), 0)


def _describe(result: Result) -> None:
    caption = (
        "What swapping the answers did to each judge's verdicts: the same answer won (consistent), one "
        "position won twice, or one order gave a tie. A repeat shows a pair again in the same order."
    )
    add_table(result, "outcomes", caption, result.tables["summary"], {"Judge": "judge", **COUNTS})
    caption = (
        "Verdicts that each variant of the rubric or layout changed, with 95% intervals. "
        "A low p-value means that it changed more than asking again does."
    )
    columns: Columns = {
        "Judge": "judge",
        "Variant": "variant",
        "Pairs read": lambda row: f"{row['pairs'] - row['unparsed']:,}",
        "Changed": lambda row: f"{row['to_first'] + row['to_second']:,}",
        "Towards first": "to_first",
        "Towards second": "to_second",
        "Share changed": ranged("flip_rate", share, "ci"),
        "p": cell("p_variant", p_value),
    }
    add_table(result, "variants", caption, result.tables["variants"], columns)
    for row in result.tables["summary"].to_dicts():
        names = [*COUNTS.values(), "pairs_needed"]
        numbers = {name: NO_NUMBER if row[name] is None else f"{row[name]:,}" for name in names}
        numbers |= {f"flip_{end}": percent(row[end], 2) for end in ("ci_low", "ci_high")}
        numbers["p_reversal"] = p_value(row["p_reversal"])
        result.numbers |= {f"{row['judge']} {name.replace('_', ' ')}": text for name, text in numbers.items()}
