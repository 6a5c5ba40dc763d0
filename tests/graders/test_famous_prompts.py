import csv
import io
import re
import subprocess
import sys
from collections import Counter
from decimal import Decimal

from benchproof.graders.plain import target_fault
from benchproof.paths import RESOURCES

TABLE = (RESOURCES / "twins/famous_prompts.csv").read_text()
ITEMS = list(csv.DictReader(io.StringIO(TABLE)))


def test_the_table_is_what_its_templates_give():
    assert (
        subprocess.check_output([sys.executable, RESOURCES / "twins/famous_prompts.py"], text=True) == TABLE
    )


def test_each_famous_prompt_has_enough_twins_and_controls():
    famous = {item["family"]: item["target"] for item in ITEMS if item["famous"] == "true"}
    assert famous == {"strawberry": "3", "9.11 or 9.9": "9.9", "bat and ball": "5"}
    sizes, controls = (Counter(item[column] for item in ITEMS) for column in ("family", "control_for"))
    assert all(sizes[family] > 19 and controls[family] >= 19 for family in famous)
    assert len({item["prompt"] for item in ITEMS}) == len(ITEMS)


def test_every_target_answers_its_prompt():
    for item in ITEMS:
        prompt, target = item["prompt"], Decimal(item["target"])
        numbers = [*map(Decimal, re.findall(r"\d+\.\d+", prompt))]
        assert target_fault("number", item["target"]) is None
        if asked := re.match(r"How many (\w)'s are in the word (\w+)", prompt):
            assert Counter(asked[2])[asked[1]] == target
        elif "bigger" in prompt:
            assert numbers[0] < numbers[1] == target
        else:
            assert target / 100 + (target / 100 + numbers[1]) == numbers[0]
