"""From verdicts to the audit's tables and findings."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from benchproof.core.records import digest
from benchproof.files.tables import write_table
from benchproof.llm.calls import Model
from benchproof.swap.audit import Audit
from benchproof.swap.claims import claim
from benchproof.swap.findings import describe
from benchproof.swap.measures import Row, compare_variant, summarise
from benchproof.swap.outcomes import Judged
from benchproof.swap.pairs import load_pairs
from benchproof.swap.verdicts.table import Record, load_verdicts, write_verdicts


def analyse_swap(
    parts: list[Path],
    verdicts: Path,
    per_pair: Path,
    summary: Path,
    variants: Path,
    findings: Path,
    judges: list[Model],
    candidates: list[Model],
    sides: list[str],
    margin: float,
    pairs: Path | None = None,
    manifest: Path | None = None,
) -> None:
    frozen = {pair.name: pair for pair in load_pairs(pairs, manifest)} if pairs and manifest else {}
    records = [record for part in parts for record in load_verdicts(part)]
    judged = {judge["label"]: list[Judged]() for judge in judges} | by_judge(records)
    longer = {name: pair.longer for name, pair in frozen.items() if pair.longer}
    rows = [{"judge": judge, **summarise(its, longer, margin)} for judge, its in judged.items()]
    audit = Audit(
        judges=judges,
        candidates=candidates,
        sides=sides,
        pairs=frozen,
        manifest_sha256=digest(manifest.read_bytes()) if manifest else None,
        verdicts=records,
        judged=judged,
        summary=[row | {"claim": claim(row)} for row in rows],
        variants=[
            {"judge": judge, "variant": name, **compare_variant(its, name)}
            for judge, its in judged.items()
            for name in dict.fromkeys(name for pair in its for name in pair.variants)
        ],
    )
    write_verdicts(verdicts, records)
    _write(summary, audit.summary, audit.summary[0])
    _write(variants, audit.variants, ["judge", "variant", *compare_variant([], "")])
    each = [_pair_row(judge, pair, longer.get(pair.pair)) for judge, its in judged.items() for pair in its]
    _write(per_pair, each, _pair_row("", Judged(""), None))
    describe(audit).save(findings)


def by_judge(records: Iterable[Record]) -> dict[str, list[Judged]]:
    judged: dict[str, dict[str, Judged]] = {}
    for record in records:
        pair = judged.setdefault(record["judge"], {}).setdefault(record["pair"], Judged(record["pair"]))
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


def _pair_row(judge: str, pair: Judged, longer: str | None) -> Row:
    return {
        "judge": judge,
        "pair": pair.pair,
        "original": pair.original,
        "reversed": pair.reversed,
        "outcome": pair.outcome,
        "winner": pair.winner,
        "longer": longer,
        "repeats": len(pair.repeats_changed),
        "repeats_agree": pair.repeats_changed.count(False),
    }


def _write(path: Path, rows: Sequence[Row], columns: Iterable[str]) -> None:
    write_table(path, pl.DataFrame({column: [row[column] for row in rows] for column in columns}))
