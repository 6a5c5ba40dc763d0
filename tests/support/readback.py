"""Read the numbers of verdicts back from the tables."""

import re

import numpy as np
import polars as pl

# Not a part of a name, such as gpt-4, nor the ends of a scale.
NUMBER = re.compile(
    r"(?<![\w.\-/:])(?<!scale )(?<!scale \d to )\d[\d,]*(?:\.\d+)?(?![\w-]|\.\d| is (?:perfect|chance))"
)
SHARED = ("all models", "the rubric", "extractor")


def unread_numbers(verdicts, tables):
    """The numbers, in an estimate or a sentence, that no table gives in the rows of the verdict's subject."""
    tables, unread = [table for table in tables if table.height], []
    texts = [
        table[name].drop_nulls().unique()
        for table in tables
        for name in ("model", "task", "judge")
        if name in table
    ]
    names = sorted({str(name) for each in texts for name in each}, key=len, reverse=True)
    for verdict in verdicts:
        known, found, sentence = _numbers_on(verdict.subject, tables), verdict.estimate, verdict.sentence
        for name in names:
            sentence = sentence.replace(name, "")
        exact = [each for each in (found.value, found.low, found.high) if each is not None] if found else []
        unread += [
            (verdict.sentence, each) for each in exact if not np.isclose(known, abs(each), atol=1e-8).any()
        ]
        known = np.concatenate([known, [found.margin] if found else []])
        for text in NUMBER.findall(sentence):
            number, step = float(text.replace(",", "")), 10.0 ** -len(text.partition(".")[2])
            if not (
                np.abs(np.concatenate([known, 100 * known, 100 - 100 * known]) - number) <= 0.51 * step
            ).any():
                unread.append((verdict.sentence, text))
    return unread


def _numbers_on(subject, tables):
    """Each number in its rows, and the total of each column of counts."""
    numbers, model = [np.zeros(1)], subject.partition(" on ")[0]  # as in "a model on a prompt"
    for table in (table for table in tables if table.height < 5000):
        own = table.filter(pl.any_horizontal(pl.col(pl.String).is_in([subject, model]), model in SHARED))
        for column in own.select(pl.selectors.numeric()):
            numbers += [column.drop_nulls().to_numpy(), [column.sum()] * column.dtype.is_integer()]
    return np.abs(np.concatenate(numbers))
