"""All the logs' battles as one table, in which nothing is pooled, dropped or counted twice by mistake."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from benchproof.core.errors import StudyError
from benchproof.core.families import maker_of
from benchproof.core.secrets import Secrets
from benchproof.core.text import one_spelling
from benchproof.core.wording import counted, some
from benchproof.sources.clusters import MANY, are_many
from benchproof.sources.filing import drop, file_together
from benchproof.sources.frames import A_SORTS_FIRST, BATTLES, MODELS, PAIR, id_of, share_of_low
from benchproof.sources.hiding import with_safe_names
from benchproof.sources.log import Log
from benchproof.sources.runs import agreeing
from benchproof.sources.winners import PEOPLE, is_person

# In one run of these tools, a model has one answer to a question.
ANSWER_ONCE = ("AlpacaEval", "Arena-Hard", "FastChat")
RARELY = 0.1
IS_LABEL = pl.col("is_label")
TURNS = pl.max("turn") - pl.min("turn") + 1
_LOW_FIRST = (pl.col("shown_first") == "a") == A_SORTS_FIRST
IN_ONE_ORDER = pl.struct("judge", "question", "turn", *PAIR, first=_LOW_FIRST).hash()  # however it is listed


def take_as_labels(logs: Sequence[Log], audited: Sequence[Log], path: Path) -> None:
    """Where people's votes stand beside a judge's, only the people's are meant."""
    has_people = any(is_person(name) for log in logs for name in log.battles["judge"].unique())
    verdicts = pl.concat([pl.DataFrame(schema=BATTLES), *(log.battles for log in audited)])
    for log in logs:
        judges = _judges_among(log, verdicts) if has_people else []
        if judges:
            log.note(
                f"In {log.name}, the verdicts of {some(judges)} are taken as a judge's, and not as labels."
            )
        votes = log.battles.filter(~pl.col("judge").is_in(judges))
        if votes.height == log.battles.height == log.used:
            log.skip("with no winner", count=votes["score_a"].null_count())
        log.battles = votes.drop_nulls("score_a").with_columns(is_label=True)
    if not any(log.battles.height for log in logs):
        raise StudyError(f"{path}: it has no label. Give question, model_a, model_b and winner (a, b, tie).")


def _judges_among(log: Log, verdicts: pl.DataFrame) -> list[str]:
    names = log.battles["judge"].unique().sort().to_list()
    known = {*verdicts["judge"].unique()}
    # Beside "human", any other rater is a judge. Beside "annotator 1", it may be a person's name.
    beside_people = any(PEOPLE.fullmatch(name) for name in names if name != log.stem)
    judges = [
        name
        for name in names
        if not is_person(name)
        and (name in known or maker_of(name, True) or (beside_people and name != log.stem))
    ]
    # A copy of the log, with people's votes added, still has the judge's as its winners.
    unnamed, key = log.battles.filter(judge=log.stem), ["question", "turn", *MODELS, "score_a"]
    if names[1:] and unnamed.height and unnamed.join(verdicts, key, "anti", nulls_equal=True).is_empty():
        return sorted({*judges, log.stem})
    return judges


def battles_of(logs: Sequence[Log], labels: Sequence[Log], secrets: Secrets) -> pl.DataFrame:
    logs = [log for log in logs if log.battles.height]
    itself = pl.col("model_a") == pl.col("model_b")
    for log in logs:
        drop(log, itself.fill_null(False), "a model against itself")
    file_together(logs)
    file_together([log for log in labels if log.battles.height])
    _count_prompts(logs, labels)
    _tell_answers_apart([log for log in logs if log.tool in ANSWER_ONCE])
    _set_votes_apart(logs, unwanted=bool(labels))
    if not (every := [*logs, *labels]):
        return pl.DataFrame(schema=BATTLES)
    first = every[0]  # It takes the notes on all.
    battles = pl.concat(log.battles.with_columns(log=n) for n, log in enumerate(every))
    battles = _spelt_alike(_with_ids(_gold_once(_votes_once(battles))), first)
    battles = _with_likely_pairs(battles, logs).drop("log")
    for columns in (MODELS, ["judge"], ["question"], ["condition"]):
        battles = with_safe_names(battles, secrets, *columns)
    if battles["cluster"].count():  # A question's turns have other prompts, and some logs give none.
        for within in ["judge"], PAIR:  # An unrelated log may number its questions alike.
            battles = battles.with_columns(pl.min("cluster").over("question", *within))
    battles = _with_turns(_told_apart(battles, first), first)
    return _with_repeats(_without_retried(battles, first), first)


