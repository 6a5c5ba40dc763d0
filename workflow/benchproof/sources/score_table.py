"""A table of scores: long, with a column for each model, or with one for each of Ragas's metrics."""

import re
from collections.abc import Iterable

import polars as pl

from benchproof.core.answers import Answer, Check
from benchproof.core.scale import USUAL, Scale
from benchproof.core.text import one_spelling
from benchproof.core.wording import some
from benchproof.files.rows import NOT_GIVEN, TRUTHS, column_name
from benchproof.files.sheets import Sheet
from benchproof.sources.cells import (
    MODEL_COLUMN,
    OF_SCORES,
    ROW,
    CellError,
    name_unused,
    paths_in,
    refuse,
    tidied,
    unknown_table,
)
from benchproof.sources.inspect_metrics import LOWER_IS_BETTER
from benchproof.sources.log import Log

OR = " | "  # between the accepted answers in a target
WORDS = TRUTHS | dict.fromkeys(["pass", "passed", "correct", "right", "c", "y"], True)
WORDS |= dict.fromkeys(["fail", "failed", "incorrect", "wrong", "i", "n"], False)
ANSWER = ["task", "model", "item", "sample"]
# A column of numbers with such a heading is no model's.
MEASUREMENT = re.compile(
    r"(?i)^(?:n|k|row|index|run|step|turn|level|year|rank|weight|reward|resolved|success|grade|rating|acc|f1|em)$"
    r"|(?:^|[\W_])id$|latency|cost|token|time|second|length|seed|temperature|difficulty|count|accuracy|human"
    r"|precision|recall|relevan|match|bleu|rouge|confidence|unnamed|average|mean|total"
)
RAGAS_METRIC = re.compile(
    r"faithful|relevan|correctness|similarity|context_(?!ids)|noise_|_score$|_accuracy$|\(mode="
    r"|rubrics|groundedness|adherence|equivalence|exact_match|string_present|spans_alignment"
)
RAGAS_LOWER = re.compile(r"noise_sensitivity|harmful|malicious")


def is_ragas(columns: Iterable[str]) -> bool:
    names = {*map(column_name, columns)}
    has_samples = "user_input" in names or {"question", "contexts"} <= names
    return has_samples and "score" not in names and any(map(RAGAS_METRIC.search, names))


def number_of(column: str) -> pl.Expr:
    """Null where the cell is no number and no word for a pass or a fail."""
    text = pl.col(column).str.replace(",", ".", literal=True).str.replace("\N{MINUS SIGN}", "-")
    number = text.str.strip_suffix("%").str.strip_chars().cast(pl.Float64, strict=False)
    word = text.str.to_lowercase().replace_strict(WORDS, default=None, return_dtype=pl.Float64)
    return pl.coalesce(pl.when(number.is_finite()).then(number) / (1 + 99 * text.str.ends_with("%")), word)


def read_scores(log: Log, sheet: Sheet) -> None:
    table = tidied(log, sheet, OF_SCORES)
    if "item" not in table and "prompt" not in table:
        raise unknown_table(log, "no column names the items", paths_in(sheet.frame))
    others = [name for name in table.columns if name not in {*OF_SCORES, ROW, "simulated"}]
    if is_ragas(sheet.frame.columns):
        across, value, used = (
            "task",
            "score",
            [name for name in others if _holds_scores(table, name) or _is_metric(table, name)],
        )
        table = table.drop("task", strict=False)
    else:
        across, (value, used) = "model", _models_among(log, sheet, table, others)
    name_unused(log, [name for name in others if name not in used])
    for name in [
        *(used if value == "score" else []),
        *(each for each in ("score", "label") if each in table),
    ]:
        advice = "Write a number, pass or fail, or leave it empty." + (name == "label") * (
            " If this column holds the right answers, add --columns target=label."
        )
        refuse(log, sheet, table, name, number_of(name).is_null(), advice)
    if used:
        names = table.unpivot(used, index=[c for c in table.columns if c not in others], value_name=value)
        names = names.with_columns(pl.col("variable").str.strip_prefix(MODEL_COLUMN).alias(across))
        table = names.filter(pl.col(value).is_not_null().any().over("variable", *{"task"} & {*names.columns}))
    rows = _identified(log, sheet, table)
    rows = (
        _graded(rows) if "score" not in table else _with_status(rows.with_columns(score=number_of("score")))
    )
    is_lower = LOWER_IS_BETTER.search(log.reading.columns.get("score", "").lower())
    by_metric = pl.col("task").str.contains(RAGAS_LOWER.pattern) if across == "task" else pl.lit(False)
    rows = rows.with_columns(
        label=pl.when(pl.col("label").str.contains(r"\d")).then(number_of("label")),
        label_passes=pl.when(~pl.col("label").str.contains(r"\d")).then(number_of("label")),
        higher_is_better=~by_metric & (not is_lower),
        pooled=across == "model",
    )
    if not rows["higher_is_better"].all():
        log.note("By its name, lower is taken as better for a score such as toxicity or noise_sensitivity.")
    for own in rows.partition_by("task"):
        _refuse_mixed_scales(log, sheet, own.drop_nulls("score"))
    log.scores = rows.with_columns(file=pl.lit(log.name))


