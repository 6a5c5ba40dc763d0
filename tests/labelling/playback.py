"""People's real labels, played back round by round. benchmarks/label_rounds.py runs many seeds."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from benchproof.checks.label_plan import next_size
from benchproof.core.data import ANSWER, PERSON
from benchproof.labelling.drawing import Sampler
from benchproof.labelling.entries import PAIR, Entry
from benchproof.scores.analysis import analyse
from benchproof.sources.drawn_labels import with_sheets
from benchproof.sources.read import read_logs
from benchproof.sources.rounds import Round, Sheets
from benchproof.swap.battles.analysis import analyse_logs


class Look(NamedTuple):
    labels: int  # that a person gave
    predicted: int  # in all
    leads: int  # that hold, or are reversed
    board: pl.DataFrame  # model, count, ci_low, ci_high, truth, variance


def nq301(table):
    """The study without its labels, what people said of each answer, and each model's rate by them."""
    data = read_logs([table])
    said = {row[:-1]: row[-1] for row in data.scored.select(*ANSWER, "label").rows()}
    rates = data.scored.group_by("model").agg(truth=pl.mean("label"), variance=pl.var("label"))
    return replace(data, grades=data.grades.filter(pl.col("scorer").ne_missing(PERSON))), said, rates


def equal_models(seed, items=1000):
    """As `nq301`, for two simulated models, of which the grader passes a third of one's wrong answers."""
    rng, model = np.random.default_rng(seed), np.repeat([0, 1], items)
    good = rng.random(2 * items) < 0.6
    passed = rng.random(2 * items) < np.where(good, 0.9, 0.05 + 0.3 * model)
    rows = {"model": model, "item": np.tile(range(items), 2), "answer": range(2 * items), "judge": "j"}
    return nq301(pl.DataFrame(rows | {"score": 1 * passed, "label": 1 * good}))


def arena(table, judge="gpt-4-0125-preview"):
    data = read_logs([pl.read_csv(table).select("num", "model_a", "model_b", "human", judge)])
    sides = [
        data.labels.select(model="model_a", won="score_a"),
        data.labels.select(model="model_b", won=1 - pl.col("score_a")),
    ]
    # The table has no text, which only a real labeller needs.
    battles = data.verdicts.with_columns(content_a=pl.lit(0, pl.Int64), content_b=pl.lit(0, pl.Int64))
    said = {(question,): score for question, score in data.labels["question", "score_a"].rows()}
    return (
        replace(data, battles=battles),
        said,
        pl.concat(sides).group_by("model").agg(truth=pl.mean("won"), variance=pl.var("won")),
    )


def played_back(bare, said, rates, seed):
    """A look after each round, until no more labels are asked for."""
    topic, audit = ("swap", analyse_logs) if bare.battles.height else ("scores", analyse)
    sheets, data, result = Sheets(), bare, audit(bare)
    while size := next_size(result, data):
        number = len(sheets.rounds) + 1
        sampler = Sampler(
            f"seed {seed}", number, Path(), [draw for each in sheets.rounds for draw in each.draws]
        )
        if topic == "swap":
            sampler.add_pairs(topic, data, size, lambda pairs: [Entry("", "", PAIR, "")] * pairs.height)
        else:
            sampler.add_answers(topic, data, size)
        sheets.rounds.append(Round(number, sampler.draws, {}, sampler.reach))
        for draw in sampler.draws:
            score = said.get(
                tuple(draw.about.get(name) for name in (["question"] if topic == "swap" else ANSWER))
            )
            choice = next((choice for choice, value in draw.scores.items() if value == score), "skip")
            sheets.labels[draw.id] = {"people": choice}
        result = audit(data := with_sheets(bare, sheets, topic, Path()))
        board = result.tables["leaderboard"].filter(method="labelled").join(rates, "model")
        count = "battles" if topic == "swap" else "answers"
        board = board.select("model", "ci_low", "ci_high", "truth", "variance", count=count)
        leads = (result.tables["claims"]["fate"] != "not_shown").sum()
        yield Look(result.labels, result.labels + max(result.wanted.values(), default=0), leads, board)


def coverage(look):
    return look.board.select(pl.col("truth").is_between("ci_low", "ci_high").mean()).item()


def labels_alone(look):
    """How many rows they would need for Wilson's interval to be as narrow, summed over the models."""
    half, variance = (pl.col("ci_high") - pl.col("ci_low")) / 2, pl.col("truth") * (1 - pl.col("truth"))
    rest = variance - 2 * half**2
    ratio = (rest + (rest**2 + half**2 * (1 - 4 * half**2)).sqrt()) / (2 * half**2)
    # Ties vary less than wins and losses do.
    return look.board.select((1.96**2 * ratio * pl.col("variance") / variance).sum()).item()
