"""Battles with a known truth, and the published judges' logs as battles."""

import numpy as np
import polars as pl
from scipy.special import expit

from benchproof.core.data import Data
from benchproof.sources.frames import BATTLES, UNNAMED
from benchproof.swap.battles.analysis import analyse_logs

NO_LABELS = Data().labels
STRENGTHS = np.linspace(1, -1, 5)


def filled(columns, schema, **defaults):
    rows = pl.DataFrame(columns)
    return rows.select(
        (pl.col(name) if name in rows.columns else defaults.get(name, pl.lit(None))).cast(kind).alias(name)
        for name, kind in schema.items()
    )


def battles_of(columns):
    rows = pl.DataFrame(columns)
    weight = pl.col("weight") if "weight" in rows.columns else pl.lit(1)
    return filled(
        rows,
        BATTLES,
        question=pl.int_range(pl.len()),
        turn=pl.lit(1),
        judge=pl.lit("referee"),
        weight=weight,
        raw_score_a=pl.col("score_a"),
        raw_weight=weight,
        order=pl.lit("recorded" if "shown_first" in rows.columns else "unknown"),
        status=pl.lit("ok"),
        tool=pl.lit("table"),
        repeat=pl.lit(0),
        is_label=pl.lit(False),
    ).fill_nan(None)


def labels_of(columns):
    return filled(columns, NO_LABELS.schema, turn=pl.lit(1)).with_columns(weight=pl.lit(None, pl.Float64))


def games(*results, repeat=10):
    """ "AB" is a win of A over B."""
    played = results * repeat
    return battles_of({"model_a": [a for a, _ in played], "model_b": [b for _, b in played], "score_a": 1.0})


def duel(won, **columns):
    return {"question": np.arange(len(won)), "model_a": "x", "model_b": "y", "score_a": won, **columns}


def audit(battles, labels=NO_LABELS):
    votes = filled(labels.rename({"rater": "judge"}), BATTLES, is_label=pl.lit(True)).head(len(labels))
    return analyse_logs(Data(battles=pl.concat([battles, votes], how="diagonal_relaxed")))


def verdict(result, words, judge=None):
    """Or else the line under "not checked"."""
    asked = [*result.verdicts, *result.unchecked]
    (found,) = [v for v in asked if words in v.question and judge in (None, v.subject)]
    return found


def outcome_of(result, words, judge=None):
    return getattr(verdict(result, words, judge), "outcome", "not checked")


def board(result, method, judge=None):
    rows = result.tables["leaderboard"].filter(method=method).to_dicts()
    return {row["model"]: row for row in rows if judge in (None, row["judge"])}


def bias(result, name):
    return result.tables["biases"].filter(bias=name).row(0, named=True)


def simulate(
    rng, strengths, questions=100, each=6, first=0, longer=0, own=0, labelled=0.0, both=False, knack=0
):
    """Stronger models write more, and m0 is of the judge's family. Labels are drawn without any bias.

    `knack` is how much a model's strength varies by question, which makes a question's battles alike.
    A judge that sees both orders has one opinion of a pair, to which position is added.
    """
    size, count = len(strengths), questions * each
    question = np.repeat(np.arange(questions), each)
    a = rng.integers(size, size=count)
    b = (a + rng.integers(1, size, size=count)) % size
    quality = np.asarray(strengths) + rng.normal(0, knack, (questions, size))
    length = np.exp(6.5 + 0.3 * np.asarray(strengths) + rng.normal(0, 0.4, (questions, size))).astype(int)
    bold = rng.poisson(length / 300)
    lead, gap = quality[question, a] - quality[question, b], length[question, a] - length[question, b]
    opinion = lead + longer * np.tanh(gap / np.sqrt(np.mean(gap**2))) + own * ((a == 0) * 1 - (b == 0))
    opinion += rng.logistic(size=count)
    names = np.array(["gpt-0", *(f"m{code}" for code in range(1, size))])
    pairs = {
        "question": question,
        "turn": np.tile(np.arange(each), questions),
        "model_a": names[a],
        "model_b": names[b],
    }
    counts = {"length": length, "bold": bold, "lists": 0 * bold, "headers": 0 * bold}
    shown = {
        f"{name}_{side}": of[question, code]
        for name, of in counts.items()
        for side, code in [("a", a), ("b", b)]
    }
    order = rng.choice([1, -1], count)
    battles = pl.concat(
        battles_of(
            pairs
            | shown
            | {
                "judge": "gpt-judge",
                "shown_first": np.where(side > 0, "a", "b"),
                "score_a": opinion + first * side + both * rng.normal(0, 0.05, count) > 0,
            }
        )
        for side in ([order, -order] if both else [order])
    )
    labels = labels_of(pairs | {"score_a": rng.random(count) < expit(lead)})
    return battles, labels.filter(rng.random(count) < labelled)


