"""A plain table of two models and a winner, with any columns of battles.csv, or with one for each judge."""

import re

import polars as pl

from benchproof.core.errors import StudyError
from benchproof.core.families import maker_of
from benchproof.files.reader import NoHeaderError
from benchproof.files.rows import column_name
from benchproof.files.sheets import Sheet
from benchproof.sources.cells import ROW, name_unused, number_of, refuse, tidied, without
from benchproof.sources.clusters import are_many
from benchproof.sources.columns import OF_PAIRS, RATERS, renaming
from benchproof.sources.failed_calls import is_failed_call, with_errors
from benchproof.sources.frames import (
    BATTLES,
    MODELS,
    PAIR,
    PLACE,
    STYLES,
    Shown,
    checksum,
    frame_of,
    share_of_low,
    shown_in,
)
from benchproof.sources.log import CellError, Log, Record
from benchproof.sources.style import style_of
from benchproof.sources.winners import (
    FLIPPED,
    is_person,
    mostly_verdicts,
    name_unread,
    named_side,
    plain,
    refuse_codes,
    score_of,
    side_of,
)

ONE_HOT = {"winner_model_a": "a", "winner_model_b": "b", "winner_tie": "tie"}
OWN = ("score_a", "winner", "winner_model_a")  # where the verdict stands
KNOWN = {*BATTLES, *OF_PAIRS, *ONE_HOT, "simulated", "anony"}
RANGES = {"score_a": 1, "raw_score_a": 1, "weight": 1e6, "raw_weight": 1e6}
RANGES |= dict.fromkeys(["turn", *STYLES, *PLACE], 1e9)
TEXTS: dict[str, tuple[str, ...]] = {"prompt": ("prompt", "instruction", "input", "question")}
TEXTS |= {name: OF_PAIRS[name] for name in ("response_a", "response_b")}
VOTERS = (*RATERS, "person", "user", "voter", "worker")  # how a heading over their ids begins
RERUNS = ("seed", "run", "rerun")  # headings
SWAPPED = ("swapped", "is_swapped", "swap", "flipped", "reversed")  # headings
ORDERS = ["recorded", "recovered", "assumed", "merged", "unknown"]
# Headings over a side that is not the winner
NO_JUDGE = re.compile(r"(?i)^(?:loser|rejected|worse|position|side|longer|shorter|shown|first_shown)$")
NO_WINNER = "no column says who won. Add one named winner, with a, b or tie in each row."


def read_cells(log: Log, cells: Sheet, tool: str) -> None:
    table = _with_clusters(log, _without_ratings(log, with_errors(log, _usable_rows(log, cells))))
    if "order" in table and not table["order"].is_in(ORDERS).any():  # It is not that of battles.csv.
        name_unused(log, [table.drop_in_place("order").name])
    if "judge" in table and not {*OWN} & {*table.columns} and mostly_verdicts(table["judge"]):
        table = table.rename({"judge": "winner"})
    verdicts = _verdict_columns(log, table)
    _refuse_swapped(log, table, verdicts[0])
    name_unused(log, [name for name in table.columns if name not in {*KNOWN, *verdicts, ROW}])
    if "question" not in table:
        if log.holds_labels:
            raise StudyError(f"{log.path}: labels need a column question, or pair, to say what was labelled.")
        if "count" in map(column_name, table.columns):
            raise CellError(f"{log.path}: it has a column count. Give each verdict a row of its own.")
        unless = ", unless rows share a cluster" * ("cluster" in table)
        log.note(f"A table has no column question, so each row counts as a question of its own{unless}.")
        log.has_no_questions = True
        table = table.with_columns(question=(pl.col(ROW) + 1).cast(pl.String))
    table = table.with_columns(_number(log, table, name) for name in RANGES if name in table)
    table = _with_styles(table)
    if "response_a" in table and not log.spans:  # A row of a table has no span, so its prompt is checked.
        texts = cells.frame.rename(renaming(cells.frame.columns, TEXTS))
        for prompt in texts["prompt"] if "prompt" in texts else [""] * texts.height:
            log.spans.extend((0, 0, checksum(prompt or "")))
    log.names_the_judge = "judge" not in table
    table = pl.concat([pl.DataFrame(schema=BATTLES), table], how="diagonal_relaxed")
    first = side_of(table, "shown_first", log.path)
    refuse(log, table, "shown_first", first.is_null(), "Write a or b, or nothing.")
    table = table.with_columns(shown_first=first)
    beside_judge = not all(map(is_person, verdicts))
    log.battles = pl.concat(_battles(log, table, column, tool, beside_judge) for column in verdicts)


