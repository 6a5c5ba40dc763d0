"""Logs of battles give the same table however their rows were split among files, or copied."""

import re
from collections.abc import Sequence

import polars as pl

from benchproof.core.families import VERSUS, maker_of
from benchproof.core.grouping import grouped
from benchproof.core.text import folded
from benchproof.core.wording import some
from benchproof.sources.finding import absolute, shortest_names
from benchproof.sources.frames import MODELS
from benchproof.sources.log import Log
from benchproof.sources.winners import is_person

SHOWING = pl.struct("judge", "question", "turn", *MODELS, "shown_first", "condition", "is_label").hash()
COPY = "already read from another file"
PART_OF_A_FILE = re.compile(
    r"(?i)[\W_]*(?<![a-z])(?:part|shard|chunk|batch|split|copy)(?![a-z])[\W_]*\d*| \(\d+\)"
)
# With no question to know a row by, only a run of so many equal rows shows a copy.
FEWEST_IN_A_ROW = 50
FEWEST_VOTES = 20  # equal ones, to show a copy of part of a file


def file_together(logs: Sequence[Log]) -> None:
    _name_judges([log for log in logs if log.names_the_judge and log.stem in log.battles["judge"]])
    _drop_copies([log for log in logs if not log.has_no_questions])
    _drop_copied_stretches([log for log in logs if log.has_no_questions])


def _name_judges(logs: Sequence[Log]) -> None:
    """Tables that name no judge are parts of one, unless they disagree or their names are judges'."""
    if len(logs) < 2:
        return
    names = names_of_files(logs, otherwise="judge")
    tables = []
    for log in logs:
        verdicts = log.battles.filter(judge=log.stem)  # Any votes beside them may be different people's.
        # Rows with no question are the same pairs only in tables that list the same models all the way down.
        listing = _hashes(verdicts[MODELS]) if log.has_no_questions else b""
        tables.append(verdicts.drop_nulls("score_a").with_columns(judge=hash(listing)))
    differ = pl.col("verdict", "length").drop_nulls().n_unique().over("showing") > 1
    disagreeing = _by_showing(tables).filter(pl.any_horizontal(differ))["file"]
    models = {folded(name) for log in logs for side in "ab" for name in log.battles[f"model_{side}"].unique()}
    of_models = {name for name in names if VERSUS.search(name) or models & {*folded(name).split("/")}}
    judges = {names[n] for n in disagreeing} | {*filter(is_person, names)}
    judges |= {name for name in {*names} - of_models if maker_of(name, True)}
    others = sorted(set(names) - judges)
    stems = {name.rstrip("0123456789_-. ") if others[1:] else name for name in others}
    together = stems.pop() if len(stems) == 1 and not stems & {"", *judges} else "judge"
    if others[1:]:
        logs[0].note(
            f"The tables {some(others)} name no judge and never disagree, so they count as one judge's. "
            "To keep them apart, add a column judge."
        )
    for log, name in zip(logs, names, strict=True):
        judge = pl.col("judge").replace(log.stem, name if name in judges else together)
        log.battles = log.battles.with_columns(judge)


def names_of_files(logs: Sequence[Log], otherwise: str = "model") -> list[str]:
    """Each file's name, after as many folders as tell it from its namesakes, less any mark of a part."""
    names: dict[int, str] = {}
    for same in grouped(logs, lambda log: log.stem):
        paths = [(*absolute(log.path).parent.parts, log.stem) for log in same]
        names |= zip(map(id, same), shortest_names(paths), strict=True)
    return [PART_OF_A_FILE.sub("", names[id(log)]).strip("/") or otherwise for log in logs]


