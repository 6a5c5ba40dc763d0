"""The copies of an item, in one task or in several, count once in an interval."""

import re

import numpy as np
import polars as pl
import pytest

import benchproof
from benchproof.scores.tasks import DUPLICATES
from benchproof.sources.read import read_logs
from scores.studies import run, shared_item_rates

OLD, NEW = run([1] * 34 + [0] * 6), run([0] * 4 + [1] * 30 + [0] * 6)


def in_tasks(table, tasks="abcd"):
    return table.join(pl.DataFrame({"task": [*tasks]}), how="cross")


def as_ragas(table):
    metrics = dict.fromkeys(["faithfulness", "answer_relevancy", "context_recall"], "score")
    return table.select(user_input=pl.format("question {}", "item"), **metrics)


def as_clusters(table):
    return in_tasks(table).with_columns(cluster="item", item=pl.format("{}{}", "task", "item"))


def as_rows(table):
    return in_tasks(table).select("score", item=pl.int_range(pl.len()), prompt=pl.format("ask {}", "item"))


def as_verdicts(table):
    winner = pl.when(score=1).then(pl.lit("b")).otherwise(pl.lit("a"))
    sides = {"model_a": pl.lit("baseline"), "model_b": pl.lit("mine")}
    return in_tasks(table).select(question="item", judge="task", winner=winner, **sides)


@pytest.mark.parametrize("copied", [in_tasks, as_ragas, as_clusters, as_rows, as_verdicts])
def test_copies_of_the_items_show_no_more_than_the_items(copied):
    """Four items broke, and the sign test gives that p = 0.125."""
    result = benchproof.compare(copied(OLD), copied(NEW))
    assert (result.verdicts[0].outcome, "items in 40 clusters" in result.answers[0]) == ("open", True)
    assert result.tables["compare/changes"].filter(part="all")["p_adjusted"].item() == pytest.approx(0.125)


