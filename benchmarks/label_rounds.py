"""Play people's labels back through `benchproof label`, and time a round from a log of a million pairs.

python benchmarks/label_rounds.py nq301 ANSWERS.csv [SEEDS [FIRST SEED]]
python benchmarks/label_rounds.py arena VOTES.csv [SEEDS [FIRST SEED]]
python benchmarks/label_rounds.py looks
python benchmarks/label_rounds.py speed
"""

import json
import random
import sys
import tempfile
from pathlib import Path

import numpy as np
from measuring import measured

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from labelling import playback


def play(name: str, table: str, seeds: str = "100", first: str = "0") -> None:
    study = getattr(playback, name)(Path(table))
    runs = [[*playback.played_back(*study, seed)] for seed in range(int(first), int(first) + int(seeds))]
    for when, looks in [
        ("the first round", [run[0] for run in runs]),
        ("the end", [run[-1] for run in runs]),
    ]:
        alone = np.mean([*map(playback.labels_alone, looks)])
        given, rows = (
            np.mean([each.labels for each in looks]),
            np.mean([each.board["count"].sum() for each in looks]),
        )
        covered = np.mean([*map(playback.coverage, looks)])
        print(f"After {when}: {given:.0f} labels, coverage {covered:.1%}, rows saved {1 - rows / alone:.0%}")
        if name == "nq301":
            print(f"  With answers that are the same labelled once: {1 - given / alone:.0%}")
    ratios = np.array([run[0].predicted / run[-1].labels for run in runs])
    print(f"Predicted within a factor of two: {np.mean((ratios >= 0.5) & (ratios <= 2)):.0%}")
    print("Predicted over taken, by quartile:", np.quantile(ratios, [0, 0.25, 0.5, 0.75, 1]).round(2))


def looks(studies: int = 200) -> None:
    runs = [[*playback.played_back(*playback.equal_models(seed), seed)] for seed in range(studies)]
    false = np.mean([any(look.leads for look in run) for run in runs])
    print(f"A lead between equal models at any of {np.mean([*map(len, runs)]):.1f} looks: {false:.1%}")


def speed(pairs: int = 10**6) -> None:
    chance, models = random.Random(0), [f"model-{number}" for number in range(50)]
    with tempfile.TemporaryDirectory() as scratch:
        with (log := Path(scratch, "pairs.jsonl")).open("w") as file:
            for row in range(pairs):
                record = dict(zip(["model_a", "model_b"], chance.sample(models, 2), strict=True))
                record |= {
                    "question_id": row // 20,
                    "winner": chance.choice("ab"),
                    "judge": "j",
                    "prompt": "Why?",
                }
                texts = {f"response_{side}": "word " * chance.randrange(100, 300) for side in "ab"}
                print(json.dumps(record | texts), file=file)
        print(f"audit of {log.stat().st_size / 1e9:.1f} GB: {measured(Path(scratch), 'audit', log)}")
        print(f"label: {measured(Path(scratch), 'label', '--size', 500)}")


if __name__ == "__main__":
    play(*sys.argv[1:]) if sys.argv[2:] else {"looks": looks, "speed": speed}[sys.argv[1]]()