def _is_metric(table: pl.DataFrame, name: str) -> bool:
    """Of Ragas's, even with slips in most of its cells, which are then named."""
    return bool(RAGAS_METRIC.search(column_name(name)) and table.select(number_of(name).count()).item())


def _holds_scores(table: pl.DataFrame, name: str) -> bool:
    cells = table.select(name, number=number_of(name)).filter(
        ~pl.col(name).str.to_lowercase().is_in(NOT_GIVEN)
    )
    # A lone letter is more likely an answer than a grade.
    return 2 * cells.filter(~pl.col(name).str.contains("^[A-Za-z]$"))["number"].count() > cells.height


def _holds_answers(column: pl.Series, targets: pl.Series) -> bool:
    given, right = (each.str.to_lowercase() for each in (column, targets))
    return 50 * (given == right).sum() > len(given) or 2 * given.is_in(right.implode()).sum() > given.count()


def _models_among(log: Log, sheet: Sheet, table: pl.DataFrame, others: list[str]) -> tuple[str, list[str]]:
    """Whether the cells of a wide table are scores or answers, and its columns. A long table has none."""
    if named := [name for name in others if name.startswith(MODEL_COLUMN)]:
        return "score" if {"score"} <= {*log.reading.columns} else "answer", named
    if "score" in table or {"answer", "target"} <= {*table.columns}:
        return "score", []
    free = [] if "model" in table else [name for name in others if not MEASUREMENT.search(name)]
    value = "answer" if "target" in table else "score"
    found = [name for name in free if value == "answer" and _holds_answers(table[name], table["target"])]
    if len(found) < 2:
        value, found = "score", [name for name in free if _holds_scores(table, name)]
        ends = table.select(pl.concat_list([*map(number_of, found), 0.0]).explode()).to_series()
        found = found if Scale.holding(*ends.drop_nulls().sort()[[0, -1]]) in USUAL else []
    if len(found) < 2:
        raise unknown_table(log, "no column holds the scores", paths_in(sheet.frame))
    log.note(f"Each of these is taken as a model's {value}s: {some([*map(log.shown, found)])}.")
    return value, found


def _identified(log: Log, sheet: Sheet, table: pl.DataFrame) -> pl.DataFrame:
    """With every column of ours, and one row for each answer and judge."""
    by_prompt = "item" not in table
    for name in ["prompt" if by_prompt else "item", *(each for each in ("model", "task") if each in table)]:
        for row in table.filter(pl.col(name).is_null())[ROW].head(1):
            raise CellError(
                f"{log.path}, {sheet.place(row)}: {name} is empty. Fill it in, or delete the row."
            )
    rows = table.select(
        ROW, *(name if name in table else pl.lit(None, pl.String).alias(name) for name in OF_SCORES)
    )
    names = rows["model"].drop_nulls().unique(maintain_order=True).to_list()
    # Items may be numbered anew in each cluster.
    item, is_renumbered = pl.coalesce("item", "prompt"), pl.col("cluster").n_unique().over("task", "item") > 1
    rows = rows.with_columns(
        pl.col("model").replace(names, one_spelling(names)),
        item=pl.when(is_renumbered.any() & (not by_prompt))
        .then(pl.concat_str("cluster", item, separator="/", ignore_nulls=True))
        .otherwise(item),
    )
    key = [*ANSWER, "judge"]
    if by_prompt and "sample" not in table:
        rows = rows.with_columns(sample=pl.int_range(pl.len()).over(key).cast(pl.String))
    twice = rows.with_columns(first=pl.col(ROW).first().over(key)).filter(pl.col(ROW) != pl.col("first"))
    for row in twice.head(1).to_dicts():
        same = ", ".join(f"{name} {log.shown(row[name])!r}" for name in key if row[name] is not None)
        raise CellError(
            f"{log.path}, {sheet.place(row[ROW])}: it is a duplicate of {sheet.place(row['first'])} "
            f"({same}). Delete one, or tell them apart with a column sample, task or judge."
        )
    return rows


