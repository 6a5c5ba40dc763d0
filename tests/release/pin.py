"""Record what a release stores and offers, for test_release.py.

    PYTHONPATH=tests python tests/release/pin.py CHECKOUT_OF_THE_RELEASE tests/release/COMMIT

The second folder holds the configs and their inputs. It gains each one's archive, the store that they share,
and surface.json.
"""

import csv
import json
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import yaml

from support.logs import write_every_format
from support.server import ChatServer, error, plausible
from support.study import Study

SHOT = {"beat_id": 1, "duration_s": 5, "camera_move": "pan", "visual": "A kettle boils.", "audio": "hiss"}
REPLIES = {
    "picker": "WINNER: A",
    "scorer": '{"evidence": "", "verdict": "fail"}',
    "passer": '{"evidence": "", "verdict": "pass"}',
    "counter": "The answer is 4.",
    "other": "I would rather not say.",
    "stylist": '<svg viewBox="0 0 9 9"><style>:root{--ink:red} rect{fill:var(--ink)}</style>'
    '<rect width="5" height="5"/></svg>',
}
CONFIG_KEYS = """
import json
from benchproof.runtime.config import Study
schema = Study.model_json_schema()
print(json.dumps({name: [*part["properties"]] for name, part in {"Study": schema, **schema["$defs"]}.items()
                  if "properties" in part}))
"""


def respond(request):
    if request.model == "other" and "very long" in request.prompt:
        return error(400, "This model's maximum context length is 8 tokens.", code="context_length_exceeded")
    if request.model == "writer":
        if "shots" in request.prompt:
            return json.dumps([SHOT])
        return (
            "VERDICT: PASS\nCODES: none" if "VERDICT" in request.prompt else '{"prompt": "A lake at dawn."}'
        )
    return REPLIES.get(request.model) or plausible(request)


def fill_in(sheet):
    ids = [row["id"] for row in csv.DictReader(sheet.open(encoding="utf-8-sig"))]
    sheet.write_text("id,reply\n" + "".join(f"{name},WINNER: B\n" for name in ids))


def surface(checkout, results):
    rules = "".join(file.read_text() for file in sorted(checkout.glob("workflow/rules/*.smk")))
    keys = subprocess.check_output([sys.executable, "-c", CONFIG_KEYS], cwd=checkout / "workflow")
    tables = (file for file in sorted(results.rglob("*.csv")) if {"figures", "data"}.isdisjoint(file.parts))
    return {
        "rules": re.findall(r"rule (\w+):", rules),
        "config": json.loads(keys),
        "columns": {str(file.relative_to(results)): next(csv.reader(file.open())) for file in tables},
    }


def pin(checkout, folder, scratch):
    study = Study(scratch, checkout)
    shutil.copytree(folder, scratch, dirs_exist_ok=True)
    write_every_format(scratch / "logs")
    with ChatServer(respond) as server:
        for file in sorted(folder.glob("*.yaml")):
            config = yaml.safe_load(file.read_text()) | {"providers": [server.provider()]}
            if "manual:" in file.read_text():
                study.run(config, "swap/verdicts.csv")
                fill_in(next(scratch.glob("manual/*/*/replies.csv")))
            study.run(config, "archive")
            shutil.copy(study.results / "archive.zip", file.with_suffix(".zip"))
    store = scratch / "resources/responses"
    with zipfile.ZipFile(folder / "store.zip", "w", zipfile.ZIP_DEFLATED) as packed:
        for file in filter(Path.is_file, sorted(store.rglob("*"))):
            packed.write(file, file.relative_to(store))
    (folder / "surface.json").write_text(json.dumps(surface(checkout, scratch / "results")) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        pin(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), Path(scratch))
