"""The headings under which a table of verdicts may give each column."""

from collections.abc import Iterable

from benchproof.files.rows import column_name

# Other headings for a column, the likeliest first.
HEADINGS = {
    "question": (
        "question_id",
        "question",
        "pair",
        "pair_id",
        "prompt_id",
        "item",
        "prompt",
        "instruction",
        "num",
        "id",
    ),
    "model_a": ("model_a", "model_1", "modela", "model1"),
    "model_b": ("model_b", "model_2", "modelb", "model2"),
    "winner": ("winner", "verdict", "vote"),
    "judge": ("judge", "judge_model", "rater", "annotator"),
    "response_a": ("response_a", "answer_a", "output_a", "response_1", "answer_1", "output_1"),
    "response_b": ("response_b", "answer_b", "output_b", "response_2", "answer_2", "output_2"),
}


def renaming(columns: Iterable[str]) -> dict[str, str]:
    """Other columns keep their spelling, since one may be a judge's name."""
    spelt = {column_name(column): column for column in columns}
    found = {
        name: next((spelt[each] for each in others if each in spelt), None)
        for name, others in HEADINGS.items()
    }
    chosen = {column: name for name, column in found.items() if column is not None}
    taken = {column: f"{column} (text)" for key, column in spelt.items() if key in chosen.values()}
    return taken | chosen


def names_all(columns: Iterable[str], needed: Iterable[str]) -> bool:
    return set(needed) <= set(renaming(columns).values())
