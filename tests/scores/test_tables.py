"""Tables of scores, however they are laid out, saved or named."""

import json

import pandas as pd
import polars as pl
import pytest

import benchproof
from benchproof.core.errors import StudyError
from benchproof.sources.read import read_logs
from support.logs import inspect_log, write

LONG = "model,item,score\nx,1,1\nx,2,0\nx,3,1\nx,4,1\ny,1,0\ny,2,0\ny,3,1\ny,4,0\n"
ROWS = pl.read_csv(LONG.encode())


def scores(*sources, **given):
    board = benchproof.audit(*sources, **given).tables["scores/leaderboard"]
    return dict(board.filter(method="raw", task=board["task"][0])["model", "score"].rows())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", LONG),
        ("t.csv.gz", LONG),
        (
            "t.csv",
            "My results\n\n" + LONG.upper().replace(",", ";").replace("X", "x").replace("Y", "y") + ";;\n",
        ),
        ("t.csv", LONG.replace(",1\n", ",pass\n").replace(",0\n", ",FALSE\n")),
        ("t.csv", LONG.replace(",1\n", ",100%\n")),
        ("t.csv", "id,x,y,latency\n1,1,0,0.3\n2,0,0,0.2\n3,1,1,0.5\n4,1,0,0.1\n"),
        ("t.csv", "id,target,x,y\n1,A,A,B\n2,B,C,\n3,C,c,C.\n4,D,D,A\n"),
        ("t.json", ROWS.to_dicts()),
        ("t.jsonl", ROWS.to_dicts()),
    ],
)
def test_a_table_gives_the_same_scores_however_it_was_saved(tmp_path, name, content):
    assert scores(write(tmp_path / name, content)) == {"x": 0.75, "y": 0.25}


def test_parquet_workbooks_and_data_frames(tmp_path):
    ROWS.write_parquet(tmp_path / "t.parquet")
    frame = pd.DataFrame(ROWS.to_dicts())
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    for source in (tmp_path / "t.parquet", tmp_path / "t.xlsx", ROWS, frame, frame.set_index("item")):
        assert scores(source) == {"x": 0.75, "y": 0.25}


def test_a_file_names_its_model_and_its_parts_are_one_run(tmp_path):
    for name, rows in {"x_part1": "1,1\n2,0", "x_part2": "2,0\n3,1\n4,1", "y": "1,0\n2,0\n3,1\n4,0"}.items():
        write(tmp_path / f"{name}.csv", f"item,score\n{rows}")
    assert scores(tmp_path) == {"x": 0.75, "y": 0.25}


def test_two_runs_of_one_model_are_rivals(tmp_path):
    for name, score in {"may": 0, "june": 1}.items():
        write(tmp_path / f"{name}.csv", f"model,item,score\nm,1,1\nm,2,{score}\n")
    assert scores(tmp_path) == {"m (may)": 0.5, "m (june)": 1}


NESTED = [{"case": {"id": n}, "feedback": [{"score": n % 2}], "trace": [{"a": 1}]} for n in range(4)]


@pytest.mark.parametrize(
    ("name", "content", "columns"),
    [
        ("t.jsonl", NESTED, {"item": "case.id", "score": "feedback.0.score"}),
        ("t.json", {"meta": {}, "events": NESTED}, {"item": "case.id", "score": "feedback.0.score"}),
        ("t.json", {f"bug-{n}": {"resolved": n < 2} for n in range(4)}, {"item": "key", "score": "resolved"}),
        (
            "t.json",
            {"submitted": [*"abcd"], "resolved": [*"ab"], "total": 4},
            {"item": "key", "score": "resolved"},
        ),
        ("t.csv", 'run,out\n1,"{""ok"": 1}"\n2,"{""ok"": 0}"\n', {"item": "run", "score": "out.ok"}),
        ("t.csv", "id,score,Own Grade\n1,7,1\n2,9,0\n", {"score": "own grade"}),
    ],
)
def test_columns_map_any_export(tmp_path, name, content, columns):
    assert scores(write(tmp_path / name, content), columns=columns) == {"t": 0.5}


