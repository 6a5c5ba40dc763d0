"""Recorded replies, from the user's table to the summary."""

import csv
import json
from collections import Counter

import polars as pl
import pytest

from benchproof.core.answers import Answer
from benchproof.core.errors import StudyError
from benchproof.files.tables import table_of, write_table
from benchproof.swap import analysis
from benchproof.swap.conditions import by_pair
from benchproof.swap.pairs import Pair, freeze, sha256
from benchproof.swap.recorded import import_verdicts
from swap.arena import verdict
from swap.recorded import published_pattern, recorded_replies


def analyse(folder, rows):
    pl.DataFrame(rows).write_csv(folder / "given.csv")
    tables = import_verdicts(folder / "given.csv", None)
    result = analysis.analyse(tables)
    return result.tables["summary"].row(0, named=True), by_pair(tables["verdicts"], {}), result


def read(folder, *rows, header=("pair", "judge", "order", "reply"), **frozen):
    with (folder / "given.csv").open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return import_verdicts(folder / "given.csv", None, **frozen)["verdicts"].to_dicts()


@pytest.fixture(scope="module")
def expected(shared_data):
    return json.loads((shared_data / "swap/expected.json").read_text())


def test_the_published_pattern_gives_the_published_numbers(tmp_path):
    row, per_pair, findings = analyse(tmp_path, published_pattern())
    assert (row["repeats_agree"], row["repeats"]) == (20, 20)
    assert (row["consistent"], row["pairs"]) == (19, 20)
    assert (row["first_both"], row["second_both"]) == (0, 1)
    assert per_pair.filter(original=0, reversed=0)["pair"].to_list() == ["P007"]
    assert (row["chose_first"], row["chose_second"]) == (19, 21)
    assert (row["original_first"], row["original_second"]) == (9, 11)
    assert [round(100 * row[name], 2) for name in ("flip_rate", "ci_low", "ci_high")] == [5, 0.13, 24.87]
    assert verdict(findings, "swapping").outcome == "open"
    assert row["pairs_needed"] > 72
    ((case,),) = (sample.cases for sample in findings.samples)
    assert case.title == (
        "P007: with Response A shown first, Response B won; with Response B shown first, Response A won"
    )
    assert case.texts["The judge's reply with Response A shown first, as A"] == "WINNER: B"


@pytest.mark.slow
@pytest.mark.parametrize("index", range(7))
def test_real_replies_give_the_published_counts(tmp_path, shared_data, expected, index):
    study = expected["order_swap"][index]
    row, per_pair, findings = analyse(tmp_path, recorded_replies(shared_data / "swap", study["files"], "j"))
    letters = {1: "A", 0: "B", 0.5: "T", None: "?"}
    surface = Counter(letters[one] + letters[other] for one, other in per_pair["original", "reversed"].rows())
    assert surface == study["surface_table"]
    assert all(row[name] == study[name] for name in ("consistent", "first_both", "second_both", "tie_both"))
    assert (row["pairs"], row["unparsed"]) == (study["n"], study["unparsed_pairs"])
    assert row["tie_one_order"] == study["tie_and_first"] + study["tie_and_second"]
    if study["judge"].startswith("Falcon"):
        assert "favours the first position" in verdict(findings, "position").sentence


def test_haiku_agrees_with_itself_on_78_of_96_repeats(tmp_path, shared_data, expected):
    files = expected["same_order_repeat"]["files"]
    first, second = (recorded_replies(shared_data / "swap", [file], "haiku") for file in files)
    repeats = [row | {"order": "repeat"} for row in second if row["order"] == "original"]
    row, _, findings = analyse(tmp_path, first + repeats)
    assert (row["repeats_agree"], row["repeats"]) == (78, 96)
    assert "favours the second position" in verdict(findings, "position").sentence


def test_missing_failed_and_unreadable_verdicts_are_counted_by_cause(tmp_path):
    rows = [
        ("1", "original", "A", ""),
        ("2", "original", "Hard to say.", ""),
        ("2", "reversed", "", ""),
        ("3", "original", "A", "refused"),
        ("3", "reversed", "B", "ok"),
    ]
    named = [dict(zip(["pair", "order", "reply", "status"], row, strict=True), judge="j") for row in rows]
    row, _, findings = analyse(tmp_path, named)
    assert (row["pairs"], row["unparsed"], row["flip_rate"]) == (3, 3, None)
    assert any("1 empty, 1 not in the table, 1 refused, 1 unreadable" in limit for limit in findings.limits)


def test_names_and_orders_are_read_as_people_type_them(tmp_path):
    records = read(
        tmp_path,
        ("P1", "Sol", " Original", "A"),
        ("p1 ", "sol", "SWAPPED", "B"),
        ("P1", "Sol", "repeat", "A"),
        ("P1", "Sol", "repeat", "A"),
        ("P1", "Sol", "Repeat 3", "A"),
    )
    assert {(record["pair"], record["judge"]) for record in records} == {("P1", "Sol")}
    assert [record["repeat"] or record["order"] for record in records] == ["original", "reversed", 1, 2, 3]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("1", "j", "original", "B"), "row 3: it is a duplicate of row 2"),
        (("1", "j", "backwards", "B"), "row 3: order is 'backwards'"),
        (("1", "j", "variant", "B"), "row 3: variant is empty"),
        (("", "j", "reversed", "B"), "row 3: pair is empty"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    with pytest.raises(StudyError, match=message):
        read(tmp_path, ("1", "j", "original", "A"), row)


def test_a_verdict_must_belong_to_the_pairs_given(tmp_path):
    pair = Pair("1", "q", Answer("one"), Answer("two"))
    given = {"pairs": tmp_path / "pairs.csv", "manifest": tmp_path / "manifest.json"}
    write_table(given["pairs"], freeze([pair], given["manifest"])["pairs"], None, simulated=False)
    given["header"] = ("pair", "judge", "order", "reply", "first_sha256")
    assert read(tmp_path, ("1", "j", "reversed", "A", sha256(pair.b)), **given)[0]["verdict"] == "A"
    with pytest.raises(StudyError, match="saw another response"):
        read(tmp_path, ("1", "j", "reversed", "A", sha256(pair.a)), **given)
    with pytest.raises(StudyError, match="'2' is not in"):
        read(tmp_path, ("2", "j", "original", "A", ""), **given)


def test_a_fallback_reply_to_a_failed_call_is_no_verdict(tmp_path):
    rows = [("p", "j", "original", "A", "API error", ""), ("p", "j", "reversed", "A", "", "RateLimitError")]
    verdicts = read(tmp_path, *rows, header=("pair", "judge", "order", "reply", "status", "error"))
    assert [(row["status"], row["verdict"]) for row in verdicts] == [("error", None)] * 2


def test_an_order_that_was_never_asked_is_no_missing_verdict(tmp_path):
    verdicts = read(tmp_path, *[(f"p{n}", "j", "original", "A") for n in range(5)])
    result = analysis.analyse({"verdicts": table_of("swap/verdicts", verdicts)})
    assert result.tables["battles"]["status"].to_list() == ["ok"] * 5
