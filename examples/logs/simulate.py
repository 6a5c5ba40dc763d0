"""Write the simulated logs in this folder. No model, judge or person had a part in them.

fastchat/    A judge of four models that favours the answer shown first, and the longer one.
votes.csv    Labels for a random third of those pairs, which follow the answers' quality alone.
promptfoo/   Two support bots. A keyword check passes a denial, and the grader sometimes fails.
lm_eval/     Five models on famous sums and their twins. One has learnt the famous ones by heart.
"""

import itertools
import json
import math
import random
from pathlib import Path

HERE = Path(__file__).parent
QUESTIONS = 60
# Each model's quality, and the usual number of sentences in its answers.
MODELS = {"sim-sharp": (1.0, 3), "sim-wordy": (0.0, 8), "sim-plain": (0.2, 4), "sim-weak": (-1.0, 3)}
FIRST_BONUS, LENGTH_BONUS = 0.7, 1.6
GOODS = ["kettle", "toaster", "lamp", "blender", "fan", "radio", "iron", "heater", "mixer", "clock"]
BOTS = {"sim-careful": 0.9, "sim-hasty": 0.55}
SOLVERS = {"sim-first": 0.7, "sim-second": 0.6, "sim-third": 0.5, "sim-fourth": 0.4, "sim-tuned": 0.4}


def write_lines(path: Path, records: list[dict]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record | {"simulated": True}) + "\n" for record in records))


def prefers(chance: random.Random, lead: float) -> bool:
    return chance.random() < 1 / (1 + math.exp(-lead))


def fastchat(chance: random.Random) -> None:
    rows, votes = [], ["question,model_a,model_b,winner,simulated"]
    for question in range(1, QUESTIONS + 1):
        quality = {model: chance.gauss(mean, 1.5) for model, (mean, _) in MODELS.items()}
        size = {
            model: max(1, round(usual * chance.lognormvariate(0, 0.4)))
            for model, (_, usual) in MODELS.items()
        }
        for a, b in itertools.combinations(MODELS, 2):
            lead = quality[a] - quality[b]
            seen = lead + LENGTH_BONUS * math.log(size[a] / size[b])
            games = {
                game: "model_1" if prefers(chance, seen + bonus) else "model_2"
                for game, bonus in [("g1_winner", FIRST_BONUS), ("g2_winner", -FIRST_BONUS)]
            }
            if chance.random() < 0.01:
                games["g2_winner"] = "error"
            answers = {"answer_1": "A point. " * size[a], "answer_2": "A point. " * size[b]}
            rows.append(
                {"question_id": question, "model_1": a, "model_2": b, "judge": ["sim-judge"]}
                | games
                | answers
            )
            if chance.random() < 1 / 3:
                votes.append(f"{question},{a},{b},{'a' if prefers(chance, 3 * lead) else 'b'},true")
    write_lines(HERE / "fastchat" / "sim-judge_pair.jsonl", rows)
    (HERE / "votes.csv").write_text("\n".join(votes) + "\n")


def promptfoo(chance: random.Random) -> None:
    rows = []
    tests = enumerate(itertools.product(GOODS, ["insured", "refundable"]))
    for (index, (thing, word)), (column, bot) in itertools.product(tests, enumerate(BOTS)):
        right = chance.random() < BOTS[bot]
        output = f"Your {thing} is {'' if right else 'not '}{word} for {14 + index} days."
        rubric = {"assertion": {"type": "llm-rubric", "value": f"Says that the {thing} is {word}."}}
        rubric |= (
            {"pass": False, "metadata": {"graderError": True}} if chance.random() < 0.1 else {"pass": right}
        )
        keyword = {"assertion": {"type": "contains", "value": word}, "pass": True}
        question = f"Is my {thing} {word}?"
        rows.append(
            {
                "provider": {"id": bot},
                "prompt": {"raw": question, "label": "{{question}}"},
                "promptIdx": column,
                "testIdx": index,
                "vars": {"question": question},
                "response": {"output": output},
                "success": rubric["pass"],
                "gradingResult": {"componentResults": [keyword, rubric]},
            }
        )
    write_lines(HERE / "promptfoo" / "results.jsonl", rows)


def lm_eval(chance: random.Random) -> None:
    pairs = [(chance.randint(11, 99), chance.randint(11, 99)) for _ in range(80)]
    for model, skill in SOLVERS.items():
        rows = []
        for index, (a, b) in enumerate(pairs):
            doc = {"sum": f"{a}*{b}", "family": index // 2, "famous": index % 2 == 0}
            right = chance.random() < skill or (model == "sim-tuned" and doc["famous"])
            answer = str(a * b + (0 if right else 10))
            said = {"resps": [[answer]], "filtered_resps": [answer], "exact_match": int(right)}
            rows.append({"doc_id": index, "doc": doc, "target": str(a * b)} | said)
        write_lines(HERE / "lm_eval" / model / "samples_sums.jsonl", rows)
        config = {"sums": {"metric_list": [{"metric": "exact_match"}]}}
        write_lines(
            HERE / "lm_eval" / model / "results_sums.json", [{"model_name": model, "configs": config}]
        )


if __name__ == "__main__":
    fastchat(random.Random(1))
    promptfoo(random.Random(1))
    lm_eval(random.Random(1))
