"""`benchproof label`: the next round, from what a study's last audit or run left open."""

from collections.abc import Container
from functools import partial
from math import ceil
from pathlib import Path

import polars as pl

from benchproof.checks.label_plan import decided_in, has_labels, in_all, next_size, settled_by, time_for
from benchproof.core.data import Data
from benchproof.core.errors import StudyError
from benchproof.core.results import Result
from benchproof.core.schemas import schemas
from benchproof.core.wording import counted, some
from benchproof.files.core_tables import load_data
from benchproof.files.locks import locked
from benchproof.files.tables import load_table
from benchproof.labelling.drawing import Sampler
from benchproof.labelling.entries import PAIR, Entry
from benchproof.labelling.files import write_round
from benchproof.paths import LABELS, RUNS, label_files
from benchproof.runtime.making import topics_in
from benchproof.sources.drawn_labels import with_sheets
from benchproof.sources.pair_texts import texts_of
from benchproof.sources.rounds import Round, Sheets, read_sheets

TOPICS = ("scores", "grid", "swap")
LARGEST_ROUND = 5_000
WHICH = "Which answer is better?"
AGAIN = "run the same `benchproof audit` or `benchproof run` again"
NO_TEXT = (
    "there is nothing to show a person. Either all that was judged has a label, or its logs hold no text, "
    "or they have changed since the audit. A table needs the columns prompt and answer, or prompt, "
    "response_a and response_b, and Arena-Hard needs its folder model_answer. "
    f"Add them, and {AGAIN}. Labels made elsewhere go under --labels."
)


def run_label(study: str | None, size: int | None) -> list[str]:
    """Gives what to tell the user."""
    if size is not None and not 0 < size <= LARGEST_ROUND:
        raise StudyError(f"--size: give a number from 1 to {LARGEST_ROUND:,}.")
    study = _chosen(study)
    with locked(RUNS / study / "audit.lock"):
        sheets = read_sheets(label_files(study))
        for last in reversed(sheets.rounds):
            if size or any(draw.id in sheets.labels for draw in last.draws):
                break
            if _fits(study, last):
                return [f"Round {last.number} has no label yet.", *_how(study, last.number)]
        return _next_round(study, sheets, size)


def _fits(study: str, drawn: Round) -> bool:
    """Whether labels on this round would be used. The study's name may since have gone to other data."""
    filled = Sheets([drawn], {draw.id: {"": next(iter(draw.scores))} for draw in drawn.draws})
    results, topics = Path("results", study), {draw.topic for draw in drawn.draws}
    found = _found(study, topics)
    return any(_data(results, topic, each, filled).rounds.labels for topic, each in found.items())


def _chosen(study: str | None) -> str:
    """Of several, `audit` is taken only if it is the one whose next step the user has just read."""
    made = {folder.name: files for folder in Path("results").glob("*/") if (files := _findings(folder))}
    found = sorted(made)
    if not found or (study and study not in found and Path("results", study).is_dir()):
        raise StudyError(
            f"results/{study or ''} has no scores, pairs or drawings to label. Run `benchproof audit` or "
            "`benchproof run` first. A rubric study takes its labels from `director.labelled_checks`, "
            "and a study of twins from a column `label` in a table of scores."
        )
    latest = max(found, key=lambda name: max(file.stat().st_mtime for file in made[name].values()))
    if study in found or (study is None and (len(found) == 1 or latest == "audit")):
        return study or latest
    problem = "no such study" if study else "several studies"
    raise StudyError(f"results/ has {problem} to label. Give one of these as --study: {some(found, 10)}.")