def alpaca_eval(data):
    rows = pl.read_csv(data / "judge-logs/alpacaeval2/annotations.csv")
    return battles_of(
        rows.select(
            question="instruction_id",
            model_a=pl.lit("gpt4_1106_preview"),
            model_b="model",
            judge=pl.lit("weighted_alpaca_eval_gpt4_turbo"),
            shown_first=pl.col("shown_first").replace_strict({"model": "b", "baseline": "a"}, default=None),
            score_a=2 - pl.col("preference"),
            length_a="len_baseline",
            length_b="len_model",
            tool=pl.lit("AlpacaEval"),
        )
    )


def arena_hard(data):
    rows = pl.read_csv(data / "judge-logs/arena_hard/ko/all_models.csv.gz", infer_schema_length=None)
    counts = {"tokens": "length", "headers": "headers", "lists": "lists", "bold": "bold"}
    baseline = rows.filter(model="claude-3.7-sonnet").select(
        "question", model_a="model", **{f"{new}_a": old for old, new in counts.items()}
    )
    rows = rows.rename({old: f"{new}_b" for old, new in counts.items()} | {"model": "model_b"}).join(
        baseline, "question"
    )
    first_wins = {"A>>B": 1.0, "A>B": 1.0, "A=B": 0.5, "B>A": 0.0, "B>>A": 0.0}
    return pl.concat(
        battles_of(
            rows.with_columns(
                shown_first=pl.lit(first),
                score_a=(
                    pl.col(game).replace_strict(first_wins, default=None, return_dtype=pl.Float64)
                    - (first == "b")
                ).abs(),
                weight=1 + 2 * pl.col(game).str.contains(">>").fill_null(False),
                tool=pl.lit("Arena-Hard"),
                judge=pl.lit("ensemble"),
            )
        )
        for game, first in [("game1", "a"), ("game2", "b")]
    )


def arena(data, judges, labelled_one_in=10):
    rows = pl.read_csv(data / "judge-logs/arena_human_3judges/votes.csv")

    def votes(rater):
        score = pl.col(rater).replace_strict({"a": 1.0, "b": 0.0}, default=0.5)
        return rows.select("model_a", "model_b", question="num", judge=pl.lit(rater), score_a=score)

    labels = labels_of(votes("human").filter(pl.col("question") % labelled_one_in == 0))
    return pl.concat(battles_of(votes(judge)) for judge in judges), labels


def llmbar(data, subset):
    rows = pl.read_csv(data / "judge-logs/llmbar/verdicts.csv").filter(subset=subset)
    sides = {"question": "item", "model_a": pl.lit(UNNAMED[0]), "model_b": pl.lit(UNNAMED[1])}
    battles = pl.concat(
        battles_of(
            rows.select(
                "judge",
                **sides,
                shown_first=pl.lit(first),
                score_a=2 - pl.col(winner),
                length_a="len_1",
                length_b="len_2",
            )
        )
        for winner, first in [("winner_unswapped", "a"), ("winner_swapped", "b")]
    )
    return battles, labels_of(rows.select(**sides, score_a=2 - pl.col("gold")).unique(maintain_order=True))
