"""How often a twins verdict is decided once its next step is taken, in seeded simulations.

python benchmarks/twins_next_steps.py
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/twins"))
from test_twin_steps import follow_families, follow_samples

SETTINGS = {
    "5 honest models": (5, 0, 0, 20),
    "1 honest model": (1, 19, 0, 50),
    "1 tuned model": (1, 19, 2.5, 40),
}

for name, world in SETTINGS.items():
    seen = follow_samples(*world, seed=2)
    print(
        "{}: promised {:.0%} to {:.0%}, decided {:.0%} of {}".format(name, *seen.mean(0), len(seen)),
        flush=True,
    )
for families in (30, 100):
    seen = follow_families(families, 50, seed=2)
    print(f"{families} items: promised 80%, decided {seen.mean():.0%} of {len(seen)}", flush=True)
