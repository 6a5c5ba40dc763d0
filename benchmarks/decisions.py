"""How often the shared intervals miss, a tie shows a lead, and a flaw of the margin's size is called clean.

Run: python benchmarks/decisions.py
"""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from checks.studies import SETTINGS, coverages, false_cleans, false_leads

SEED, STUDIES = 2026, 2000
TIED = {2: 1000, 10: 400, 100: 100}  # studies, by the number of models


def main() -> None:
    rng = np.random.default_rng(SEED)
    print(
        "items, binary, cluster size | least coverage: mean, difference | false cleans | false leads:", *TIED
    )
    for setting in SETTINGS:
        covered = np.min([coverages(setting, rng, STUDIES, skill) for skill in (0, 1.5, 3)], axis=0)
        # Unless the scores are right or wrong, a study of 100 models takes seconds.
        tied = TIED if setting.is_binary else TIED | {100: 10}
        leads = [false_leads(setting, rng, studies, models) for models, studies in tied.items()]
        parts = [covered, false_cleans(setting, rng, STUDIES), leads]
        print(*setting, *(f"| {' '.join(f'{share:.1%}' for share in part)}" for part in parts), flush=True)


if __name__ == "__main__":
    main()
