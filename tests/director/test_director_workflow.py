"""The audit as a user runs it: through Snakemake, with a chat server on loopback."""

import hashlib
import json
import re
from collections import Counter

import pytest
import yaml
from PIL import Image
from scipy import stats

import benchproof
from support.server import Raw, error, stream

TABLES = "director/summary.csv"


def findings(study):
    return json.loads((study.results / "findings/director.json").read_text())


def rows(study, table, **wanted):
    return [row for row in study.table(f"director/{table}.csv") if wanted.items() <= row.items()]


def test_the_core_tables_follow_the_scorer_that_the_answer_rests_on(study):
    director = {"answers": "resources/director/example_answers.jsonl", "tasks": "shotlist"}
    study.run({"director": director | {"scorers": ["rules", "keyword"]}}, "results/study/data/director")
    (ranking,) = findings(study)["rankings"]
    board = benchproof.audit(study.results / "data/director").tables["scores/leaderboard"]
    assert ranking["title"].endswith('graded by "rules"')
    assert dict(board["model", "score"].rows()) == pytest.approx({p[0]: p[1] for p in ranking["places"]})


def test_the_pilots_one_false_alarm_scores_as_published(study, server, shared_data):
    published = {
        name: (shared_data / "directorbench" / name).read_bytes()
        for name in ("items.json", "answer_key.json")
    }
    server.pages = {f"/v1/{name}": Raw([data]) for name, data in published.items()}
    key = json.loads(published["answer_key.json"])
    key["c10_vishnu_decoy"] = {"correct_verdict": "FAIL", "correct_codes": ["PHYS"]}
    sheet = ["Model;Item;Answer"]
    for name in (item["id"] for item in json.loads(published["items.json"]) if key[item["id"]]):
        verdict, codes = key[name]["correct_verdict"], ", ".join(key[name]["correct_codes"])
        sheet.append(f'grok;{name};"**VERDICT:** {verdict}\nCODES: [{codes}]"')
    (study.folder / "answers.csv").write_text("\r\n".join(sheet), encoding="utf-8-sig")
    director = {"items": f"{server.url}/items.json", "answer_key": f"{server.url}/answer_key.json"}
    director |= {
        "items_sha256": hashlib.sha256(published["items.json"]).hexdigest(),
        "answers": "answers.csv",
    }
    study.run({"director": director | {"scorers": "keyword"}}, "findings/director.json")

    (scored,) = rows(study, "summary", task="qc_judge")
    assert (scored["items"], round(float(scored["score"]), 3)) == ("12", 0.917)
    rates = {row["measure"]: row for row in rows(study, "qc")}
    counts = {measure: (int(row["count"]), int(row["total"])) for measure, row in rates.items()}
    assert counts == {
        "false_alarms": (1, 6),
        "misses": (0, 6),
        "codes_right": (6, 6),
        "pairs_right": (5, 6),
        "unreadable": (0, 12),
    }
    interval = [float(rates["false_alarms"][end]) for end in ("ci_low", "ci_high")]
    assert interval == pytest.approx(stats.binomtest(1, 6).proportion_ci())
    assert [(row["items"], row["score"]) for row in rows(study, "summary", task="shotlist")] == [("0", "")]
    assert "On QC on words, grok scores 91.7%" in findings(study)["answers"][0]
    assert not findings(study)["simulated"]


