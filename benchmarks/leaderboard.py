"""Time `benchproof audit` on Arena's votes and on a million battles, and the fit against evalica's.

python benchmarks/leaderboard.py VOTES.csv

The table has model_a, model_b, a column `human`, and one for each judge. Needs `pip install evalica`.
"""

import gzip
import json
import random
import sys
import tempfile
import time
from pathlib import Path

import evalica
import numpy as np
import polars as pl
from measuring import measured

from benchproof.stats.bradley_terry import Games, fit

MODELS = [f"some-lab/model-{number}" for number in range(200)]


def write_logs(folder: Path, battles: int) -> list[Path]:
    chance = random.Random(0)
    paths = [folder / name for name in ("table.csv", "arena.jsonl.gz", "fastchat_pair.jsonl")]
    with paths[0].open("w") as table, gzip.open(paths[1], "wt", 1) as arena, paths[2].open("w") as fastchat:
        print("question,model_a,model_b,judge,shown_first,winner,length_a,length_b", file=table)
        for row in range(battles):
            (a, b), won, question = chance.sample(MODELS, 2), chance.choice("ab"), row // 20
            lengths = chance.randrange(50, 3000), chance.randrange(50, 3000)
            print(question, a, b, "judge", chance.choice("ab"), won, *lengths, sep=",", file=table)
            vote = {
                "question_id": question,
                "model_a": a,
                "model_b": b,
                "winner": f"model_{won}",
                "judge": "j",
            }
            print(json.dumps(vote), file=arena)
            if row % 2:  # A row of FastChat's is two verdicts.
                games = {game: chance.choice(["model_1", "model_2"]) for game in ("g1_winner", "g2_winner")}
                answers = {"answer_1": "word " * (lengths[0] // 50), "answer_2": "word " * (lengths[1] // 50)}
                print(
                    json.dumps({"question_id": question, "model_1": a, "model_2": b} | games | answers),
                    file=fastchat,
                )
    return paths


def against_evalica(votes: pl.DataFrame) -> str:
    models, codes = np.unique(votes.select("model_a", "model_b").to_numpy(), return_inverse=True)
    (a, b), score = codes.T, votes["human"].replace_strict({"a": 1.0, "b": 0.0}, default=0.5).to_numpy()
    start = time.monotonic()
    fit(Games(a, b, score, np.ones(len(a)), np.arange(len(a)), len(models)), np.zeros((len(a), 0)))
    ours = time.monotonic() - start
    winners = [{1: evalica.Winner.X, 0: evalica.Winner.Y}.get(each, evalica.Winner.Draw) for each in score]
    sides = votes["model_a"].to_list(), votes["model_b"].to_list()
    start = time.monotonic()
    evalica.bootstrap(evalica.bradley_terry, *sides, winners, n_resamples=1000, bootstrap_method="percentile")
    return f"The fit with intervals: {ours:.3f} s. evalica's: {time.monotonic() - start:.1f} s"


if __name__ == "__main__":
    table = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        print(f"{table.name}: {measured(Path(scratch), 'audit', table)}", flush=True)
        print(against_evalica(pl.read_csv(table)), flush=True)
        for number, log in enumerate(write_logs(Path(scratch), 10**6)):
            print(f"{log.name}: {measured(Path(scratch), 'audit', log, '--study', number)}", flush=True)
