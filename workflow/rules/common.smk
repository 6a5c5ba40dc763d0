# Loads the config, and names what every rule file uses.

import sys
from pathlib import Path

from snakemake.exceptions import WorkflowError

# A checkout runs the package that lies beside it; a module or a wheel runs the installed one.
BESIDE = Path(str(workflow.current_basedir)).parent
if (BESIDE / "benchproof" / "paths.py").is_file():
    sys.path.insert(0, str(BESIDE))

from benchproof.core.errors import StudyError
from benchproof.core.records import slug
from benchproof.core.schemas import schema_at
from benchproof.paths import KEPT, ROOT, label_files
from benchproof.files.text import read_text
from benchproof.runtime import console, fork_server
from benchproof.runtime.spending import guards
from benchproof.runtime.wiring import Wiring


def checked(function, *arguments):
    try:
        return function(*arguments)
    except StudyError as error:
        raise WorkflowError(str(error)) from None


WIRING = checked(Wiring, config, workflow.is_main_process)
STUDY = WIRING.study
RESULTS = str(WIRING.run.results)
CALLS_ARE_LOCAL = STUDY.calls_on_submit_host
STEP = "{params.command}"
step = WIRING.step
reruns = WIRING.reruns
# This only names the software: every step runs on the Python that runs Snakemake.
ENVIRONMENT = str(ROOT / "environment.yml")

# Rule files add their sections of the report, and the receipts of their jobs that call or render.
TOPICS = []
CLAIMS = []
RECEIPTS = []


def source(path_or_url, sha256=None):
    return checked(WIRING.source, path_or_url, sha256)


def log_of(job):
    return f"{RESULTS}/logs/{job}.log"


def text_of(path):
    """A prompt file as a setting: touching it, or moving the install, then reruns nothing."""
    return checked(read_text, path)


def by_file_name(models):
    return {slug(model.label): model for model in models}


def table(name):
    """A table as rules name it. One that may be empty is kept apart, and copied to its place if it has rows."""
    return f"{RESULTS}/{name}.csv" if schema_at(f"{name}.csv").always else f"{RESULTS}/{KEPT}/{name}.table"


def tables(folder, *names):
    return {name: table(f"{folder}/{name}") for name in names}


def data_of(name):
    return f"{RESULTS}/data/{name}"


def logs_of(audit):
    """The input that holds an audit's logs or labels, if it has any, as core tables."""
    return {"data": data_of(STUDY.imports[audit].name)} if audit in STUDY.imports else {}


def sheets():
    """The input that adds the study's rounds of labels to a topic's `data`."""
    return {"sheets": [source(file) for file in label_files(STUDY.study)]}


def users_tables(audit, *keys):
    """The inputs by which a topic names the columns of the user's tables that were not used."""
    given = {key: getattr(STUDY.audits[audit], key) for key in keys}
    labels = getattr(STUDY.audits[audit], "labels", None)  # Their reader names what it leaves.
    return {f"{audit}_{key}": source(file) for key, file in given.items() if file not in (None, labels)}


def findings_of(topic):
    return f"{RESULTS}/findings/{topic}.json"


def claims_of(topic):
    """The output of a topic that compares models. All topics' claims become claims.csv."""
    CLAIMS.append(f"{RESULTS}/findings/{topic}.claims.table")
    return {"claims": CLAIMS[-1]}


def figures_of(topic):
    return report(
        directory(f"{RESULTS}/{KEPT}/figures/{topic}"),
        patterns=["{name}.png"],
        caption="../report/figure.rst",
        category=topic.replace("_", " "),
    )