def _count_prompts(logs: Sequence[Log], labels: Sequence[Log]) -> None:
    """A file's few prompts are clusters if its models have many in all the files together."""
    if not (few := [log for log in [*logs, *labels] if log.has_few_prompts]):
        return
    rows = pl.concat(log.battles.select("cluster", model=side) for log in logs or few for side in MODELS)
    models = rows.group_by("model").agg(are_many(pl.col("cluster"))).filter("cluster")["model"].implode()
    for log in few:
        has_many = pl.any_horizontal(pl.col(MODELS).is_in(models)).any()
        log.battles = log.battles.with_columns(pl.when(has_many).then("cluster"))


def _tell_answers_apart(logs: Sequence[Log]) -> None:
    """A model that answered again under its old name has a rival, since no log says what else changed."""
    if not logs:
        return
    numbered = [log.battles.with_row_index("row").with_columns(file=n) for n, log in enumerate(logs)]
    place = "file", "row", "question", "turn"
    parts = [
        each.select(*place, side=pl.lit(side), model=f"model_{side}", length=f"length_{side}")
        for each in numbered
        for side in "ab"
    ]
    # One number for an answer's model, question and turn is far quicker to group by.
    rows = pl.concat(parts).drop_nulls("length")
    rows = rows.with_columns(answer=pl.struct("model", "question", "turn").hash())
    differs = pl.max("length") - pl.min("length") > 2
    answers = rows.group_by("answer").agg(pl.first("model"), differs=differs, times=pl.len())
    share = pl.col("times").filter(pl.col("differs")).sum() / pl.sum("times")
    changed = answers.filter(pl.col("times") > 1).group_by("model").agg(share=share)
    rows = rows.join(changed.filter(pl.col("share") > 0.25), "model", "semi").sort("file", "row", "side")
    # A rerun may have been appended, so a file may hold several.
    rows = rows.with_columns(nth=pl.col("row").min().over("file", "answer", "length"))
    rows = rows.with_columns(pl.col("nth").rank("dense").over("file", "answer"))
    for (model,), own in rows.group_by("model", maintain_order=True):
        runs = agreeing(
            own.partition_by("file", "nth"),
            lambda part: {(q, t): n for q, t, n in part["question", "turn", "length"].rows()},
        )
        logs[0].note(f"{model} has {len(runs)} sets of answers to the same questions, each ranked apart.")
        for number, run in enumerate(runs, start=1):
            for (file, side), part in pl.concat(run).group_by("file", "side"):
                battles, name = logs[file].battles, f"{model} (answers {number})"
                logs[file].battles = battles.with_columns(battles[f"model_{side}"].scatter(part["row"], name))


def _set_votes_apart(logs: Sequence[Log], unwanted: bool) -> None:
    """With no judge to hold them against, people's votes are ranked as one judge's."""
    judges = {judge for log in logs for judge in log.battles.filter(~IS_LABEL)["judge"].unique()}
    people = sorted(filter(is_person, judges))
    by_people = pl.col("judge").is_in(people) & ~IS_LABEL
    for log in logs:
        count = log.battles.select(by_people.sum()).item()
        if count and len(people) == len(judges):
            log.battles = log.battles.with_columns(judge=pl.lit("human"))
            log.note('The logs hold only people\'s votes, which count as those of one judge, "human".')
        elif count:
            log.battles = log.battles.filter(~by_people | pl.col("score_a").is_not_null())
            log.battles = log.battles.with_columns(is_label=IS_LABEL | by_people)
            fate = "are not used, since other labels were given" if unwanted else "serve as labels"
            log.note(f"People's votes in {log.name} ({counted(count, 'vote')}) {fate}.")
        if unwanted and log.battles["is_label"].any():
            log.battles = log.battles.filter(~IS_LABEL)


def _votes_once(battles: pl.DataFrame) -> pl.DataFrame:
    """A file for each order repeats people's votes. Files with the same orders hold different votes."""
    if battles["log"].filter(battles["is_label"]).n_unique() < 2 or not battles["shown_first"].count():
        return battles
    pair = pl.struct("question", "turn", *PAIR).hash()
    vote = pl.struct("judge", pair=pair, score=share_of_low(pl.col("score_a"))).hash()
    rows = battles.select("is_label", vote=vote, beside=_LOW_FIRST.filter(~IS_LABEL).mean().over("log", pair))
    nth = pl.int_range(pl.len()).over("vote", "beside")
    is_repeat = pl.col("beside").is_not_null() & ~pl.struct("vote", nth=nth).is_first_distinct()
    return battles.remove(rows.select(IS_LABEL & is_repeat).to_series())


