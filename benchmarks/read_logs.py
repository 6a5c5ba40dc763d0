"""Time the reading of a million simulated battles among 200 models, in each of three formats.

python benchmarks/read_logs.py [BATTLES]
"""

import gzip
import json
import random
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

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


def measure(path: Path) -> str:
    from benchproof.logs.read import read_logs

    start = time.process_time()
    battles = read_logs([path]).battles.height
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{path.name:22} {battles:>10,} battles {time.process_time() - start:5.1f} s of CPU {peak:5.0f} MB"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        for line in fresh.map(
            measure, write_logs(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 10**6)
        ):
            print(line, flush=True)