def _usable_rows(log: Log, cells: Sheet) -> pl.DataFrame:
    table = tidied(log, cells, OF_PAIRS, KNOWN)
    for name in [*MODELS, "question"]:
        if name in table or (name in MODELS and not log.holds_labels):
            lacking = table.filter(pl.col(name).is_null()) if name in table else table
            log.skip(f"with no {name}", log.place(lacking[ROW][0]) if lacking.height else "", lacking.height)
            table = without(table, pl.col(name).is_null()) if name in table else table.clear()
    if "anony" in table:  # Arena's own analysis keeps only blind votes.
        not_blind = plain("anony").is_in(["false", "no", "0"]).fill_null(False)
        log.skip("the voter could see the models' names", count=table.select(not_blind.sum()).item())
        table = without(table, not_blind)
    return table


def _without_ratings(log: Log, table: pl.DataFrame) -> pl.DataFrame:
    """Alone, score_a is how far A won. Beside score_b it may only rate A's answer."""
    rival = next((name for name in table.columns if column_name(name) == "score_b"), None)
    if not rival or "score_a" not in table:
        return table
    if "winner" in table or "winner_model_a" in table:
        log.note("Beside a winner, score_a and score_b are taken as ratings, and are not used.")
        return table.drop("score_a", rival)
    total = pl.sum_horizontal(pl.col("score_a", rival).str.replace(",", ".").cast(pl.Float64, strict=False))
    if table.select(((total - 1).abs() > 0.011).filter(pl.col("score_a").is_not_null()).any()).item():
        cause = "score_a and score_b do not add up to 1, so they may be ratings"
        raise CellError(f"{log.path}: {cause}, and {NO_WINNER}")
    return table.drop(rival)


def _with_clusters(log: Log, table: pl.DataFrame) -> pl.DataFrame:
    """Each pair may have an id of its own, and the pairs on one prompt are still not independent."""
    prompts = [name for name in table.drop("question", strict=False).columns if _is_prompt(name)]
    many = [name for name in prompts if table.select(are_many(pl.col(name))).item()]
    sure = ["cluster"] * ("cluster" in table) + many[:1]
    if not (names := sure or sorted(prompts, key=lambda name: -table[name].n_unique())[:1]):
        return table
    log.has_few_prompts, texts = not sure, table.select(pl.coalesce(names)).to_series()
    codes = {text: checksum(text) for text in texts.drop_nulls().unique()}
    return table.drop(names).with_columns(cluster=texts.replace_strict(codes).cast(pl.Int64))


def _is_prompt(heading: str) -> bool:
    return column_name(heading.removesuffix(" (text)")) in TEXTS["prompt"]


def _verdict_columns(log: Log, table: pl.DataFrame) -> list[str]:
    """The judge's, with any of people's votes; or else each column that holds verdicts."""
    own = [name for name in OWN if name in table][:1]
    others = [name for name in table.columns if name not in {*KNOWN, ROW} and _holds_verdicts(table, name)]
    others = [name for name in others if not NO_JUDGE.search(name)]
    others = [name for name in others if name != "first" or "second" in others]  # or else it was shown first
    rivals = [name for name in others if not maker_of(name, True) and "judge" not in name.lower()]
    if log.holds_labels and own and rivals and not any(map(is_person, others)):
        raise CellError(
            f"{log.path}: both {own[0]} and {log.shown(rivals[0])} hold verdicts, and either could be the "
            "labels. Head the column of people's votes `human`, or delete the other."
        )
    if columns := own + [name for name in others if not own or is_person(name)]:
        return columns
    raise NoHeaderError(f"{log.path}: {NO_WINNER}")


def _holds_verdicts(table: pl.DataFrame, name: str) -> bool:
    """Many a column holds models' names, so those are winners only under a rater's heading."""
    is_rater = ("human" in name.lower() or maker_of(name, True)) and {*MODELS} <= {*table.columns}
    if is_rater and table.select(named_side(name).drop_nulls().n_unique()).item() > 1:
        table = table.select(pl.coalesce(named_side(name), name).alias(name))
    return mostly_verdicts(table[name])


def _refuse_swapped(log: Log, table: pl.DataFrame, winner: str) -> None:
    """In a swapped row, a may stand for model_a or for the answer that was shown first."""
    if log.holds_labels or "shown_first" in table or not mostly_verdicts(table[winner]):
        return
    for name in [name for name in table.columns if column_name(name) in SWAPPED]:
        is_swapped = number_of(name) == 1
        for row in table.filter(is_swapped, (~is_swapped).any().over(MODELS))[ROW].head(1):
            raise log.error(
                row,
                f"it is marked {name}, so a in {winner} may mean model_a or the answer shown first. Make it "
                "mean model_a, and add a column shown_first with a or b. If the judge always saw model_a "
                "first, add --columns shown_first=a.",
            )