def _with_likely_pairs(battles: pl.DataFrame, logs: Sequence[Log]) -> pl.DataFrame:
    """With no question, several judges' rows on two models may be the same pairs, in any order.

    So those whose votes and verdicts are most alike share a cluster. No other match widens an interval more.
    """
    unnumbered = pl.col("log").is_in([n for n, log in enumerate(logs) if log.has_no_questions])
    share = share_of_low(pl.col("score_a"))
    rows = battles.with_row_index().filter(unnumbered)
    rows = rows.with_columns(share=share.fill_null(0.5), vote=share.filter(IS_LABEL).mean().over("question"))
    rows = rows.filter(~IS_LABEL, pl.col("cluster").is_null())
    # A few clusters would widen the intervals, and a row with several judges' verdicts needs none.
    rows = rows.filter(pl.len().over("judge") >= MANY, pl.n_unique("judge").over("question") == 1)
    if rows["judge"].n_unique() < 2:
        return battles
    rows = rows.sort("vote", "share", "index").with_columns(size=pl.len().over("judge", *PAIR))
    quantile = (pl.int_range(pl.len()).over("judge", *PAIR) + 0.5) / pl.col("size")
    place = (quantile * pl.max("size").over(PAIR)).floor()
    clusters = rows.select(pl.struct(*PAIR, place=place).rank("dense")).to_series()
    return battles.with_columns(battles["cluster"].clone().scatter(rows["index"], clusters))


def _gold_once(battles: pl.DataFrame) -> pl.DataFrame:
    """Each judge's log, and each rerun, repeats the gold labels."""
    gold = IS_LABEL & pl.col("judge").eq_missing("gold")
    if not battles.select(gold.any()).item():
        return battles
    is_first = pl.struct("question", "turn", *MODELS, "judge", "score_a").is_first_distinct()
    return battles.filter(~gold | is_first)


def _with_ids(battles: pl.DataFrame) -> pl.DataFrame:
    """A label may give the words of a question that the log knows by their hash."""
    if not battles["is_label"].any():
        return battles
    known = set(battles.filter(~IS_LABEL)["question"].unique())
    asked = (words for words in battles.filter(IS_LABEL)["question"].unique() if words not in known)
    ids = {words: id_of(words) for words in asked if id_of(words) in known}
    return battles.with_columns(pl.col("question").replace(ids))


def _spelt_alike(battles: pl.DataFrame, log: Log) -> pl.DataFrame:
    """Names that differ only in letter case or spacing are spelt as they first were."""
    for columns in (MODELS, ["judge"]):
        parts = (battles.select(*columns, "is_label").filter(is_label=each) for each in (False, True))
        spelt = pl.concat(part[each].unique(maintain_order=True) for part in parts for each in columns)
        names = spelt.drop_nulls().to_list()
        firsts = zip(names, one_spelling(names, preferred=names), strict=True)
        if changes := {name: first for name, first in firsts if name != first}:
            battles = battles.with_columns(pl.col(columns).replace(changes))
            battles = battles.filter(IS_LABEL | (pl.col("model_a") != pl.col("model_b")))
            for name, first in list(changes.items())[:5]:
                log.note(f"{name!r} is read as another spelling of {first!r}.")
    return battles


def _told_apart(battles: pl.DataFrame, log: Log) -> pl.DataFrame:
    """A judge has a board for each category, and for each prompt under which it saw one pair."""
    if battles["condition"].n_unique() < 2:
        return battles
    conditions = pl.col("condition").drop_nulls().n_unique()
    by_category = conditions.over("judge", "tool") > 1
    by_prompt = conditions.over("judge", "question", "turn", *PAIR) > 1
    contested = pl.when(tool="Arena-Hard").then(by_category).otherwise(by_prompt)
    battles = battles.with_columns(apart=contested & pl.col("condition").is_not_null() & ~IS_LABEL)
    named = pl.when(pl.col("apart").any().over("judge", "condition"))
    judge = named.then(pl.format("{} ({})", "judge", "condition")).otherwise("judge")
    if names := battles.select(judge.filter("apart").unique().sort()).to_series().to_list():
        log.note(f"Each of a judge's categories or prompts is audited as a judge of its own: {some(names)}.")
    battles = battles.with_columns(judge=judge).drop("apart")
    if names and battles.filter(IS_LABEL)["condition"].count():  # Each label speaks for its own criterion.
        nth = pl.col("condition").rank("dense").fill_null(1) - 1
        battles = battles.with_columns(pl.col("turn") + nth * TURNS)
    return battles