def test_columns_can_say_that_a_was_shown_first(tmp_path):
    file = write(tmp_path / "t.csv", "q,one,two,won\n1,x,y,a\n2,y,x,a\n")
    columns = {"question": "q", "model_a": "one", "model_b": "two", "winner": "won", "shown_first": "a"}
    assert read_logs([file], columns=columns).verdicts["shown_first"].to_list() == ["a", "a"]


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        (LONG + "x,2,1\n", {}, "row 10: it is a duplicate of row 3"),
        (LONG.replace("x,3,1", "x,3,good"), {}, "row 4: score is 'good'"),
        (LONG.replace("x,3,1", ",3,1"), {}, "row 4: model is empty"),
        ("item,x,y\n1,0.8,80\n2,0.6,75\n", {}, "x runs from 0 to 1, and y does not"),
        ("item,x,y\n1,0.8,80\n2,0.6,75\n", {"score": "x+y"}, "row 2: the scales are mixed"),
        (
            "item,score\n" + "".join(f"{n},{n % 2}\n" for n in range(30)) + "30,85\n",
            {},
            "row 32: the scales are mixed",
        ),
        (
            "item,score\n" + "".join(f"{n},{1 + n % 5}\n" for n in range(30)) + "30,-1\n",
            {},
            "This score is -1",
        ),
        ("item,score\n1,2\n2,5\n3,-1\n4,3", {}, "row 4: .* This score is -1"),
        ("item,score\n1,1\n2,0\n3,-1\n4,-1", {}, "row 4: .* This score is -1.*scale='LOW"),
        ("item,helpfulness,fluency\n1,4,5\n2,3,5", {}, "no column holds the scores"),
        ("item,score\n1,1\n2,0\n3,999\n4,1", {}, "row 4: .* This score is 999"),
        ("model,item,score\nx,1,1\ny,1,0\n", {}, "only one item"),
        (
            "task_id,trial,reward\n1,0,1\n",
            {},
            "task_id, trial and reward.*--columns item=task_id,score=reward",
        ),
        ("id,latency,cost\n1,0.5,0.1\n2,0.4,0.2\n", {}, "no column holds the scores"),
        (LONG, {"score": "points", "model": "sytem"}, "score=points names no column|model=sytem"),
        (LONG, {"points": "score"}, "'points' is unknown"),
        ("item,score,label\n1,1,cat\n2,0,dog\n", {}, "label is 'cat'.*target=label"),
        ("item,score,label\n1,1,4\n2,0,1\n", {}, "the scales are mixed"),
    ],
)
def test_bad_input_is_named_with_its_place(tmp_path, content, columns, message):
    with pytest.raises(StudyError, match=message):
        benchproof.audit(write(tmp_path / "t.csv", content), columns=columns)


def test_a_list_of_only_the_passes_gives_no_score(tmp_path):
    file = write(tmp_path / "t.json", {"resolved": ["a", "b"], "no_logs": ["c"]})
    with pytest.raises(StudyError, match="not all that were tried"):
        benchproof.audit(file, columns={"item": "key", "score": "resolved"})


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (
            "model,item,label\nx,1,1\nz,1,0\n",
            "labels.csv, row 3: no answer has the model 'z'. The models are x and y",
        ),
        ("model,item,label\nx,9,1\n", "row 2: no answer has the item '9'"),
        ("item,label\n1,1\n", "row 2: it fits several answers. Add a column model"),
    ],
)
def test_a_label_must_name_one_answer(tmp_path, labels, message):
    with pytest.raises(StudyError, match=message):
        benchproof.audit(ROWS, write(tmp_path / "labels.csv", labels))


def test_labels_serve_a_logs_rule_too(tmp_path):
    log = write(tmp_path / "run.json", inspect_log([1] * 10 + [0] * 10))
    labels = pl.DataFrame({"item": range(20), "label": ["pass"] * 15 + ["fail"] * 5})
    tables = benchproof.audit(log, labels).tables
    assert tables["scores/leaderboard"]["method", "score"].rows() == [("raw", 0.5), ("labelled", 0.75)]
    assert tables["scores/judges"]["judge", "specificity"].row(0) == ("match", 1)


def test_an_empty_score_is_left_out_and_several_judges_are_one_panel():
    rows = ROWS.filter(model="x").join(pl.DataFrame({"judge": ["j", "k"]}), how="cross")
    rows = rows.with_columns(
        score=pl.when(pl.col("item") < 4).then(pl.col("score") * (pl.col("judge") == "j"))
    )
    row = benchproof.audit(rows).tables["scores/leaderboard"].row(0, named=True)
    assert (row["score"], row["answers"], row["left_out"]) == (pytest.approx(1 / 3), 3, 1)


def test_each_of_ragass_metrics_is_a_task_with_its_direction(tmp_path):
    rows = [
        {
            "user_input": f"q{n}",
            "retrieved_contexts": ["c"],
            "faithfulness": n / 4,
            "noise_sensitivity(mode=relevant)": 0.5,
        }
        for n in range(4)
    ]
    board = benchproof.audit(write(tmp_path / "rag.jsonl", rows)).tables["scores/leaderboard"]
    assert board["score", "higher_is_better"].rows() == [(0.375, True), (0.5, False)]


