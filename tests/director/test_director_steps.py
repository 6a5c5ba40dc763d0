"""Users' configs, sheets and pictures, a chat judge's replies, and studies with little to show."""

import json
import re
from io import BytesIO
from types import SimpleNamespace

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from benchproof.core.answers import Answer
from benchproof.core.errors import StudyError, UnreadableError
from benchproof.core.records import write_json
from benchproof.director import scoring
from benchproof.director.answers import load_answers, read_sheet
from benchproof.director.film.chat_scorer import read_grade
from benchproof.director.film.items import PromptCraft
from benchproof.director.freeze import picture_to_send
from benchproof.director.labels import read_labels
from benchproof.director.rulings import question
from benchproof.graders.language import keyword
from benchproof.paths import ROOT
from benchproof.runtime.config import validate
from benchproof.sources.given import notes_on

ITEMS = [
    PromptCraft(id=name, task="promptcraft", brief="A pond.", mentions=["moon"]) for name in ("a01", "a02")
]
SHEET = "resources/director/example_answers.jsonl"


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({}, "director: give `models` to ask"),
        ({"answers": SHEET, "scorers": ["keywords"]}, "director.scorers[0]: a scorer is keyword, rules, nli"),
        ({"answers": SHEET, "scorers": ["rules", "Rules"]}, "rules is listed twice"),
        ({"answers": SHEET, "scorers": ["lab:judge"]}, "director.scorers[0]: there is no provider 'lab'"),
        ({"answers": SHEET, "scorers": [{"model": "local:a", "top_p": 2}]}, "director.scorers[0].top_p"),
        ({"answers": SHEET, "tasks": ["qc"]}, "tasks: the bundled tasks are"),
        ({"answers": "gone.csv"}, "director.answers: there is no file gone.csv"),
    ],
)
def test_a_faulty_config_names_its_key(section, message):
    with pytest.raises(StudyError, match=re.escape(message)):
        validate({"director": section})


@pytest.mark.parametrize(("name", "models"), [("director", 6), ("director-pilot", 2)])
def test_the_bundled_configs_are_valid(name, models):
    config = yaml.safe_load((ROOT / f"config/{name}.yaml").read_text())
    assert [entry.provider for entry in validate(config).director.models] == ["openrouter"] * models


def test_the_answer_key_is_found_beside_the_items(shared_data):
    folder = shared_data / "directorbench"
    section = validate({"director": {"items": str(folder / "items.json"), "answers": SHEET}}).director
    assert section.answer_key == folder / "answer_key.json"


def test_criteria_are_marked_by_nli_or_the_study_stops(tmp_path, monkeypatch):
    def scorers(check, **section):
        (tmp_path / "items.yaml").write_text(yaml.safe_dump([{"id": "a", "prompt": "?", "checks": [check]}]))
        section = {"items": str(tmp_path / "items.yaml"), "models": ["local:a"]} | section
        return validate({"director": section}).director.scorers

    criterion = {"Kind": "Criterion", "target": "It is free."}
    monkeypatch.setattr("benchproof.director.config.find_spec", lambda name: None)
    for items in ({}, {"items": "https://example.org/items.yaml"}):
        with pytest.raises(StudyError, match=r"pip install.*chat model"):
            scorers(criterion, **items)
    assert scorers(criterion, scorers=["keyword"]) == ["keyword"]
    assert scorers({"contains": "criterion"}) == ["keyword", "rules"]
    monkeypatch.setattr("benchproof.director.config.find_spec", lambda name: True)
    assert scorers(criterion) == ["nli"]
    assert validate({"director": {"answers": SHEET}}).director.scorers == ["keyword", "rules"]


def test_a_blank_answer_is_empty_and_an_absent_one_is_missing(tmp_path):
    (sheet := tmp_path / "a.csv").write_text(
        "model,item,answer\nGPT ,A01,hello\ngpt,a02, \nother,a03,left out\n"
    )
    assert [(answer.model, answer.item, answer.status) for answer in read_sheet(sheet, ITEMS, ["a03"])] == [
        ("GPT", "a01", "ok"),
        ("GPT", "a02", "empty"),
        ("other", "a01", "no_answer"),
        ("other", "a02", "no_answer"),
    ]


def test_an_error_with_no_answer_is_a_failed_call_and_an_unclear_one_is_named(tmp_path):
    key = "9f3Ab7" * 6
    (sheet := tmp_path / "a.csv").write_text(
        f"model,item,answer,error\nm,a01,,oops\nm,a02,,False\nn,a01,hi,bad {key}\nn,a02,hi,RateLimitError\n"
    )
    assert [answer.status for answer in read_sheet(sheet, ITEMS, [])] == ["error", "empty", "ok", "error"]
    (note,) = notes_on({"director_answers": sheet})
    assert "is 'bad [hidden]' or the like keep their grades (1 in all)" in note


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("m,a01,x\nM,a01,y", "row 3: it is a duplicate of row 2"),
        ("m,a01.,x", "row 2: the suite has no item 'a01.'. Did you mean a01?"),
        (",a01,x", "row 2: model is empty"),
    ],
)
def test_a_faulty_sheet_names_the_row(tmp_path, text, message):
    (sheet := tmp_path / "a.csv").write_text(f"model,item,answer\n{text}")
    with pytest.raises(StudyError, match=re.escape(message)):
        read_sheet(sheet, ITEMS, [])


