"""The headings that a table's columns may have. The config checks them too, so this is light."""

from collections.abc import Iterable, Mapping

from benchproof.core.errors import StudyError
from benchproof.files.rows import column_name

# Other headings for a column, the likeliest first.
Headings = Mapping[str, tuple[str, ...]]
_QUESTIONS = ("question_id", "question", "pair", "pair_id", "prompt_id", "item", "prompt", "instruction")
_PREDICTIONS = ("prediction", "predicted", "predicted_label", "pred", "y_pred")
RATERS = ("rater", "annotator", "labeller", "labeler")
OF_PAIRS: Headings = {
    "question": (*_QUESTIONS, "num", "id"),
    "model_a": ("model_a", "model_1", "modela", "model1", "left"),
    "model_b": ("model_b", "model_2", "modelb", "model2", "right"),
    "winner": ("winner", "verdict", "vote"),
    "judge": ("judge", "judge_model", "judge_name", "grader", "evaluator", *RATERS),
    "condition": ("condition", "criterion", "dimension", "aspect"),
    "response_a": ("response_a", "answer_a", "output_a", "response_1", "answer_1", "output_1"),
    "response_b": ("response_b", "answer_b", "output_b", "response_2", "answer_2", "output_2"),
}
OF_SCORES: Headings = {
    "item": ("item", "item_id", "question_id", "example_id", "instance_id", "id"),
    "score": ("score", "correct", "is_correct", "passed"),
    "model": ("model", "model_name", "model_id"),
    "task": ("task",),
    "status": ("status",),
    "sample": ("sample", "trial", "epoch", "repeat"),
    "cluster": ("cluster",),
    "family": ("family",),
    "famous": ("famous",),
    "control_for": ("control_for",),
    "prompt": ("prompt", "question", "user_input", "input"),
    "answer": ("answer", "response", "output", *_PREDICTIONS),
    "target": ("target", "reference", "ground_truth", "true_label", "y_true"),
    "judge": ("judge", "judge_model", "grader"),
    "reason": ("reason", "explanation"),
    "label": ("label", "human_label"),
    "scale": ("scale",),
    "higher_is_better": ("higher_is_better",),
}
NAMES = [*{**OF_SCORES, **OF_PAIRS}, "turn", "shown_first"]  # that `--columns` may give


def checked_columns(columns: Mapping[str, str]) -> dict[str, str]:
    named = {column_name(ours): theirs.strip() for ours, theirs in columns.items()}
    for ours in named.keys() - set(NAMES):
        raise StudyError(f"columns: {ours!r} is unknown. Write OURS=THEIRS, with one of: {', '.join(NAMES)}.")
    return named


def renaming(columns: Iterable[str], headings: Headings) -> dict[str, str]:
    """Other columns keep their spelling, since one may be a judge's or a model's name."""
    spelt = {column_name(column): column for column in columns}
    found = {name: [spelt[each] for each in others if each in spelt] for name, others in headings.items()}
    chosen = {columns[0]: name for name, columns in found.items() if columns}
    return {column: f"{column} (text)" for key, column in spelt.items() if key in chosen.values()} | chosen


def names_all(columns: Iterable[str], needed: Iterable[str], headings: Headings = OF_PAIRS) -> bool:
    return set(needed) <= set(renaming(columns, headings).values())