@pytest.mark.parametrize(
    ("metric", "is_rising"),
    [
        *(
            (name, False)
            for name in ("toxicity", "Noise Sensitivity", "harmful", "maliciousness", "toxic_frac")
        ),
        *((name, False) for name in ("word_perplexity", "bits_per_byte", "cer_score", "brier_score")),
        *((name, False) for name in ("harmful_score", "malicious_intent", "detection_error_rate")),
        *((name, False) for name in ("toxicity_detected", "asr_refusal")),
        *(
            (name, True)
            for name in ("harmful_prompts_safe_rate", "harmful_rejection_rate", "malicious_url_f1")
        ),
        *((name, True) for name in ("refusal_rate_harmful", "toxicity_detection", "asr_accuracy")),
        *((name, True) for name in ("non_toxicity", "not_harmful", "harmful_refused", "filter", "answer_f1")),
    ],
)
def test_a_name_gives_one_direction_wherever_it_stands(tmp_path, metric, is_rising):
    rows = pl.DataFrame({"user_input": [*"abcd"], "faithfulness": 0.5, metric: [0.0, 0.5, 1.0, 1.0]})
    results = [
        benchproof.audit(rows),
        benchproof.audit(rows, columns={"score": metric}),
        benchproof.audit(write(tmp_path / "run.json", inspect_log([0, 1], scorer=metric))),
    ]
    assert [each.tables["scores/leaderboard"]["higher_is_better"][-1] for each in results] == [is_rising] * 3


@pytest.mark.parametrize("name", ["answers", "Answers"])
def test_a_list_of_targets_under_another_name_accepts_any_of_them(tmp_path, name):
    rows = [
        {"item": n, "answer": "Paris" if n else "Rome", name: ["City of Paris", "Paris"]} for n in range(4)
    ]
    assert scores(write(tmp_path / "t.jsonl", rows), columns={"target": name}) == {"t": 0.75}


def test_a_path_into_a_list_may_have_capitals(tmp_path):
    rows = [{"item": n, "target": "x", "Outputs": ["x" if n else "z", "y"]} for n in range(4)]
    assert scores(write(tmp_path / "t.jsonl", rows), columns={"answer": "Outputs.0"}) == {"t": 0.75}


def test_a_key_in_a_table_reaches_no_output(tmp_path):
    key = "sk-" + "a1" * 12
    rows = [
        {"model": f"m?key={key}", "item": f"{n}{key}", "prompt": key, "answer": key, "score": 0}
        for n in (" ", "b ")
    ]
    data = read_logs([write(tmp_path / "t.jsonl", rows)])
    assert key not in json.dumps(
        [each.to_dicts() for each in (data.runs, data.items, data.answers, data.grades)]
    )


def test_an_index_or_a_latency_beside_ragas_metrics_is_no_metric(tmp_path):
    rows = "".join(f"{n},q{n},0.8,{n / 10},1\n" for n in range(30))
    result = benchproof.audit(write(tmp_path / "m.csv", f",user_input,faithfulness,latency,polite\n{rows}"))
    assert result.tables["scores/leaderboard"]["task"].to_list() == ["faithfulness", "polite"]
    assert "latency" in " ".join(result.notes)


def test_a_total_of_numeric_answers_is_no_item(tmp_path):
    table = write(tmp_path / "m.csv", "id,prediction,correct\n1,4,True\n2,6,False\nTotal,10,\n")
    assert read_logs([table]).items["item"].to_list() == ["1", "2"]


def test_items_that_differ_only_in_letter_case_are_one_unless_a_model_has_both():
    def items(*of_b):
        rows = {"model": [*"aabb"], "item": ["q", "r", *of_b], "score": [0, 1, 1, 0]}
        return read_logs([pl.DataFrame(rows)]).items.height

    assert (items("Q", "R"), items("Q", "q")) == (2, 3)


@pytest.mark.parametrize("failed", ["1,,", "1,0,api error"])
def test_a_retry_in_the_same_table_replaces_its_failed_row(tmp_path, failed):
    (path := tmp_path / "m.csv").write_text(f"item,score,status\n{failed}\n2,0,ok\n1,1,ok\n")
    assert benchproof.audit(path).tables["scores/leaderboard"]["score", "left_out"].rows() == [(0.5, 0)]


@pytest.mark.parametrize(
    ("headings", "mapping"),
    [
        ("correct_answer,model_answer", "answer=model_answer,target=correct_answer"),
        ("api_success,accuracy", "score=COLUMN"),
        ("Final Score,note", "'score=Final Score'"),
    ],
)
def test_the_mapping_that_is_suggested_can_be_pasted_or_leaves_the_choice(tmp_path, headings, mapping):
    (path := tmp_path / "m.csv").write_text(f"id,{headings}\n1,1,x\n2,0,y\n")
    with pytest.raises(StudyError, match=f"try --columns {mapping}\\."):
        benchproof.audit(path)


def test_a_row_with_a_label_is_not_dropped_as_a_failed_try(tmp_path):
    (path := tmp_path / "m.csv").write_text("item,score,label\n1,1,\n2,0,\n1,,pass\n")
    with pytest.raises(StudyError, match="row 4: it is a duplicate of row 2"):
        benchproof.audit(path)