def _with_status(rows: pl.DataFrame) -> pl.DataFrame:
    """With no score, nothing says that the model is to blame."""
    has_score, has_answers = pl.col("score").is_not_null(), 2 * pl.col("answer").count() > pl.len()
    return rows.with_columns(
        status=pl.when(has_score).then(pl.lit("ok")).otherwise(pl.lit("ungraded")),
        answer_status=pl.when(has_score & has_answers & pl.col("answer").is_null()).then(pl.lit("empty")),
    )


def _graded(rows: pl.DataFrame) -> pl.DataFrame:
    """By the exact grader, once for each different answer and target. Any accepted answer will do."""
    from benchproof.graders.plain import PLAIN  # Slow to import, and most tables have their scores.
    from benchproof.graders.protocol import Question

    def grade(answer: str, target: str) -> tuple[float | None, str]:
        asked = [Question(Answer(answer), Check("exact", each)) for each in {target, *target.split(OR)}]
        best = max(
            PLAIN["exact"](asked),
            key=lambda each: (each.score == 1, each.status == "unreadable", each.status),
        )
        return best.score, best.status

    pairs = rows.select("answer", "target").drop_nulls().unique()
    grades = pl.DataFrame(
        [grade(*pair) for pair in pairs.rows()], {"score": float, "status": str}, orient="row"
    )
    rows = rows.drop("score").join(pairs.hstack(grades), ["answer", "target"], "left", maintain_order="left")
    is_empty = pl.col("answer").is_null() & pl.col("target").is_not_null()
    status = pl.when(is_empty).then(pl.lit("empty")).otherwise(pl.col("status").fill_null("ungraded"))
    return rows.with_columns(
        status=status, answer_status=pl.when(is_empty).then(status), judge=pl.lit("exact")
    )


def _refuse_mixed_scales(log: Log, sheet: Sheet, rows: pl.DataFrame) -> None:
    """Of one task's rows that have a score."""
    if rows.is_empty():
        return
    score = pl.col("score")
    usual = Scale.holding(*rows.select(score.quantile(0.05), high=score.quantile(0.95)).row(0))
    # A score that is a little past the usual ones shows that the scale goes on.
    stray = (score > 2 * usual.high) & ~score.is_between(usual.high, 2 * usual.high, "right").any()
    in_shares = (score.is_between(0, 1).all() & (score.n_unique() > 1)).over("model").any()
    has_fractions = (score.is_between(0, 1, "none").mean() > 0.2) & ~score.is_between(1, 5, "right").any()
    if rows.select((in_shares & (score.median().over("model") > 2).any()) | has_fractions).item():
        usual, stray = Scale(), score > 2
    # One negative number among many others is some tool's mark for a failure.
    negative = score.filter(score < 0)
    stray |= (score < 0) & (negative.n_unique() == 1) & (negative.len() < pl.len() / 20)
    for row, value in rows.filter(stray, usual in USUAL)[ROW, "score"].head(1).rows():
        raise CellError(
            f"{log.path}, {sheet.place(row)}: the scales are mixed. This score is {value:g}, where others "
            f"run from {usual.low:g} to {usual.high:g}. Put them on one scale, leave a failed grade empty, "
            "or give each scale a task of its own."
        )