def _by_showing(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """For each file, and each showing that another has too: how often it stands there, and its verdicts."""
    columns = {"showing": SHOWING, "verdict": pl.col("score_a").hash() // 2**16}  # A sum must not overflow.
    columns["size"] = pl.len().over("judge")
    columns["length"] = pl.col("length_a") * 2**20 + pl.col("length_b")
    rows = pl.concat(each.select("judge", file=n, **columns) for n, each in enumerate(tables))
    shared = rows.filter(pl.col("showing").is_duplicated()).group_by("showing", "file", "judge")
    return shared.agg(pl.sum("verdict"), pl.max("length", "size"), times=pl.len()).filter(
        pl.len().over("showing") > 1
    )


def _hashes(table: pl.DataFrame) -> bytes:
    """Eight bytes for each row, so that a stretch of rows can be searched for."""
    return table.hash_rows().to_numpy().tobytes()


def _is_vote(battles: pl.DataFrame) -> pl.Series:
    return battles["judge"].is_in([*filter(is_person, battles["judge"].unique())])


def _verdicts_in(log: Log) -> bytes:
    is_vote = _is_vote(log.battles)
    return _hashes(log.battles.filter(~is_vote | is_vote.all()).drop("file", "record"))


def _drop_copies(logs: Sequence[Log]) -> None:
    """A rater's rows that a larger file has too are a copy if all of them agree. If not, they are a rerun."""
    if len(logs) < 2:
        return
    logs = sorted(logs, key=lambda log: (not log.battles["length_a"].count(), -log.battles.height))
    shared = _by_showing([log.battles for log in logs])
    pairs = shared.join(shared, "showing", suffix="_kept").filter(pl.col("file") > pl.col("file_kept"))
    rows = [log.battles.drop("file", "record").hash_rows().alias("row") for log in logs]
    # A copy may lack the answers, and so their lengths.
    same = [(pl.col(name) == pl.col(f"{name}_kept")).fill_null(True) for name in ("verdict", "length")]
    agrees, overlap = pl.all_horizontal(same).all(), ("file", "file_kept", "judge")
    # Where "human" is several people, as their disagreeing shows, a few votes may agree by chance.
    is_crowd = pl.lit(_is_vote(pairs)) & ~agrees.over("judge")
    is_few = pl.sum("times").over(overlap) < pl.col("size").clip(upper_bound=FEWEST_VOTES)
    copies = pairs.filter(agrees.over(overlap), ~(is_crowd & is_few))
    parted = pairs.filter(pl.col("times_kept") > pl.col("times"))
    for number, kept in parted["file", "file_kept"].unique().rows():
        # Several votes on one pair may be parted, so such a part is known only if the whole holds all of it.
        counts = rows[number].value_counts().join(rows[kept].value_counts(), "row")
        if counts.filter(pl.col("count") <= pl.col("count_right"))["count"].sum() == len(rows[number]):
            drop(logs[number], pl.lit(True), COPY)
    for number, showings in copies.group_by("file").agg("showing").rows():
        drop(logs[number], SHOWING.is_in(pl.Series(showings, dtype=pl.UInt64).implode()), COPY)


def _drop_copied_stretches(logs: Sequence[Log]) -> None:
    """For tables with no questions, whose rows are then numbered on from one table to the next."""
    kept: list[bytes] = []
    before = 0
    for log, *others in grouped(sorted(logs, key=lambda log: -log.battles.height), _verdicts_in):
        _drop_copies([log, *others])  # Several people may each have filled in a copy.
        rows, size = _hashes(log.battles.drop("question", "file", "record")), 8
        start, end, run = 0, len(rows), size * FEWEST_IN_A_ROW
        for other in kept:
            if rows == other or (len(rows) >= run and rows in other):
                start = end
            elif len(rows) >= run and rows.startswith(tail := other[other.rfind(rows[:run]) :]):
                start = max(start, len(tail))
            elif len(rows) >= run and other.startswith(tail := rows[rows.rfind(other[:run]) :]):
                end = min(end, len(rows) - len(tail))
        kept.append(rows)
        last = log.battles["question"].cast(pl.Int64).max()
        drop(log, ~pl.int_range(pl.len()).is_between(start // size, end // size, "left"), COPY)
        question = (pl.col("question").cast(pl.Int64) + before).cast(pl.String)
        for each in (log, *others):
            each.battles = each.battles.with_columns(question)
        before += last if isinstance(last, int) else 0


def drop(log: Log, battles: pl.Expr, cause: str) -> None:
    """The account is in the log's rows. One that gave a verdict and a vote is used if either is kept."""
    if log.battles.height and log.battles.select(battles.any()).item():
        kept = log.battles.filter(~battles)
        is_wide = log.battles.height > log.used and _is_vote(log.battles).any()
        left, whole = (t.n_unique(["question", *MODELS]) if is_wide else len(t) for t in (kept, log.battles))
        log.skip(cause, count=round(log.used * (1 - left / whole)))
        log.battles = kept
