"""Is a task sound? Its wrong keys, duplicates and favoured letter, its room, and the gap that it can show."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy import special

from benchproof.checks.cases import SHOWN, cases_in
from benchproof.checks.decide import decide, growth
from benchproof.checks.label_plan import RULE_ON_KEYS
from benchproof.checks.leaderboard import RankedBoard
from benchproof.core.data import IS_LETTER, UNNAMED_TASK, Data
from benchproof.core.results import Estimate, Result, Row, Unchecked, Verdict
from benchproof.core.wording import counted, percent
from benchproof.files.tables import table_of
from benchproof.scores.items import FEWEST_MODELS, items_table
from benchproof.stats.bounded import share_interval

KEY = "Do the models agree on an answer that the key calls wrong?"
ROOM = "Does the benchmark leave room for a better model?"
LETTER = "Does the key favour one letter?"
DUPLICATES = "Is any item there twice?"
FEWEST_ITEMS, LARGE_TASK = 20, 100
WEAK = 0.6  # Models that score below this often agree on a wrong answer, however sound the key.
SATURATED, LETTER_MARGIN, LETTER_ALPHA = 0.95, 0.1, 0.01
TEXTS = {"Prompt": "prompt", "The key": "target", "The commonest wrong answer": "rival_answer"}
TABLE = "scores/items.csv"
IS_SUSPECT = pl.col("flag").is_in(["wrong_key", "broken"])
MANY_COPIES, ALIKE = 50, 0.3  # and the least correlation of their scores with their originals'
UNLIKE = ". Their scores differ, so they may ask about different things, such as pictures."


def check_tasks(result: Result, ranked: Sequence[RankedBoard], data: Data, margin: float) -> None:
    """Each question gets one verdict, on a group of the tasks if there is one, or else on the worst task."""
    items, rows = items_table(data), []
    for each in ranked:
        if (board := each.board).aggregation in ("mean", "groups") and each.standing.order:
            members = board.answers["stratum"].unique() if board.runs["members"][0] else [board.task]
            rows.append(_row(each, items.filter(pl.col("task").is_in([*members]))))
    result.tables["items"] = items.select(table_of("scores/items").columns)
    result.tables["tasks"] = table_of("scores/tasks", rows)

    whole = [row for row in rows if row["is_group"]] or rows
    if compared := [row for row in whole if row["models"] > 1 and row["items"] >= FEWEST_ITEMS]:
        result.add(_room(max(compared, key=lambda row: row["best"])))
    for row in [row for row in whole if "resolution" in row][:1]:
        gap, sample = row["scale"].size(row["resolution"]), _items_of(row) + row["with"]
        many = f" Among {row['models']:,} models, a gap must be larger still." * (row["models"] > 2)
        result.headlines.append(
            f"With {sample}, a gap of under {gap} between two models may be missed.{many}"
        )
    # A large task speaks for itself too, since a sound group may hide it.
    asked = [row for row in rows if row["is_group"] or whole is rows or row["items"] >= LARGE_TASK]
    voted = [row for row in asked if row["models"] >= FEWEST_MODELS and row["with_rival"]]
    in_all = items.filter(IS_SUSPECT).height
    if strong := [row for row in voted if row["median"] >= WEAK]:
        _add_key(result, max(strong, key=lambda row: row["wrong_key_share"]), in_all, margin)
    elif voted:
        takes = (
            f"models whose median score is {percent(WEAK)} or more, since weaker ones often share a wrong "
            f"answer to a sound item. These share one on {counted(in_all, 'item')}"
        )
        result.add(Unchecked(UNNAMED_TASK, KEY, takes, ["items"]))
    elif rows:
        takes = f"the text of the wrong answers, from {FEWEST_MODELS} models or more"
        result.add(Unchecked(UNNAMED_TASK, KEY, takes))
    if doubled := [row for row in asked if row["duplicate"]]:
        _add_duplicates(result, max(doubled, key=lambda row: row["duplicate_share"]))
    if lettered := [row for row in rows if "letter" in row]:
        found = [(_favoured_letter(row, len(lettered)), row["items"]) for row in lettered]
        result.add(max(found, key=lambda pair: (getattr(pair[0], "outcome", "") == "fault", pair[1]))[0])


def _row(ranked: RankedBoard, items: pl.DataFrame) -> Row:
    """A row of tasks.csv, with what the verdicts need besides."""
    board, standing, by_labels = ranked.board, ranked.standing, ranked.by_labels
    scale, flags = board.scale, Counter(items["flag"].drop_nulls())
    good = board.above_worst(standing.merit)[standing.order] / scale.span
    row: Row = {"task": board.task, "is_group": bool(board.runs["members"][0]), "scale": scale, "own": items}
    row |= {name: flags[name] for name in ("broken", "wrong_key")}
    row |= {name: items[name].sum() for name in ("solved_by_none", "solved_by_all")}
    row |= {"items": items.height, "models": len(good), "best": good.max(), "median": np.median(good)}
    row |= {"duplicate": items["duplicate_of"].count(), "with_rival": items["rival_share"].count()}
    row["wrong_key_share"] = (row["wrong_key"] + row["broken"]) / items.height
    row["duplicate_share"] = row["duplicate"] / items.height
    # From the interval of each model's lead over the next, or else of two scores like the one there is.
    order = sorted(standing.order, key=lambda code: (-standing.merit[code], standing.models[code]))
    widths = (standing.leads.value - standing.leads.low)[order[:-1], order[1:]]
    if not len(widths):
        _, low, high = by_labels or board.table["score", "ci_low", "ci_high"].to_numpy().T
        widths = (high - low) / 2**0.5
    if np.isfinite(widths).any():
        row["resolution"] = min(np.nanmedian(widths) * growth(1, 1) ** 0.5, scale.span)
    return row | _letter(items) | {"with": " and the labels so far" * bool(by_labels)}


def _letter(items: pl.DataFrame) -> Row:
    """The commonest letter of the key, against an even share of the letters that are in common use."""
    letters = items.filter(IS_LETTER)["target"].str.strip_chars("()")
    if len(letters) < max(FEWEST_ITEMS, 0.9 * items.height):
        return {}
    counts = letters.value_counts().sort("count", "target", descending=[True, False])
    (letter, count), options = counts.row(0), max(int((counts["count"] >= len(letters) / 20).sum()), 2)
    share, low, high, _ = share_interval((letters == letter).to_numpy())
    even = 1 / options
    p = min(options * special.bdtrc(count - 1, len(letters), even), 1)
    excess = {"letter_excess": share - even, "letter_low": low - even, "letter_high": high - even}
    return {"letter": letter, "letter_share": share, "letter_even": even, "letter_p": p} | excess


def _room(row: Row) -> Verdict:
    estimate = Estimate("The best score", row["best"], None, None, SATURATED)
    outcome = decide(estimate, is_real=True, is_harmless=True)
    solved = f", and the grader passed every answer on {counted(row['solved_by_all'], 'item')}"
    sentence = (
        f"There is {'still' if outcome == 'clean' else 'little'} room to improve on {_items_of(row)}. "
        f"The best reaches {percent(row['best'])} of the scale{solved if row['solved_by_all'] else ''}."
    )
    step = "Add harder items before comparing stronger models." * (outcome != "clean")
    return Verdict(row["task"], ROOM, outcome, sentence, step, estimate, ["tasks"])


def _add_key(result: Result, row: Row, in_all: int, margin: float) -> None:
    """Only a person can tell a wrong key from a hard item, so flags alone are never a fault."""
    task, flagged = row["task"], row["own"].filter(IS_SUSPECT)
    estimate = Estimate("Items with a suspect key", row["wrong_key_share"], None, None, margin)
    outcome = decide(estimate, is_real=row["broken"] >= margin * row["items"])
    ruled = f" A person has ruled {row['broken']:,} of them broken." * bool(row["broken"])
    sentence = (
        f"On {flagged.height:,} of {_items_of(row)}, most models agree on an answer that the key rejects."
    )
    sentence += ruled + f" That is too few to move a score by {100 * margin:g} points." * (outcome == "clean")
    sentence += f" All tasks together have {in_all:,} such items." * (in_all > flagged.height)
    steps = {"fault": f"Correct or drop the items that {TABLE} flags as broken.", "open": RULE_ON_KEYS}
    if not flagged["prompt"].count():  # `benchproof label` could not show them.
        steps["open"] = f"Look up the items that {TABLE} flags, and check their keys."
    step = steps.get(outcome, "")
    result.add(Verdict(task, KEY, outcome, sentence, step, estimate, ["tasks", "suspect_keys"]))
    cases = cases_in(
        flagged.head(2 * SHOWN),
        TEXTS,
        lambda item: f"{percent(item['rival_share'] or 0)} of the models give the same wrong answer",
    )
    result.add_sample("suspect_keys", task, "Items whose key may be wrong", cases, flagged.height, TABLE)


def _add_duplicates(result: Result, row: Row) -> None:
    task, copies = row["task"], row["own"].drop_nulls("duplicate_of")
    estimate = Estimate("Duplicate items", row["duplicate_share"], None, None, 0.01)
    pairs = copies.join(row["own"], left_on="duplicate_of", right_on="item")
    likeness = pairs.select(pl.corr("mean_score", "mean_score_right").fill_nan(1)).item()
    are_copies = copies.height < MANY_COPIES or likeness > ALIKE
    outcome = decide(estimate, is_real=are_copies, is_harmless=row["duplicate_share"] < 0.1)
    sentence = f"{copies.height:,} of {_items_of(row)} repeat another item's prompt and target"
    sentence += ", and count twice." if are_copies else UNLIKE
    step = f"Read the items that have a `duplicate_of` in {TABLE}, and drop the true copies." * (
        outcome != "clean"
    )
    result.add(Verdict(task, DUPLICATES, outcome, sentence, step, estimate, ["tasks", "duplicates"]))
    cases = cases_in(copies, TEXTS, lambda item: f"the same as item {item['duplicate_of'][:80]}")
    result.add_sample("duplicates", task, "Items that repeat another", cases, copies.height, TABLE)


def _favoured_letter(row: Row, tests: int) -> Verdict | Unchecked:
    ends = row["letter_excess"], row["letter_low"], row["letter_high"]
    estimate = Estimate("The commonest letter's extra share", *ends, LETTER_MARGIN, "points")
    if (outcome := decide(estimate, row["letter_p"] * tests < LETTER_ALPHA)) == "open":
        return Unchecked(row["task"], LETTER, "more items, to tell a habit of the key from luck")
    harm = ", so a model that likes that letter gains" * (outcome == "fault")
    sentence = (
        f"The right answer is {row['letter']} on {percent(row['letter_share'])} of {_items_of(row)}. "
        f"An even spread would give {percent(row['letter_even'])}{harm}."
    )
    step = "Shuffle each item's options, and run the models again." * (outcome == "fault")
    return Verdict(row["task"], LETTER, outcome, sentence, step, estimate, ["tasks"])


def _items_of(row: Row) -> str:
    task = "" if row["task"] == UNNAMED_TASK else f" of {row['task']}"
    return f"the {counted(row['items'], 'item')}{task}"
