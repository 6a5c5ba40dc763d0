"""Are the items sound? Likely wrong keys, items that tell nothing, duplicates, and a favoured letter."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
from scipy import special

from benchproof.checks.claims import Standing
from benchproof.checks.comparison import Board
from benchproof.checks.decide import decide, growth
from benchproof.checks.label_plan import RULE_ON_KEYS
from benchproof.core.data import ITEM
from benchproof.core.results import Case, Estimate, Result, Row, Unchecked, Verdict
from benchproof.core.text import shortened
from benchproof.core.wording import counted, percent
from benchproof.files.tables import table_of
from benchproof.stats.bounded import share_interval
from benchproof.stats.cells import Floats

KEY = "Do the models agree on an answer that the key calls wrong?"
ROOM = "Does the benchmark leave room for a better model?"
LETTER = "Does the key favour one letter?"
DUPLICATES = "Is any item there twice?"
FEWEST_MODELS, FEWEST_ITEMS, LARGE_TASK = 3, 20, 100
RIVAL_SHARE = 0.75  # of the models, for the key to be flagged
WEAK = 0.6  # Models that score below this often agree on a wrong answer, however sound the key.
SATURATED, LETTER_MARGIN, LETTER_ALPHA = 0.95, 0.1, 0.01
SHOWN = 20
IS_LETTER = pl.col("target").str.contains(r"^\(?[A-J]\)?$")


def items_table(scored: pl.DataFrame) -> pl.DataFrame:
    """The most suspect first: by the models that give one wrong answer, less those that give the key."""
    good = (pl.col("score") - pl.col("scale_low")) / (pl.col("scale_high") - pl.col("scale_low"))
    rows = scored.drop_nulls("score").with_columns(
        good=pl.when("higher_is_better").then(good).otherwise(1 - good),
        vote=1 / pl.len().over(*ITEM, "model"),
    )
    items = rows.group_by(ITEM, maintain_order=True).agg(
        pl.col("prompt", "target", "broken").first(),
        models=pl.col("model").n_unique(),
        answers=pl.len(),
        **{
            name: (pl.col(each) * pl.col("vote")).sum()
            for name, each in [("mean_score", "score"), ("good", "good")]
        },
    )
    wrong = rows.filter(pl.col("good") < 0.5, pl.col("failure").is_null()).drop_nulls("answer")
    rivals = wrong.group_by(*ITEM, choice=_choice()).agg(
        rival_share=pl.sum("vote"), rival_answer=pl.min("answer")
    )
    rivals = (
        rivals.drop_nulls("choice").sort("rival_share", "choice").unique(ITEM, keep="last").drop("choice")
    )
    items = items.join(rivals, ITEM, "left", maintain_order="left").with_columns(
        (pl.col("mean_score", "good", "rival_share") / pl.col("models")).round(9)
    )
    margin, asked = (
        pl.col("rival_share").fill_null(0) - pl.col("good"),
        pl.col("prompt").str.to_lowercase().str.replace_all(r"\s+", " "),
    )
    first = pl.col("item").first().over("task", asked, "target")
    items = items.with_columns(
        suspicion=margin.round(9),
        # Where most items share a prompt, what they ask lies elsewhere, such as in a picture.
        duplicate_of=pl.when(
            asked.is_not_null() & (first != pl.col("item")) & (2 * asked.n_unique() > pl.len()).over("task")
        ).then(first),
    )
    enough = pl.col("answers") >= FEWEST_MODELS
    flags = {
        "broken": pl.col("broken"),
        "wrong_key": (pl.col("models") >= FEWEST_MODELS)
        & (pl.col("rival_share") >= RIVAL_SHARE)
        & pl.col("broken").is_null(),
        "duplicate": pl.col("duplicate_of").is_not_null(),
        "solved_by_none": enough & (pl.col("good") == 0),
        "solved_by_all": enough & (pl.col("good") == 1),
    }
    items = items.with_columns(
        flag=pl.coalesce(pl.when(each).then(pl.lit(name)) for name, each in flags.items())
    )
    return items.sort(-pl.col("suspicion"), *ITEM)


def _choice() -> pl.Expr:
    """What an answer comes to: its last letter or number where the target is one, or else its words."""
    answer, is_number = pl.col("answer"), pl.col("target").str.contains(r"^-?[\d,.]+$")
    return (
        pl.when(IS_LETTER)
        .then(answer.str.extract(r"(?s)^.*\b([A-J])\b"))
        .when(is_number)
        .then(answer.str.replace_all(",", "").str.extract_all(r"-?\d+(?:\.\d+)?").list.last())
        .otherwise(answer.str.to_lowercase().str.replace_all(r"[\W_]+", " ").str.strip_chars())
    )


def tasks_table(boards: Sequence[Board], standings: Sequence[Standing], items: pl.DataFrame) -> pl.DataFrame:
    by_task = items.partition_by("task", as_dict=True)

    def row(board: Board, merit: Floats) -> Row:
        members = (
            [(task,) for task in board.answers["stratum"].unique()]
            if board.runs["members"][0]
            else [(board.task,)]
        )
        own = pl.concat([items.clear(), *(by_task[task] for task in members if task in by_task)])
        flags, standing, scale = (
            dict(own["flag"].drop_nulls().value_counts().rows()),
            board.standing,
            board.scale,
        )
        good = np.sort(
            (merit - (scale.low if board.runs["higher_is_better"][0] else -scale.high)) / scale.span
        )
        good = good[np.isfinite(good)]
        # From the interval of each model's lead over the next, or else of two scores like the one there is.
        ahead, behind = standing.order[:-1], standing.order[1:]
        widths = (
            (standing.leads.value - standing.leads.low)[ahead, behind]
            if ahead
            else np.ptp(board.table["ci_low", "ci_high"].to_numpy(), axis=1) / 2**0.5
        )
        widths = widths[np.isfinite(widths)]
        return (
            {name: flags.get(name, 0) for name in ("broken", "wrong_key", "solved_by_none", "solved_by_all")}
            | _letter(own)
            | {
                "task": board.task,
                "items": own.height,
                "models": len(good),
                "best": good[-1],
                "median": np.median(good),
                "resolution": min(np.median(widths) * growth(1, 1) ** 0.5, scale.span)
                if len(widths)
                else None,
                "duplicate": own["duplicate_of"].count(),
                "with_rival": own["rival_share"].count(),
                "wrong_key_share": (flags.get("wrong_key", 0) + flags.get("broken", 0)) / own.height,
                "duplicate_share": own["duplicate_of"].count() / own.height,
            }
        )

    return table_of(
        "scores/tasks",
        (
            row(board, standing.merit)
            for board, standing in zip(boards, standings, strict=True)
            if board.aggregation in ("mean", "groups") and standing.order
        ),
    )


def _letter(items: pl.DataFrame) -> Row:
    """The commonest letter of the key, against an even share of the letters that are in common use."""
    letters = items.filter(IS_LETTER)["target"].str.strip_chars("()")
    if len(letters) < max(FEWEST_ITEMS, 0.9 * items.height):
        return {}
    counts = letters.value_counts().sort("count", "target", descending=[True, False])
    (letter, count), options = counts.row(0), max(int((counts["count"] >= len(letters) / 20).sum()), 2)
    excess = np.array(share_interval((letters == letter).to_numpy())[:3]) - 1 / options
    p = min(options * special.bdtrc(count - 1, len(letters), 1 / options), 1)
    named = {
        "letter": letter,
        "letter_share": count / len(letters),
        "letter_even": 1 / options,
        "letter_p": p,
    }
    return named | dict(zip(["letter_excess", "letter_low", "letter_high"], excess, strict=True))


def check_items(
    result: Result,
    boards: Sequence[Board],
    standings: Sequence[Standing],
    scored: pl.DataFrame,
    margin: float,
) -> None:
    """Each question gets one verdict, on a group of the tasks if there is one, or else on the worst task."""
    items = items_table(scored)
    tasks = tasks_table(boards, standings, items)
    result.tables |= {"items": items.select(table_of("scores/items").columns), "tasks": tasks}
    groups = [board.task for board in boards if board.runs["members"][0]]
    whole = tasks.filter(pl.col("task").is_in(groups)) if groups else tasks
    scales = {board.task: board.scale for board in boards}
    for row in (
        whole.filter(pl.col("models") > 1, pl.col("items") >= FEWEST_ITEMS).sort("best").tail(1).to_dicts()
    ):
        result.add(_room(row))
    for row in whole.drop_nulls("resolution").head(1).to_dicts():
        gap = scales[row["task"]].size(row["resolution"])
        result.headlines.append(
            f"With 80% power, {_items_of(row)} can show a gap of {gap} between two models."
        )
    # A large task speaks for itself too, since a sound group may hide it.
    asked = tasks.filter(pl.col("task").is_in(whole["task"].implode()) | (pl.col("items") >= LARGE_TASK))
    voted = asked.filter(
        pl.col("models") >= FEWEST_MODELS, pl.col("with_rival") > 0, pl.col("median") >= WEAK
    )
    result.add(*(_key(row, margin) for row in voted.sort("wrong_key_share").tail(1).to_dicts()))
    if voted.is_empty() and whole.height:
        result.add(
            Unchecked(
                "the items", KEY, f"the answers of {FEWEST_MODELS} models or more that get most items right"
            )
        )
    result.add(
        *map(_duplicates, asked.filter(pl.col("duplicate") > 0).sort("duplicate_share").tail(1).to_dicts())
    )
    lettered = tasks.drop_nulls("letter")
    is_shown = pl.col("letter_p") * lettered.height < LETTER_ALPHA
    worst = lettered.sort(is_shown & (pl.col("letter_excess") >= LETTER_MARGIN), "items").tail(1)
    result.add(*(_favoured_letter(row, lettered.height) for row in worst.to_dicts()))
    result.cases += _cases(items.filter(flag="wrong_key"))


def _room(row: Row) -> Verdict:
    estimate = Estimate("best score", row["best"], None, None, SATURATED)
    outcome = decide(estimate, is_real=True, is_harmless=True)
    state, step = (
        ("have room", "")
        if outcome == "clean"
        else ("are saturated", "Add harder items before comparing stronger models.")
    )
    sentence = (
        f"T{_items_of(row)[1:]} {state}: the best model reaches {percent(row['best'])} "
        f"of the scale, and every model solves {row['solved_by_all']:,} of {row['items']:,}."
    )
    return Verdict(row["task"], ROOM, outcome, sentence, step, estimate, ["tasks"])


def _key(row: Row, margin: float) -> Verdict:
    """Only a person can tell a wrong key from a hard item, so flags alone are never a fault."""
    estimate = Estimate("flagged items", row["wrong_key_share"], None, None, margin)
    outcome = decide(estimate, is_real=row["broken"] >= margin * row["items"])
    flagged = f"{row['wrong_key'] + row['broken']:,} of {_items_of(row, count=True)}"
    ruled = f", and a person has ruled {row['broken']:,} of them broken" * bool(row["broken"])
    sentence = f"On {flagged}, most models give one answer that the key calls wrong{ruled}."
    step = {
        "fault": "Correct or drop the items that scores/items.csv flags as broken.",
        "open": RULE_ON_KEYS,
    }.get(outcome, "")
    return Verdict(row["task"], KEY, outcome, sentence, step, estimate, ["items"])


def _duplicates(row: Row) -> Verdict:
    estimate = Estimate("duplicates", row["duplicate_share"], None, None, 0.01)
    outcome = decide(estimate, is_real=True, is_harmless=row["duplicate_share"] < 0.1)
    twice = f"{row['duplicate']:,} of {_items_of(row, count=True)}"
    sentence = f"{twice} have the prompt and target of another, and so count twice."
    step = "Drop the rows of scores/items.csv that have a `duplicate_of`." * (outcome != "clean")
    return Verdict(row["task"], DUPLICATES, outcome, sentence, step, estimate, ["items"])


def _favoured_letter(row: Row, tests: int) -> Verdict | Unchecked:
    ends = row["letter_excess"], row["letter_low"], row["letter_high"]
    estimate = Estimate("excess of one letter", *ends, LETTER_MARGIN, "points")
    if (outcome := decide(estimate, row["letter_p"] * tests < LETTER_ALPHA)) == "open":
        return Unchecked(row["task"], LETTER, "more items, to tell a habit of the key from luck")
    harm = ", so a model that likes that letter gains" * (outcome == "fault")
    sentence = (
        f"The key is {row['letter']} on {percent(row['letter_share'])} of {_items_of(row)}, "
        f"where an even key has {percent(row['letter_even'])}{harm}."
    )
    step = "Shuffle each item's options, and run the models again." * (outcome == "fault")
    return Verdict(row["task"], LETTER, outcome, sentence, step, estimate, ["tasks"])


def _items_of(row: Row, count: bool = False) -> str:
    items = counted(row["items"], "item") if count else "items"
    return f"the {items}" + ("" if row["task"] == "the items" else f" of {row['task']}")


def _cases(flagged: pl.DataFrame) -> Iterator[Case]:
    for number, row in enumerate(flagged.head(SHOWN).iter_rows(named=True), start=1):
        rival = f"The answer of {percent(row['rival_share'])} of the models"
        texts = {"Prompt": row["prompt"], "The key": row["target"], rival: row["rival_answer"]}
        place = f"{row['task']}, item {shortened(row['item'], 80)}"
        title = f"A key to review ({number} of {flagged.height:,}): {place}"
        yield Case(
            title, {heading: shortened(text) for heading, text in texts.items() if text}, subject=row["task"]
        )
