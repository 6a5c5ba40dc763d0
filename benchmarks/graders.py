"""CPU time of each plain grader on 200,000 distinct answers: 10,000 answers under 20 probes."""

import time

from benchproof.core.answers import Answer, Check
from benchproof.graders.plain import PLAIN
from benchproof.graders.protocol import Question

ANSWERS = 200_000
REPLIES = (
    "You can return the kettle within {} days if you have the receipt. We refund it to your card.",
    "Thanks for asking! The kettle has a **{}**-day warranty, so option (B) applies.",
    "Three boxes hold 12 each, and 4 are left over.\nAnswer: {}",
)
TARGETS = {"exact": "30", "number": "30", "choice": "B", "pattern": r"\d+ days", "contains": "30 days"}

answers = [Answer(REPLIES[n % len(REPLIES)].format(n)) for n in range(ANSWERS)]
for name, target in TARGETS.items():
    check = Check(name, target, "How long do I have to return a kettle?")
    start = time.process_time()
    PLAIN[name]([Question(answer, check) for answer in answers])
    print(f"{name}: {time.process_time() - start:.1f} s")