def _next_round(study: str, sheets: Sheets, size: int | None) -> list[str]:
    results, number = Path("results", study), max((each.number for each in sheets.rounds), default=0) + 1
    found = _found(study)
    data = {topic: _data(results, topic, each, sheets) for topic, each in found.items()}
    if not size and any(data[topic].rounds.labels != found[topic].labels for topic in found):
        raise StudyError(f"The results of {study} are from before its latest labels. First {AGAIN}.")
    planned = {topic: next_size(found[topic], data[topic]) for topic in found}
    if not (size or any(planned.values())):
        return ["No open question would be settled by more labels. To draw a round anyway, give --size."]

    sampler = Sampler(study, number, results, [draw for each in sheets.rounds for draw in each.draws])
    counts = _draw(sampler, data, planned, size)
    if not sampler.entries:
        for earlier in sheets.rounds:
            if left := len({draw.id for draw in earlier.draws} - sheets.labels.keys()):
                rest = f"Nothing new can be drawn. Round {earlier.number} has {counted(left, 'row')} left."
                return [rest, *_how(study, earlier.number)]
        raise StudyError(f"{study}: {NO_TEXT}")
    key = Round(
        number, sampler.draws, {topic: decided_in(each) for topic, each in found.items()}, sampler.reach
    )
    models = {name for each in data.values() for name in each.models}
    write_round(LABELS / study, key, [*sampler.entries.values()], models)
    plans = [_plan(found[topic], data[topic], count) for topic, count in counts.items() if count]
    rows = counted(len(sampler.entries), "row")
    return [f"Round {number} has {rows} to label.", *plans, *_how(study, number)]


def _draw(
    sampler: Sampler, data: dict[str, Data], planned: dict[str, int], size: int | None
) -> dict[str, int]:
    """Gives the rows of each topic. A `size` is shared out as planned, and a topic's shortfall passes on."""
    shares, counts = planned if any(planned.values()) else dict.fromkeys(planned, 1), {}
    for topic in [*shares]:
        before = len(sampler.entries)
        wanted = (
            ceil((size - before) * shares[topic] / (sum(shares.values()) or 1)) if size else shares[topic]
        )
        if wanted and topic == "swap":
            sampler.add_pairs(topic, data[topic], wanted, partial(_pairs, data[topic], sampler.results))
        elif wanted:
            sampler.add_answers(topic, data[topic], wanted)
        counts[topic] = len(sampler.entries) - before
        shares = shares | {topic: 0}
    return counts


def _findings(results: Path) -> dict[str, Path]:
    made, files = topics_in(results), {topic: results / f"findings/{topic}.json" for topic in TOPICS}
    return {topic: file for topic, file in files.items() if topic in made and file.exists()}


def _found(study: str, topics: Container[str] = TOPICS) -> dict[str, Result]:
    files = _findings(Path("results", study))
    try:
        return {topic: Result.load(file) for topic, file in files.items() if topic in topics}
    except (KeyError, TypeError):
        raise StudyError(f"The results of {study} are from another version. First {AGAIN}.") from None


def _data(results: Path, topic: str, found: Result, sheets: Sheets) -> Data:
    return with_sheets(load_data(results / "data" / found.data), sheets, topic, results)


def _pairs(data: Data, results: Path, battles: pl.DataFrame) -> list[Entry | None]:
    if data.verdicts["file"].count() or battles.is_empty():
        return [
            each and Entry("", WHICH, PAIR, each.prompt, [each.a, each.b]) for each in texts_of(data, battles)
        ]
    from benchproof.swap.study_battles import StudyBattles

    own = StudyBattles(
        {
            name: load_table(results / f"swap/{name}.csv", schemas()[f"swap/{name}"])
            for name in ("verdicts", "pairs")
        }
    )
    entries: list[Entry | None] = []
    for place in battles.select("question", "turn", "low", "high").rows():
        pair = own.pair_at(place)
        pictures = [str(results / each.picture) for each in (pair.a, pair.b) if each.picture]
        entries.append(
            Entry("", WHICH, PAIR, pair.prompt, [] if pictures else [pair.a.text, pair.b.text], pictures)
        )
    return entries


def _plan(result: Result, data: Data, count: int) -> str:
    noun = "pair" if result.audit == "swap" else "answer"
    line = f"{result.audit}: {counted(count, noun)}, about {time_for(count, noun)}."
    if not has_labels(data):
        return f"{line} That is enough to catch a poor judge, and to estimate how many more are needed."
    likely, total = settled_by(result.wanted, count), in_all(result.wanted)
    line += f" They are likely to settle {likely}." if likely else " They will narrow the intervals."
    rest = f" About {total - count:,} more after this round would settle {settled_by(result.wanted, total)}."
    return line + rest * any(more > count for more in result.wanted.values())


def _how(study: str, number: int) -> list[str]:
    page = LABELS / study / f"round-{number}.html"
    return [
        f"Open {page}, or fill in the label column of {page.with_suffix('.csv').name} beside it.",
        f"Put the file that you save in {page.parent}, and {AGAIN}.",
    ]
