"""A table of scores: long, with a column for each model, or with one for each of Ragas's metrics."""

import polars as pl

from benchproof.core.answers import Answer, Check
from benchproof.core.data import ANSWER, EXACT, MODEL_FAILURES
from benchproof.core.text import one_spelling
from benchproof.core.wording import counted
from benchproof.files.rows import NOT_GIVEN
from benchproof.files.sheets import Sheet
from benchproof.sources import cells
from benchproof.sources.ambiguous import refuse_ambiguous, refuse_pooled, refuse_unmatched
from benchproof.sources.cells import MODEL_COLUMN, ROW, number_of
from benchproof.sources.columns import OF_SCORES, renaming
from benchproof.sources.direction import with_direction
from benchproof.sources.failed_calls import is_failed_call, with_errors, words_of
from benchproof.sources.frames import frame_of
from benchproof.sources.labels import LABEL_COLUMNS
from benchproof.sources.log import CellError, Log
from benchproof.sources.ragas import is_ragas, with_metrics
from benchproof.sources.scales import SCALE, with_scale
from benchproof.sources.score_columns import class_of, with_items, with_target
from benchproof.sources.wide import models_among

OR = " | "  # between the accepted answers in a target
GRADE = [*ANSWER, "judge"]
OF_TWINS = ("family", "famous", "control_for")
_IS_MODELS_FAULT = words_of(pl.col("status")).is_in([*MODEL_FAILURES]).fill_null(False)
IS_FAILED = pl.col("score").is_null() & pl.col("label").is_null() & ~_IS_MODELS_FAULT
SIDE = pl.when("famous").then(pl.lit("famous")).otherwise(pl.lit("twin"))


def read_scores(log: Log, sheet: Sheet) -> None:
    table = with_target(log, sheet, with_items(log, sheet, cells.tidied(log, sheet, OF_SCORES)))
    refuse_ambiguous(log, sheet, table)
    table = with_errors(log, table)
    others = [name for name in table.columns if name not in {*OF_SCORES, ROW, "simulated"}]
    if "score" not in table and is_ragas(sheet.frame.columns):
        across, value, (table, used) = "task", "score", with_metrics(sheet, table, others)
    else:
        across, (value, used) = "model", models_among(log, sheet, table, others)
    refuse_pooled(log, table.drop(used))
    stray = [] if _has_families(table) else [name for name in OF_TWINS if name in table]
    if "scale" in {*table.columns} - {*log.state.columns} and not table["scale"].str.contains(SCALE).any():
        stray.append("scale")  # It may be a model's size.
    cells.name_unused(log, [name for name in others if name not in used] + stray)
    table = _with_families(log, table.drop(stray))
    for name in [*(used if value == "score" else []), *(n for n in ("score", "label") if n in table)]:
        advice = "Write a number, pass or fail, or leave it empty."
        if name == "label":
            advice += " If this column holds the right answers, add --columns target=label."
        cells.refuse(log, table, name, number_of(name).is_null(), advice)
    if used and across == "model" and "label" in table:
        models = "+".join(used).replace(MODEL_COLUMN, "")
        raise CellError(
            f"{log.path}: one label cannot grade several models. If it is the right answer, add --columns "
            f"target=label,answer={models}. Otherwise give each model its own rows."
        )
    if used:
        names = table.unpivot(used, index=table.drop({*others, *used}).columns, value_name=value)
        heading = pl.col("variable").str.strip_prefix(MODEL_COLUMN).str.strip_chars()
        names = names.with_columns(heading.alias(across))
        was_run = pl.col(value).is_not_null().any().over("variable", *{"task"} & {*names.columns})
        table = names.filter(was_run | (across == "task"))
    rows = _identified(log, table)
    says_pass = pl.col("score").str.contains("(?i)^(?:pass|fail)").mean().over("task") > 0.5
    rows = rows.with_columns(pl.coalesce("higher_is_better", pl.when(says_pass).then(pl.lit("true"))))
    said = rows.drop_in_place("status")
    rows = _with_status(rows.with_columns(score=number_of("score"))) if "score" in table else _graded(rows)
    rows = _with_failures(rows, said)
    if not {"score", "judge"} & {*table.columns}:
        log.note("No column holds scores, so an answer counts as right if it states exactly its target.")
        refuse_unmatched(log, rows)
    headings = {ours: theirs for theirs, ours in renaming(sheet.frame.columns, OF_SCORES).items()}
    are_words = "score" not in table or not table["score"].str.contains(r"\d").any()
    headings |= log.state.columns
    rows = with_direction(log, rows, headings.get("score", ""), across == "task", are_words)
    rows = rows.with_columns(**LABEL_COLUMNS, pooled=across == "model")
    log.scores = with_scale(log, rows).with_columns(file=pl.lit(log.name))


def _has_families(table: pl.DataFrame) -> bool:
    """A family may be the model's, such as "llama", and not the item's."""
    if "family" not in table or "famous" not in table:
        return False
    family = pl.col("family").n_unique()
    return "model" not in table or not table.select(((family.over("model") == 1) & (family > 1)).all()).item()