def test_a_sheet_and_a_model_cannot_share_a_name(tmp_path):
    write_json(file := tmp_path / "a.json", [Answer(model="m", item="a01")._asdict()])
    with pytest.raises(StudyError, match="m is in two"):
        load_answers([file, file])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mentions,,A pond.,pass", "row 2: target is empty"),
        ("mention,moon,A pond.,pass", "row 2: check is 'mention'"),
        ("mentions,moon,A pond.,maybe", "row 2: expected is 'maybe'"),
    ],
)
def test_a_faulty_label_names_the_row(tmp_path, text, message):
    (file := tmp_path / "labels.csv").write_text(f"check,target,text,expected\n{text}")
    with pytest.raises(StudyError, match=re.escape(message)):
        read_labels(file)


def test_a_scorer_rules_only_on_what_a_new_model_adds(tmp_path, monkeypatch):
    seen = []

    def watched(checks):
        seen.append([check.answer.text for check in checks])
        return keyword.grade(checks)

    monkeypatch.setitem(scoring.BUILT_IN, "keyword", watched)
    write_json(items := tmp_path / "items.json", {"items": [item.model_dump() for item in ITEMS]})
    files = []
    for model in ("old", "new"):
        files.append(tmp_path / f"{model}.json")
        write_json(
            files[-1], [Answer(f"{model} moon", model=model, item=item.id)._asdict() for item in ITEMS]
        )
        scoring.score_checks(
            items,
            files,
            tmp_path / "out.json",
            "keyword",
            "1",
            False,
            2,
            {},
            SimpleNamespace(results=tmp_path),
        )
    assert seen == [["old moon"], ["new moon"]]


def test_a_photograph_is_sent_upright_and_no_larger_than_the_limit(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (4096, 1024)).save(tmp_path / "phone.JPG", exif=exif)
    sent = Image.open(BytesIO(picture_to_send(tmp_path / "phone.JPG", None)))
    assert (sent.format, sent.size) == ("JPEG", (512, 2048))


@pytest.mark.parametrize(("form", "kept"), [("PNG", 60), ("GIF", None)])
def test_a_broken_or_foreign_picture_is_refused_by_name(tmp_path, form, kept):
    Image.effect_noise((50, 50), 40).save(saved := BytesIO(), form)
    (tmp_path / "frame.png").write_bytes(saved.getvalue()[:kept])
    with pytest.raises(StudyError, match=r"frame\.png: it cannot be read"):
        picture_to_send(tmp_path / "frame.png", None)


TEXT = "The coach\u2019s call rings out.\nA plain dial, no numbers."


@pytest.mark.parametrize(
    ("kind", "evidence", "verdict", "result"),
    [
        ("conveys", "coach's call", "PASS", (1, "coach\u2019s call")),
        ("no_on_screen_text", "plain dial no numbers", "pass", (1, "plain dial, no numbers")),
        ("no_on_screen_text", "", "pass", (1, "")),
        ("mentions", None, "fail", (0, "")),
        ("mentions", "", "pass", "no_evidence"),
        ("avoids", "...", "fail", "no_evidence"),
        ("mentions", "ring", "pass", "invented_evidence"),
        ("conveys", "The coach ... no numbers", "pass", (1, "The coach … no numbers")),
        ("conveys", "coach ... numbers", "pass", "invented_evidence"),
        ("conveys", "The coach ... no logo", "pass", "invented_evidence"),
        ("no_on_screen_text", "no logo", "pass", "invented_evidence"),
        ("mentions", "dial", "perhaps", "no_verdict"),
    ],
)
def test_a_judges_verdict_counts_only_with_real_evidence(kind, evidence, verdict, result):
    reply = f"Here:\n```json\n{json.dumps({'evidence': evidence, 'verdict': verdict})}\n```"
    try:
        found = read_grade(*question(kind, "x", TEXT), reply)[:2]
    except UnreadableError as error:
        found = error.status
    assert found == result


@given(st.text(), st.text("aß İ1", min_size=1).filter(str.strip), st.text())
def test_any_true_quotation_is_accepted_and_returned_verbatim(before, quotation, after):
    text = f"{before} {quotation} {after}"
    finding = read_grade(
        *question("mentions", "x", text), json.dumps({"evidence": quotation, "verdict": "pass"})
    )
    assert finding.evidence
    assert finding.evidence in text
