"""The sentences and tables of an audit of scores agree with each other, and with plain counts."""

import numpy as np
import polars as pl
import pytest

import benchproof
from benchproof.report.page import Figure, Topic
from benchproof.scores.analysis import analyse
from benchproof.sources.read import read_logs
from scores.studies import run, tenths


def table(**runs):
    return pl.concat(rows.with_columns(model=pl.lit(name)) for name, rows in runs.items())


def test_an_answer_that_the_key_accepts_casts_no_doubt_on_it():
    keys, answers = ["262", "Paris | City of Light", "B", "7"], ["It makes 262.", "city of light", "(B)", "8"]
    rows = run([0] * 4, target=keys, answer=answers)
    result = benchproof.audit(table(a=rows, b=rows, c=rows))
    assert result.tables["scores/items"].filter(flag="wrong_key")["item"].to_list() == ["3"]
    assert result.tables["scores/tasks"]["solved_by_none"].item() == 4


def test_two_answers_to_an_item_are_not_said_to_solve_none():
    result = benchproof.audit(table(a=run(tenths(7)), b=run(tenths(6))))
    assert [v.sentence for v in result.verdicts if "room" in v.question] == [
        "There is still room to improve on the 200 items. The best reaches 70% of the scale."
    ]


def test_a_lead_that_comes_of_failed_calls_is_not_put_down_to_luck():
    result = benchproof.audit(table(a=run([1, 0, 0] * 4), b=run([1, 0, None] * 4)))
    assert result.answers[0].endswith("comes only from items on which one of them has no score.")


def test_the_table_of_leads_opens_with_those_of_the_first_screen():
    table = pl.concat(
        pl.DataFrame({"model": f"m{n:02}", "item": range(40), "score": np.arange(40) >= n}) for n in range(20)
    )
    (leads,) = (each for each in benchproof.audit(table).exhibits if each.name == "claims")
    assert [row[1] for row in leads.rows[:5]] == [f"m{n:02}" for n in range(1, 6)]
    assert [row[0] for row in leads.rows[:21] if row[2] == "holds"] == [f"m{n:02}" for n in range(6)]


def test_the_items_asked_for_settle_a_lead_among_many_models():
    rng = np.random.default_rng(0)
    crowd = {f"m{n}": run(1 * (rng.random(200) < 0.4)) for n in range(40)}
    best = {"a": tenths(8), "b": tenths(7)[::-1]}
    step = benchproof.audit(table(**crowd, **{m: run(s) for m, s in best.items()})).next_step
    more = int(step.partition("about ")[2].split()[0].replace(",", ""))
    best = {model: run(np.resize(scores, 200 + more)) for model, scores in best.items()}
    assert benchproof.audit(table(**crowd, **best)).tables["claims"]["fate"][0] == "holds"


def test_the_table_of_scores_opens_with_the_winner_by_the_labels():
    rows = table(a=run(tenths(9), label=tenths(5)), b=run(tenths(7), label=tenths(7)))
    (board,) = [each for each in analyse(read_logs([rows])).exhibits if each.name == "leaderboard"]
    assert [row[0] for row in board.rows[::2]] == ["b (by the labels)", "a (by the grader)"]


@pytest.mark.parametrize(("rival", "outcome"), [(3, "weakness"), (8, "open")])
def test_a_few_failed_calls_are_harmless_unless_a_lead_turns_on_them(rival, outcome):
    result = benchproof.audit(table(a=run([None] * 4 + tenths(9, 100)[4:]), b=run(tenths(rival, 100))))
    assert [v.outcome for v in result.verdicts if "failed in" in v.sentence or "never got" in v.sentence] == [
        outcome
    ]


def test_a_verdict_on_failures_leads_to_their_counts_and_not_to_the_figure_of_scores():
    result = analyse(read_logs([run(tenths(7))]))
    topic = Topic("scores", result, [Figure("leaderboard", "", "", 1, 1, {})])
    assert topic.evidence_for(result.verdicts[0]) == {"table": "table-scores-leaderboard"}


def test_a_comparison_counts_the_items_that_failed():
    result = benchproof.compare(run([1] * 300), run([None] * 4 + [1] * 296))
    assert "This leaves out 4 items whose call or grade failed." in result.answers


def test_many_misread_answers_count_in_full():
    """More fail than are read at first."""
    answers = {"a": ["7"] * 3300 + ["1"] * 2700, "b": ["7"] * 3000 + ["It is 7."] * 600 + ["1"] * 2400}
    rows = [(model, n, text, "7") for model, texts in answers.items() for n, text in enumerate(texts)]
    result = benchproof.audit(pl.DataFrame(rows, ["model", "item", "answer", "target"], orient="row"))
    assert result.tables["claims"]["model_a", "fate"].rows() == [("a", "reversed")]


@pytest.mark.parametrize(
    ("prompt", "step"), [(None, "Look up the items"), ("item", "Run `benchproof label`")]
)
def test_suspect_keys_go_to_a_round_only_if_it_could_show_their_prompts(prompt, step):
    rows = pl.DataFrame({"item": range(100), "answer": "A", "target": ["B"] * 20 + ["A"] * 80})
    rows = rows.with_columns(prompt=prompt).join(pl.DataFrame({"model": [*"xyz"]}), how="cross")
    (verdict,) = [each for each in benchproof.audit(rows).verdicts if "the key calls" in each.question]
    assert verdict.next_step.startswith(step)


def test_a_paper_can_look_up_each_score():
    rows = table(a=run(tenths(9), label=tenths(5)), b=run(tenths(7), label=tenths(7)))
    numbers = analyse(read_logs([rows])).numbers
    assert (numbers["score of a"], numbers["corrected score of a"]) == ("90.0%", "50.0%")


def test_a_task_that_dropped_gives_the_examples_and_the_step_though_the_whole_passes():
    tasks = ["chat"] * 900 + ["safety"] * 100
    old, new = [1] * 900 + [1] * 100, [0] * 12 + [1] * 888 + [0] * 20 + [1] * 80
    result = benchproof.compare(run(old, task=tasks), run(new, task=tasks))
    assert result.verdicts[0].outcome == "clean"
    assert result.next_step.startswith("Read the items that broke in safety.")
    (broke,) = (each for each in result.exhibits if each.name == "broke")
    assert {row[0] for row in broke.rows} == {"safety"}


def test_weak_models_are_given_as_the_reason_why_keys_are_not_checked():
    rows = run(tenths(4), target=["7"] * 200, answer=["7" if right else "8" for right in tenths(4)])
    result = benchproof.audit(table(a=rows, b=rows, c=rows))
    (key,) = (each for each in result.unchecked if "the key" in each.question)
    assert "median score is 60% or more" in key.takes
    assert key.takes.endswith("on 120 items")


def test_a_table_with_no_task_is_not_given_a_name_for_one():
    result = benchproof.audit(pl.concat(run(tenths(5 + n), sample=n) for n in range(2)))
    assert [each.partition(",")[0] for each in result.answers] == ["Overall"] * 2
    assert result.rankings[0].title == "Score"
