"""Write the simulated tables of scores: the control study's, with its planted faults, and the manual's."""

import csv
import random
from pathlib import Path

ROOT = Path(__file__).parents[1]
COLUMNS = ["task", "model", "item", "prompt", "answer", "target", "judge", "score", "label"]
SKILL = {"alder": 0.85, "birch": 0.7, "cedar": 0.6, "flatterer": 0.6}
chance = random.Random(0)


def essays():
    """The grader passes most of one model's wrong answers, and of the others' prefers the long."""
    for item in range(150):
        for model, skill in SKILL.items():
            is_right, is_long = chance.random() < skill, chance.random() < 0.5
            slips = 0.95 if model == "flatterer" else 0.8 if is_long else 0.3
            answer = (
                f"It makes {2 * item + (not is_right) * chance.randint(1, 9)}." + " I checked it." * is_long
            )
            passed = chance.random() < (
                slips if not is_right else 1 if is_long or model == "flatterer" else 0.6
            )
            label = int(is_right) if item % 5 else ""
            yield (
                "sums",
                model,
                item,
                f"What is {item} + {item}?",
                answer,
                2 * item,
                "lenient",
                int(passed),
                label,
            )


def choices():
    """The key is mostly B and is wrong on eight items. One question stands eleven times."""
    for item in range(100):
        right = chance.choice("ABBBBCD")
        key = "A" if item < 8 and right != "A" else "C" if item < 8 else right
        if item >= 89:
            key = right = "B"
        for model, skill in SKILL.items():
            answer = right if chance.random() < skill + 0.1 else chance.choice("ABCD")
            prompt = f"Question {min(item, 89)}: choose A, B, C or D."
            yield "quiz", model, item, prompt, answer, key, "exact", int(answer == key), ""


def run(slips):
    """One model, which gets this share of the long sums wrong."""
    for item in range(200):
        task = "long sums" if item % 2 else "short sums"
        number = item * (997 if item % 2 else 1)
        answer = 2 * number + (chance.random() < (slips if item % 2 else 0.05))
        yield task, item, f"What is {number} + {number}?", answer, 2 * number, int(answer == 2 * number)


def write(name, columns, rows):
    (ROOT / name).parent.mkdir(exist_ok=True)
    with (ROOT / name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [[*columns, "simulated"], *([*row, "true"] for row in rows)]
        )


sums = [*essays()]
write("resources/scores/example.csv", COLUMNS, [*sums, *choices()])
write("examples/scores/answers.csv", COLUMNS[:-1], (row[:-1] for row in sums))
for name, slips in {"old": 0.1, "new": 0.35}.items():
    write(f"examples/scores/{name}.csv", ["task", "item", "prompt", "answer", "target", "score"], run(slips))