def _with_families(log: Log, table: pl.DataFrame) -> pl.DataFrame:
    if "famous" not in table:
        return table
    is_truth = number_of("famous").is_in([0.0, 1.0]).fill_null(False)
    cells.refuse(log, table, "famous", ~is_truth, "Write true for a family's original, and otherwise false.")
    names = pl.col({"family", "control_for"} & {*table.columns})
    given = pl.when(~names.str.to_lowercase().is_in(NOT_GIVEN)).then(names)
    return table.with_columns(given, famous=number_of("famous") == 1)


def _identified(log: Log, table: pl.DataFrame) -> pl.DataFrame:
    """With every column of ours, and one row for each answer and judge."""
    by_prompt = "item" not in table
    for name in ["prompt" if by_prompt else "item", *(each for each in ("model", "task") if each in table)]:
        for row in table.filter(pl.col(name).is_null())[ROW].head(1):
            raise log.error(row, f"{name} is empty. Fill it in, or delete the row.")
    lacking = {name: pl.lit(None, pl.String) for name in OF_SCORES if name not in table}
    lacking["famous"] = pl.col("famous") if "famous" in table else pl.lit(None, pl.Boolean)
    rows = table.with_columns(**lacking).select(ROW, *OF_SCORES)
    names = rows["model"].drop_nulls().unique(maintain_order=True).to_list()
    rows = rows.with_columns(pl.col("model").replace(names, one_spelling(names)))
    rows = (
        rows.with_columns(item="prompt")
        if by_prompt
        else told_apart(rows, pl.col("cluster"), pl.col("family"), SIDE)
    )
    if by_prompt and "sample" not in table:
        rows = rows.with_columns(sample=pl.int_range(pl.len()).over(GRADE).cast(pl.String))
    is_error = is_failed_call(pl.col("status")) & pl.col("label").is_null()
    rows = without_retried(log, rows, is_error | (IS_FAILED & ("score" in table)))
    twice = rows.with_columns(first=pl.col(ROW).first().over(GRADE)).filter(pl.col(ROW) != pl.col("first"))
    for row in twice.head(1).to_dicts():
        same = ", ".join(f"{name} {log.shown(row[name])!r}" for name in GRADE if row[name] is not None)
        advice = "Delete one, or tell them apart with a column model, task, sample or judge."
        raise log.error(row[ROW], f"it is a duplicate of {log.place(row['first'])} ({same}). {advice}")
    return rows


def without_retried(log: Log, rows: pl.DataFrame, is_failed: pl.Expr) -> pl.DataFrame:
    if not rows.select(is_failed.any()).item():
        return rows
    kept = rows.filter(~is_failed | is_failed.all().over(GRADE))
    if retried := rows.height - kept.height:
        log.note(f"Left out: {counted(retried, 'failed row')} that another try made good.")
    return kept


def told_apart(rows: pl.DataFrame, *parts: pl.Expr) -> pl.DataFrame:
    """Items may be numbered anew in each cluster or family, and an original may share its twin's number."""
    for part in parts:
        if rows.select(part.n_unique().over("task", "item").max()).item() > 1:
            rows = rows.with_columns(item=pl.concat_str(part, "item", separator="/", ignore_nulls=True))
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
        grades = PLAIN["exact"](asked)
        best = max(grades, key=lambda each: (each.score == 1, each.status == "unreadable", each.status))
        return best.score, best.status

    # "None" may be a real answer, and then some model gives it.
    key = class_of("target")
    has_key = ~key.is_in(NOT_GIVEN) | key.is_in(class_of("answer").implode())
    rows = rows.with_columns(pl.when(has_key).then("target"))
    pairs = rows.select("answer", "target").drop_nulls().unique()
    grades = frame_of((grade(*pair) for pair in pairs.rows()), {"score": float, "status": str})
    rows = rows.drop("score").join(pairs.hstack(grades), ["answer", "target"], "left", maintain_order="left")
    is_empty = pl.col("answer").is_null() & pl.col("target").is_not_null()
    status = pl.when(is_empty).then(pl.lit("empty")).otherwise(pl.col("status").fill_null("ungraded"))
    score = pl.when(class_of("answer") == class_of("target")).then(1.0).otherwise("score")
    rows = rows.with_columns(status=status, score=score, judge=pl.lit(EXACT))
    return rows.with_columns(answer_status=pl.when(is_empty).then("status"))


def _with_failures(rows: pl.DataFrame, said: pl.Series) -> pl.DataFrame:
    """By the table's own `status`. Whatever number stands in the row of a failed call, it is no score."""
    status = words_of(pl.lit(said))
    is_error, is_models = is_failed_call(pl.lit(said)), status.is_in([*MODEL_FAILURES])
    failure = pl.when(is_models).then(status).when(is_error).then(pl.lit("error"))
    return rows.with_columns(
        score=pl.when(is_error).then(None).otherwise("score"),
        status=pl.when(is_error | (is_models & pl.col("score").is_null())).then(failure).otherwise("status"),
        answer_status=pl.coalesce(failure, "answer_status"),
    )