def _with_turns(battles: pl.DataFrame, log: Log) -> pl.DataFrame:
    """Two models' further answers to a question are further pairs, even where no `turn` says so."""
    contents = pl.col("content_a", "content_b")
    has_texts = pl.any_horizontal(contents.is_not_null()) & ~pl.col("tool").is_in(ANSWER_ONCE)
    if not battles.select(has_texts.any()).item():
        return battles
    low, high = pl.min_horizontal(contents.fill_null(-1)), pl.max_horizontal(contents.fill_null(-1))
    texts, pair = pl.when(has_texts).then(low.hash().xor(high.hash(1))), pl.struct("question", "turn", *PAIR)
    rows = battles.select("is_label", texts=texts, pair=pair.hash()).with_row_index()
    several = pl.col("texts").filter(~IS_LABEL).drop_nulls().n_unique().over("pair") > 1
    if (rows := rows.filter(pl.col("pair").is_duplicated()).filter(several)).is_empty():
        return battles
    log.note(
        f"On {counted(rows['pair'].n_unique(), 'occasion')}, two models have several pairs of answers to one "
        "question. They are numbered in a column turn, and a label without the answers' text fits none. "
        "To use such labels, add that column to the log and to the labels."
    )
    first = pl.when(pl.col("texts").is_not_null() | ~IS_LABEL).then(pl.min("index").over("pair", "texts"))
    # Counted on in steps of the last turn, so that none is taken twice. A label with no text gets none.
    nth = rows.select((first.rank("dense").over("pair").cast(pl.Int64) - 1).fill_null(-1)).to_series()
    step = battles.select(TURNS).item()
    turns = battles["turn"].gather(rows["index"]) + nth * step
    return battles.with_columns(battles["turn"].clone().scatter(rows["index"], turns))


def _without_retried(battles: pl.DataFrame, log: Log) -> pl.DataFrame:
    """Where many pairs have several verdicts, those may be of other samples, and no retries."""
    if not battles["score_a"].has_nulls():
        return battles
    pair = pl.struct("judge", "question", "turn", *PAIR, "is_label").hash()
    rows = battles.select(
        *("tool", "is_label", "score_a"),
        read=pl.count("score_a").over(IN_ONE_ORDER),
        nth=pl.int_range(pl.len()).over(IN_ONE_ORDER),
        pair=pair,
    )
    # If both orders were judged again, the one that had not failed goes too. Alone, it would pass for a pair.
    rows = rows.with_columns(in_run=pl.count("score_a").over("pair", "nth"))
    is_redone = (pl.col("in_run") < 2) & (pl.max("in_run").over("pair") == 2)
    is_redone &= pl.col("score_a").has_nulls().over("pair", "nth")
    read = pl.col("read")
    is_once = pl.col("tool").is_in(ANSWER_ONCE) | ((read > 1).filter(~IS_LABEL).mean() < RARELY)
    is_retried = is_redone | (pl.col("score_a").is_null() & (read > 0))
    kept = battles.remove(rows.select(is_retried & ~IS_LABEL & is_once).to_series())
    if count := battles["score_a"].null_count() - kept["score_a"].null_count():
        log.note(f"Left out: {counted(count, 'failed verdict')} that another try made good.")
    return kept


def _with_repeats(battles: pl.DataFrame, log: Log) -> pl.DataFrame:
    """A verdict is set against the other order of the same run, and not against a rerun's."""
    keys = battles.select(key=IN_ONE_ORDER, counts=pl.col("shown_first").is_not_null() & ~IS_LABEL)
    again = keys.filter("counts")["key"]
    if not (count := again.len() - again.n_unique()):
        return battles
    log.note(f"Counted as reruns: {counted(count, 'verdict')} on a pair already judged in the same order.")
    repeat = pl.when("counts").then(pl.col("counts").cum_sum().over("key") - 1).otherwise(0)
    return battles.with_columns(keys.select(repeat=repeat.cast(pl.Int64)))
