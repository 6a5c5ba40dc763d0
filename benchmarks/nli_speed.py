"""Time the nli scorer on the bundled suite for six models: `python benchmarks/nli_speed.py`.

The answers are stitched from the labelled checks' texts, so that they have a real answer's length and no
sentence repeats. QC answers are checked exactly and cost the scorer nothing.
"""

import argparse
import json
import random
import resource
import time
from collections.abc import Iterator
from itertools import permutations

from benchproof.director import suite
from benchproof.director.checks import sub_checks
from benchproof.director.film.items import BUNDLED, FOLDER, PromptCraft, ShotList
from benchproof.director.items import Item
from benchproof.graders.language import nli
from benchproof.graders.protocol import Question

SHOTS, PROMPT_SENTENCES = 5, 2


def unique_sentences() -> Iterator[str]:
    lines = (FOLDER / "labelled_checks.jsonl").read_text(encoding="utf-8").splitlines()
    texts = [json.loads(line)["text"].rstrip(".") for line in lines]
    pairs = list(permutations([text for text in texts if not set(text) & set(".;!?\n")], 2))
    random.Random(0).shuffle(pairs)
    return (f"{first}, while {second[0].lower()}{second[1:]}." for first, second in pairs)


def answer(item: Item, sentences: Iterator[str]) -> str:
    if isinstance(item, PromptCraft):
        return json.dumps({"prompt": " ".join(next(sentences) for _ in range(PROMPT_SENTENCES))})
    if isinstance(item, ShotList):
        return json.dumps([{"visual": next(sentences), "audio": "room tone"} for _ in range(SHOTS)])
    return "VERDICT: PASS"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=6)
    items, sentences = suite.load(BUNDLED) * parser.parse_args().models, unique_sentences()
    outcomes = [sub.outcome for item in items for sub in sub_checks(item, answer(item, sentences))]
    checks = [outcome for outcome in outcomes if isinstance(outcome, Question)]

    started = time.perf_counter()
    nli.grade(checks)
    usage = resource.getrusage(resource.RUSAGE_SELF)
    words = sum(len(text.split()) for text in {check.answer.text for check in checks})
    print(f"{len(items)} answers, {len(checks)} checks, {words} words")
    print(f"wall {time.perf_counter() - started:.0f} s, CPU {usage.ru_utime + usage.ru_stime:.0f} s")
    print(f"peak memory {usage.ru_maxrss / 2**20:.1f} GiB")


if __name__ == "__main__":
    main()
