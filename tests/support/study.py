"""A study's folder, in which Snakemake itself is run."""

import csv
import json
import os
import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]


@dataclass
class Ran:
    code: int
    output: str

    @property
    def jobs(self):
        """How many jobs of each rule finished."""
        return Counter(re.findall(r"^Finished jobid: \d+ \(Rule: (\w+)\)", self.output, re.MULTILINE))


def benchproof(folder, *arguments, env=None, within=()):
    """Run the command, with its two streams in one pipe."""
    inherited = {name: value for name, value in os.environ.items() if not name.endswith("_API_KEY")}
    ran = subprocess.run(
        [*within, sys.executable, "-m", "benchproof.cli", *map(str, arguments)],
        cwd=folder,
        env=inherited | {"PYTHONPATH": str(ROOT / "workflow")} | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    return Ran(ran.returncode, ran.stdout)


def words_of(result):
    """All that a Result says in sentences."""
    verdicts = [f"{verdict.sentence} {verdict.next_step}" for verdict in result.verdicts]
    verdicts += [f"{each.subject}: it would take {each.takes}." for each in result.unchecked]
    return " ".join(
        [*result.answers, *verdicts, *result.headlines, *result.methods, *result.notes, *result.limits]
    )


def kept(results, name):
    """A table's file. An empty one is not among the results, but its columns can be read here."""
    apart = (results / ".tables" / name).with_suffix(".table")
    return apart if apart.exists() and apart.read_bytes().count(b"\n") == 1 else results / name


class Study:
    def __init__(self, folder, root=ROOT):
        self.folder, self.root, self.name = folder, root, "study"
        folder.mkdir(parents=True, exist_ok=True)

    def command(self, config, *arguments):
        """`config` is None for the default. A target with a dot in it lies under the results."""
        snakefile = self.root / "Snakefile"
        command = [sys.executable, "-m", "snakemake", "-s", snakefile, "-d", self.folder, "--cores", "8"]
        self.name = "control" if config is None else config.get("study", "study")
        if config is not None:
            plain = json.loads(json.dumps({"study": self.name} | config, default=str))
            (self.folder / "study.yaml").write_text(yaml.safe_dump(plain))
            command[3:3] = ["--configfile", self.folder / "study.yaml"]
        is_file = re.compile(r"\w[\w/-]*\.(csv|json|html|tex|zip)").fullmatch
        return command + [f"results/{self.name}/{word}" if is_file(word) else word for word in arguments]

    def start(self, config, *arguments, env=None, **options):
        inherited = {name: value for name, value in os.environ.items() if not name.endswith("_API_KEY")}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        command = self.command(config, *arguments)
        return subprocess.Popen(command, cwd=self.folder, env=inherited | (env or {}), **pipes | options)

    def run(self, config=None, *arguments, fails=False, **options):
        process = self.start(config, *arguments, **options)
        output = process.communicate()[0]
        assert bool(process.returncode) == fails, output[-6000:]
        return Ran(process.returncode, output)

    @property
    def results(self):
        return self.folder / "results" / self.name

    def table(self, name):
        with kept(self.results, name).open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))


def small_grid(server, animals=("pelican", "otter"), provider=None, **settings):
    """A config of two levels by two, with one model and one sample, on the test server."""
    factors = [
        {"name": "animal", "target": "pelican", "levels": list(animals)},
        {"name": "vehicle", "target": "bicycle", "levels": ["bicycle", "boat"]},
    ]
    grid = {"prompt": "Draw a {animal} on a {vehicle}", "factors": factors, "samples": 1, "picture_size": 256}
    grid |= {"models": ["lab:one"], "judges": ["lab:judge"], "extractor": "lab:extractor"}
    return {"providers": [server.provider(**provider or {})], "grid": grid | settings}
