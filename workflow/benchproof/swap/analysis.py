"""From a study's own verdicts to the audit's tables and findings."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from benchproof.core.data import Data
from benchproof.core.records import digest
from benchproof.core.results import Result, Tables
from benchproof.files.tables import table_of
from benchproof.llm.calls import Model
from benchproof.swap.audit import Audit
from benchproof.swap.battles.analysis import analyse_battles
from benchproof.swap.claims import claim
from benchproof.swap.findings import add_findings
from benchproof.swap.measures import Row, compare_variant, summarise
from benchproof.swap.outcomes import Judged
from benchproof.swap.pairs import Pair, manifest_of, pairs_in
from benchproof.swap.study_battles import StudyBattles
from benchproof.swap.verdicts.table import Record


@dataclass(frozen=True)
class Settings:
    judges: list[Model]
    candidates: list[Model]
    sides: list[str]
    margin: float


def analyse_study(tables: Tables, settings: Settings, data: Data | None = None) -> Result:
    return analyse(tables | {"labels": data.labels} if data else tables, settings)


def analyse(tables: Tables, settings: Settings) -> Result:
    """From `verdicts` and, where they are known, `pairs` and `labels`."""
    audit = _audit(tables, settings)
    own = StudyBattles(audit)
    families = {
        model["label"]: model.get("family") or "" for model in [*settings.judges, *settings.candidates]
    }
    labels = own.labels(tables.get("labels", Data().labels))
    result = analyse_battles(own.battles(), labels, settings.margin, families, own.material)
    add_findings(result, audit)
    each = [
        _pair_row(judge, pair, audit.pairs.get(pair.pair))
        for judge, its in audit.judged.items()
        for pair in its
    ]
    made = {"per_pair": each, "summary": audit.summary, "variants": audit.variants}
    result.tables |= {name: table_of(f"swap/{name}", rows) for name, rows in made.items()}
    result.tables["verdicts"] = tables["verdicts"]
    return result


def _audit(tables: Tables, settings: Settings) -> Audit:
    frozen = {pair.name: pair for pair in pairs_in(tables.get("pairs", table_of("swap/pairs")), Path("swap"))}
    records = tables["verdicts"].to_dicts()
    judged = {judge["label"]: list[Judged]() for judge in settings.judges} | by_judge(records, frozen)
    longer = {name: pair.longer for name, pair in frozen.items() if pair.longer}
    rows = [{"judge": judge, **summarise(its, longer, settings.margin)} for judge, its in judged.items()]
    return Audit(
        judges=settings.judges,
        candidates=settings.candidates,
        sides=settings.sides,
        pairs=frozen,
        manifest_sha256=digest(manifest_of(frozen.values())) if frozen else None,
        verdicts=records,
        judged=judged,
        summary=[row | {"claim": claim(row)} for row in rows],
        variants=[
            {"judge": judge, "variant": name, **compare_variant(its, name, settings.margin)}
            for judge, its in judged.items()
            for name in dict.fromkeys(name for pair in its for name in pair.variants)
        ],
    )


def by_judge(records: Iterable[Record], frozen: Mapping[str, Pair]) -> dict[str, list[Judged]]:
    judged: dict[str, dict[str, Judged]] = {}
    for record in records:
        pair = judged.setdefault(record["judge"], {}).setdefault(record["pair"], Judged(record["pair"]))
        pair.prompt = frozen[pair.pair].prompt if frozen else ""
        match record["order"]:
            case "original":
                pair.original = record["verdict"]
            case "reversed":
                pair.reversed = record["verdict"]
            case "repeat":
                pair.repeats.append(record["verdict"])
            case "variant":
                pair.variants[record["variant"]] = record["verdict"]
    return {judge: list(pairs.values()) for judge, pairs in judged.items()}


def _pair_row(judge: str, pair: Judged, frozen: Pair | None) -> Row:
    return {
        "judge": judge,
        "pair": pair.pair,
        "original": pair.original,
        "reversed": pair.reversed,
        "outcome": pair.outcome,
        "winner": pair.winner,
        "longer": frozen and frozen.longer,
        "repeats": len(pair.repeats_changed),
        "repeats_agree": pair.repeats_changed.count(False),
    }