def test_the_default_run_scores_the_example_answers_and_says_what_they_are(control):
    summary = rows(control, "summary")
    assert Counter((row["scorer"], row["task"], row["items"]) for row in summary) == {
        (scorer, task, items): 2
        for scorer in ("keyword", "rules")
        for task, items in {
            "promptcraft": "20",
            "shotlist": "20",
            "qc_judge": "30",
            "qc_pixels": "30",
        }.items()
    }
    assert {row["simulated"] for row in summary + rows(control, "checks")} == {"true"}
    leaders = {row["scorer"]: row["model"] for row in rows(control, "summary", task="shotlist", rank="1")}
    assert leaders == {"keyword": "example-echoer", "rules": "example-paraphraser"}
    found = findings(control)
    assert found["simulated"]
    outcomes = {(each["subject"], each["outcome"]) for each in found["verdicts"]}
    assert {("keyword", "fault"), ("rules", "open")} <= outcomes
    assert ("rules", "fault") not in outcomes
    samples = {(each["name"], each["subject"]): each for each in found["samples"]}
    assert any("“moonlit”" in case["texts"]["Scorer rules"] for case in samples["disputes", ""]["cases"])
    shown = {each["name"] for each in found["exhibits"]}
    for verdict in found["verdicts"]:
        for name in set(verdict["evidence"]) - shown:
            assert f"{samples[name, verdict['subject']]['total']}" in re.findall(r"\d+", verdict["sentence"])
    assert (control.results / "figures/director/qc_errors.pdf").exists()


def test_labelled_checks_need_no_answers(study, shared_data):
    study.run({"director": {"labelled_checks": shared_data / "rubric/checks.jsonl"}}, "all")
    audit = rows(study, "rubric_audit")
    assert [row["rows"] for row in audit] == ["50"] * 6
    assert sum(int(row["correct"]) for row in audit if row["scorer"] == "keyword") / 150 == pytest.approx(
        0.55, abs=0.03
    )
    assert [path.name for path in (study.results / "figures/director").glob("*.png")] == [
        "scorer_accuracy.png"
    ]
    assert any('"keyword" is right on' in each["sentence"] for each in findings(study)["verdicts"])


def respond(request):
    if request.model == "judge":
        evidence = "MOONLIT  pond" if "moon" in request.prompt.partition("Text:")[0] else "a heron"
        return json.dumps({"evidence": evidence, "verdict": "pass"})
    if request.images:
        return error(400, "no pictures") if request.model == "blind" else "VERDICT: PASS"
    return stream('{"prompt": "A moonlit pond."} And now I shall expl', finish="length")


@pytest.mark.exhaustive
def test_models_and_a_judge_are_asked_once_and_only_for_what_is_new(study, server):
    Image.new("RGB", (40, 30), "teal").save(study.folder / "photo.jpg")
    items = [
        {"id": "pond", "task": "promptcraft", "brief": "A pond.", "mentions": ["moon", "bird"]},
        {"id": "photo", "task": "qc_pixels", "picture": "photo.jpg", "verdict": "PASS"},
    ]
    (study.folder / "items.yaml").write_text(yaml.safe_dump(items))
    server.respond = respond
    director = {"items": "items.yaml", "models": ["lab:sighted"], "scorers": ["lab:judge"]}
    config = {"providers": [server.provider()], "director": director}

    study.run(config, "plan")
    assert {row["stage"]: row["to_make"] for row in study.table("plan.csv")} == {
        "director_answer": "2",
        "director_judge": "2",
    }
    study.run(config, TABLES)
    asked = server.take()
    assert [image for request in asked for image in request.images] == [
        (study.folder / "photo.jpg").read_bytes()
    ]
    assert Counter(request.model for request in asked) == {"sighted": 2, "judge": 3}
    assert [(row["score"], row["evidence"], row["cause"]) for row in rows(study, "checks", item="pond")] == [
        ("1.0", "", ""),
        ("1.0", "moonlit pond", ""),
        ("", "", "invented_evidence"),
    ]

    director |= {"models": ["lab:sighted", "lab:blind"], "scorers": ["lab:judge", "rules"]}
    assert study.run(config, TABLES).jobs["answer_items"] == 1
    assert [request.model for request in server.take()] == ["blind", "blind"]
    refused = rows(study, "checks", model="blind", item="photo")
    assert {(row["score"], row["status"], row["cause"]) for row in refused} == {("", "missing", "rejected")}

    director["scorers"].append("keyword")
    assert study.run(config, TABLES).jobs == {
        "score_checks": 1,
        "tabulate_director": 1,
        "conclude_director": 1,
        "copy_table": 1,
    }
    Image.new("RGB", (40, 30), "red").save(study.folder / "photo.jpg")
    assert "freeze_items" in study.run(config, "--dry-run", TABLES).output