@pytest.mark.parametrize("label", [None, pl.when(pl.col("item").cast(int) % 3 == 0).then("score")])
def test_a_cluster_that_is_named_like_another_item_does_not_take_it_in(label):
    table = run(np.random.default_rng(1).integers(2, size=120)).with_columns(item=pl.int_range(120))
    number = pl.when(pl.col("item") < 60).then(61 + pl.col("item") // 4)
    bare, named = (
        benchproof.audit(table.with_columns(cluster=each, label=label)).tables["scores/leaderboard"]
        for each in (number, pl.format("passage {}", number))
    )
    assert bare["ci_low"].to_list() == pytest.approx(named["ci_low"].to_list())


def test_one_prompt_under_one_id_is_one_item_whatever_its_scores():
    table = in_tasks(run([1] * 10, prompt=[*"abcdefghij"]))
    assert "On 40 items in 10 clusters" in benchproof.compare(table, table).answers[0]


def test_a_few_prompts_that_serve_many_items_join_none():
    table = run([1] * 100, prompt=["What is in the picture?"] * 60 + [f"ask {n}" for n in range(40)])
    assert "On 100 items, that" in benchproof.compare(table, table).answers[0]


@pytest.mark.parametrize(
    ("scores", "target", "sample"),
    [
        ([0, 1] * 150, None, "in 10 clusters"),
        ([0, 1] * 150, "prompt", "in 10 clusters"),
        ([0, 1, 1] * 100, "prompt", "in 10 clusters"),
        ([0, 1, 1] * 100, pl.lit("yes"), "300 items"),
        ([0, 1] * 150, "item", "300 items"),
        ([0, 1, 1] * 100, None, "300 items"),
    ],
)
def test_ten_prompts_under_many_ids_are_trials_if_scores_or_targets_go_by_prompt(scores, target, sample):
    table = run(scores, prompt=[*"abcdefghij"] * 30).with_columns(target=target)
    assert f"{sample}, that" in benchproof.compare(table, table).answers[0]


@pytest.mark.parametrize(
    ("prompts", "copies"),
    [([*"abcdefghia"], 1), ([*range(30)] * 4, 90), (["picture"] * 45 + [*range(55)], 0)],
)
def test_the_items_that_are_flagged_as_duplicates_are_those_that_count_once(prompts, copies):
    table = run([1] * len(prompts), prompt=[f"ask {each}" for each in prompts])
    items = benchproof.audit(in_tasks(table).rename({"task": "model"})).tables["scores/items"]
    assert items["duplicate_of"].count() == copies
    clusters = f" in {len(prompts) - copies} clusters" * (copies > 0)
    assert f"On {len(prompts)} items{clusters}, that" in benchproof.compare(table, table).answers[0]


def test_items_that_are_numbered_anew_stay_apart():
    rng = np.random.default_rng(0)
    old, new = (in_tasks(run([0] * 40)).with_columns(score=rng.integers(2, size=160)) for _ in "ab")
    unique = [each.with_columns(item=pl.format("{}{}", "task", "item")) for each in (old, new)]
    assert benchproof.compare(old, new).answers == benchproof.compare(*unique).answers


def test_the_leaderboard_of_all_tasks_gains_nothing_from_copies():
    table = pl.concat([OLD.with_columns(model=pl.lit("old")), NEW.with_columns(model=pl.lit("new"))])
    tables = benchproof.audit(in_tasks(table)).tables
    assert set(tables["claims"]["fate"]) == {"not_shown"}
    ends = dict(tables["scores/leaderboard"].filter(model="old")["task", "ci_low"].rows())
    assert ends["all tasks"] == pytest.approx(ends["a"], abs=0.01)


def test_intervals_cover_where_only_the_ids_show_that_items_are_shared():
    covered, failed, _ = shared_item_rates(np.random.default_rng(1), 30, 60, 4, 0.8)
    assert (covered >= 0.9, failed <= 0.1) == (True, True)


def test_ids_that_other_tasks_share_do_not_part_the_copies_of_a_prompt():
    ease = np.random.default_rng(0).random(200)
    others = in_tasks(run(ease), ["en", "fr"]).with_columns(prompt=pl.format("{} {}", "task", "item"))
    sums = run(ease).with_columns(task=pl.lit("sums"), prompt=(pl.col("item") // 5).cast(pl.String))
    items = read_logs([pl.concat([others, sums])]).items
    assert items.filter(task="sums")["cluster"].n_unique() == items["cluster"].n_unique() == 40


def test_a_file_for_each_cluster_may_number_its_items_anew():
    table = in_tasks(OLD).rename({"task": "cluster"}).with_columns(model=pl.lit("m"))
    parts = [
        each.with_columns(pl.col("score").shuffle(n)) for n, each in enumerate(table.partition_by("cluster"))
    ]
    data = read_logs([*parts, table.with_columns(model=pl.lit("whole"))])
    assert (data.runs["model"].to_list(), data.items.height) == (["m", "whole"], 160)


@pytest.mark.parametrize(
    ("prompts", "files", "clusters"), [(30, 1, 30), (30, 2, 30), (30, 30, 30), (4, 2, 0)]
)
def test_pairs_are_clustered_by_prompt_however_they_are_filed(prompts, files, clusters):
    pairs = pl.DataFrame(
        {"question": range(240), "model_a": "x", "model_b": "y", "judge": "j", "winner": "a"}
    )
    pairs = pairs.with_columns(prompt=pl.format("ask {}", pl.col("question") * prompts // 240))
    found = read_logs([*pairs.iter_slices(240 // files)]).verdicts["cluster"]
    assert found.drop_nulls().n_unique() == clusters


def test_a_cluster_that_is_declared_for_some_pairs_leaves_the_others_to_their_prompts():
    pairs = pl.DataFrame({"question": range(240), "model_a": "x", "model_b": "y", "winner": "a"})
    number = pl.col("question") // 8
    pairs = pairs.with_columns(
        prompt=pl.format("ask {}", number), cluster=pl.when(number < 2).then(pl.lit("c"))
    )
    assert read_logs([pairs]).verdicts["cluster"].value_counts()["count"].sort().to_list() == [8] * 28 + [16]


def test_one_prompt_for_other_models_is_no_cluster_beside_many():
    def pairs(a, b, prompt):
        table = pl.DataFrame({"question": [f"{a}{n}" for n in range(300)], "judge": "j", "winner": "a"})
        return table.with_columns(model_a=pl.lit(a), model_b=pl.lit(b), prompt=prompt)

    many, few = pairs("x", "y", "question"), pairs("v", "w", pl.lit("Describe it.")).head(30)
    assert read_logs([many, few]).verdicts["cluster"].count() == 300


@pytest.mark.parametrize(("scores", "is_named"), [([0, 1] * 150, False), ([0, 1, 1] * 100, True)])
def test_a_few_prompts_that_count_as_many_items_are_named_as_a_limit(scores, is_named):
    limits = benchproof.audit(run(scores, prompt=[*"abcdefghij"] * 30)).limits
    assert any("a few prompts serve many items" in each for each in limits) == is_named
    assert any("count as its repeated trials" in each for each in limits) != is_named


@pytest.mark.parametrize(("has_pictures", "outcome"), [(False, "fault"), (True, "open")])
def test_items_that_may_differ_in_something_unseen_are_no_sure_duplicates(has_pictures, outcome):
    rng, prompt = np.random.default_rng(0), np.arange(600) % 60
    ease = rng.random(600) if has_pictures else rng.random(60)[prompt]
    rows = pl.concat(run(ease < skill, model=f"m{skill}", prompt=prompt) for skill in (0.4, 0.6, 0.8))
    assert [v.outcome for v in benchproof.audit(rows).verdicts if v.question == DUPLICATES] == [outcome]


def test_more_items_are_asked_of_every_model_and_in_new_clusters():
    rng, item = np.random.default_rng(1), np.arange(600)
    luck = {name: rng.random(600) + 0.3 * rng.normal(size=12)[item % 12] for name in "abc"}
    rows = pl.concat(
        run(luck[name] < skill, model=name, cluster=item % 12)
        for name, skill in zip("abc", (0.7, 0.6, 0.2), strict=True)
    )
    assert re.search("every model .* more items, in new clusters", benchproof.audit(rows).next_step)
