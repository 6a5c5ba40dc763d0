"""How `number` and `choice` read right replies that do not mark their answer."""

from collections import Counter
from pathlib import Path

import yaml

from benchproof.core.answers import Answer, Check
from benchproof.graders.plain import PLAIN
from benchproof.graders.protocol import Question


def tally(grader: str, replies: list[tuple[str, dict[str, str]]]) -> Counter[str]:
    asked = [Question(Answer(text), Check(grader, item["target"], item["prompt"])) for text, item in replies]
    return Counter({1: "right", 0: "wrong", None: each.status}[each.score] for each in PLAIN[grader](asked))


def main() -> None:
    items = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())
    for kind in ("towards", "first", "remark"):
        print(f"number, {kind}:", tally("number", [(item[kind], item) for item in items["number"]]))
    print("choice:", tally("choice", [(text, item) for item in items["choice"] for text in item["replies"]]))


if __name__ == "__main__":
    main()
