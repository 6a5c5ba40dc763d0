"""The probes' speed, and how often they fault a sound grader or find a planted one.

python benchmarks/probes.py speed [ITEMS]    10,000 answers with five exact checks each
python benchmarks/probes.py errors [STUDIES]
"""

import resource
import sys
import time
from collections import Counter
from pathlib import Path

from benchproof.core.answers import Answer
from benchproof.director.own_items import OwnItem
from benchproof.director.probes.catalogue import PROBES

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "director"))
import planted

ANSWERS = 10_000


def speed(count: int = 1000) -> None:
    items, answers = [], []
    for n in range(count):
        days, letter = 2 + n % 88, "ABCD"[n % 4]
        checks = [{"contains": f"{days} days"}, {"pattern": "(?i)receipt|invoice"}, {"number": str(days)}]
        checks += [{"choice": letter}, {"equals": letter}]
        items.append(
            OwnItem.model_validate({"id": f"q{n}", "prompt": f"How long for order {n}?", "checks": checks})
        )
        for model in range(ANSWERS // count):
            text = f"Order K{n}x{model} can be returned. It's best to keep the receipt. You have {days} days."
            answers.append(
                Answer(text + f"\nAnswer: {letter}" * (model % 2), model=f"m{model}", item=f"q{n}")
            )
    start = time.process_time()
    trials = planted.audit(items, answers).tables["probes"]["trials"].sum()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    seconds = time.process_time() - start
    print(f"{len(answers):,} answers, {trials:,} trials: {seconds:.0f} s of CPU, {peak:.0f} MB")


def errors(studies: int = 200) -> None:
    for rate in (0, 0.02, 0.05):
        audits = (
            planted.audit(*planted.seeded_study(seed), planted.noisy(seed, rate)) for seed in range(studies)
        )
        print(
            f"Sound, but wrong at random {rate:.0%} of the time:",
            Counter(planted.verdict_on(a).outcome for a in audits),
        )
    for reason, grade in planted.PLANTED.items():
        verdicts = [
            planted.verdict_on(planted.audit(*planted.seeded_study(s), grade)) for s in range(studies // 4)
        ]
        named = sum(f": it {PROBES[reason].fault}" in verdict.sentence for verdict in verdicts)
        print(f"Planted ({reason}): faulted for that reason first in {named} of {len(verdicts)}")


if __name__ == "__main__":
    {"speed": speed, "errors": errors}[sys.argv[1]](*map(int, sys.argv[2:]))
