"""Time the 8 x 6 x 7 x 3 study against a loopback server. docs/performance.md gives the commands."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any
from urllib.request import urlopen

import yaml
from playwright.sync_api import sync_playwright

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "workflow"))

from benchproof.grid.config import GridConfig  # noqa: E402
from benchproof.svg.worker import font_files  # noqa: E402

SLOTS = 128


@contextmanager
def serving(options: argparse.Namespace) -> Iterator[str]:
    command = [sys.executable, HERE / "loopback_server.py", f"--latency={options.latency}", *options.svgs]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield (url := server.stdout.readline().strip())
            with urlopen(url) as page:
                served = json.load(page)
            print(f"  {served['calls']:,} calls; floor {served['waited_s'] / SLOTS:.1f} s", flush=True)
        finally:
            server.kill()


def timed(what: str, command: list[Any], folder: Path) -> float:
    started = time.monotonic()
    with (folder / "output.txt").open("a") as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.monotonic() - started
    if status:
        sys.exit((folder / "output.txt").read_text()[-4000:])
    processor = f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU"
    print(
        f"{what}: {seconds:.1f} s, {processor}, largest process {usage.ru_maxrss / 1024:.0f} MB", flush=True
    )
    return seconds


def grid_section(samples: int) -> dict[str, Any]:
    grid: dict[str, Any] = yaml.safe_load((HERE.parent / "config/paper.yaml").read_text())["grid"]
    models = [f"lab:painter-{number}" for number in range(len(grid["models"]))]
    return grid | {
        "models": models,
        "judges": ["lab:judge"],
        "extractor": "lab:extractor",
        "samples": samples,
    }


def run_benchproof(options: argparse.Namespace, folder: Path) -> float:
    with serving(options) as url:
        provider = {"name": "lab", "base_url": url, "max_concurrency": SLOTS}
        config = {"study": "benchmark", "providers": [provider], "grid": grid_section(options.samples)}
        (folder / "config.yaml").write_text(yaml.safe_dump(config))
        snakemake = [sys.executable, "-m", "snakemake", "-s", HERE.parent / "Snakefile"]
        snakemake += ["--configfile", "config.yaml", "--cores", "8"]
        seconds = timed(
            "benchproof, to scores.csv", [*snakemake, "results/benchmark/grid/scores.csv"], folder
        )
    if not options.scores_only:
        timed("statistics, figures and report", snakemake, folder)
        timed("nothing to do", snakemake, folder)
        timed("the report alone", [*snakemake, "--forcerun", "gather_drawings"], folder)
        open_report(folder / "results/benchmark/report.html")
    return seconds


def open_report(report: Path) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        started = time.monotonic()
        page.goto(f"{report.as_uri()}#gallery")
        page.wait_for_selector("#gallery img")
        print(f"its {report.stat().st_size / 1e6:.0f} MB open in {time.monotonic() - started:.1f} s")


def run_inspect(options: argparse.Namespace, folder: Path) -> float:
    grid = GridConfig.model_validate(grid_section(options.samples))
    jobs = product(grid.cells().values(), grid.models, range(grid.samples))
    study = {"drawings": [(cell["prompt"], model.label) for cell, model, _ in jobs], "fonts": font_files()}
    prompts = {"judge": grid.rubric.read_text(), "extractor": grid.extractor_prompt.read_text()}
    with serving(options) as url:
        (folder / "inspect.json").write_text(json.dumps(study | prompts | {"url": url}))
        return timed(
            "Inspect AI", [options.inspect.absolute(), HERE / "inspect_study.py", "inspect.json"], folder
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("svgs", type=Path, nargs="+", help="drawings for the server to answer with")
    parser.add_argument("--inspect", type=Path, help="the Python of an environment that has Inspect AI")
    parser.add_argument("--samples", type=int, default=3)
    parser.add_argument("--latency", type=float, default=1, help="a factor on every wait; 0 for none")
    parser.add_argument("--scores-only", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        ours = run_benchproof(options, Path(folder))
        if options.inspect:
            print(f"ratio: {ours / run_inspect(options, Path(folder)):.2f}")


if __name__ == "__main__":
    main()