def _number(log: Log, table: pl.DataFrame, name: str) -> pl.Expr:
    text = pl.col(name).str.replace(",", "" if BATTLES[name] is int else ".", literal=True)
    number = text.cast(pl.Float64, strict=False).fill_nan(None)
    fits = number.is_between(0, RANGES[name])
    if BATTLES[name] is int:
        fits &= (number == number.floor()) & ~pl.col(name).str.contains(r",\d{0,2}$|\.\d{3}$")
    advice = f"Write a {'whole ' * (BATTLES[name] is int)}number from 0 to {RANGES[name]:,.0f}."
    refuse(log, table, name, ~fits.fill_null(False), advice)
    return number.cast(BATTLES[name])


def _with_styles(table: pl.DataFrame) -> pl.DataFrame:
    for side in "ab":
        if f"response_{side}" in table:
            columns = {name: int for name in STYLES if name.endswith(side)}
            counted = frame_of(map(style_of, table[f"response_{side}"]), columns)
            table = table.with_columns(column for column in counted if column.name not in table)
            content = [None if text is None else checksum(text) for text in table[f"response_{side}"]]
            table = table.with_columns(pl.Series(f"content_{side}", content, pl.Int64))
    return table


def shown_in_row(row: Record) -> Shown | None:
    texts = {ours: row[theirs] for theirs, ours in renaming(row, TEXTS).items() if ours in TEXTS}
    return shown_in(texts.get("prompt"), texts.get("response_a"), texts.get("response_b"))


def _each_vote_once(table: pl.DataFrame, score: pl.Expr) -> pl.DataFrame:
    """A person's vote is repeated in the row of each judge, order and rerun. Within one, each is another."""
    answers = pl.col("content_a").fill_null(0) + pl.col("content_b").fill_null(0)
    listed = pl.when(pl.col("shown_first").is_null()).then("model_a")  # Two people may have seen each.
    raters = (name for name in table.columns if column_name(name).startswith(VOTERS))
    about = pl.col("question", "turn", "condition", *raters)
    vote = pl.struct(about, *PAIR, answers=answers, score=share_of_low(score), at=listed).hash()
    reruns = (name for name in table.columns if column_name(name).removesuffix("_id") in RERUNS)
    nth = pl.int_range(pl.len()).over(vote, "judge", "model_a", "shown_first", "repeat", *reruns)
    return table.filter(pl.struct(vote=vote, nth=nth).is_first_distinct())


def _battles(log: Log, table: pl.DataFrame, column: str, tool: str, beside_judge: bool) -> pl.DataFrame:
    judge = pl.col("judge").fill_null(log.stem)
    flipped = pl.col("status") == "flipped"
    if column == "score_a":
        score = pl.col(column)
    elif column in ONE_HOT:
        marked = {side: number_of(name) == 1 for name, side in ONE_HOT.items() if name in table}
        table = table.with_columns(winner=pl.coalesce(pl.when(marked[n]).then(pl.lit(n)) for n in marked))
        score, judge = score_of(table, "winner", log.path), pl.col("judge").fill_null("human")
    else:
        refuse_codes(log, table[column])
        score, flipped = score_of(table, column, log.path), flipped | (plain(column) == FLIPPED)
        name_unread(log, table, column, score)
    if column not in KNOWN:
        # In a column of its own, an empty cell is a pair that was not put to this judge.
        table, judge = without(table, pl.col(column).is_null()), pl.lit(column.strip())
        table = _each_vote_once(table, score) if beside_judge and is_person(column) else table
    score = score if is_person(column) else pl.when(~is_failed_call(pl.col("status"))).then(score)
    status = pl.when(flipped).then(pl.lit("flipped")).otherwise(pl.lit("ok"))
    table = table.with_columns(
        judge=judge,
        score_a=score,
        weight=pl.col("weight").fill_null(1.0),
        turn=pl.col("turn").fill_null(1),
        tool=pl.col("tool").fill_null(tool),
        repeat=pl.lit(0, pl.Int64),
        is_label=False,
        record=pl.when(pl.col("content_a").is_not_null()).then(pl.coalesce("record", pl.col(ROW) + 1)),
        status=pl.when(score.is_null()).then(pl.lit("unread")).otherwise(status),
        file=pl.lit(None, pl.String),
    )
    merged = table.filter(pl.col("status") == "flipped")["judge"].unique().to_list()
    is_counted = pl.col("raw_weight").is_not_null()
    return table.with_columns(
        raw_score_a=pl.when(is_counted).then("raw_score_a").otherwise("score_a"),
        raw_weight=pl.coalesce("raw_weight", pl.col("weight") * pl.col("score_a").is_not_null()),
        order=pl.when(pl.col("order").is_in(ORDERS))
        .then("order")
        .when(pl.col("shown_first").is_not_null())
        .then(pl.lit("recorded"))
        .when(pl.col("judge").is_in(merged) | pl.col("judge").str.ends_with("_pair"))
        .then(pl.lit("merged"))
        .otherwise(pl.lit("unknown")),
    ).select(*BATTLES)
