"""The graders that need no model and run no code of the user's."""

from benchproof.graders import choice, contains, exact, number, pattern
from benchproof.graders.protocol import Grader, on_replies

# Each module has `grade`, a Grader, and `target_fault`.
MODULES = {
    "exact": exact,
    "equals": exact,
    "number": number,
    "choice": choice,
    "pattern": pattern,
    "contains": contains,
}
PLAIN: dict[str, Grader] = {name: on_replies(module.grade) for name, module in MODULES.items()}


def target_fault(grader: str, target: str | None) -> str | None:
    """Why this grader cannot use this target, so that an item is refused before any answer is paid for."""
    fault: str | None = MODULES[grader].target_fault(target or "") if grader in MODULES else None
    return fault
